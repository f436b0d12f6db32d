#pragma once

#include "gate/gate.h"
#include "stores/keyring/client.h"
#include "stores/leases/glance.h"

struct C3Gate
{
  C3Caller caller;
  C3Policy *policy;
  char *audit_folder;
  C3Keyring *keyring; /* Read on first use. A failure is remembered too, so a hung keyring costs one wait. */
  char *supervisor;   /* Inside a sandboxed run, the path of its socket. Else NULL. */
  C3LeaseGlance *glance; /* May be NULL. */
};

/* A C3AttestFunc for a gate, and for the claims of its own global config. */
C3Attestation c3_gate_attest (const C3Claim *claim, gpointer gate);

/* Ends the leases that the caller's edits took. */
gboolean c3_gate_release_turn (C3Gate *self, GError **error);

void c3_answer_warn (C3Answer *self, const char *warning);

/* The stages, in order. Each may change the verdict and cause of @decisions (C3Decision), and none runs once
 * the call is refused. */
void c3_gate_apply_approvals (C3Gate *self, const GPtrArray *decisions, C3Answer *answer);
void c3_gate_apply_leases (C3Gate *self, const GPtrArray *decisions, C3Answer *answer);

/* Logs those of @decisions that are of note. A log that cannot be written changes no verdict. */
void c3_gate_record_call (C3Gate *self, const GPtrArray *decisions, C3Answer *answer);

/* remote.c: the same, done by the supervisor. */

char *c3_gate_find_supervisor (C3View *view);
/* @answer comes in as the strictest of @decisions. A refusal stays one, and no question is left. */
gboolean c3_gate_forward_call (C3Gate *self, const GPtrArray *decisions, C3Answer *answer, GError **error);
/* As c3_gate_await(). */
gboolean c3_gate_forward_wait (C3Gate *self, const GPtrArray *decisions, const char *preview,
                               gint64 *deadline);
C3Attestation c3_gate_forward_claim (const C3Gate *self, const C3Claim *claim);
gboolean c3_gate_forward_end_turn (C3Gate *self, GError **error);
/* As c3_gate_serve_locks(). */
char *c3_gate_forward_locks (C3Gate *self, const char *request_json, GError **error);
