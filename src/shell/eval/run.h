/* Following a parse tree through every branch that may be taken. Nothing is really run. */
#pragma once

#include "shell/eval/expand.h"

/* Each leaves in @states the states that may follow. A state that exits is dropped. */
void c3_run_node (C3ShellStates *states, const C3Io *io, const C3Node *node);
/* Text that cannot be parsed asks. */
void c3_run_text (C3ShellStates *states, const C3Io *io, const char *text);

/* Neither changes the state. The first returns its status. */
C3Truth c3_run_subshell (const C3ShellState *state, const C3Io *io, const C3Node *node);
void c3_run_script (const C3ShellState *state, const C3Io *io, const char *text);

/* simple.c */

/* Judges the redirections, and changes @io to match. */
void c3_run_redirects (C3ShellState *state, C3Io *io, const C3Redirect *redirects);
/* Equal for two names of one program, and NULL for a program that c3 does not know. */
gconstpointer c3_identify_program (const char *name);
/* @states holds one state. */
void c3_run_simple (C3ShellStates *states, const C3Io *outer, const C3Node *node);

/* test.c */

/* The outcome of test, or of [[ ]], whose right sides are patterns. */
C3Truth c3_test (const C3ShellPlace *place, C3Fields words, gboolean has_patterns);
C3Truth c3_test_pattern (const char *pattern, const char *text);
