/* A repository's refs, where git keeps those as files. See gitrepository-layout(5). */
#pragma once

#include "git/folders.h"

#define C3_GIT_BRANCHES "refs/heads/"

/* What the symbolic ref @name in @folder points to, after @prefix. It is C3_GIT_NO for any other ref, and for
 * none. @target is set only with C3_GIT_YES. */
C3GitAnswer c3_git_read_symbolic_ref (const C3GitSource *source, const char *folder, const char *name,
                                      const char *prefix, char **target);

typedef enum
{
  C3_GIT_TIPS_HELD, /* Those that keep their commits from being pruned. */
  C3_GIT_TIPS_ALL,  /* Also the older stashes, and what was last fetched. */
  C3_GIT_TIPS_CUT,  /* No refs, but the commits whose parents git is told to overlook. */
} C3GitTips;

/* Adds the ids of the refs in the common @git_folder to the set @ids. It follows no link, and returns FALSE
 * if there may be more. */
gboolean c3_git_list_tips (const char *git_folder, C3GitTips which, GHashTable *ids);

/* Whether each branch, and the stash, is known to stand at a commit at which a remote's branch stands too. */
gboolean c3_git_is_all_pushed (const char *git_folder);
