#pragma once

#include "gate/attesting.h"
#include "gate/gate.h"

struct C3Gate
{
  C3Caller caller;
  C3Policy *policy;
  char *audit_folder;
  C3Attester *attester;
};

/* Ends the leases that the caller's edits took. */
gboolean c3_gate_release_turn (C3Gate *self, GError **error);

void c3_answer_warn (C3Answer *self, const char *warning);

/* The stages, in order. Each may change the verdict and reason of @decisions (C3Decision), and none runs once
 * the call is refused. */
void c3_gate_apply_approvals (C3Gate *self, const GPtrArray *decisions, C3Answer *answer);
void c3_gate_apply_leases (C3Gate *self, const GPtrArray *decisions, C3Answer *answer);
