/* Git's patterns for paths, which many other tools have taken up. See gitignore(5). */
#pragma once

#include <glib.h>

/* As fnmatch() with FNM_PATHNAME and @flags, but a component of two stars spans folders. */
gboolean c3_git_pattern_matches (const char *pattern, const char *path, int flags);
/* To git such a pattern matches nothing, where fnmatch() would take the bracket as a letter. */
gboolean c3_git_pattern_has_open_bracket (const char *glob);

/* One line of an ignore file. */
typedef struct
{
  const char *glob;
  gboolean is_negated;
  gboolean is_anchored;
  gboolean only_folders;
} C3IgnoreRule;

/* Cuts @line short, and points into it. */
C3IgnoreRule c3_ignore_rule_parse (char *line);
/* @flags are fnmatch()'s. */
gboolean c3_ignore_rule_matches (const C3IgnoreRule *self, const char *relative, gboolean is_folder,
                                 int flags);
