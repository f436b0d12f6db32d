#include "gate/gate-private.h"

void
c3_gate_apply_leases (C3Gate *self G_GNUC_UNUSED, const GPtrArray *decisions G_GNUC_UNUSED,
                      C3Answer *answer G_GNUC_UNUSED)
{
}

gboolean
c3_gate_release_turn (C3Gate *self G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
  return TRUE;
}
