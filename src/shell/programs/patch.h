/* The files that a patch changes. */
#pragma once

#include "shell/eval/files.h"

/* Whether a line of @text starts with "*** Begin Patch". */
gboolean c3_patch_has_begin_line (const char *text);
/* The "*** Begin Patch" format. */
void c3_follow_agent_patch (const C3ShellPlace *place, const char *patch);
/* A unified or context diff. @strip is patch's -p, or -1 where it was not given. */
void c3_follow_diff (const C3ShellPlace *place, const char *diff, int strip);
