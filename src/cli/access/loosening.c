#include "cli/access/loosening.h"

#include "base/i18n.h"
#include "base/text.h"
#include "cli/output.h"
#include "stores/keyring/client.h"

gboolean
c3_loosening_require_keyring (const C3Claim *claim, GError **error)
{
  g_autoptr (C3Keyring) keyring = c3_keyring_read (claim->config);
  if (c3_keyring_require_ready (keyring, error))
    return TRUE;
  g_prefix_error (error, "%s ", _ ("Nothing was changed."));
  return FALSE;
}

gboolean
c3_loosening_require_consent (const char *text, const char *other_spelling, GError **error)
{
  g_autofree char *name = g_strstrip (g_strdup (text));
  g_autofree char *safe = c3_text_safe (name);
  g_autofree char *prompt = g_strdup_printf (_ ("To go ahead, retype %s :"), safe);
  return c3_cli_require_retype (prompt, (const char *const[]){ name, other_spelling, NULL }, error);
}

gboolean
c3_loosening_apply (const C3Loosening *self, C3Cli *cli, gint64 *expires_at, GError **error)
{
  /* Logged first: a loosening that cannot be logged does not happen. */
  if (!c3_gate_record (c3_cli_get_gate (cli), &self->record, error))
    return FALSE;
  if (c3_keyring_attest (&self->claim, self->seconds, expires_at, error) && self->write (&self->claim, error))
    return TRUE;

  g_autoptr (GError) left_over = NULL;
  if (!c3_keyring_revoke (&self->claim, C3_REVOKE_ONE, &left_over))
    c3_print_problem (
        _ ("The keyring may still hold the attestation of this failed change. To remove it, run `%s`."),
        self->undo_command);
  g_autofree char *detail = g_strconcat (self->record.op, " failed", NULL);
  C3AuditRecord undoing = self->record;
  undoing.op = self->undo_op;
  undoing.detail = detail;
  c3_gate_record (c3_cli_get_gate (cli), &undoing, NULL);
  return FALSE;
}
