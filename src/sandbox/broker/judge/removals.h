/* The repositories and worktrees inside the project that a run is deleting. The policy lets one go as a
 * whole, but the broker sees that only file by file. Safe from any thread; past a limit it exempts less. */
#pragma once

#include "sandbox/plan/plan.h"
#include "sandbox/provenance/provenance.h"

typedef struct C3Removals C3Removals;

C3Removals *c3_removals_new (const C3Plan *plan, C3Provenance *provenance);
void c3_removals_free (C3Removals *self);

/* To be called before the run deletes @path, while git's index can still be found. Where @path is
 * part of the history of a repository that @thread is deleting, returns that repository. */
char *c3_removals_prepare (C3Removals *self, const char *path, pid_t thread);
/* The run has made or deleted the name @path. */
void c3_removals_follow (C3Removals *self, const char *path, C3Op op);
/* The run has made a ".git" among the files of @folder. That frees none of them in a later run either. */
void c3_removals_note_late_git (C3Removals *self, const char *folder);

/* The outermost such repository that holds @path and that @thread is deleting, or NULL. */
char *c3_removals_find (C3Removals *self, const char *path, pid_t thread);
/* After that: whether @path is a .env file that equals git's copy. */
gboolean c3_removals_is_public (C3Removals *self, const char *path);
