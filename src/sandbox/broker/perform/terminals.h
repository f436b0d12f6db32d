/* Which terminals are the run's. Whoever opens another can read what its user types. Safe from any thread. */
#pragma once

#include "sandbox/broker/trap/resolve.h"
#include "sandbox/plan/plan.h"

typedef struct C3Terminals C3Terminals;

C3Terminals *c3_terminals_new (void);
void c3_terminals_free (C3Terminals *self);

/* The run has opened /dev/ptmx as @master. */
void c3_terminals_add (C3Terminals *self, int master);
/* Whether @target is a terminal, but not c3's own, the caller's, one that the run made, or one that is
 * granted.
 */
gboolean c3_terminals_is_foreign (C3Terminals *self, const C3Trap *trap, const C3Plan *plan,
                                  const C3Target *target);
