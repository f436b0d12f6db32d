/* A checkout's commits and index, as the git commands earlier in the command line have left them. */
#pragma once

#include "git/snapshot.h"
#include "shell/programs/repository.h"

/* Lives in the arena. NULL if it cannot be read. */
const C3GitSnapshot *c3_selection_load_snapshot (C3Selection *self, const char *revision);
/* Whether git knows the name. */
gboolean c3_selection_has_revision (C3Selection *self, const char *revision);

/* The index now has the selected files as @revision has them. NULL takes them out of it. */
void c3_selection_note_unstaged (C3Selection *self, const char *revision);
/* What the index will have for @name, or NULL. @indexed is what it has now. */
const C3TrackedFile *c3_selection_find_staged (C3Selection *self, const char *name,
                                               const C3TrackedFile *indexed);

void c3_selection_note_added (C3Selection *self);
void c3_selection_note_commit (C3Selection *self);
/* C3Selection: those that were added since the last commit. */
const GPtrArray *c3_selection_list_added (C3Selection *self);

void c3_selection_note_branch (C3Selection *self, const char *branch);
/* The current branch, which may be C3_UNKNOWN. NULL where HEAD is detached. */
const char *c3_selection_find_branch (C3Selection *self);
