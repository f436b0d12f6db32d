/* A run with a list of hosts has a loopback device of its own. c3 listens there on each listed port of this
 * machine, and c3-proxy carries the connections over. */
#pragma once

#include "sandbox/plan/plan.h"

/* Outside. The listed ports on which a server listens now, as "ay". The others stay free for the run's own.
 */
GVariant *c3_mount_list_served_ports (const C3Plan *plan);
/* Inside, before the command starts. Sends a listening socket for each of @ports to the supervisor. */
void c3_mount_listen_on_ports (GVariant *ports, int control);
