/* An address and a port as the kernel takes them. */
#pragma once

#include "policy/config/host.h"

#include <netinet/in.h>

typedef union
{
  struct sockaddr any;
  struct sockaddr_in four;
  struct sockaddr_in6 six;
} C3Endpoint;

C3Endpoint c3_endpoint_new (const C3Address *address, guint16 port);
/* @self is of AF_INET or AF_INET6. */
C3Host c3_endpoint_get_host (const C3Endpoint *self);
