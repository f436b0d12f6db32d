/* The files of one commit, to be held against the index. */
#pragma once

#include "git/index.h"
#include "git/objects.h"

typedef struct C3GitSnapshot C3GitSnapshot;

/* @revision is spelled as on git's command line. A folder that is just as in @index is not read, and the
 * index must outlive the snapshot. NULL if git knows no such revision, or fails before the @deadline.
 * Before the first commit, HEAD has no files. */
C3GitSnapshot *c3_git_snapshot_load (C3GitObjects *objects, const char *revision, const C3GitIndex *index,
                                     gint64 deadline);
void c3_git_snapshot_free (C3GitSnapshot *self);

/* The commit's file of that @name, or NULL. @indexed is the index's, or NULL. */
const C3TrackedFile *c3_git_snapshot_find (const C3GitSnapshot *self, const char *name,
                                           const C3TrackedFile *indexed);
/* The files that the index lacks. */
void c3_git_snapshot_list_unindexed (const C3GitSnapshot *self, C3TrackedFunc found, gpointer data);
