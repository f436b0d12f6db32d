/* What a path is to git, above all for the code that git will run. */
#pragma once

#include "base/walk.h"

typedef enum
{
  C3_GIT_OUTSIDE,
  C3_GIT_DATA,       /* Objects, refs, the index, locks, sample hooks. */
  C3_GIT_TOP,        /* ".git" itself: the folder, or a file that points to it. */
  C3_GIT_CONFIG,     /* "config" or "config.worktree". */
  C3_GIT_COMMON_DIR, /* A worktree's pointer to the folder that has its config and hooks. */
  C3_GIT_HOOK_FOLDER,
  C3_GIT_CODE, /* A hook, or a pointer where git itself never writes one. */
} C3GitPart;

typedef struct
{
  C3GitPart part;
  guint depth;          /* Of the ".git" in the path, counting it. */
  gboolean in_module;   /* Below .git/modules. */
  gboolean in_worktree; /* Below .git/worktrees. */
} C3GitName;

/* @path is absolute and normalized. Letter case is ignored, as it is by the policy. */
C3GitName c3_git_name_parse (const char *path);
/* Likewise for the file at @real, where a look at the disk tells a submodule such as "tools/hooks" from
 * hooks. */
C3GitName c3_git_name_parse_at (const char *path, const char *real);
/* Whether @folder, which is below "modules", is only a part of a submodule's name, whatever it is called. It
 * stands beside no repository's files, and holds nothing that would be a hook if those came later. */
gboolean c3_git_is_module_name (const char *folder);

/* What follows the first ".git" in the absolute @path: "" for that itself, NULL where there is none. */
const char *c3_git_below_folder (const char *path);
/* Whether @path lies among a repository's objects, which hold a copy of every tracked file. */
gboolean c3_git_is_object (const char *path);
/* Whether @folder, which is in a git folder, is one of those that hold the loose objects. */
gboolean c3_git_is_loose_store (const C3Entry *folder);
