/* The user's own proxy, through which c3-proxy goes on. */
#pragma once

#include "base/file.h"
#include "policy/config/host.h"

/* The URL that @variables give for @host, or NULL where it is reached directly. */
char *c3_upstream_find (GStrv variables, const C3Host *host, gboolean is_plain);
/* Connects to the proxy at @url, and has it open a tunnel to @host. But if @login is given and the proxy
 * speaks HTTP, it asks for no tunnel, and sets *@login to the header lines for a request to that proxy. */
C3Fd c3_upstream_connect (const char *url, const C3Host *host, char **login, GError **error);
