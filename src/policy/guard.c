/* The public API. The accessors of a decision are in decision.c. */
#include "policy/policy.h"

struct C3Guard
{
  C3Policy *policy;
};

C3Guard *
c3_guard_open (const char *directory)
{
  C3Guard *self = g_new (C3Guard, 1);
  self->policy = c3_policy_new (&(C3PolicyOptions){ .cwd = directory });
  return self;
}

void
c3_guard_close (C3Guard *self)
{
  if (self != NULL)
    c3_policy_free (self->policy);
  g_free (self);
}

C3Decision *
c3_guard_check (C3Guard *self, C3Op op, const char *path)
{
  C3Decision *decision = path != NULL && (guint) op <= C3_OP_DELETE
                             ? c3_policy_check (self->policy, path, op)
                             : c3_decision_new_finding (C3_VERDICT_DENY, C3_CAUSE_INPUT,
                                                        "The check names no path, or no known op.");
  decision->public_reason = c3_policy_word (self->policy, decision);
  return decision;
}
