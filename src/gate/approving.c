#include "gate/gate-private.h"

void
c3_gate_apply_approvals (C3Gate *self G_GNUC_UNUSED, const GPtrArray *decisions G_GNUC_UNUSED,
                         C3Answer *answer G_GNUC_UNUSED)
{
}
