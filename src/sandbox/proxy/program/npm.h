/* The proxy and the roots in the user's own npmrc. */
#pragma once

#include <glib.h>

/* Returns @variables as they hold for npm's connections, and appends its inline roots to @roots. A @file that
 * cannot be read changes nothing. */
GStrv c3_npm_read (const char *file, GStrv variables, GString *roots);
