/* The sections beside "access". Keys that c3 does not know there belong to other tools. */
#include "policy/config/config-private.h"

#include "base/i18n.h"

static const struct
{
  const char *name;
  gboolean closed_to_projects;
  const char *project_key; /* The one key that a project may still set. */
  gboolean may_be_foreign; /* A config may hold another tool's value under this name, of any type. */
} sections[] = {
  { "audit", TRUE, NULL },   { "sandbox", TRUE, "hosts" },     { "locks", FALSE, NULL },
  { "labels", FALSE, NULL }, { "secrets", FALSE, NULL, TRUE }, { "undo", TRUE, NULL },
};

static const struct
{
  const char *section;
  const char *key;
  gint64 fallback;
  gint64 largest; /* 0 for true or false. A number starts at 1. */
} settings[C3_N_SETTINGS] = {
  [C3_SETTING_AUDIT_JOURNAL] = { "audit", "journal", FALSE, 0 },
  [C3_SETTING_AUDIT_MAX_MB] = { "audit", "max_mb", 512, 1000000 },
  [C3_SETTING_LOCKS_ENABLED] = { "locks", "enabled", TRUE, 0 },
  [C3_SETTING_LOCKS_TTL_S] = { "locks", "default_ttl_s", 900, 31536000 },
  [C3_SETTING_SECRETS_MASK] = { "secrets", "mask", FALSE, 0 },
  [C3_SETTING_UNDO_ENABLED] = { "undo", "enabled", TRUE, 0 },
  /* For 30 days git keeps a commit that no branch has any more, and the store relies on that. */
  [C3_SETTING_UNDO_MAX_DAYS] = { "undo", "max_days", 14, 30 },
  [C3_SETTING_UNDO_MAX_MB] = { "undo", "max_mb", 2048, 1000000 },
};

gint64
c3_setting_default (C3Setting setting)
{
  return settings[setting].fallback;
}

GStrv
c3_config_list_sections (void)
{
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();
  g_strv_builder_add_many (names, "access", "exceptions", NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (sections); i++)
    g_strv_builder_add (names, sections[i].name);
  return g_strv_builder_end (names);
}

GStrv
c3_config_list_settings (const char *section, C3Scope scope)
{
  g_autoptr (GStrvBuilder) keys = g_strv_builder_new ();
  for (C3Setting setting = 0; setting < C3_N_SETTINGS; setting++)
    if (strcmp (settings[setting].section, section) == 0)
      g_strv_builder_add (keys, settings[setting].key);
  if (scope == C3_SCOPE_GLOBAL && strcmp (section, "secrets") == 0)
    g_strv_builder_add (keys, "bindings");
  return g_strv_builder_end (keys);
}

static gboolean
check_section (const C3ConfigReader *reader, gsize index)
{
  const char *name = sections[index].name;
  const char *project_key = sections[index].project_key;
  C3JsonPath where = C3_JSON_PATH (name);
  JsonNode *section = c3_json_doc_get (reader->doc, where);
  if (section == NULL || sections[index].may_be_foreign)
    return TRUE;
  if (!c3_json_is_object (section))
    return c3_config_fail (reader, where, _ ("\"%s\" must be an object, {...}"), name);
  if (reader->config->scope != C3_SCOPE_PROJECT || !sections[index].closed_to_projects)
    return TRUE;
  if (project_key != NULL)
    return c3_config_check_keys (reader, where, section, C3_JSON_PATH (project_key));
  return c3_config_fail (reader, where, _ ("a project may not set \"%s\"; move it to ~/.c3/config.json"),
                         name);
}

static gboolean
read_setting (const C3ConfigReader *reader, C3Setting setting)
{
  const char *key = settings[setting].key;
  const gint64 largest = settings[setting].largest;
  C3JsonPath where = C3_JSON_PATH (settings[setting].section, key);
  JsonNode *node = c3_json_doc_get (reader->doc, where);
  if (node == NULL)
    return TRUE;

  const double number = c3_json_number (node, 0);
  if (largest == 0 && !c3_json_is_boolean (node))
    return c3_config_fail (reader, where, _ ("\"%s\" must be true or false"), key);
  if (largest > 0 && (number < 1 || number > (double) largest))
    return c3_config_fail (reader, where, _ ("\"%s\" must be a number from 1 to %ld"), key, (long) largest);
  reader->config->settings[setting].is_set = TRUE;
  reader->config->settings[setting].value = largest > 0 ? (gint64) number : c3_json_boolean (node, FALSE);
  return TRUE;
}

gboolean
c3_config_read_settings (const C3ConfigReader *reader)
{
  /* The one value that can only tighten. */
  if (reader->config->owner != NULL)
    return c3_json_boolean (c3_json_doc_get (reader->doc, C3_JSON_PATH ("secrets", "mask")), FALSE)
           || read_setting (reader, C3_SETTING_SECRETS_MASK);
  for (gsize i = 0; i < G_N_ELEMENTS (sections); i++)
    if (!check_section (reader, i))
      return FALSE;
  for (C3Setting setting = 0; setting < C3_N_SETTINGS; setting++)
    if (!read_setting (reader, setting))
      return FALSE;
  return TRUE;
}
