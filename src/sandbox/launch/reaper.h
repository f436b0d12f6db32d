/* The process between the supervisor and the command. It follows a fork() of a threaded process, so all of it
 * is async-signal-safe. */
#pragma once

#include "sandbox/launch/launch.h"

struct C3Reaper
{
  C3Launch launch;
  char *const *environment;
  const char *cwd;
  int control; /* A packet socket. The supervisor sends signal numbers, and ends the run by closing it. */
  guint16 proxy_port; /* Not 0: the reaper listens there, and sends the socket with its first report. */
  const char *(*confine) (gpointer state); /* May be NULL. */
  gpointer state;
  /* May be NULL. Called last, if the supervisor goes without saying that it is done. Not for a forked reaper.
   */
  void (*tidy_up) (gpointer data);
  gpointer tidy_data;
};

typedef enum
{
  C3_REPORT_STARTED,
  C3_REPORT_FAILED, /* The event's value is errno. */
  C3_REPORT_EVENT,
  C3_REPORT_LISTENING, /* Before the start. It brings a socket whose port the proxy is to forward. */
} C3ReportKind;

typedef struct
{
  C3ReportKind kind;
  C3RunEvent event;
  char step[48]; /* What failed. */
} C3Report;

/* All signals are blocked. */
G_GNUC_NORETURN void c3_reaper_run (const C3Reaper *self);

/* Forks with all signals blocked. @in_child never returns. */
pid_t c3_fork (void (*in_child) (gpointer data), gpointer data, GError **error);
/* For the supervisor. Returns FALSE when the reaper is gone. *@passed gets the descriptor that came, if any.
 */
gboolean c3_report_receive (int control, C3Report *report, C3Fd *passed);

/* descendants.c */

/* Kills and reaps this process's children, and so all that it adopts, until none is left. */
void c3_end_descendants (void);
/* Closes each descriptor from @first on but for @kept, or with @on_exec only marks it. */
void c3_close_descriptors (int first, const int *kept, gsize n_kept, gboolean on_exec);
