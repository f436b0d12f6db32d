/* The shortest exclusions that keep a refused search from the denied files that are really there, and from no
 * open file. Those that come from the rules alone would also hide .env.example. */
#pragma once

#include "shell/programs/search.h"

/* Each notes a search whose options can follow the word @after. Nothing is walked until it is narrowed. */

/* Judges it too, as c3_search() does. */
void c3_follow_search_of (C3Filter *filter, C3Fields tops, const C3Word *after);
/* For a find whose action has been refused some of @paths. */
void c3_note_find (const C3ShellPlace *place, C3Fields paths, const C3Word *after);

/* The shell's amendments, each narrowed if the time allows. The caller owns the array. */
GPtrArray *c3_narrow_amendments (C3Shell *shell);
