#pragma once

#include <glib.h>

/* The hunks of a unified diff between two texts, without the lines that name files. Empty if they are equal.
 * Texts that differ in over 1,000 lines are given as replaced whole. It is not yet safe for a terminal. */
char *c3_diff (const char *before, const char *after);
