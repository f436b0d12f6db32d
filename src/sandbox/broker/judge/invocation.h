/* Which program makes a call, and with what arguments. A run can make any program do anything, so this tells
 * what a call is meant for, and is never the only reason to let the run's own bytes into a protected file. */
#pragma once

#include "base/os/process.h"
#include "sandbox/plan/plan.h"

typedef struct
{
  C3ProcessInfo info;
  GStrv arguments;
  /* Such as "switch", if the program is a git that the run cannot have written. Else NULL. */
  const char *git_command;
} C3Invocation;

/* All is empty if the process has gone. */
C3Invocation c3_invocation_read (pid_t thread, const C3Plan *plan);
void c3_invocation_clear (C3Invocation *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (C3Invocation, c3_invocation_clear)

/* Whether it is git, with one of these @commands. */
gboolean c3_invocation_is_git (const C3Invocation *self, const char *const *commands);
/* Its working directory, or NULL. */
char *c3_invocation_get_cwd (const C3Invocation *self);
/* Whether an argument names @path, or a folder above it that lies inside @limit. */
gboolean c3_invocation_names_any_above (const C3Invocation *self, const char *path, const char *limit);
/* Whether a package manager has started it for a script of a package.json. */
gboolean c3_invocation_is_package_script (const C3Invocation *self);
