/* A repository's refs, where git keeps those as files. See gitrepository-layout(5). */
#pragma once

#include "git/folders.h"

#define C3_GIT_BRANCHES "refs/heads/"

/* What the symbolic ref @name in @folder points to, after @prefix. It is C3_GIT_NO for any other ref, and for
 * none. @target is set only with C3_GIT_YES. */
C3GitAnswer c3_git_read_symbolic_ref (const C3GitSource *source, const char *folder, const char *name,
                                      const char *prefix, char **target);

/* Whether @name, which is relative to the common git folder, is a file that c3_git_list_tips() reads. */
gboolean c3_git_is_ref_file (const char *name);
/* Whether git could read @text as one ref. */
gboolean c3_git_is_ref_text (const GString *text);

/* Adds to the set @ids each id in the text of one such file. */
void c3_git_parse_tips (const GString *text, GHashTable *ids);
/* The same for all of them. It follows no link, and returns FALSE if there may be more. */
gboolean c3_git_list_tips (const char *git_folder, GHashTable *ids);

/* Whether each branch, and the stash, is known to stand at a commit at which a remote's branch stands too. */
gboolean c3_git_is_all_pushed (const char *git_folder);
