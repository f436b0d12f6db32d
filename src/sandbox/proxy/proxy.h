/* The egress proxy: HTTP and CONNECT, to the plan's hosts alone. It judges the host that a client names, and
 * does not look inside a tunnel. */
#pragma once

#include "sandbox/launch/backend.h"
#include "sandbox/launch/listener.h"

/* A socket that listens on 127.0.0.1 at *@port, or at a free one for 0. -1 with errno set on failure.
 * Async-signal-safe. */
C3Fd c3_proxy_listen (guint16 *port);
/* Takes @socket. */
C3Listener *c3_proxy_serve (C3Fd socket, const C3RunContext *context, GError **error);
/* Points programs at it. */
void c3_proxy_announce (const C3RunContext *context, GPtrArray *environment);
