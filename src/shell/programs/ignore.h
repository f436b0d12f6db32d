/* Git's files and ignore rules, as the command has left them so far. */
#pragma once

#include "git/ignore.h"
#include "shell/eval/made.h"

C3GitSource c3_shell_get_git_source (C3Shell *shell);
/* Lives in the arena. */
C3Ignores *c3_shell_new_ignores (C3Shell *shell, const C3IgnoreOptions *options);
