/* Finding a host's addresses without holding up the end of a run. */
#pragma once

#include "policy/config/host.h"
#include "sandbox/launch/listener.h"

/* C3Address, best first. Empty when there is none by @deadline. */
GArray *c3_proxy_resolve (const C3Connection *connection, const C3Host *host, gint64 deadline);
