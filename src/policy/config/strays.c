#include "policy/config/strays.h"

#include "base/i18n.h"
#include "base/text.h"
#include "policy/config/config-private.h"

#define KEYS C3_JSON_PATH

/* Python C3's, the one by which an editor finds the schema, and one with a message of its own. */
static const char *const others_sections[] = {
  "$schema",         "agents",  "bitbucket", "compression_mode",
  "delegate",        "extends", "hybrid",    "index_auto_update",
  "index_max_files", "jira",    "mcp",       "memory_llm",
  "project_path",    "proxy",   "version",   NULL,
};

typedef struct
{
  const char *file;
  const C3JsonDoc *doc;
  C3Stray kind;
  GPtrArray *messages;
} Search;

static void
report (const Search *self, C3JsonPath object, const char *key, const char *problem)
{
  g_auto (GStrv) at = c3_strv_append (object, key);
  g_ptr_array_add (self->messages,
                   g_strdup_printf (_ ("%s, line %u: %s"), self->file,
                                    c3_json_doc_get_line (self->doc, (C3JsonPath) at), problem));
}

static void
report_inert (const Search *self, C3JsonPath object, const char *key)
{
  g_autofree char *problem = g_strdup_printf (
      _ ("\"%s\" has no effect here, because an extended file can only tighten the rules"), key);
  if (c3_json_member (c3_json_doc_get (self->doc, object), key) != NULL)
    report (self, object, key, problem);
}

static void
search_inert (const Search *self)
{
  for (C3JsonPath section = KEYS ("exceptions", "sandbox", "audit", "undo", "locks"); *section != NULL;
       section++)
    report_inert (self, KEYS (NULL), *section);
  report_inert (self, KEYS ("access"), "disable_builtin");
  report_inert (self, KEYS ("secrets"), "bindings");
  if (c3_json_boolean (c3_json_doc_get (self->doc, KEYS ("secrets", "mask")), FALSE))
    report_inert (self, KEYS ("secrets"), "mask");

  JsonNode *modes = c3_json_doc_get (self->doc, KEYS ("access", "builtin_mode"));
  g_autoptr (GList) names = c3_json_keys (modes);
  for (const GList *name = names; name != NULL; name = name->next)
    if (g_strcmp0 (c3_json_member_string (modes, name->data), c3_mode_name (C3_MODE_DENY)) != 0)
      report_inert (self, KEYS ("access", "builtin_mode"), name->data);
}

static void
search_lines (const C3Config *config, GPtrArray *messages)
{
  for (guint i = 0; i < config->ignore_file->lines->len; i++)
    {
      const C3IgnoreLine *line = &g_array_index (config->ignore_file->lines, C3IgnoreLine, i);
      const char *doubt = c3_ignore_line_find_doubt (line);
      if (doubt != NULL)
        g_ptr_array_add (messages,
                         g_strdup_printf (_ ("%s, line %u: %s"), config->file, line->number, doubt));
    }
}

/* At the top, "extends" may be another tool's. It is taken for c3's if it starts with a path of c3's kind. */
static C3Stray
classify_extends (JsonNode *value)
{
  const char *path = c3_json_string (c3_json_is_array (value) ? c3_json_element (value, 0) : value);
  const gboolean is_ours = path != NULL
                           && (g_str_has_prefix (path, "../") || g_str_has_prefix (path, "~/")
                               || c3_ignore_file_is_named_so (path));
  return is_ours ? C3_STRAY_SLIP : C3_STRAY_UNKNOWN;
}

/* @others are the keys that other tools keep in the object at @where. */
static void
search_object (const Search *self, C3JsonPath where, const char *const *known, const char *const *others)
{
  g_autoptr (GList) keys = c3_json_keys (c3_json_doc_get (self->doc, where));
  for (const GList *key = keys; key != NULL; key = key->next)
    {
      const char *name = key->data;
      const char *closest = c3_text_closest (name, known);
      if (g_strv_contains (known, name) || (others != NULL && g_strv_contains (others, name))
          || self->kind != (closest != NULL ? C3_STRAY_SLIP : C3_STRAY_UNKNOWN))
        continue;

      g_autofree char *choices = g_strjoinv (", ", (char **) known);
      g_autofree char *problem =
          closest != NULL
              ? g_strdup_printf (_ ("unknown key \"%s\" has no effect; did you mean \"%s\"?"), name, closest)
              : g_strdup_printf (_ ("unknown key \"%s\" has no effect; the keys here are: %s"), name,
                                 choices);
      report (self, where, name, problem);
    }
}

/* In every other object, an unknown key makes the config corrupt. */
void
c3_config_list_strays (const C3Config *self, C3Stray kind, GPtrArray *messages)
{
  if (self->ignore_file != NULL && kind == C3_STRAY_INERT)
    search_lines (self, messages);
  const gboolean is_sound_json =
      self->problem == NULL && self->ignore_file == NULL && !g_str_has_suffix (self->file, C3_AGENT_LOCK);
  g_autoptr (C3JsonDoc) doc =
      is_sound_json ? c3_json_doc_load (self->file, C3_CONFIG_MAX_SIZE, C3_JSON_STRICT, NULL) : NULL;
  if (doc == NULL)
    return;

  const Search search = { self->file, doc, kind, messages };
  if (self->owner != NULL && kind == C3_STRAY_INERT)
    search_inert (&search);
  JsonNode *extends = c3_json_doc_get (doc, KEYS ("extends"));
  if (extends != NULL && kind == classify_extends (extends))
    report (&search, KEYS (NULL), "extends",
            _ ("\"extends\" has no effect here; move it inside {\"access\": {...}}"));
  g_auto (GStrv) sections = c3_config_list_sections ();
  search_object (&search, KEYS (NULL), (const char *const *) sections, others_sections);
  for (char **section = sections; *section != NULL; section++)
    {
      g_auto (GStrv) keys = c3_config_list_settings (*section, self->scope);
      if (keys[0] != NULL)
        search_object (&search, C3_JSON_PATH (*section), (const char *const *) keys,
                       strcmp (*section, "locks") == 0 ? KEYS ("mode") : NULL);
    }
  for (guint i = 0; i < c3_json_length (c3_json_doc_get (doc, C3_JSON_PATH ("access", "mask"))); i++)
    {
      g_autofree char *index = g_strdup_printf ("%u", i);
      search_object (&search, C3_JSON_PATH ("access", "mask", index),
                     KEYS ("glob", "preset", "params", "optional"), NULL);
    }
}
