/* What the formats that have one key on each line share. */
#pragma once

#include <glib.h>

/* A line ends in "\n", "\r\n" or "\r". */
GStrv c3_lines_split (const char *text);
/* Whether this may be the last line of a block of base64, which ends in "=" and so reads like a pair. */
gboolean c3_pair_may_be_base64 (const char *key, const char *value);
