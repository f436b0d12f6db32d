/* A run's private TMPDIR. */
#pragma once

#include <glib.h>

char *c3_temporary_path (const char *parent, const char *run_id);
/* Whether @path is in the folder of another run, beside the run's @own. */
gboolean c3_temporary_is_foreign (const char *own, const char *path);
/* Removes it and all that it holds, as far as it can, if it is this user's. Follows no link. */
void c3_temporary_remove (const char *path);
