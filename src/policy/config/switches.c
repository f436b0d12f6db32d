/* The three places where a config speaks of builtins: disable_builtin, builtin_mode and exceptions. */
#include "policy/config/config-private.h"

#include "base/i18n.h"
#include "base/path.h"

static gboolean
fail_not_global (const C3ConfigReader *reader, C3JsonPath where, const char *key)
{
  return c3_config_fail (reader, where,
                         _ ("\"%s\" is allowed only in ~/.c3/config.json, because this config can only "
                            "tighten the rules; remove the key, and use `c3 access builtin disable`"),
                         key);
}

static const C3Switch *
add_switch (C3Config *config, const char *name, C3Mode mode, const char *only)
{
  const C3Switch entry = { g_strdup (name), c3_builtin_find (c3_tier1_builtins, name), mode,
                           only != NULL ? c3_path_normalize ("/", only) : NULL };
  g_array_append_val (config->switches, entry);
  return &g_array_index (config->switches, C3Switch, config->switches->len - 1);
}

static gboolean
read_disabled (const C3ConfigReader *reader)
{
  C3JsonPath where = C3_JSON_PATH ("access", "disable_builtin");
  JsonNode *list = c3_json_doc_get (reader->doc, where);
  if (list == NULL)
    return TRUE;
  if (reader->config->scope != C3_SCOPE_GLOBAL)
    return fail_not_global (reader, where, "disable_builtin");

  gboolean valid = c3_json_is_array (list);
  for (guint i = 0; valid && i < c3_json_length (list); i++)
    {
      const char *name = c3_json_string (c3_json_element (list, i));
      valid = name != NULL;
      if (valid)
        add_switch (reader->config, name, C3_MODE_ALLOW, NULL);
    }
  return valid
         || c3_config_fail (reader, where, _ ("\"disable_builtin\" must be a list, such as [\"**/.env*\"]"));
}

static gboolean
repeats_builtin (const C3Config *config, const C3Switch *last)
{
  for (const C3Switch *other = &g_array_index (config->switches, C3Switch, 0); other < last; other++)
    if (other->builtin == last->builtin)
      return TRUE;
  return FALSE;
}

static gboolean
read_modes (const C3ConfigReader *reader)
{
  C3Config *config = reader->config;
  C3JsonPath section = C3_JSON_PATH ("access", "builtin_mode");
  JsonNode *modes = c3_json_doc_get (reader->doc, section);
  if (modes == NULL)
    return TRUE;
  if (!c3_json_is_object (modes))
    return c3_config_fail (reader, section,
                           _ ("\"builtin_mode\" must be an object, such as {\"**/.env*\": \"confirm\"}"));

  g_autoptr (GList) names = c3_json_keys (modes);
  for (const GList *name = names; name != NULL; name = name->next)
    {
      C3JsonPath where = C3_JSON_PATH ("access", "builtin_mode", name->data);
      C3Mode mode = C3_MODE_DENY;
      if (!c3_mode_parse (c3_json_member_string (modes, name->data), &mode))
        return c3_config_fail (reader, where, _ ("a mode must be \"allow\", \"confirm\" or \"deny\""));
      if (config->owner != NULL && mode != C3_MODE_DENY)
        continue;
      if (config->scope == C3_SCOPE_SYSTEM && mode != C3_MODE_DENY)
        return c3_config_fail (
            reader, where,
            _ ("the system's config can only pin a builtin on, not switch it off; write \"deny\""));
      if (config->scope == C3_SCOPE_PROJECT && mode != C3_MODE_DENY)
        return c3_config_fail (
            reader, where,
            _ ("a project can only pin a builtin on, not switch it off; write \"deny\", or remove the entry "
               "and run `c3 access builtin disable`, which writes to ~/.c3/config.json"));

      const C3Switch *added = add_switch (config, name->data, mode, NULL);
      if (added->builtin != NULL && repeats_builtin (config, added))
        return c3_config_fail (
            reader, where,
            _ ("the builtin \"%s\" is named twice in \"disable_builtin\" and \"builtin_mode\"; "
               "keep one"),
            added->builtin->glob);
    }
  return TRUE;
}

static gboolean
read_exception (const C3ConfigReader *reader, C3JsonPath where, JsonNode *entry)
{
  const char *name = c3_json_member_string (entry, "glob");
  const char *path = c3_json_member_string (entry, "path");
  JsonNode *mode_node = c3_json_member (entry, "mode");
  C3Mode mode = C3_MODE_ALLOW;
  if (name == NULL || path == NULL || path[0] != '/'
      || (mode_node != NULL && (!c3_mode_parse (c3_json_string (mode_node), &mode) || mode == C3_MODE_DENY)))
    return c3_config_fail (
        reader, where,
        _ ("an exception must look like {\"glob\": \"**/.env*\", \"path\": \"/absolute/path\", "
           "\"mode\": \"allow\"}; `c3 access builtin disable --only` writes one"));
  add_switch (reader->config, name, mode, path);
  return c3_config_check_keys (reader, where, entry, C3_JSON_PATH ("glob", "path", "mode"));
}

static gboolean
read_exceptions (const C3ConfigReader *reader)
{
  C3JsonPath section = C3_JSON_PATH ("exceptions");
  JsonNode *list = c3_json_doc_get (reader->doc, section);
  if (list == NULL)
    return TRUE;
  if (reader->config->scope != C3_SCOPE_GLOBAL)
    return fail_not_global (reader, section, "exceptions");
  if (!c3_json_is_array (list))
    return c3_config_fail (reader, section, _ ("\"exceptions\" must be a list; write [] for none"));

  for (guint i = 0; i < c3_json_length (list); i++)
    {
      g_autofree char *index = g_strdup_printf ("%u", i);
      if (!read_exception (reader, C3_JSON_PATH ("exceptions", index), c3_json_element (list, i)))
        return FALSE;
    }
  return TRUE;
}

gboolean
c3_config_read_switches (const C3ConfigReader *reader)
{
  if (reader->config->owner != NULL)
    return read_modes (reader);
  return read_disabled (reader) && read_modes (reader) && read_exceptions (reader);
}
