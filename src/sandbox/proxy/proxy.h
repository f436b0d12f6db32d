/* The egress proxy: HTTP and CONNECT, to the plan's hosts alone. It judges the host that a client names, and
 * does not look inside a tunnel. */
#pragma once

#include "sandbox/launch/backend.h"
#include "sandbox/launch/listener.h"

/* Takes @socket. */
C3Listener *c3_proxy_serve (C3Fd socket, const C3RunContext *context, GError **error);
/* Points programs at it. */
void c3_proxy_announce (const C3RunContext *context, GPtrArray *environment);
