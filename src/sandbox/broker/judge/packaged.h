/* The copy of a project's .c3 that `cargo package`, `meson dist` and their like unpack in a build folder. */
#pragma once

#include "sandbox/plan/plan.h"
#include "sandbox/provenance/provenance.h"

#define C3_STATE_BUILTIN "**/" C3_STATE_FOLDER "/**"

/* Whether @path is or lies in a .c3 whose folder is in the project, is ignored by git, and is no checkout. */
gboolean c3_is_packaged (const C3Plan *plan, const char *path);
/* That, and @path is missing, a folder, or a file that is as a run has written it. */
gboolean c3_packaged_may_change (const C3Plan *plan, C3Provenance *provenance, const char *path);
