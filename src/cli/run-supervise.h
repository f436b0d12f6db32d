/* Standing between a shell and its job so that neither notices. */
#pragma once

#include "sandbox/run.h"

typedef struct
{
  sigset_t original_mask; /* For the command. */
  C3Fd signals;
  C3Fd terminal; /* -1 unless c3 started in its foreground. */
} C3Job;

/* From here on, signals wait for c3_job_supervise(). Call it before any thread starts. */
gboolean c3_job_begin (C3Job *self, GError **error);
/* Passes signals on, and stops while the command is stopped, until the run ends. */
C3RunEvent c3_job_supervise (const C3Job *self, C3Run *run);
void c3_job_clear (C3Job *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (C3Job, c3_job_clear)

/* A shell tells death by a signal from an exit status, and ends a loop on Ctrl-C only for the first. */
void c3_die_by_signal (int number);
