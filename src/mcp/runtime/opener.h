/* How the undo store opens the file of a file tool: like the tool itself, only on a confined thread. */
#pragma once

#include "base/file.h"

/* A C3Opener's function. Landlock holds it to reading in @project, where the kernel has that. */
C3Fd c3_open_confined (int folder, const char *name, int flags, const char *project);
