#include "clients/setup/codex-trust.h"

#include "base/json-writer.h"

#include <string.h>

#define DEFAULT_TIMEOUT_S 600
#define PROJECT_COMMENT "added by `c3 hook install codex --project`"

/* "PreToolUse" gives "pre_tool_use". */
static char *
snake_case (const char *name)
{
  GString *out = g_string_new (NULL);
  for (const char *at = name; *at != '\0'; at++)
    {
      if (at > name && g_ascii_isupper (*at))
        g_string_append_c (out, '_');
      g_string_append_c (out, g_ascii_tolower (*at));
    }
  return g_string_free (out, FALSE);
}

/* Codex resolves the links in CODEX_HOME, but not those in HOME. */
static char *
make_key (const C3Registration *registration, const C3HookEntry *entry)
{
  g_autofree char *folder = g_path_get_dirname (registration->file);
  g_autoptr (C3Names) names = c3_view_resolve (c3_policy_get_view (registration->policy), NULL, folder);
  const char *moved = registration->level == C3_LEVEL_USER ? g_getenv (registration->setup->variable) : NULL;
  g_autofree char *event = snake_case (entry->event);
  return g_strdup_printf ("%s/%s:%s:%u:%u", moved != NULL && *moved != '\0' ? names->real : folder,
                          registration->setup->files[registration->level], event, entry->group, entry->index);
}

/* Over compact JSON with sorted keys. */
static char *
make_hash (const C3HookEntry *entry)
{
  g_autofree char *event = snake_case (entry->event);
  g_autoptr (GString) json = g_string_new (NULL);
  c3_json_begin_object (json, NULL);
  c3_json_add_string (json, "event_name", event);
  c3_json_begin_array (json, "hooks");
  c3_json_begin_object (json, NULL);
  c3_json_add_boolean (json, "async", FALSE);
  c3_json_add_string (json, "command", entry->command);
  c3_json_add_integer (json, "timeout",
                       c3_json_integer (c3_json_member (entry->node, "timeout"), DEFAULT_TIMEOUT_S));
  c3_json_add_string (json, "type", "command");
  c3_json_end_object (json);
  c3_json_end_array (json);
  c3_json_end_object (json);
  g_autofree char *digest = g_compute_checksum_for_string (G_CHECKSUM_SHA256, json->str, -1);
  return g_strconcat ("sha256:", digest, NULL);
}

static gboolean
holds (const C3Toml *config, C3TomlPath path, const char *wanted)
{
  g_autofree char *value = c3_toml_get (config, path);
  return g_strcmp0 (value, wanted) == 0;
}

gboolean
c3_codex_trusts_entry (const C3Registration *registration, const C3Toml *config, const C3HookEntry *entry)
{
  g_autofree char *key = make_key (registration, entry);
  g_autofree char *hash = make_hash (entry);
  return holds (config, C3_TOML_PATH ("hooks", "state", key, "trusted_hash"), hash);
}

gboolean
c3_codex_disables_entry (const C3Registration *registration, const C3Toml *config, const C3HookEntry *entry)
{
  g_autofree char *key = make_key (registration, entry);
  return holds (config, C3_TOML_PATH ("hooks", "state", key, "enabled"), "false");
}

gboolean
c3_codex_trusts_project (const C3Registration *registration, const C3Toml *config)
{
  return holds (config, C3_TOML_PATH ("projects", c3_registration_get_project (registration), "trust_level"),
                "trusted");
}

gboolean
c3_codex_has_project_from_c3 (const C3Registration *registration, const C3Toml *config)
{
  return c3_codex_trusts_project (registration, config)
         && c3_toml_has_comment (
             config, C3_TOML_PATH ("projects", c3_registration_get_project (registration)), PROJECT_COMMENT);
}

gboolean
c3_codex_ignores_project (const C3Registration *registration)
{
  g_autofree char *file = g_build_filename (c3_registration_get_project (registration), ".git", NULL);
  g_autoptr (GString) pointer = c3_file_read (file, C3_PATH_MAX_LENGTH, NULL);
  return pointer != NULL && strstr (pointer->str, "/worktrees/") != NULL;
}

static gboolean
holds_own_key (const C3Registration *registration, const GArray *entries, const char *key)
{
  for (guint i = 0; i < entries->len; i++)
    {
      const C3HookEntry *entry = &g_array_index (entries, C3HookEntry, i);
      g_autofree char *own = entry->program != NULL ? make_key (registration, entry) : NULL;
      if (g_strcmp0 (own, key) == 0)
        return TRUE;
    }
  return FALSE;
}

/* The user's entries are the same in both lists, in the same order, and only ever move up. */
static void
follow_moves (const C3Registration *registration, C3Toml *config, const GArray *before, const GArray *after)
{
  guint next = 0;
  for (guint i = 0; i < before->len; i++)
    {
      const C3HookEntry *entry = &g_array_index (before, C3HookEntry, i);
      g_autofree char *old_key = make_key (registration, entry);
      if (entry->program != NULL)
        {
          if (!holds_own_key (registration, after, old_key))
            c3_toml_remove_table (config, C3_TOML_PATH ("hooks", "state", old_key));
          continue;
        }
      while (next < after->len && g_array_index (after, C3HookEntry, next).program != NULL)
        next++;
      g_autofree char *new_key =
          next < after->len ? make_key (registration, &g_array_index (after, C3HookEntry, next++)) : NULL;
      if (new_key != NULL)
        c3_toml_rename_table (config, C3_TOML_PATH ("hooks", "state", old_key),
                              C3_TOML_PATH ("hooks", "state", new_key));
    }
}

/* Trusting a project lets in all of its .codex/, so c3 does it only where nothing else is there, and the
 * person has not decided. */
static gboolean
update_project (const C3Registration *registration, C3Toml *config, gboolean is_installed, GError **error)
{
  C3TomlPath table = C3_TOML_PATH ("projects", c3_registration_get_project (registration));
  if (!is_installed && c3_codex_has_project_from_c3 (registration, config))
    c3_toml_remove_table (config, table);

  g_autofree char *folder = g_path_get_dirname (registration->file);
  g_autoptr (C3Listing) listing = c3_listing_new (folder);
  if (!is_installed || c3_codex_ignores_project (registration)
      || (listing != NULL && listing->children->len > 1)
      || !holds (config, C3_TOML_PATH (table[0], table[1], "trust_level"), NULL))
    return TRUE;
  return c3_toml_set (config, table, "trust_level", "trusted", PROJECT_COMMENT, error);
}

gboolean
c3_codex_trust_update (const C3Registration *registration, C3Toml *config, const C3JsonDoc *before,
                       const C3JsonDoc *after, GError **error)
{
  g_autoptr (GArray) old_entries = c3_entries_list (registration, before);
  g_autoptr (GArray) entries = c3_entries_list (registration, after);
  follow_moves (registration, config, old_entries, entries);

  gboolean is_installed = FALSE;
  for (guint i = 0; i < entries->len; i++)
    {
      const C3HookEntry *entry = &g_array_index (entries, C3HookEntry, i);
      if (entry->program == NULL)
        continue;
      is_installed = TRUE;
      g_autofree char *key = make_key (registration, entry);
      g_autofree char *hash = make_hash (entry);
      if (c3_codex_disables_entry (registration, config, entry))
        c3_toml_remove_key (config, C3_TOML_PATH ("hooks", "state", key, "enabled"));
      if (!c3_toml_set (config, C3_TOML_PATH ("hooks", "state", key), "trusted_hash", hash, NULL, error))
        return FALSE;
    }
  return registration->level != C3_LEVEL_PROJECT
         || update_project (registration, config, is_installed, error);
}
