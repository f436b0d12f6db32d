/* Advisory locks with a bounded wait. A lock ends when its descriptor closes or its process dies. */
#pragma once

#include "base/file.h"

/* Takes the exclusive lock on an open file or folder. Gives C3_ERROR_TIMED_OUT after @wait_ms. */
gboolean c3_lock_fd (int fd, const char *name, guint wait_ms, GError **error);

/* Both return the descriptor that holds the lock, or -1. */
C3Fd c3_lock_file (const char *path, guint wait_ms, GError **error); /* Made if missing. */
C3Fd c3_lock_folder (const char *path, guint wait_ms, GError **error);
