/* For a surface that sees too many writes to take each through the gate: whether a lease could stop one at
 * all. Neither function takes a lock or writes. */
#pragma once

#include "policy/policy.h"

/* The file that would hold a lease against @decision, whether or not it exists. NULL where leases do not
 * apply. */
char *c3_gate_find_lease_file (C3Policy *policy, const C3Decision *decision);
/* FALSE only if, as that file now stands, the gate's leases would refuse nobody. */
gboolean c3_gate_may_hold_back (const C3Decision *decision);
