#include "sandbox/launch/endpoint.h"

#include <string.h>

C3Endpoint
c3_endpoint_new (const C3Address *address, guint16 port)
{
  C3Endpoint self = { .six = { AF_INET6, g_htons (port) } };
  memcpy (&self.six.sin6_addr, address, sizeof *address);
  if (c3_address_is_ipv4 (address))
    return (C3Endpoint){ .four = { AF_INET, g_htons (port), { self.six.sin6_addr.s6_addr32[3] } } };
  return self;
}

C3Host
c3_endpoint_get_host (const C3Endpoint *self)
{
  C3Address address;
  if (self->any.sa_family == AF_INET)
    address = c3_address_from_ipv4 (&self->four.sin_addr);
  else
    memcpy (&address, &self->six.sin6_addr, sizeof address);
  return c3_host_from_address (&address, g_ntohs (self->four.sin_port));
}
