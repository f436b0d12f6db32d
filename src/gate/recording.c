/* What goes into the audit log. */
#include "gate/gate-private.h"

#include "base/i18n.h"
#include "stores/audit/access.h"
#include "stores/audit/journal.h"
#include "stores/audit/log.h"

static C3AuditRecord
with_caller (const C3Gate *self, C3AuditRecord record)
{
  record.project = record.project != NULL ? record.project : c3_policy_get_project (self->policy)->path;
  record.client = record.client != NULL ? record.client : self->caller.client;
  record.session = record.session != NULL ? record.session : self->caller.session;
  record.tool = record.tool != NULL ? record.tool : self->caller.tool;
  return record;
}

static gboolean
append (const C3Gate *self, const C3AuditRecord *records, guint n_records, GError **journal_error,
        GError **error)
{
  const C3AuditLog log = {
    .folder = self->audit_folder,
    .max_bytes = c3_policy_get_setting (self->policy, NULL, C3_SETTING_AUDIT_MAX_MB) * C3_MIB,
    .journal_socket =
        c3_policy_get_setting (self->policy, NULL, C3_SETTING_AUDIT_JOURNAL) ? C3_JOURNAL_SOCKET : NULL,
  };
  if (self->caller.is_probe || c3_audit_append (&log, records, n_records, journal_error, error))
    return TRUE;
  g_prefix_error (error, "%s ", _ ("The audit log cannot be written."));
  return FALSE;
}

gboolean
c3_gate_record (C3Gate *self, const C3AuditRecord *record, GError **error)
{
  const C3AuditRecord filled = with_caller (self, *record);
  return append (self, &filled, 1, NULL, error);
}

/* A refused call touched nothing, so only what stopped it is of note. */
static gboolean
is_of_note (const C3Decision *decision, C3Verdict outcome)
{
  if (decision->verdict != C3_VERDICT_ALLOW)
    return decision->verdict == outcome;
  if (decision->lifted != NULL)
    return outcome != C3_VERDICT_DENY;
  return outcome == C3_VERDICT_ALLOW
         && (decision->cause == C3_CAUSE_APPROVAL || c3_decision_changes_file (decision));
}

gboolean
c3_gate_record_decision (C3Gate *self, const C3Decision *decision, GError **error)
{
  const C3AuditRecord record = c3_audit_describe (decision);
  return c3_gate_record (self, &record, error);
}

void
c3_gate_record_call (C3Gate *self, const GPtrArray *decisions, C3Answer *answer)
{
  g_autoptr (GArray) records = g_array_new (FALSE, FALSE, sizeof (C3AuditRecord));
  for (guint i = 0; i < decisions->len; i++)
    if (is_of_note (decisions->pdata[i], answer->verdict))
      {
        const C3AuditRecord record = with_caller (self, c3_audit_describe (decisions->pdata[i]));
        g_array_append_val (records, record);
      }

  g_autoptr (GError) error = NULL;
  if (records->len > 0)
    append (self, &g_array_index (records, C3AuditRecord, 0), records->len, &error, &error);
  if (error != NULL)
    c3_answer_warn (answer, error->message);
}
