/* The one pipeline that every surface sends its accesses through. */
#pragma once

#include "gate/saver.h"
#include "policy/policy.h"
#include "stores/audit/record.h"

typedef struct C3Gate C3Gate;

typedef enum
{
  C3_LEASING_HONOUR, /* A write to a file that another holds is refused. */
  C3_LEASING_TAKE,   /* And a write that goes ahead takes a lease until the turn ends. */
} C3Leasing;

/* What the gate does after a call, such as redacting its output. Any thread may call it. */
typedef struct
{
  /* May rewrite what the model is about to be shown. */
  void (*after_call) (GString *output, gpointer data);
  gpointer data;
} C3Stages;

/* Who is asking. Any text may be NULL, and all must outlive the gate. */
typedef struct
{
  const char *cwd;
  const char *client;
  const char *session;
  const char *tool;
  /* What tells this call from any other, such as a command's text. Only its digest is kept. */
  const char *call;
  const char *shown_call; /* What a request for it shows the person, and so keeps. */
  gboolean can_ask;       /* It can put a question to its user. Otherwise a question becomes a request. */
  C3Leasing leasing;
  gboolean is_probe;      /* c3 is trying itself, so nothing is logged. */
  const C3Stages *stages; /* May be NULL, as may the next. */
  C3Saver *saver;
  /* May be NULL. Where a run keeps C3PolicyOptions.former_configs, to be read and set atomically. */
  GSList **former_configs;
} C3Caller;

C3Gate *c3_gate_new (const C3Caller *caller);
void c3_gate_free (C3Gate *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (C3Gate, c3_gate_free)

/* Deciding through it directly is a dry run: nothing is recorded. */
C3Policy *c3_gate_get_policy (C3Gate *self);
const char *c3_gate_get_audit_folder (const C3Gate *self);
/* Whether it is inside a run, whose supervisor keeps the stores for it. */
gboolean c3_gate_is_remote (const C3Gate *self);
/* For such a gate: the connection that sandbox/launch/errand.h goes on with, or -1. */
C3Fd c3_gate_ask_for_errand (const C3Gate *self, GError **error);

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
/* The same without the audit log, for a supervisor that does not log every call: approvals, leases and
 * saving. */
C3Answer *c3_gate_settle (C3Gate *self, const GPtrArray *decisions);
/* Logs one decision as it stands. */
gboolean c3_gate_record_decision (C3Gate *self, const C3Decision *decision, GError **error);

/* The call is over, and @output is what it has for the model. */
void c3_gate_finish_call (C3Gate *self, GString *output);

/* A hook's call is over: notes what it has left in its files. */
gboolean c3_gate_end_call (C3Gate *self, GError **error);
/* The caller's turn is over: does so for all its files, and ends the leases that its edits took. */
gboolean c3_gate_end_turn (C3Gate *self, GError **error);

/* Logs a change that a person or a command makes. The caller's fields are filled in where they are NULL. */
gboolean c3_gate_record (C3Gate *self, const C3AuditRecord *record, GError **error);
