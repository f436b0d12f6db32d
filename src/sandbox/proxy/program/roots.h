/* Files of root certificates. They are read before the command starts, so the run cannot change them. */
#pragma once

#include <glib.h>

/* As PEM, those in the SSL_CERT_FILE among @variables. */
GString *c3_roots_read_own (GStrv variables);
/* Makes @folder, and writes the files that lead the run's programs to trust @authority as well. */
gboolean c3_roots_write_bundles (GStrv variables, const char *authority, const char *folder, GError **error);
