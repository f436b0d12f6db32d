#pragma once

/* For a path of c3's data files, such as "$XDG_CACHE_HOME/pip|~/.cache/pip": the first choice whose variable
 * holds an absolute path or that has no variable. NULL if there is none. A list, as GOPATH may be, stands for
 * its first path. */
char *c3_path_expand (const char *path, const char *home);
/* The same, with its links resolved if it exists. */
char *c3_path_expand_real (const char *path, const char *home);
