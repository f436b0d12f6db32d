/* Launching a command under a plan. Nothing here prints, handles a signal or changes the process, so several
 * threads may each have a run. */
#pragma once

#include "sandbox/backends.h"
#include "sandbox/launch/launch.h"

typedef struct C3Run C3Run;

/* A step of c3_run_start(), for the doctor to try. It leaves *@provenance alone if the run needs none. */
gboolean c3_run_open_provenance (const C3Plan *plan, C3Provenance **provenance, GError **error);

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

/* These are for after the end. */
const GArray *c3_run_get_notices (const C3Run *self);
const C3Refusals *c3_run_get_refusals (const C3Run *self);
gboolean c3_run_has_succeeded (const C3Run *self);
/* Whether c3-proxy ended before the run did. */
gboolean c3_run_has_lost_proxy (const C3Run *self);
/* Writes the run's notices and its summary to the audit log. */
gboolean c3_run_record (const C3Run *self, C3Gate *gate, GError **error);
