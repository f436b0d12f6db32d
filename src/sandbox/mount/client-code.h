/* No mount can cover a name that is not there yet, and clients must be able to make drafts and locks beside
 * their settings. So what else turns up in a client's folder is renamed when the run has ended. */
#pragma once

#include "sandbox/plan/plan.h"

/* Each name there that is no data, to its target if it is a symlink. */
GHashTable *c3_client_code_survey (const C3Plan *plan);
/* Adds a C3Notice for each name that differs from the survey @before. */
void c3_client_code_set_aside (const C3Plan *plan, GHashTable *before, GArray *notices);
