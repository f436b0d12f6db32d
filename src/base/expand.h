#pragma once

/* For a path of c3's data files, such as "$XDG_CACHE_HOME/pip|~/.cache/pip": the first choice whose variable
 * holds an absolute path, or else the last. */
char *c3_path_expand (const char *path, const char *home);
