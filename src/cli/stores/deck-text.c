#include "cli/stores/deck-text.h"

#include "base/clock.h"
#include "base/i18n.h"
#include "base/text.h"
#include "cli/output.h"

#define HOURS_DRAWN 24
#define MOST_GLOBS 6
#define MOST_SESSIONS 5
#define WIDEST_PATH 48
#define SESSION_SHOWN 8

typedef struct
{
  const C3Deck *deck;
  GString *out;
  gboolean colour;
} View;

static void add (const View *view, C3Style style, const char *format, ...) G_GNUC_PRINTF (3, 4);

static void
add (const View *view, C3Style style, const char *format, ...)
{
  va_list args;
  va_start (args, format);
  g_autofree char *text = g_strdup_vprintf (format, args);
  va_end (args);
  c3_append_styled (view->out, view->colour, style, text, 0);
}

static void
end_line (const View *view)
{
  g_string_append_c (view->out, '\n');
}

static char *
abbreviate (const View *view, const char *path)
{
  return c3_view_abbreviate (c3_policy_get_view (view->deck->policy), path);
}

static void
add_summary (const View *view)
{
  guint n_leases = 0;
  guint n_unread = 0;
  for (guint i = 0; i < view->deck->projects->len; i++)
    {
      const C3DeckProject *project = view->deck->projects->pdata[i];
      n_unread += project->problem != NULL;
      n_leases += project->problem == NULL ? project->leases->len : 0;
    }
  const guint n_projects = view->deck->projects->len;
  g_autofree char *time = c3_time_format (view->deck->time);
  add (view, C3_STYLE_HEADING, g_dngettext (GETTEXT_PACKAGE, "%u project", "%u projects", n_projects),
       n_projects);
  if (n_unread > 0)
    add (view, C3_STYLE_BAD, _ (" (%u unavailable)"), n_unread);
  if (n_unread < n_projects)
    add (view, C3_STYLE_HEADING, g_dngettext (GETTEXT_PACKAGE, ", %u lease", ", %u leases", n_leases),
         n_leases);
  add (view, C3_STYLE_FAINT, "  %s", time);
  end_line (view);
}

static void
add_switch (const View *view, const C3SwitchState *state)
{
  if (state->status != C3_SWITCH_IN_FORCE)
    {
      add (view, C3_STYLE_FAINT, _ ("The config lists the builtin %s as off, but that has no effect. %s"),
           state->glob, _ (c3_switch_state_explain (state)));
      return;
    }
  g_autofree char *undo = c3_switch_undo_command (state->glob, state->only);
  g_autofree char *left = c3_duration_format (state->expires_at - view->deck->time);
  const gboolean is_off = state->mode == C3_MODE_ALLOW;
  g_autofree char *only = state->only != NULL ? abbreviate (view, state->only) : NULL;
  if (only != NULL)
    add (view, C3_STYLE_BAD,
         is_off ? _ ("WARNING: the builtin %s is off for %s")
                : _ ("WARNING: the builtin %s only asks for approval for %s"),
         state->glob, only);
  else
    add (view, C3_STYLE_BAD,
         is_off ? _ ("WARNING: the builtin %s is off") : _ ("WARNING: the builtin %s only asks for approval"),
         state->glob);
  if (state->expires_at != 0)
    add (view, C3_STYLE_BAD, _ (" (%s left)"), left);
  end_line (view);
  add (view, C3_STYLE_FAINT, "  %s", undo);
}

static void
add_request (const View *view, const C3Request *request)
{
  add (view, C3_STYLE_WARNING, _ ("Waiting: %s asks for approval:"),
       request->client != NULL ? request->client : _ ("an agent"));
  for (guint i = 0; i < request->questions->len; i++)
    {
      C3Question shown = g_array_index (request->questions, C3Question, i);
      g_autofree char *path = shown.type != C3_QUESTION_CALL ? abbreviate (view, shown.subject) : NULL;
      shown.subject = path;
      g_autofree char *question = c3_question_describe (&shown);
      add (view, C3_STYLE_WARNING, "%s %s", i > 0 ? "," : "", question);
    }
  end_line (view);
  add (view, C3_STYLE_FAINT, "  c3 requests approve %s", request->id);
}

static void
add_notices (const View *view)
{
  const C3Deck *deck = view->deck;
  for (guint i = 0; i < deck->problems->len; i++, end_line (view))
    add (view, C3_STYLE_BAD, "%s", (const char *) deck->problems->pdata[i]);
  for (guint i = 0; deck->switches != NULL && i < deck->switches->len; i++, end_line (view))
    add_switch (view, &g_array_index (deck->switches, C3SwitchState, i));
  for (guint i = 0; deck->requests != NULL && i < deck->requests->len; i++, end_line (view))
    add_request (view, deck->requests->pdata[i]);
}

/* The end of a session's id tells it from others best, as some begin with the time. */
static char *
name_holder (const C3Lease *lease)
{
  const glong length = g_utf8_strlen (lease->session, -1);
  const gboolean is_cut = length > (glong) 3 * SESSION_SHOWN;
  return g_strconcat (lease->agent, is_cut ? " ..." : " ",
                      g_utf8_offset_to_pointer (lease->session, is_cut ? length - SESSION_SHOWN : 0), NULL);
}

static guint
widen (guint width, const char *text)
{
  g_autofree char *safe = c3_text_safe (text);
  return MAX (width, MIN (c3_text_width (safe), WIDEST_PATH));
}

static void
add_leases (const View *view, const C3DeckProject *project)
{
  guint widths[3] = { 0 };
  g_autoptr (GPtrArray) cells = g_ptr_array_new_with_free_func (g_free);
  for (guint i = 0; i < project->leases->len; i++)
    {
      const C3Lease *lease = project->leases->pdata[i];
      g_autofree char *left = c3_duration_format (
          (c3_lease_get_time_left (lease, &c3_lease_store_get_table (project->store)->now) + 999) / 1000);
      g_ptr_array_add (cells, g_strdup (lease->path));
      g_ptr_array_add (cells, name_holder (lease));
      g_ptr_array_add (cells, g_strdup_printf (_ ("%s left"), left));
    }
  for (guint i = 0; i < cells->len; i++)
    widths[i % 3] = widen (widths[i % 3], cells->pdata[i]);

  static const C3Style styles[] = { C3_STYLE_GOOD, C3_STYLE_PLAIN, C3_STYLE_FAINT };
  for (guint i = 0; i < project->leases->len; i++, end_line (view))
    {
      for (guint j = 0; j < 3; j++)
        c3_append_styled (g_string_append (view->out, "  "), view->colour, styles[j], cells->pdata[3 * i + j],
                          widths[j]);
      add (view, C3_STYLE_PLAIN, "  %s", ((const C3Lease *) project->leases->pdata[i])->intent);
    }
  if (project->leases->len == 0)
    {
      add (view, C3_STYLE_FAINT, "  %s", project->note != NULL ? project->note : _ ("No leases are held."));
      end_line (view);
    }
}

static void
add_sessions (const View *view, const GPtrArray *sessions)
{
  for (guint i = 0; i < MIN (sessions->len, MOST_SESSIONS); i++, end_line (view))
    {
      const C3DeckSession *shown = sessions->pdata[i];
      g_autofree char *time = c3_time_format (shown->session->time / G_USEC_PER_SEC);
      add (view, C3_STYLE_FAINT, "  %-9s  ", i == 0 ? _ ("changes") : "");
      add (view, C3_STYLE_PLAIN, _ ("%u created, %u modified, %u deleted"), shown->counts[C3_CHANGE_CREATED],
           shown->counts[C3_CHANGE_MODIFIED], shown->counts[C3_CHANGE_DELETED]);
      add (view, C3_STYLE_FAINT, "  %s %s  %s", shown->session->header.client, shown->session->header.session,
           time);
    }
  if (sessions->len > MOST_SESSIONS)
    {
      add (view, C3_STYLE_FAINT, "  %-9s  %s", "", _ ("`c3 changes` lists the earlier sessions."));
      end_line (view);
    }
}

/* Builtins are left to `c3 access list`. */
static void
add_rules_of_kind (const View *view, const GArray *sources, C3Kind kind)
{
  guint count = 0;
  for (guint i = 0; i < sources->len; i++)
    {
      const C3Config *config = g_array_index (sources, C3Source, i).config;
      for (guint j = 0; config->file != NULL && j < config->rules->len; j++)
        {
          const C3Rule *rule = &g_array_index (config->rules, C3Rule, j);
          if (rule->kind != kind || ++count > MOST_GLOBS)
            continue;
          if (count == 1)
            add (view, C3_STYLE_FAINT, "  %-9s", c3_kind_name (kind));
          add (view, C3_STYLE_PLAIN, "  %s", rule->text);
        }
    }
  if (count > MOST_GLOBS)
    add (view, C3_STYLE_FAINT, _ ("  and %u more"), count - MOST_GLOBS);
  if (count > 0)
    end_line (view);
}

static void
add_rules (const View *view, const GArray *sources)
{
  for (C3Kind kind = C3_KIND_DENY; kind <= C3_KIND_CONFIRM; kind++)
    add_rules_of_kind (view, sources, kind);
}

static void
add_refusals (const View *view, const C3DeckProject *project)
{
  static const char *const blocks[] = { "·", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" };
  static const char *const plain[] = { "_", ".", ".", ":", ":", "+", "+", "#", "#" };
  const C3Hour *hours = project->hours + G_N_ELEMENTS (project->hours) - HOURS_DRAWN;
  const guint total = c3_deck_project_count_refusals (project, C3_HISTORY_HOURS);
  if (total == 0)
    return;
  guint64 most = 1;
  for (guint i = 0; i < HOURS_DRAWN; i++)
    most = MAX (most, hours[i].by_rule + hours[i].by_lease);

  g_autoptr (GString) chart = g_string_new (NULL);
  for (guint i = 0; i < HOURS_DRAWN; i++)
    {
      const guint64 count = hours[i].by_rule + hours[i].by_lease;
      g_string_append (chart, (g_get_charset (NULL) ? blocks : plain)[(count * 8 + most - 1) / most]);
    }
  add (view, C3_STYLE_FAINT, "  %-9s  ", _ ("refused"));
  add (view, C3_STYLE_WARNING, "%s  ", chart->str);
  add (view, C3_STYLE_PLAIN, _ ("%u in 24 hours, %u in 7 days"),
       c3_deck_project_count_refusals (project, HOURS_DRAWN), total);
  end_line (view);
}

static void
add_project (const View *view, const C3DeckProject *project)
{
  end_line (view);
  add (view, C3_STYLE_HEADING, "%s", project->name);
  end_line (view);
  if (project->problem != NULL)
    {
      add (view, C3_STYLE_BAD, _ ("  Unavailable. %s"), project->problem);
      end_line (view);
      return;
    }
  add_leases (view, project);
  add_sessions (view, project->sessions);
  add_rules (view, project->sources);
  if (view->deck->knows_refusals)
    add_refusals (view, project);
}

GString *
c3_deck_format_text (const C3Deck *deck, gboolean colour)
{
  const View view = { deck, g_string_new (NULL), colour };
  add_summary (&view);
  add_notices (&view);
  if (deck->projects->len == 0)
    {
      add (&view, C3_STYLE_PLAIN, "%s",
           _ ("The audit log names no project in the last 7 days. To show a project, run `c3 deck DIR`."));
      end_line (&view);
    }
  for (guint i = 0; i < deck->projects->len; i++)
    add_project (&view, deck->projects->pdata[i]);

  end_line (&view);
  add (&view, C3_STYLE_HEADING, "%s", _ ("In every project"));
  end_line (&view);
  add_rules (&view, deck->sources);
  add (&view, C3_STYLE_FAINT, "  %s", _ ("The builtins apply too: `c3 access builtin list` shows them."));
  end_line (&view);
  return view.out;
}
