/* Words to values: braces, tildes, parameters, substitutions, splitting and wildcards. */
#pragma once

#include "shell/eval/made.h"

/* Appends the fields that one word gives. */
void c3_expand_fields (C3ShellState *state, const C3Io *io, const C3Word *word, C3Fields *out);
/* One value, without braces, splitting or wildcards. */
const char *c3_expand_text (C3ShellState *state, const C3Io *io, const C3Word *word);
/* The same, with a backslash before each quoted wildcard. */
const char *c3_expand_pattern (C3ShellState *state, const C3Io *io, const C3Word *word);
/* Carries out NAME=VALUE, and returns the name. */
const char *c3_expand_assignment (C3ShellState *state, const C3Io *io, const C3Word *word);

/* parameter.c */

typedef struct
{
  C3Fields values;
  gboolean are_separate;  /* As for "$@". */
  const C3Word *stand_in; /* To be expanded in place of the values, or NULL. */
} C3Expansion;

C3Expansion c3_expand_parameter (C3ShellState *state, const C3Io *io, const C3Parameter *parameter);
/* A variable's first value, which may be unknown. */
const char *c3_variable_get (const C3ShellState *state, const char *name);

/* braces.c */

/* The words that braces make of @word, as a list. NULL if it has none. */
const C3Word *c3_expand_braces (C3Shell *shell, const C3Word *word);

/* wildcard.c */

/* Whether c3_pattern_matches() is right both ways. If not, it may also take a text that does not match. */
gboolean c3_pattern_is_exact (const char *pattern);
/* fnmatch() with bash's extended patterns. */
gboolean c3_pattern_matches (const char *pattern, const char *text, int flags);
gboolean c3_pattern_has_wildcard (const char *pattern);
const char *c3_pattern_unescape (C3Shell *shell, const char *pattern);
/* The paths that match, sorted. @flags are fnmatch()'s. */
C3Fields c3_expand_wildcards (const C3ShellPlace *place, const char *pattern, int flags);
