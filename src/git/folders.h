/* Where git keeps a checkout's state. */
#pragma once

#include "git/source.h"

/* Each is NULL where it is unknown. */
typedef struct
{
  char *own;    /* Holds this checkout's index. */
  char *common; /* Holds the objects. The same, but for a linked worktree. */
} C3GitFolders;

void c3_git_folders_clear (C3GitFolders *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (C3GitFolders, c3_git_folders_clear)

/* The nearest folder at or above the absolute @folder that has a ".git", or NULL. */
char *c3_git_find_checkout (const char *folder);

/* Those that git would use, whether or not they exist. Whoever wrote the ".git" file chose them.
 * @error is set only where a file on the way cannot be read. */
C3GitFolders c3_git_find_folders (const C3GitSource *source, const char *checkout, GError **error);

/* The same on the disk as it is, with the links in the path of each folder that exists resolved. */
C3GitFolders c3_git_find_real_folders (const char *checkout);

/* Follows a ".git" file or link only to a repository that can be this checkout's: else whoever wrote the file
 * could choose what a run may write. Both are resolved. */
gboolean c3_git_find_trusted_folders (const char *checkout, C3GitFolders *folders);

/* The linked worktree whose records are in the resolved folder @own, if it points back to them. Else NULL. */
char *c3_git_find_worktree (const char *own);

/* The checkout that a linked worktree was added to, or NULL. */
char *c3_git_get_main_checkout (const C3GitFolders *self);

/* Where a ".git" file in @folder would lead if it held @text. NULL unless the text alone settles that. */
char *c3_git_parse_plain_pointer (const char *folder, const GString *text);
/* Whether @text is the "commondir" that git itself writes for a worktree. */
gboolean c3_git_is_usual_common_dir (const GString *text);
