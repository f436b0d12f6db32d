/* How a person can grant what a run was refused. */
#pragma once

#include "sandbox/plan/plan.h"

/* For a change outside the writable places. @type is what is at @path, or was to be made there. */
C3Remedy c3_remedy_for_place (const C3Plan *plan, C3Op op, const char *path, C3FileType type);

/* For what a hook, and a program, was refused. Each returns flags of `c3 run` or a command, or NULL where
 * none would help. */
char *c3_remedy_word_for_hook (const C3Decision *decision, const C3Plan *plan);
char *c3_remedy_word_for_program (const C3Decision *decision, const C3Plan *plan);
