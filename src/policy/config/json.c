/* The layout of config.json, and its lists of rules. */
#include "policy/config/config-private.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/text.h"

static const char *const access_keys[] = { "deny",         "read_only", "confirm", "mask", "disable_builtin",
                                           "builtin_mode", "extends",   NULL };

gboolean
c3_config_fail (const C3ConfigReader *reader, C3JsonPath where, const char *format, ...)
{
  va_list args;
  va_start (args, format);
  g_autofree char *problem = g_strdup_vprintf (format, args);
  va_end (args);
  return c3_fail (reader->error, C3_ERROR_INVALID, _ ("%s, line %u: %s"), reader->config->file,
                  c3_json_doc_get_line (reader->doc, where), problem);
}

gboolean
c3_config_check_keys (const C3ConfigReader *reader, C3JsonPath where, JsonNode *object,
                      const char *const *known)
{
  g_autoptr (GList) keys = c3_json_keys (object);
  const GList *key = keys;
  while (key != NULL && g_strv_contains (known, key->data))
    key = key->next;
  if (key == NULL)
    return TRUE;

  g_auto (GStrv) at = c3_strv_append (where, key->data);
  const char *closest = c3_text_closest (key->data, known);
  if (closest != NULL)
    return c3_config_fail (reader, (C3JsonPath) at, _ ("unknown key \"%s\"; did you mean \"%s\"?"),
                           (const char *) key->data, closest);
  g_autofree char *choices = g_strjoinv (", ", (char **) known);
  return c3_config_fail (reader, (C3JsonPath) at, _ ("unknown key \"%.80s\"; remove it, or use one of: %s"),
                         (const char *) key->data, choices);
}

/* Other sections belong to other tools, but a slip in ours must not read as an empty policy. */
static gboolean
check_near_misses (const C3ConfigReader *reader)
{
  g_autoptr (GList) keys = c3_json_keys (c3_json_doc_get_root (reader->doc));
  for (const GList *key = keys; key != NULL; key = key->next)
    {
      const char *name = key->data;
      g_autofree char *plain = g_strdelimit (g_strstrip (g_ascii_strdown (name, -1)), "-", '_');
      if (strcmp (name, "access") != 0 && c3_text_distance (plain, "access") <= 1)
        return c3_config_fail (reader, C3_JSON_PATH (name),
                               _ ("\"%s\" would be ignored; spell it \"access\""), name);
      /* Another tool may have an "extends" of its own. */
      if ((g_strv_contains (access_keys, plain) && strcmp (plain, "extends") != 0)
          || strcmp (plain, "readonly") == 0)
        return c3_config_fail (reader, C3_JSON_PATH (name),
                               _ ("\"%s\" would be ignored here; move it inside {\"access\": {...}}"), name);
    }
  return TRUE;
}

static gboolean
read_exceptions (C3Config *config, C3Rule *rule, JsonNode *list, GError **error)
{
  if (!c3_json_is_array (list))
    return c3_fail (error, C3_ERROR_INVALID, _ ("\"except\" must be a list of globs, such as [\"docs/**\"]"));
  for (guint i = 0; i < c3_json_length (list); i++)
    {
      const char *text = c3_json_string (c3_json_element (list, i));
      if (text == NULL)
        return c3_fail (error, C3_ERROR_INVALID,
                        _ ("each entry of \"except\" must be a glob in double quotes"));
      C3Glob *glob = c3_config_compile (config, c3_glob_new_narrow, text, error);
      if (glob == NULL)
        return FALSE;
      c3_rule_add_exception (rule, text, glob);
    }
  return TRUE;
}

typedef struct
{
  const char *key;
  C3Kind kind;
  gboolean is_mask; /* Entries are objects, and Python C3 lets them have any keys. */
} RuleList;

static gboolean
read_rule (C3Config *config, const RuleList *list, JsonNode *entry, GError **error)
{
  const char *text = c3_json_is_object (entry) || list->is_mask ? c3_json_member_string (entry, "glob")
                                                                : c3_json_string (entry);
  if (text == NULL)
    return c3_fail (error, C3_ERROR_INVALID,
                    list->is_mask
                        ? _ ("each entry of \"%s\" must be an object such as {\"glob\": \"data/*.csv\"}")
                        : _ ("each entry of \"%s\" must be a glob in double quotes, or an object such as "
                             "{\"glob\": \"*.pem\", \"except\": [\"test/**\"]}"),
                    list->key);
  C3Rule *rule = c3_config_add_rule (config, list->kind, text, error);
  if (rule == NULL)
    return FALSE;
  JsonNode *optional = c3_json_member (entry, "optional");
  rule->is_optional = c3_json_boolean (optional, FALSE);
  if (list->is_mask)
    rule->mask = c3_mask_read (entry);
  else if (optional != NULL && !c3_json_is_boolean (optional))
    return c3_fail (error, C3_ERROR_INVALID, _ ("\"%s\" must be true or false"), "optional");
  JsonNode *except = list->is_mask ? NULL : c3_json_member (entry, "except");
  return except == NULL || read_exceptions (config, rule, except, error);
}

static gboolean
read_rules (const C3ConfigReader *reader, const RuleList *list)
{
  JsonNode *entries = c3_json_doc_get (reader->doc, C3_JSON_PATH ("access", list->key));
  if (entries != NULL && !c3_json_is_array (entries))
    return c3_config_fail (reader, C3_JSON_PATH ("access", list->key),
                           _ ("\"%s\" must be a list, such as [\"secrets/**\"]"), list->key);

  for (guint i = 0; i < c3_json_length (entries); i++)
    {
      JsonNode *entry = c3_json_element (entries, i);
      g_autoptr (GError) cause = NULL;
      const gboolean has_keys = c3_json_is_object (entry) && !list->is_mask;
      if (read_rule (reader->config, list, entry, &cause) && !has_keys)
        continue;

      g_autofree char *index = g_strdup_printf ("%u", i);
      C3JsonPath where = C3_JSON_PATH ("access", list->key, index);
      if (has_keys
          && !c3_config_check_keys (reader, where, entry, C3_JSON_PATH ("glob", "except", "optional")))
        return FALSE;
      /* Skipping a broken rule would widen access, so the whole file fails. */
      if (cause != NULL)
        return c3_config_fail (reader, where, "%s", cause->message);
    }
  return TRUE;
}

gboolean
c3_config_read (const C3ConfigReader *reader)
{
  static const RuleList lists[] = {
    { "deny", C3_KIND_DENY, FALSE },
    { "mask", C3_KIND_DENY, TRUE },
    { "read_only", C3_KIND_READ_ONLY, FALSE },
    { "confirm", C3_KIND_CONFIRM, FALSE },
  };

  C3JsonPath where = C3_JSON_PATH ("access");
  JsonNode *access = c3_json_doc_get (reader->doc, where);
  if (!check_near_misses (reader))
    return FALSE;
  if (access != NULL && !c3_json_is_object (access))
    return c3_config_fail (reader, where,
                           _ ("\"access\" must be an object, such as {\"deny\": [\"secrets/**\"]}"));
  if (access != NULL && !c3_config_check_keys (reader, where, access, access_keys))
    return FALSE;

  for (gsize i = 0; i < G_N_ELEMENTS (lists); i++)
    if (!read_rules (reader, &lists[i]))
      return FALSE;
  return c3_config_read_extends (reader) && c3_config_read_switches (reader)
         && c3_config_read_settings (reader)
         && (reader->config->owner != NULL || c3_config_read_bindings (reader))
         && c3_config_read_lists (reader);
}
