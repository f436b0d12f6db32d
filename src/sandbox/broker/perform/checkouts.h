/* Makes git's commands all or nothing. It keeps a transaction for each command that changes a checkout, and
 * finds the one to which a call belongs. Safe from any thread. */
#pragma once

#include "sandbox/broker/perform/job.h"

C3Checkouts *c3_checkouts_new (const C3RunContext *context, C3Judge *judge);
/* Adds a notice for each protected file that has changed, and frees @self. For when the run has ended. */
void c3_checkouts_finish (C3Checkouts *self);

/* Returns the call's result. It leaves the call to @perform, unless it holds it back or fails it. */
int c3_checkouts_perform (C3Checkouts *self, C3Job *job, int (*perform) (C3Job *job));
