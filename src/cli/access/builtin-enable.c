#include "base/error.h"
#include "base/i18n.h"
#include "base/json-writer.h"
#include "base/path.h"
#include "cli/access/builtin.h"
#include "cli/output.h"
#include "stores/keyring/claims.h"
#include "stores/keyring/switches.h"

static gboolean
holds_attestation (const C3Keyring *keyring, const C3Claim *claim)
{
  for (guint i = 0; i < keyring->attested->len; i++)
    {
      const C3Attested *attested = &g_array_index (keyring->attested, C3Attested, i);
      if (strcmp (attested->glob, claim->glob) == 0
          && (claim->only == NULL || g_strcmp0 (attested->only, claim->only) == 0))
        return TRUE;
    }
  return FALSE;
}

/* Closing one path does nothing against a switch of the whole builtin, of its group, or of a folder above. */
static gboolean
require_closed (const C3Cli *cli, const C3BuiltinChange *change, GError **error)
{
  g_autoptr (C3Config) config = c3_config_load (change->claim.config, C3_SCOPE_GLOBAL);
  for (guint i = 0; i < config->switches->len; i++)
    {
      const C3Switch *entry = &g_array_index (config->switches, C3Switch, i);
      const char *only = change->claim.only;
      if (entry->mode == C3_MODE_DENY || !c3_builtin_includes (entry->builtin, change->builtin)
          || (entry->only != NULL && (only == NULL || c3_path_below (entry->only, only) == NULL)))
        continue;
      if (entry->builtin != change->builtin)
        return c3_fail (error, C3_ERROR_REFUSED,
                        _ ("'%s' stays off, because its whole group is switched off. Run `%s %s`."),
                        change->claim.glob, cli->title, entry->builtin->glob);
      return c3_fail (error, C3_ERROR_REFUSED,
                      _ ("The builtin stays off for %s, because it is switched off for more than that path. "
                         "Run `%s` without --only."),
                      only, cli->title);
    }
  return TRUE;
}

/* Enabling a group takes back the group's own switches only. */
static void
note_open_members (const C3BuiltinChange *change)
{
  g_autoptr (C3Config) config = c3_config_load (change->claim.config, C3_SCOPE_GLOBAL);
  for (guint i = 0; i < config->switches->len; i++)
    {
      const C3Switch *entry = &g_array_index (config->switches, C3Switch, i);
      if (entry->mode == C3_MODE_DENY || entry->builtin == change->builtin
          || !c3_builtin_includes (change->builtin, entry->builtin))
        continue;
      g_autofree char *undo = c3_switch_undo_command (entry->builtin->glob, entry->only);
      c3_print_problem (_ ("'%s' was switched off separately. To undo that: %s"), entry->builtin->glob, undo);
    }
}

static void
report_enabled (const C3Cli *cli, const C3BuiltinChange *change, gboolean changed, gboolean keyring_cleared)
{
  if (cli->json)
    {
      g_autoptr (GString) json = c3_builtin_change_begin_json (change, changed);
      c3_json_add_boolean (json, "keyring_cleared", keyring_cleared);
      c3_print_json (json);
      return;
    }
  g_autofree char *what = c3_builtin_change_describe (change);
  c3_print_line (C3_STYLE_GOOD,
                 change->builtin == NULL ? _ ("Removed: %s")
                 : changed               ? _ ("Switched on: %s")
                                         : _ ("Already on: %s"),
                 what);
}

/* Either key alone switches the builtin on, so each is taken away whatever becomes of the other. */
static int
run_enable (C3Cli *cli, GError **error)
{
  g_autofree char *only = NULL;
  const GOptionEntry options[] = {
    { "only", 0, 0, G_OPTION_ARG_FILENAME, &only,
      N_ ("Switch the rule on again only for this file or folder"), "PATH" },
    { NULL },
  };
  g_auto (C3BuiltinChange) change = { 0 };
  if (!c3_cli_parse (cli, options, 1, 1, error) || !c3_builtin_change_read (cli, only, &change, error))
    return C3_EXIT_ERROR;

  const C3Revocation which = only != NULL ? C3_REVOKE_ONE : C3_REVOKE_ALL;
  gboolean changed = FALSE;
  const gboolean config_cleared = c3_claim_remove (&change.claim, which, &changed, error);

  g_autoptr (GError) keyring_error = NULL;
  g_autoptr (C3Keyring) keyring = c3_keyring_read (change.claim.config);
  /* An item that does not count now goes too, or an edit of its attributes could bring it back. */
  if (c3_keyring_require_ready (keyring, &keyring_error)
      && c3_keyring_revoke (&change.claim, which, &keyring_error))
    changed |= holds_attestation (keyring, &change.claim);

  /* Tightening stands even when it cannot be logged. */
  const C3AuditRecord record =
      c3_builtin_change_make_record (&change, "enable", keyring_error != NULL ? "keyring not cleared" : NULL);
  if (changed)
    c3_cli_record (cli, &record);
  if (!config_cleared
      || (!changed && change.builtin == NULL && !c3_cli_fail_no_builtin (cli, change.name, error))
      || !require_closed (cli, &change, error))
    return c3_exit_for_error (*error);

  report_enabled (cli, &change, changed, keyring_error == NULL);
  note_open_members (&change);
  if (keyring_error == NULL || change.builtin == NULL)
    return C3_EXIT_OK;
  c3_print_problem (
      _ ("c3 could not delete the builtin's attestation, if there is one, from the keyring, so an old copy "
         "of the config would switch the builtin off again. Repeat this command once the keyring works. %s"),
      keyring_error->message);
  /* A machine may have no keyring at all, and then nothing is left to do. */
  return keyring->state == C3_ATTESTATION_NO_KEYRING ? C3_EXIT_OK : C3_EXIT_ERROR;
}

const C3Command c3_access_builtin_enable_command = {
  .name = "enable",
  .summary = N_ ("Switch a built-in rule or a group on again, in the config and in the keyring"),
  .operands = "GLOB|GROUP",
  .example = "c3 access builtin enable '**/.env*'",
  .run = run_enable,
  .reports = TRUE,
};
