/* How a decision stands in the log. Its format has no member for the cause, so causes other than a rule are
 * spelled in "rule" and "detail". */
#pragma once

#include "policy/decision.h"
#include "stores/audit/record.h"

/* It borrows from @decision, and does not say who asked. */
C3AuditRecord c3_audit_describe (const C3Decision *decision);
gboolean c3_audit_is_lease_refusal (const C3AuditRecord *record);
