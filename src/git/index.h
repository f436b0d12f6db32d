/* The files that git tracks, from versions 2 to 4 of its index, split and sparse ones included.
 * See gitformat-index(5). */
#pragma once

#include "git/folders.h"

#include <sys/stat.h>

/* What the file was like when git last looked at it. */
typedef struct
{
  guint32 seconds;
  guint32 nanoseconds; /* 0 where git keeps none. */
  guint32 size;
  guint32 change_seconds;
  guint32 change_nanoseconds;
  gboolean is_racy; /* The file may have changed again within the same tick of the clock. */
} C3GitStamp;

typedef struct
{
  const char *name; /* From the checkout. */
  guint32 mode;
  C3GitStamp stamp;
  const guint8 *hash;
  GChecksumType hash_type;
  gboolean is_unmerged;
  gboolean skips_work_tree; /* A sparse checkout leaves it out. */
} C3TrackedFile;

#define C3_GIT_SUBMODULE_MODE 0160000

/* Everywhere here, a NULL one is unknown. */
typedef struct C3GitIndex C3GitIndex;
/* What @file points to lasts as long as the index. */
typedef void (*C3TrackedFunc) (const C3TrackedFile *file, gpointer data);

/* Where there is no index, it is empty. It is unknown if any part is damaged, missing or not understood. */
C3GitIndex *c3_git_index_load (const C3GitSource *source, const C3GitFolders *folders);
void c3_git_index_free (C3GitIndex *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (C3GitIndex, c3_git_index_free)

/* Goes by name. Returns whether that named every tracked file: a sparse index has one entry for a whole
 * folder, with a folder's mode and a slash at the end of its name. */
gboolean c3_git_index_list (const C3GitIndex *self, C3TrackedFunc found, gpointer data);
/* @file is set only with C3_GIT_YES. */
C3GitAnswer c3_git_index_find (const C3GitIndex *self, const char *name, C3TrackedFile *file);
/* Whether it tracks anything in @folder, which is "" for the top. */
C3GitAnswer c3_git_index_has_below (const C3GitIndex *self, const char *folder);
/* The id of each folder that git knows to be just as in some tree, by its name and a slash. The top's name is
 * empty. */
GHashTable *c3_git_index_list_trees (const C3GitIndex *self);

/* Whether @path holds just what the index says. A run can put any name in the index, but not the hash of a
 * file that it cannot read. */
gboolean c3_git_is_unchanged (const C3TrackedFile *file, const char *path);
/* Whether git would call the file or link at @path unchanged. @info is its lstat(). Like git, it trusts a
 * stamp that fits, and otherwise compares the content. */
gboolean c3_git_file_matches (const C3TrackedFile *file, const char *path, const struct stat *info,
                              gboolean heeds_mode);
