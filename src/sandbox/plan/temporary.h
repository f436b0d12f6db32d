/* A run's private TMPDIR. */
#pragma once

#include <glib.h>

char *c3_temporary_path (const char *parent, const char *run_id);
/* Removes it and all that it holds, as far as it can, if it is this user's. Follows no link. */
void c3_temporary_remove (const char *path);
