/* What a run needs to know of git. Git itself is never started outside the sandbox, as a repository's
 * settings can make it run code. */
#pragma once

#include <glib.h>

/* What follows the first ".git" in the absolute @path: "" for that itself, NULL where there is none. */
const char *c3_git_below_folder (const char *path);

typedef struct
{
  char *own;    /* Holds this checkout's index. */
  char *common; /* Holds the objects. The same, but for a linked worktree. */
} C3GitFolders;

/* Follows a ".git" file only to a folder that points back, or that is a submodule's: else whoever wrote the
 * file could choose what a run may write. Both are resolved. */
gboolean c3_git_find_folders (const char *checkout, C3GitFolders *folders);
void c3_git_folders_clear (C3GitFolders *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (C3GitFolders, c3_git_folders_clear)

typedef struct
{
  const char *name; /* From the checkout. */
  const guint8 *hash;
  GChecksumType hash_type;
} C3TrackedFile;

typedef struct C3GitIndex C3GitIndex;

/* NULL where there is none. */
C3GitIndex *c3_git_index_load (const C3GitFolders *folders);
void c3_git_index_free (C3GitIndex *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (C3GitIndex, c3_git_index_free)
/* Calls @found for each regular file, sorted by name. An index that is damaged counts as ending there. */
void c3_git_index_list (const C3GitIndex *self, void (*found) (const C3TrackedFile *file, gpointer data),
                        gpointer data);
/* Whether @path holds just what the index says. A run can put any name in the index, but not the hash of a
 * file that it cannot read. */
gboolean c3_git_is_unchanged (const C3TrackedFile *file, const char *path);
