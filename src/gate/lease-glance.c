#include "gate/lease-glance.h"

#include "gate/gate-private.h"

void
c3_gate_use_glance (C3Gate *self, C3LeaseGlance *glance)
{
  self->glance = glance;
}

gboolean
c3_gate_may_hold_back (C3LeaseGlance *glance, C3Policy *policy, const C3Decision *decision)
{
  if (decision->op == C3_OP_READ || decision->root == NULL || decision->file == NULL
      || c3_leases_find_home (c3_policy_find_root (policy, decision->root)) == NULL)
    return FALSE;
  g_auto (C3LeaseTarget) target = { .with_contents = decision->op == C3_OP_DELETE };
  const C3Root *root = c3_lease_locate (policy, decision->file, &target);
  return root != NULL && c3_leases_check_enabled (policy, root, NULL) == C3_LEASES_SOUND
         && !c3_lease_glance_is_clear (glance, root->path, &target);
}
