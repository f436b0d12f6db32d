/* One request to a bound host and its response, both of which may be under way at once. */
#pragma once

#include "sandbox/proxy/program/context.h"

typedef struct
{
  const C3ProxyContext *context;
  C3Peer *client;
  const C3Host *host;
  gboolean has_tls;
  gboolean is_single; /* The client talks to a proxy here, so its next request might be for another host. */
} C3BoundConnection;

/* Returns whether the connection can take another request. */
gboolean c3_exchange_serve (const C3BoundConnection *connection);
