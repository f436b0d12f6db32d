/* The regular expressions in a command. One can take exponential time, so each match is bounded. */
#pragma once

#include "shell/eval/state.h"

/* A basic or extended one, held against each line. NULL if it is unknown or malformed. */
GRegex *c3_regex_new (const char *pattern, gboolean is_basic, gboolean ignores_case);
/* One in Perl's syntax. NULL if it is malformed. */
GRegex *c3_regex_new_perl (const char *pattern, GRegexCompileFlags flags);

/* Unknown for a NULL @regex, or past a limit. */
C3Truth c3_regex_test (const C3Shell *shell, const GRegex *regex, const char *text);
C3Truth c3_regex_test_bytes (const C3Shell *shell, const GRegex *regex, const char *text, gsize length);
