/* What to start under a plan, and what can become of it. */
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
  const char *const *errand_flags; /* Likewise. */
  gboolean tells_agents;           /* Likewise. */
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
