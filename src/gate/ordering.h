/* The gate for `c3 secrets`: which files its commands may use, and a person's approval of an agent's order.
 */
#pragma once

#include "gate/waiting.h"
#include "secrets/order.h"

/* NULL, with the rule's refusal as the error, unless @op on the file is allowed or the file has a masked
 * copy. So no order reaches what a person's own rule or tier 0 protects. */
C3Decision *c3_gate_admit_file (C3Gate *self, const char *path, C3Op op, GError **error);

/* For an order to set or to run, from a @caller that cannot ask. Until a person has approved that very order,
 * it files a request, and fails with the words for the model. Or it waits as c3_gate_await() does, and then
 * fails without an error. */
gboolean c3_gate_approve_order (const C3Caller *caller, const C3Order *order, C3Patience *patience,
                                GError **error);
