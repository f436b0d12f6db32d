/* Launching a command under a plan. Nothing here prints, handles a signal or changes the process, so several
 * threads may each have a run. */
#pragma once

#include "sandbox/launch/backend.h"

#include <signal.h>

typedef struct
{
  const char *const *argv; /* Looked up in the plan's PATH. */
  /* Or this is called in the confined process, which exits with its result. It follows a fork(), so it must
   * take no lock that another thread may hold. A back end with spawn_reaper() cannot do it. */
  int (*function) (gpointer data);
  gpointer function_data;

  int stdio[3];           /* No other descriptor crosses. */
  gint64 deadline;        /* As g_get_monotonic_time(). 0: none. */
  const C3Caller *caller; /* The run's identity. */
  gboolean allow_unenforced;
  /* The command stays in the caller's process group and keeps its terminal. Else it gets a session. */
  gboolean is_foreground;
  const sigset_t *signal_mask;                       /* The command's. NULL: nothing is blocked or ignored. */
  void (*on_read) (const char *path, gpointer data); /* See C3RunContext. */
  gpointer on_read_data;
} C3Launch;

typedef enum
{
  C3_RUN_EXITED,      /* The value is its status. */
  C3_RUN_SIGNALLED,   /* The value is the signal. */
  C3_RUN_NOT_STARTED, /* The value is exec's errno. */
  C3_RUN_TIMED_OUT,
  C3_RUN_CANCELLED,
  C3_RUN_STOPPED,   /* The value is the signal. */
  C3_RUN_CONTINUED, /* This and the one before are not the end, and come only in the foreground. */
} C3RunState;

typedef struct
{
  C3RunState state;
  int value;
} C3RunEvent;

typedef struct C3Run C3Run;

/* Returns once the command is confined. On failure it has not started. @plan and the launch's caller must
 * outlive the run. The run has its own copies of the descriptors. */
C3Run *c3_run_start (const C3Plan *plan, const C3Launch *launch, GError **error);
/* Ends the tree if it still runs, and removes the temporary folder. */
void c3_run_free (C3Run *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (C3Run, c3_run_free)

/* Readable when c3_run_wait() has something to tell. */
int c3_run_get_fd (const C3Run *self);
/* Blocks until the next event. At the end no process of the run is left. */
C3RunEvent c3_run_wait (C3Run *self);

/* Any thread may call these two until the run is freed. */
void c3_run_signal (C3Run *self, int number);
void c3_run_cancel (C3Run *self);

/* These two are for after the end. */
const C3Refusals *c3_run_get_refusals (const C3Run *self);
/* Writes the run's summary to the audit log. */
gboolean c3_run_record (const C3Run *self, C3Gate *gate, GError **error);
