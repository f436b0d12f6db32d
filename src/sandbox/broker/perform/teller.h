/* Tells an agent why a call was refused, in a line on the standard error of the command that it has started.
 * Every client shows that to its model, with or without hooks. It goes to the outermost process of the
 * command, so that a pipe, a log or a `2>/dev/null` inside the command neither swallows it nor is changed by
 * it. */
#pragma once

#include "sandbox/broker/trap/trap.h"
#include "sandbox/plan/plan.h"

typedef struct C3Teller C3Teller;

C3Teller *c3_teller_new (const C3Plan *plan);
void c3_teller_free (C3Teller *self);

/* On any worker that holds no lock, before it answers @trap. */
void c3_teller_tell (C3Teller *self, const C3Trap *trap, const C3Decision *refusal);
