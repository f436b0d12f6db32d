/* The files that a patch changes. */
#pragma once

#include "shell/eval/files.h"

/* The "*** Begin Patch" format. */
void c3_follow_agent_patch (const C3ShellPlace *place, const char *patch);
/* A unified or context diff. @strip is patch's -p, or -1 where it was not given. */
void c3_follow_diff (const C3ShellPlace *place, const char *diff, int strip);
