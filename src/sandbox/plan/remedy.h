/* How a person can grant what a run was refused. Each returns a flag of `c3 run` or a command, or NULL where
 * none would help. */
#pragma once

#include "sandbox/plan/plan.h"

/* "@flag @value", quoted for a shell. */
char *c3_remedy_flag (const char *flag, const char *value);
/* For a change outside the writable places. @type is what is at @path, or was to be made there. */
char *c3_remedy_for_place (const C3Plan *plan, C3Op op, const char *path, C3FileType type);
/* For what the gate has refused a hook, and a program. */
char *c3_remedy_for_hook (const C3Decision *decision);
char *c3_remedy_for_program (const C3Decision *decision, const C3Plan *plan);
