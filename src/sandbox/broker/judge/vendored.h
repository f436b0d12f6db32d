/* The .env files that come with a vendored module, such as its .envrc. One that a run has written holds
 * nothing that a run did not know, until someone changes it. */
#pragma once

#include "sandbox/provenance/provenance.h"

/* Whether @path lies in a module's folder, in a "vendor" beside a package manager's manifest. */
gboolean c3_is_vendored (const char *path);

/* The run has just made @fd at such a path, or at another where a later run may remove it. */
void c3_vendored_add_own_file (C3Provenance *provenance, int fd);
gboolean c3_vendored_is_own_file (C3Provenance *provenance, const char *path);
