#include "gate/lease-glance.h"

#include "base/path.h"
#include "stores/leases/store.h"

char *
c3_gate_find_lease_file (C3Policy *policy, const C3Decision *decision)
{
  if (decision->op == C3_OP_READ || decision->root == NULL)
    return NULL;
  const C3Root *home = c3_leases_find_home (c3_policy_find_root (policy, decision->root));
  return home != NULL ? c3_path_join (home->path, C3_STATE_FOLDER "/locks.json") : NULL;
}

gboolean
c3_gate_may_hold_back (const C3Decision *decision)
{
  return c3_leases_may_bind (decision->root);
}
