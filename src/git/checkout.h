/* What a run needs to know of git. */
#pragma once

#include "git/index.h"

/* What follows the first ".git" in the absolute @path: "" for that itself, NULL where there is none. */
const char *c3_git_below_folder (const char *path);

/* Follows a ".git" file only to a folder that points back, or that is a submodule's: else whoever wrote the
 * file could choose what a run may write. Both are resolved. */
gboolean c3_git_find_folders (const char *checkout, C3GitFolders *folders);
