/* Which entries of /dev/shm, and of the folders that a client's sessions share, are the run's. The others
 * belong to programs outside it. Safe from any thread. */
#pragma once

#include "sandbox/broker/trap/resolve.h"
#include "sandbox/plan/plan.h"

typedef struct C3SharedMemory C3SharedMemory;

C3SharedMemory *c3_shared_memory_new (const C3Plan *plan);
void c3_shared_memory_free (C3SharedMemory *self);

/* A call has changed what has the name of @target. */
void c3_shared_memory_follow (C3SharedMemory *self, const C3Target *target, C3Op op);
/* Whether @op would reach an entry that the run neither made nor was granted. A folder there is no one's
 * memory, and can be read like any other. */
gboolean c3_shared_memory_is_foreign (C3SharedMemory *self, const C3Target *target, C3Op op);
