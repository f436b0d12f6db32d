/* What a path is to git, as far as that bears on the code that git will run. Nothing here touches the disk.
 */
#pragma once

#include "sandbox/plan/plan.h"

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
C3GitName c3_git_name_parse (const C3Plan *plan, const char *path);

/* A worktree's repository may be a bare one, with no ".git" in its path for the builtin to match. Returns
 * @path as if that folder had one, or NULL for a path anywhere else. */
char *c3_git_name_disguise (const C3Plan *plan, const char *path);
