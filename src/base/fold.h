/* Names with their letter case and Unicode form folded away. */
#pragma once

#include <glib.h>

/* Bytes that are not UTF-8 stay as they are. */
void c3_fold_append (GString *out, const char *text, gsize length);
char *c3_fold (const char *text);
