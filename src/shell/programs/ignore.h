/* .gitignore and the files of the same format. */
#pragma once

#include "git/folders.h"
#include "shell/eval/files.h"

typedef struct
{
  const char *glob;
  gboolean is_negated;
  gboolean is_anchored;
  gboolean only_folders;
} C3IgnoreRule;

C3IgnoreRule c3_ignore_rule_parse (C3Shell *shell, const char *line);
/* @flags are fnmatch()'s. */
gboolean c3_ignore_rule_matches (const C3IgnoreRule *self, const char *relative, gboolean is_folder,
                                 int flags);

typedef struct C3Ignores C3Ignores;

/* @own_files are a tool's own names, highest rank first and separated by spaces. With a @top, that folder
 * counts as a repository, and nothing above it counts at all. Lives in the arena. */
C3Ignores *c3_ignores_new (C3Shell *shell, gboolean uses_git, const char *own_files, const char *top);
/* As in ag, a "!" rule then undoes only the rules of its own file. */
void c3_ignores_confine_negations (C3Ignores *self);
/* True if the real @path is ignored, false if a "!" rule takes it back in. The folders above it are not
 * judged.
 * @siblings may be NULL. */
C3Truth c3_ignores_judge (C3Ignores *self, const char *path, gboolean is_folder, const C3Listing *siblings);

/* Of the repository whose work tree is @top. Both paths live in the arena. */
C3GitFolders c3_shell_find_git (C3Shell *shell, const char *top);
