/* Finds what looks like a secret in text of no known format. */
#pragma once

#include <glib.h>

typedef struct
{
  gsize start;
  gsize end;
  guint line;
  gboolean is_certain; /* Else it may as well be a hash, an id or a name. */
} C3Suspect;

/* C3Suspect, in order and without overlaps. A stand-in is none. */
GArray *c3_detect (const GString *text, GError **error);
