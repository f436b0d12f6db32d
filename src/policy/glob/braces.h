#pragma once

#include <glib.h>

#define C3_GLOB_MAX_ALTERNATIVES 1024

/* Expands each {a,b}. Braces with no comma are plain text, as in "{{name}}".
 * Returns: (transfer full): the strings, or NULL for an unclosed bracket or too many of them. */
GPtrArray *c3_braces_expand (const char *glob, GError **error);
