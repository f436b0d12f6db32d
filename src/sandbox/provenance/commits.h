/* The project's commits, each known to come from a run or from outside, and what those from outside vouch
 * for. Objects are checked against their ids, so nothing that a run writes into git's folder can change a
 * commit's parents or files. For one thread at a time. */
#pragma once

#include "git/trees.h"
#include "sandbox/provenance/provenance.h"

typedef struct C3Commits C3Commits;

/* Reads nothing yet. */
C3Commits *c3_commits_new (C3Provenance *provenance, const char *git_folder);
void c3_commits_free (C3Commits *self);

/* Whether a commit from outside has @entry, as c3_git_trees_find() spells it, at @name, and no run's commit
 * is the reason. */
gboolean c3_commits_vouch_for (C3Commits *self, const char *name, const char *entry);
/* Whether any commit has a file at @name. */
gboolean c3_commits_track (C3Commits *self, const char *name, gboolean only_from_outside);
/* Ends a series of such questions. The next one reads the refs anew. */
void c3_commits_rest (C3Commits *self);
