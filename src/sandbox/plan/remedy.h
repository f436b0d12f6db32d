/* How a person can grant what a run was refused, in words. */
#pragma once

#include "sandbox/plan/narrowest.h"

/* For what a hook, and a program, was refused. Each returns flags of `c3 run` or a command, or NULL where
 * none would help. */
char *c3_remedy_word_for_hook (const C3Decision *decision, const C3Plan *plan);
char *c3_remedy_word_for_program (const C3Decision *decision, const C3Plan *plan);
