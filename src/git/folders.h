/* Where git keeps a checkout's state. Git itself is never started, as a repository's settings can make it run
 * code. */
#pragma once

#include <glib.h>

typedef struct
{
  char *own;    /* Holds this checkout's index. */
  char *common; /* Holds the objects. The same, but for a linked worktree. */
} C3GitFolders;

void c3_git_folders_clear (C3GitFolders *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (C3GitFolders, c3_git_folders_clear)

/* The absolute path that one of git's one-line files names: ".git", "commondir" or "gitdir". Whoever wrote
 * the file chose it. NULL if there is none, with @error set only if the file cannot be read. */
char *c3_git_read_pointer (const char *folder, const char *name, GError **error);
