/* The supervisor's side of the egress proxy. It starts c3-proxy and hears its reports, and sees neither the
 * traffic nor a value from a bound file. */
#pragma once

#include "sandbox/launch/backend.h"

typedef struct C3Proxy C3Proxy;

gboolean c3_proxy_is_needed (const C3Plan *plan);

/* The steps are in the order of their calls. */

/* Starts the program, and does not wait for it. The plan's temporary folder exists. */
C3Proxy *c3_proxy_start (const C3RunContext *context, GError **error);
/* Waits until it has read the bound values and written the run's certificates, if there is a binding. */
gboolean c3_proxy_await (C3Proxy *self, GError **error);
/* Takes @socket, which listens in the run's own network on a listed port of this machine. */
void c3_proxy_forward (C3Proxy *self, C3Fd socket);
/* Takes @socket, on which it then serves the descendants of @reaper. */
gboolean c3_proxy_serve (C3Proxy *self, C3Fd socket, pid_t reaper, GError **error);
/* Ends the program, and takes its last reports. Accepts NULL. */
void c3_proxy_stop (C3Proxy *self);
/* Whether it had ended by itself. Accepts NULL. */
gboolean c3_proxy_was_lost (const C3Proxy *self);
/* Logs how often each binding was used. Accepts NULL. */
gboolean c3_proxy_record (const C3Proxy *self, C3Gate *gate, GError **error);
void c3_proxy_free (C3Proxy *self);
