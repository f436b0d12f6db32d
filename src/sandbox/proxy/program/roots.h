/* Files of root certificates. They are read before the command starts, so the run cannot change them. */
#pragma once

#include <glib.h>

/* The user's roots. */
typedef struct
{
  GStrv files;      /* These can vouch for a bound host, */
  const char *text; /* and so can this PEM. */
  GStrv variables;  /* Any other file that these name serves the run's programs only. */
} C3OwnRoots;

/* Makes @folder, and writes the files that lead the run's programs to trust @authority as well. Returns, as
 * PEM, the roots that can vouch for a bound host besides the system's. */
GString *c3_roots_publish (const C3OwnRoots *own, const char *authority, const char *folder, GError **error);
