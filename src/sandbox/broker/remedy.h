/* How a person can grant what the gate has refused. */
#pragma once

#include "sandbox/plan.h"

/* A flag of `c3 run` or a command, or NULL where there is none. */
char *c3_remedy_for (const C3Decision *decision, const C3Plan *plan);
