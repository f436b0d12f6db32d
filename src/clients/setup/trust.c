/* The trust that a client wants before it runs a hook. */
#include "clients/setup/inspect-private.h"

#include "base/i18n.h"
#include "base/path.h"
#include "clients/setup/codex-trust.h"

#include <string.h>

static gboolean
found_untrusted_folder (const C3Registration *registration, C3HookStatus *status, C3HookState state)
{
  return c3_hook_status_set (
      status, state,
      g_strdup_printf (_ ("%s runs this hook only in a folder that it trusts, and it does not trust %s."),
                       registration->client->title, c3_registration_get_project (registration)),
      g_strdup_printf (_ ("Start `%s` there and trust the folder."), registration->setup->programs[0]));
}

static gboolean
check_codex (const C3Registration *registration, const C3HookEntry *entry, C3HookStatus *status)
{
  if (registration->level == C3_LEVEL_SYSTEM)
    return TRUE;
  if (registration->level == C3_LEVEL_PROJECT && c3_codex_ignores_project (registration))
    return c3_hook_status_set (
        status, C3_HOOK_OFF,
        g_strdup (
            _ ("In a linked worktree, Codex runs the main checkout's hooks instead of the worktree's.")),
        g_strdup ("c3 hook install codex"));
  g_autofree char *file = c3_registration_path (registration, C3_LEVEL_USER, C3_CODEX_CONFIG);
  g_autoptr (GError) error = NULL;
  const C3Toml *config = c3_registration_peek_toml (registration, file, &error);
  if (config == NULL)
    return c3_hook_status_set (
        status, C3_HOOK_UNREADABLE, g_strconcat (error->message, ".", NULL),
        g_strdup (_ ("Fix the file, in which Codex records that it trusts the hook.")));
  if (c3_codex_disables_entry (registration, config, entry))
    return c3_hook_status_set (status, C3_HOOK_OFF,
                               g_strdup_printf (_ ("The hook is switched off by %s in %s."), "enabled", file),
                               c3_registration_install_command (registration));
  if (!c3_codex_trusts_entry (registration, config, entry))
    return c3_hook_status_set (
        status, C3_HOOK_UNTRUSTED,
        g_strdup_printf (_ ("Codex skips the hook, because %s does not list it as trusted."), file),
        c3_registration_install_command (registration));
  return registration->level != C3_LEVEL_PROJECT || c3_codex_trusts_project (registration, config)
         || found_untrusted_folder (registration, status, C3_HOOK_UNTRUSTED);
}

static gboolean
covers_project (const C3Registration *registration, const char *folder)
{
  if (folder == NULL || !g_path_is_absolute (folder))
    return FALSE;
  g_autoptr (C3Names) names = c3_view_resolve (c3_policy_get_view (registration->policy), NULL, folder);
  return c3_path_below (names->real, c3_registration_get_project (registration)) != NULL;
}

/* The longest rule that covers the project decides. NULL when none does. */
static const char *
find_gemini_rule (const C3Registration *registration, JsonNode *rules)
{
  const char *decided = NULL;
  gsize longest = 0;
  g_autoptr (GList) folders = c3_json_keys (rules);
  for (const GList *folder = folders; folder != NULL; folder = folder->next)
    {
      const char *rule = c3_json_member_string (rules, folder->data);
      g_autofree char *parent = g_path_get_dirname (folder->data);
      if (strlen (folder->data) > longest
          && covers_project (registration, g_strcmp0 (rule, "TRUST_PARENT") == 0 ? parent : folder->data))
        {
          decided = rule;
          longest = strlen (folder->data);
        }
    }
  return decided;
}

static gboolean
check_gemini (const C3Registration *registration, C3HookStatus *status)
{
  g_autofree char *settings_file = c3_registration_path (registration, C3_LEVEL_USER, "settings.json");
  const C3JsonDoc *settings = c3_registration_peek (registration, settings_file);
  JsonNode *asks = settings != NULL
                       ? c3_json_doc_get (settings, C3_JSON_PATH ("security", "folderTrust", "enabled"))
                       : NULL;
  if (!c3_json_boolean (asks, TRUE) || g_strcmp0 (g_getenv ("GEMINI_CLI_TRUST_WORKSPACE"), "true") == 0)
    return TRUE;

  g_autofree char *file = c3_registration_path (registration, C3_LEVEL_USER, "trustedFolders.json");
  const C3JsonDoc *rules = c3_registration_peek (registration, file);
  const char *rule = rules != NULL ? find_gemini_rule (registration, c3_json_doc_get_root (rules)) : NULL;
  if (rule == NULL)
    return found_untrusted_folder (registration, status, C3_HOOK_AWAITING_TRUST);
  return strcmp (rule, "DO_NOT_TRUST") != 0
         || found_untrusted_folder (registration, status, C3_HOOK_UNTRUSTED);
}

/* Without a terminal it neither asks nor stops, and just runs unguarded. */
static gboolean
check_copilot (const C3Registration *registration, C3HookStatus *status)
{
  if (registration->level != C3_LEVEL_PROJECT)
    return TRUE;
  g_autofree char *file = c3_registration_path (registration, C3_LEVEL_USER, "config.json");
  const C3JsonDoc *config = c3_registration_peek (registration, file);
  JsonNode *folders = config != NULL ? c3_json_doc_get (config, C3_JSON_PATH ("trustedFolders")) : NULL;
  for (guint i = 0; i < c3_json_length (folders); i++)
    if (covers_project (registration, c3_json_string (c3_json_element (folders, i))))
      return TRUE;
  return found_untrusted_folder (registration, status, C3_HOOK_UNTRUSTED);
}

gboolean
c3_registration_check_trust (const C3Registration *registration, const C3HookEntry *entry,
                             C3HookStatus *status)
{
  switch (registration->setup->trust)
    {
    case C3_TRUST_CODEX:
      return check_codex (registration, entry, status);
    case C3_TRUST_GEMINI:
      return check_gemini (registration, status);
    case C3_TRUST_COPILOT:
      return check_copilot (registration, status);
    case C3_TRUST_NONE:
      break;
    }
  return TRUE;
}
