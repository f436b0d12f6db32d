/* The deck as JSON, and the page that is built around that JSON. */
#include "deck/deck.h"

#include "base/json-writer.h"
#include "deck/page.h"

#define MOST_CHANGES 50

static void
add_rule (GString *out, const C3Deck *deck, const C3Source *source, const C3Rule *rule)
{
  c3_json_begin_object (out, NULL);
  c3_json_add_string (out, "glob", rule->text);
  c3_json_add_string (out, "kind", c3_kind_name (c3_policy_get_kind (deck->policy, rule)));
  c3_json_add_string (out, "scope", c3_scope_name (rule->scope));
  c3_json_add_string (out, "file", source->config->file);
  c3_json_add_strings (out, "except", rule->except_texts);
  if (rule->builtin != NULL)
    c3_json_add_string (out, "about", rule->builtin->about);
  c3_json_end_object (out);
}

static void
add_rules (GString *out, const C3Deck *deck, const GArray *sources)
{
  c3_json_begin_array (out, "rules");
  for (guint i = 0; i < sources->len; i++)
    {
      const C3Source *source = &g_array_index (sources, C3Source, i);
      for (guint j = 0; j < source->config->rules->len; j++)
        add_rule (out, deck, source, &g_array_index (source->config->rules, C3Rule, j));
    }
  c3_json_end_array (out);
}

static void
add_refusals (GString *out, const C3DeckProject *project)
{
  c3_json_begin_object (out, "refusals");
  c3_json_add_integer (out, "total", c3_deck_project_count_refusals (project, C3_HISTORY_HOURS));
  c3_json_begin_array (out, "hours");
  for (const C3Hour *hour = project->hours; hour < project->hours + G_N_ELEMENTS (project->hours); hour++)
    if (hour->by_rule + hour->by_lease > 0)
      {
        c3_json_begin_object (out, NULL);
        c3_json_add_integer (out, "start", hour->start);
        c3_json_add_integer (out, "by_rule", hour->by_rule);
        c3_json_add_integer (out, "by_lease", hour->by_lease);
        c3_json_end_object (out);
      }
  c3_json_end_array (out);
  c3_json_add_raw (out, "last", project->last_refusal != NULL ? project->last_refusal->json : "null");
  c3_json_end_object (out);
}

static void
add_session (GString *out, const C3DeckSession *shown)
{
  c3_json_begin_object (out, NULL);
  c3_json_add_string (out, "session", shown->session->header.session);
  c3_json_add_string (out, "client", shown->session->header.client);
  c3_json_add_integer (out, "time", shown->session->time / G_USEC_PER_SEC);
  for (C3ChangeKind kind = 0; kind < C3_N_CHANGE_KINDS; kind++)
    c3_json_add_integer (out, c3_change_kind_name (kind), shown->counts[kind]);
  c3_json_begin_array (out, "changes");
  for (guint i = 0; i < MIN (shown->changes->len, MOST_CHANGES); i++)
    {
      const C3Change *change = shown->changes->pdata[i];
      c3_json_begin_object (out, NULL);
      c3_json_add_string (out, "path", change->path);
      c3_json_add_string (out, "change", c3_change_kind_name (c3_change_get_kind (change)));
      c3_json_end_object (out);
    }
  c3_json_end_array (out);
  c3_json_end_object (out);
}

static void
add_project (GString *out, const C3Deck *deck, const C3DeckProject *project)
{
  c3_json_add_string (out, "root", project->root);
  c3_json_add_string (out, "name", project->name);
  c3_json_add_boolean (out, "available", project->problem == NULL);
  if (project->problem != NULL)
    {
      c3_json_add_string (out, "problem", project->problem);
      return;
    }
  c3_json_add_boolean (out, "leases_enabled", project->store != NULL);
  c3_json_add_string (out, "note", project->note);
  c3_json_begin_array (out, "locks");
  for (guint i = 0; i < project->leases->len; i++)
    c3_lease_add_to_json (project->leases->pdata[i], &c3_lease_store_get_table (project->store)->now, out);
  c3_json_end_array (out);
  add_rules (out, deck, project->sources);
  if (deck->knows_refusals)
    add_refusals (out, project);
  if (deck->sessions == NULL)
    return;
  c3_json_begin_array (out, "sessions");
  for (guint i = 0; i < project->sessions->len; i++)
    add_session (out, project->sessions->pdata[i]);
  c3_json_end_array (out);
}

static void
add_requests (GString *out, const GPtrArray *requests)
{
  c3_json_begin_array (out, "requests");
  for (guint i = 0; i < requests->len; i++)
    {
      c3_json_begin_object (out, NULL);
      c3_request_add_to_json (requests->pdata[i], out);
      c3_json_end_object (out);
    }
  c3_json_end_array (out);
}

GString *
c3_deck_format_json (const C3Deck *self)
{
  GString *out = g_string_new (NULL);
  c3_json_begin_object (out, NULL);
  c3_json_begin_array (out, "projects");
  for (guint i = 0; i < self->projects->len; i++)
    {
      c3_json_begin_object (out, NULL);
      add_project (out, self, self->projects->pdata[i]);
      c3_json_end_object (out);
    }
  c3_json_end_array (out);
  c3_json_add_integer (out, "time", self->time);
  c3_json_add_string (out, "home", c3_view_get_home (c3_policy_get_view (self->policy))->real);
  add_rules (out, self, self->sources);
  if (self->switches != NULL)
    c3_switches_add_to_json (self->switches, out);
  if (self->requests != NULL)
    add_requests (out, self->requests);
  c3_json_add_strings (out, "problems", self->problems);
  c3_json_end_object (out);
  return out;
}

GString *
c3_deck_format_page (const C3Deck *self, gboolean live)
{
  g_autoptr (GString) json = c3_deck_format_json (self);
  GString *page = g_string_new (c3_deck_page_start);
  g_string_append_printf (page, "{\"live\":%s,\"deck\":", live ? "true" : "false");
  /* These occur only in strings. Escaped, no text can close the element that holds the data. */
  for (const char *at = json->str; *at != '\0';)
    {
      const gsize plain = strcspn (at, "<>&");
      g_string_append_len (page, at, (gssize) plain);
      at += plain;
      if (*at != '\0')
        g_string_append_printf (page, "\\u%04x", (guint) *at++);
    }
  g_string_append_c (page, '}');
  return g_string_append (page, c3_deck_page_end);
}
