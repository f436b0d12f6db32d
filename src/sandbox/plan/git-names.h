/* What a path is to git in a run, where a git folder may go by another name. */
#pragma once

#include "git/names.h"
#include "sandbox/plan/plan.h"

/* As c3_git_name_parse(). */
C3GitName c3_plan_parse_git_name (const C3Plan *plan, const char *path);

/* A worktree's repository may be a bare one, with no ".git" in its path for the builtin to match. Returns
 * @path as if that folder had one, or NULL for a path anywhere else. */
char *c3_plan_disguise_git_name (const C3Plan *plan, const char *path);
