/* The workers that answer a run's calls. */
#pragma once

#include "sandbox/broker/perform/job.h"

typedef struct C3Pool C3Pool;

typedef struct
{
  guint64 n_calls;
  guint64 n_reads;
  guint64 n_changes;
} C3Tally;

/* The workers get the calling thread's Landlock domain and capabilities. @line has its first three members
 * set. */
C3Pool *c3_pool_new (C3Broker *broker, const C3Trap *line, GError **error);
/* Ends and frees them. */
C3Tally c3_pool_finish (C3Pool *self);
