/* Where an allowed call runs: in a back end of `c3 run`, or nowhere. */
#pragma once

#include "mcp/runtime/job.h"
#include "mcp/runtime/spec.h"
#include "sandbox/backends.h"

/* After `c3 mcp`, this makes it do one job, from its standard input to its standard output. */
#define C3_JOB_WORD "job"

typedef struct
{
  const C3Caller *caller;
  gint64 deadline;                                   /* As g_get_monotonic_time(). */
  int cancel_fd;                                     /* Readable once the call is cancelled. */
  void (*on_read) (const char *path, gpointer data); /* See C3RunContext. */
  gpointer on_read_data;
} C3RunTerms;

typedef enum
{
  C3_OUTCOME_FAILED, /* It did not start, or broke down. */
  C3_OUTCOME_NO_SANDBOX,
  C3_OUTCOME_UNENFORCED, /* The sandbox cannot hold it to the rules. */
  C3_OUTCOME_NO_PROGRAM,
  C3_OUTCOME_TIMED_OUT,
  C3_OUTCOME_CANCELLED,
  C3_OUTCOME_ENDED,
} C3OutcomeKind;

typedef struct
{
  C3OutcomeKind kind;
  GError *problem; /* For the person, never for the model. May be NULL. */
  C3FileJobReport report;
  /* The rest is a program's. */
  gboolean has_started;
  int status; /* 128 + N after signal N. */
  C3Capture output;
  C3Capture errors;
  GPtrArray *refusals; /* What was refused and what to do, for a model. May be NULL. */
} C3Outcome;

void c3_outcome_clear (C3Outcome *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (C3Outcome, c3_outcome_clear)

typedef struct C3Runtime
{
  const C3Backend *backend; /* NULL in the one that refuses everything. */
  /* Blocks until nothing of the run is left. Several threads may call it at once. */
  void (*run) (const struct C3Runtime *self, const C3RunSpec *spec, const C3RunTerms *terms,
               C3Outcome *outcome);
} C3Runtime;

/* The one that refuses everything, for a NULL @backend and for one that is no boundary. */
C3Runtime c3_runtime_make (const C3Backend *backend);
