/* The one pipeline that every surface sends its accesses through. */
#pragma once

#include "audit/record.h"
#include "policy/policy.h"

typedef struct C3Gate C3Gate;

/* Who is asking. Any text may be NULL, and all must outlive the gate. */
typedef struct
{
  const char *cwd;
  const char *client;
  const char *session;
  const char *tool;
} C3Caller;

C3Gate *c3_gate_new (const C3Caller *caller);
void c3_gate_free (C3Gate *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (C3Gate, c3_gate_free)

/* Deciding through it directly is a dry run: nothing is recorded. */
C3Policy *c3_gate_get_policy (C3Gate *self);
const char *c3_gate_get_audit_folder (const C3Gate *self);

typedef struct
{
  C3Verdict verdict;
  char *reason;  /* For the model. NULL when allowed. */
  char *warning; /* For the person: something failed, and the verdict stands. Safe text, or NULL. */
} C3Answer;

void c3_answer_free (C3Answer *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (C3Answer, c3_answer_free)

/* Takes the policy's decisions (C3Decision) on one tool call through the rest of the pipeline. The call goes
 * ahead whole or not at all. Never NULL. */
C3Answer *c3_gate_pass (C3Gate *self, const GPtrArray *decisions);

/* Logs a change that a person or a command makes. The caller's fields are filled in where they are NULL. */
gboolean c3_gate_record (C3Gate *self, const C3AuditRecord *record, GError **error);
