/* The files that git would really overwrite or remove when it throws changes away. */
#pragma once

#include "shell/programs/staging.h"

typedef enum
{
  C3_DISCARD_KEEPS_UNSTAGED = 1 << 0, /* It leaves a file that differs from the index, or fails there. */
  C3_DISCARD_KEEPS_STAGED = 1 << 1,   /* And one whose entry in the index differs from HEAD. */
  C3_DISCARD_OVERLAYS = 1 << 2,       /* It leaves a file that the revision lacks. */
  C3_DISCARD_MOVES_HEAD = 1 << 3,     /* Unchanged files follow the branch, whatever their rules. */
  C3_DISCARD_STASHES = 1 << 4,        /* Git keeps what it takes away. */
  C3_DISCARD_TAKES_REPOSITORIES = 1 << 5,
  C3_DISCARD_IS_GUESS = 1 << 6, /* It may leave any of the files alone, so their rules do not stop it. */
} C3DiscardFlags;

/* revert.c */

/* Judges giving the selected files the content that they have in @revision, or for NULL in the index. */
void c3_selection_revert (C3Selection *self, const char *revision, C3DiscardFlags flags);
/* Asks, and returns FALSE, if the index cannot be read. */
gboolean c3_selection_require_index (C3Selection *self);
/* Takes @decision, which is about a file that the command throws away. */
void c3_selection_record_discard (const C3Selection *self, C3Decision *decision, C3DiscardFlags flags);

/* clean.c */

/* Judges the removal of the selected files that are untracked or ignored. @patterns are further ignore rules.
 * With @has_standard_rules off they are the only ones, as under `git clean -x`. */
void c3_selection_clean (C3Selection *self, C3Fields patterns, gboolean has_standard_rules,
                         C3DiscardFlags flags);
