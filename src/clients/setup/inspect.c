#include "clients/setup/inspect-private.h"

#include "base/error.h"
#include "base/i18n.h"
#include "clients/setup/plugin.h"

#include <string.h>

const char *
c3_hook_state_name (C3HookState state)
{
  static const char *const names[] = {
    "missing", "unreadable", "moved", "off", "untrusted", "outdated", "awaiting_trust", "active",
  };
  return names[state];
}

gboolean
c3_hook_status_set (C3HookStatus *self, C3HookState state, char *problem, char *fix)
{
  self->state = state;
  self->problem = problem;
  self->fix = fix;
  return FALSE;
}

void
c3_hook_status_free (C3HookStatus *self)
{
  if (self == NULL)
    return;
  g_free (self->program);
  g_free (self->problem);
  g_free (self->fix);
  g_free (self);
}

static gboolean
needs_install (const C3Registration *registration, C3HookStatus *status, C3HookState state, char *problem)
{
  return c3_hook_status_set (status, state, problem, c3_registration_install_command (registration));
}

static gboolean
check_program (const C3Registration *registration, C3HookStatus *status, gboolean has_shell)
{
  if (status->program == NULL)
    return needs_install (registration, status, C3_HOOK_MISSING, g_strdup (_ ("No hook is registered.")));
  /* A shell expands these, and install would never write them. */
  if (has_shell && (status->program[0] == '~' || status->program[0] == '$'))
    return TRUE;
  g_autofree char *found = g_find_program_in_path (status->program);
  return found != NULL
         || needs_install (registration, status, C3_HOOK_MOVED,
                           g_strdup_printf (_ ("The hook runs %s, which does not exist."), status->program));
}

static gboolean
check_current (const C3Registration *registration, C3HookStatus *status, gboolean is_current)
{
  return is_current
         || needs_install (
             registration, status, C3_HOOK_OUTDATED,
             g_strdup (_ ("The hook's entry differs from the one that c3 writes, so the hook may miss a "
                          "tool, let a call through when c3 fails, or leave leases held.")));
}

/* It guards as well as ever, so it stays active. */
static gboolean
check_edition (const C3Registration *registration, C3HookStatus *status, gboolean is_latest)
{
  status->redacts = is_latest && registration->client->templates.replacing != NULL;
  return is_latest
         || needs_install (
             registration, status, C3_HOOK_ACTIVE,
             g_strdup (_ ("The hook works, but lacks newer features. If you install it again, c3 redacts "
                          "secrets in what tools print, and lets a call wait for your answer in `c3 requests "
                          "watch`, where the client allows that.")));
}

static gboolean
inspect_plugin (const C3Registration *registration, const GString *text, C3HookStatus *status)
{
  g_autofree char *file = c3_registration_path (registration, C3_LEVEL_SYSTEM, C3_OPENCODE_CONFIG);
  const C3JsonDoc *config =
      registration->level == C3_LEVEL_SYSTEM ? c3_registration_peek (registration, file) : NULL;
  if (registration->level != C3_LEVEL_SYSTEM
      || (config != NULL && c3_plugin_is_listed (registration, config)))
    status->program = c3_plugin_find_program (text->str);
  if (!check_program (registration, status, FALSE)
      || !c3_registration_check_switches (registration, NULL, status))
    return FALSE;
  g_autofree char *wanted = c3_plugin_print (status->program);
  const gboolean is_latest = strcmp (wanted, text->str) == 0;
  return check_current (registration, status, is_latest || c3_plugin_is_released (text->str, status->program))
         && check_edition (registration, status, is_latest);
}

static gboolean
is_current (const C3Registration *registration, const GString *text, const char *program)
{
  g_autoptr (C3JsonDoc) doc = c3_json_doc_new (text->str, text->len, registration->setup->syntax, NULL);
  return c3_entries_add (registration, doc, program, NULL)
         && strcmp (c3_json_doc_get_text (doc), text->str) == 0;
}

static gboolean
fail_unreadable (const C3Registration *registration, C3HookStatus *status, const GError *error)
{
  g_autofree char *command = c3_registration_install_command (registration);
  return c3_hook_status_set (status, C3_HOOK_UNREADABLE, g_strconcat (error->message, ".", NULL),
                             g_strdup_printf (_ ("Fix the file, then run: %s"), command));
}

/* A client switches each entry off, or trusts it, by itself. */
static gboolean
check_entries (const C3Registration *registration, const GArray *entries, C3HookStatus *status)
{
  for (guint i = 0; i < entries->len; i++)
    {
      const C3HookEntry *entry = &g_array_index (entries, C3HookEntry, i);
      if (entry->program != NULL && entry->guards
          && (!c3_registration_check_switches (registration, entry, status)
              || !c3_registration_check_trust (registration, entry, status)))
        return FALSE;
    }
  return TRUE;
}

static gboolean
inspect_settings (const C3Registration *registration, const GString *text, C3HookStatus *status)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (C3JsonDoc) doc = c3_json_doc_new (text->str, text->len, registration->setup->syntax, &error);
  if (doc == NULL)
    {
      g_prefix_error (&error, "%s, ", registration->file);
      return fail_unreadable (registration, status, error);
    }

  g_autoptr (GArray) entries = c3_entries_list (registration, doc);
  const C3HookEntry *own = NULL;
  for (guint i = 0; own == NULL && i < entries->len; i++)
    {
      const C3HookEntry *entry = &g_array_index (entries, C3HookEntry, i);
      own = entry->program != NULL && entry->event == registration->setup->call_event ? entry : NULL;
    }
  status->program = own != NULL ? g_strdup (own->program) : NULL;
  if (!check_program (registration, status, own != NULL && !own->is_direct)
      || !c3_registration_check_switches (registration, own, status))
    return FALSE;
  C3Registration released = *registration;
  released.is_released = TRUE;
  const gboolean is_latest = is_current (registration, text, status->program);
  return check_current (registration, status, is_latest || is_current (&released, text, status->program))
         && check_entries (registration, entries, status) && check_edition (registration, status, is_latest);
}

C3HookStatus *
c3_registration_inspect (const C3Registration *registration)
{
  C3HookStatus *status = g_new0 (C3HookStatus, 1);
  status->state = C3_HOOK_ACTIVE;
  g_autoptr (GError) error = NULL;
  g_autoptr (GString) text = c3_file_read (registration->file, C3_SETTINGS_MAX_SIZE, &error);
  if (text == NULL && !g_error_matches (error, C3_ERROR, C3_ERROR_NOT_FOUND))
    fail_unreadable (registration, status, error);
  else if (text == NULL || *c3_json_skip_space (text->str) == '\0')
    check_program (registration, status, FALSE);
  else if (registration->setup->layout == C3_LAYOUT_PLUGIN)
    inspect_plugin (registration, text, status);
  else
    inspect_settings (registration, text, status);
  return status;
}
