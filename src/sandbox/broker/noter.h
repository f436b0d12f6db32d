/* A thread that has the saver note each file soon after the run is done with it. A person who then edits the
 * file while the run goes on is not taken for the run. */
#pragma once

#include "sandbox/broker/perform/job.h"

typedef struct C3Noter C3Noter;

/* Must be called on a thread that is not confined. NULL where the run has no saver, or no thread can start:
 * the files are then noted at its end. */
C3Noter *c3_noter_start (C3Broker *broker);
void c3_noter_stop (C3Noter *self);
