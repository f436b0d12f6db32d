/* Addresses as the kernel takes them, and connecting to them. */
#pragma once

#include "base/file.h"
#include "policy/config/host.h"

#include <netinet/in.h>

typedef union
{
  struct sockaddr any;
  struct sockaddr_in four;
  struct sockaddr_in6 six;
} C3Endpoint;

C3Endpoint c3_endpoint_new (const C3Address *address, guint16 port);
/* C3Address, best first. Empty when there is none. */
GArray *c3_resolve_host (const C3Host *host);
/* A socket that does not block, to the first of @addresses that answers, or -1. It is made in the network
 * that the socket @network belongs to, or in this machine's for -1. */
C3Fd c3_connect (const GArray *addresses, guint16 port, int network);
