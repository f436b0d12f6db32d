/* The doctor's check of the hooks. */
#include "base/i18n.h"
#include "base/os/program.h"
#include "base/text.h"
#include "cli/setup/doctor.h"
#include "cli/setup/hook-commands.h"

static gboolean
is_this_program (C3Cli *cli, const char *program)
{
  g_autofree char *own = c3_program_path (NULL);
  g_autofree char *found = g_find_program_in_path (program);
  g_autoptr (C3Names) names =
      found != NULL ? c3_view_resolve (c3_policy_get_view (c3_cli_get_policy (cli)), NULL, found) : NULL;
  return names != NULL && g_strcmp0 (names->real, own) == 0;
}

/* Its builtin may be off, or a variable may have moved the file to where the builtins do not follow. */
static void
check_guarded (C3Doctor *self, const C3Registration *registration, const char *label)
{
  g_autoptr (C3Decision) decision = c3_policy_check (registration->policy, registration->file, C3_OP_WRITE);
  if (decision->verdict != C3_VERDICT_ALLOW)
    return;
  g_autofree char *word =
      c3_text_shell_word (decision->lifted != NULL ? decision->lifted : registration->file);
  g_autofree char *fix = decision->lifted != NULL
                             ? g_strdup_printf ("c3 access builtin enable %s", word)
                             : g_strdup_printf ("c3 access add %s --kind read_only --global", word);
  c3_doctor_report (self, C3_HEALTH_WARN, label, fix, _ ("An agent may edit %s, and so remove the hook."),
                    registration->file);
}

static void
check_registration (C3Doctor *self, C3Cli *cli, const C3Registration *registration,
                    const C3HookStatus *status, gboolean is_covered)
{
  g_autofree char *label = c3_cli_label_client (registration->client);
  g_autofree char *file = c3_cli_abbreviate (cli, registration->file);
  g_autofree char *install = c3_registration_install_command (registration);
  g_autoptr (GError) error = NULL;
  if (status->state < C3_HOOK_AWAITING_TRUST)
    {
      /* A hook that is skipped does no harm beside one that runs. One whose program is gone refuses all. */
      const gboolean is_harmless =
          is_covered && status->state != C3_HOOK_MOVED && status->state != C3_HOOK_OUTDATED;
      c3_doctor_report (self, is_harmless ? C3_HEALTH_WARN : C3_HEALTH_FAIL, label, status->fix, "%s",
                        status->problem);
      return;
    }

  /* A project's files may come from anyone, and a check-up must not run what they name. */
  const gboolean is_own = is_this_program (cli, status->program);
  if (!is_own && registration->level == C3_LEVEL_PROJECT)
    c3_doctor_report (self, C3_HEALTH_WARN, label, install,
                      _ ("The hook was not tested, because %s runs %s, which is not this copy of c3."), file,
                      status->program);
  else if (!c3_registration_probe (registration, status, is_own, &error))
    c3_doctor_report (self, C3_HEALTH_FAIL, label, install, "%s", error->message);
  else if (status->problem != NULL)
    c3_doctor_report (self, C3_HEALTH_WARN, label, status->fix, "%s", status->problem);
  else if (!is_own)
    c3_doctor_report (self, C3_HEALTH_WARN, label, install,
                      _ ("The hook works, but runs another copy of c3: %s."), status->program);
  else
    c3_doctor_report (self, C3_HEALTH_OK, label, NULL,
                      _ ("The hook in %s answered c3's test calls correctly."), file);
  check_guarded (self, registration, label);
}

static gboolean
has_active (const GArray *found)
{
  for (guint i = 0; i < found->len; i++)
    if (g_array_index (found, C3Inspection, i).status->state == C3_HOOK_ACTIVE)
      return TRUE;
  return FALSE;
}

void
c3_doctor_check_hooks (C3Doctor *self, C3Cli *cli)
{
  gboolean has_any = FALSE;
  for (guint i = 0; i < C3_N_CLIENTS; i++)
    {
      const gboolean is_present = c3_client_is_present (&c3_clients[i], c3_cli_get_policy (cli));
      g_autoptr (GArray) found = c3_cli_inspect_client (cli, &c3_clients[i]);
      for (guint j = 0; j < found->len; j++)
        {
          const C3Inspection *one = &g_array_index (found, C3Inspection, j);
          if (one->status->program == NULL && !is_present)
            continue;
          has_any = TRUE;
          check_registration (self, cli, one->registration, one->status, has_active (found));
        }
    }
  if (!has_any)
    c3_doctor_report (self, C3_HEALTH_WARN, NULL, "c3 hook install CLIENT", "%s",
                      _ ("No agent client was found, and no hook is registered."));
}
