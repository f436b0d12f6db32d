/* The way to a host: the list decides, and then the user's proxy, this machine or the run itself is reached.
 */
#pragma once

#include "sandbox/proxy/program/context.h"

typedef enum
{
  C3_CARGO_TUNNEL,
  C3_CARGO_REQUEST,      /* One plain HTTP request, which the user's proxy gets as such. */
  C3_CARGO_PLAIN_SECRET, /* It never passes through the user's proxy. */
} C3Cargo;

typedef struct
{
  C3Fd fd;
  gboolean is_own; /* It leads to a server of the run. */
  char *login;     /* Set when it leads to a proxy that takes the request: the header lines for that. */
} C3Route;

/* A refusal is reported to the supervisor, unless @error is NULL, as the program is then not told of it
 * either. */
gboolean c3_route_open (const C3ProxyContext *context, const C3Host *host, C3Cargo cargo, C3Route *route,
                        GError **error);
void c3_route_clear (C3Route *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (C3Route, c3_route_clear)
