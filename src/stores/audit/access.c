#include "stores/audit/access.h"

#include "base/text.h"

static const char *const lease_rules[] = {
  [C3_OBSTACLE_HELD] = "lease:held",
  [C3_OBSTACLE_STALE] = "lease:stale",
  [C3_OBSTACLE_UNAVAILABLE] = "lease:unavailable",
};

/* A finding may quote the command, so the log gets only its cause. */
static const char *
find_detail (const C3Decision *decision)
{
  static const char *const causes[C3_N_CAUSES] = {
    [C3_CAUSE_CONFIG] = "corrupt config",       [C3_CAUSE_INPUT] = "bad input",
    [C3_CAUSE_UNKNOWN] = "not understood",      [C3_CAUSE_RESERVED] = "for a person only",
    [C3_CAUSE_SANDBOX] = "outside the sandbox", [C3_CAUSE_SECRET] = "needs approval of a secrets command",
    [C3_CAUSE_LOSS] = "would lose work",        [C3_CAUSE_CONTENT] = "would expose or overwrite a secret",
  };
  if (decision->effect == C3_EFFECT_MASKED)
    return "masked copy";
  if (decision->lifted != NULL)
    return "builtin switched off";
  if (decision->cause != C3_CAUSE_APPROVAL)
    return causes[decision->cause];
  return decision->approval.state == C3_APPROVAL_GRANTED ? "approved" : causes[decision->approval.question];
}

C3AuditRecord
c3_audit_describe (const C3Decision *decision)
{
  C3AuditRecord record = {
    .event = c3_event_name (C3_EVENT_ACCESS),
    .verdict = c3_verdict_name (decision->verdict),
    .op = c3_decision_get_action (decision),
    .path = c3_decision_get_resource (decision),
    .rule = decision->rule,
    .scope = c3_decision_get_scope (decision),
    .project = decision->root,
    .detail = find_detail (decision),
  };
  if (decision->cause == C3_CAUSE_LEASE)
    {
      record.rule = lease_rules[decision->obstacle];
      record.scope = c3_scope_name (C3_SCOPE_PROJECT);
    }
  else if (decision->rule == NULL && decision->lifted != NULL)
    {
      record.rule = decision->lifted;
      record.scope = c3_scope_name (C3_SCOPE_BUILTIN);
    }
  return record;
}

gboolean
c3_audit_is_lease_refusal (const C3AuditRecord *record)
{
  return record->rule != NULL && c3_text_index (record->rule, lease_rules, G_N_ELEMENTS (lease_rules)) >= 0;
}
