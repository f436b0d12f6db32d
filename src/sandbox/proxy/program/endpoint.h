/* Resolving a host, and connecting to it. */
#pragma once

#include "base/file.h"
#include "sandbox/launch/endpoint.h"

/* C3Address, best first. Empty when there is none. */
GArray *c3_resolve_host (const C3Host *host);
/* A socket that does not block, to the first of @addresses that answers, or -1. It is made in the network
 * that the socket @network belongs to, or in this machine's for -1. */
C3Fd c3_connect (const GArray *addresses, guint16 port, int network);
