/* A secret's tie to one host. */
#pragma once

#include "policy/config/host.h"

#define C3_HTTPS_PORT 443

/* One host, with or without a port. A wildcard is refused: whoever can get a name below it would get the
 * secret. */
gboolean c3_bound_host_parse (const char *text, C3Host *host, GError **error);
