/* The folders outside a project in which a delete loses nothing. */
#pragma once

#include "shell/eval/files.h"

/* From data/undo/scratch.txt. Each is its words, with a space on both sides of each. */
extern const char c3_list_scratch_folders[];
extern const char c3_list_build_marks[];
extern const char c3_list_source_marks[];

/* Whether the real @path lies in a temporary folder or a cache. The home and the project may lie in one too,
 * and do not count. */
gboolean c3_shell_is_scratch (C3Shell *self, const char *path);
/* Whether the real @folder is itself one of the temporary folders and caches. */
gboolean c3_shell_is_scratch_top (C3Shell *self, const char *folder);
/* Whether a package manager or a build has filled the real @folder. */
gboolean c3_shell_is_generated (C3Shell *self, const char *folder);
/* Whether the real @path is, or lies in, a folder of either kind. */
gboolean c3_shell_is_dispensable (C3Shell *self, const char *path);
