/* For a surface that sees too many writes to read the leases for each, and takes none. All the gates that
 * share a glance must have the same caller. */
#pragma once

#include "gate/gate.h"
#include "stores/leases/glance.h"

/* The gate keeps in @glance what it reads, and reads again only where that leaves a doubt. */
void c3_gate_use_glance (C3Gate *self, C3LeaseGlance *glance);
/* FALSE only if no lease could stop @decision, which is about one file. Safe from any thread. */
gboolean c3_gate_may_hold_back (C3LeaseGlance *glance, C3Policy *policy, const C3Decision *decision);
