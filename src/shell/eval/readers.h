/* The body of a >(...) waits among the shell's readers until its command has written to it. After an exec, it
 * waits among the lasting ones until the script ends. */
#pragma once

#include "shell/eval/expand.h"

/* Returns the stream that @body is going to read. */
C3Stream *c3_add_reader (const C3ShellState *state, C3Stream *output, const C3Node *body);
/* Runs those of one of the two lists that have come since @outer was its latest. */
void c3_run_readers (struct C3Reader **readers, const struct C3Reader *outer);

/* Makes the latest reader a lasting one, if it reads @output. */
void c3_keep_reader (C3Shell *shell, const C3Stream *output);
/* What takes the output that no pipe or redirection does. May be NULL. */
C3Stream *c3_get_lasting_output (const C3Shell *shell);
