/* The shortest exclusions that keep a refused search from the denied files that are really there, and from no
 * open file. Those that come from the rules alone would also hide .env.example. */
#pragma once

#include "shell/programs/search.h"

/* Each notes a search whose options can follow the word @after. Nothing is walked until it is narrowed. */

/* Judges it too, as c3_search() does. */
void c3_follow_search_of (C3Filter *filter, C3Fields tops, const C3Word *after);
/* For an action of find that is taken on @paths. */
void c3_note_find (const C3ShellPlace *place, C3Fields paths, const C3Word *after);

typedef struct
{
  guint n_decisions;
  guint n_amendments;
  guint n_notes;
} C3Progress;

C3Progress c3_get_progress (const C3Shell *shell);
/* For a command that has been run on what the finds noted @since then have found. If it only reads, is
 * refused and has no amendment of its own, each of those finds gets one. */
void c3_amend_finds (C3Shell *shell, C3Progress since);

/* The shell's amendments, each narrowed if the time allows. The caller owns the array. */
GPtrArray *c3_narrow_amendments (C3Shell *shell);
