/* Filling the private folders of a run before it starts. */
#pragma once

#include "sandbox/plan/plan.h"

/* It also starts GnuPG's agent if the plan needs that. Where something fails, the tool says what it lacks. */
void c3_seeds_plant (const C3Plan *plan);
