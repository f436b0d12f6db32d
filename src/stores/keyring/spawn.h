/* Running the keyring helper. */
#pragma once

#include <glib.h>

/* Returns all that it printed. Past the deadline it is killed, which gives C3_ERROR_TIMED_OUT; with no bus to
 * try it is not started, which gives C3_ERROR_NOT_FOUND. @arguments is NULL-terminated. */
GString *c3_keyring_spawn (const char *action, const char *const *arguments, GError **error);
