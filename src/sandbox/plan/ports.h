/* The ports of this machine that a run with a list of hosts may reach with plain TCP. */
#pragma once

#include "policy/config/host.h"
#include "sandbox/plan/plan.h"

/* Whether the listed @host opens one: it names a port, and "localhost" or a loopback address. */
gboolean c3_host_is_local_port (const C3Host *host);
/* C3Host, each an address and a port. "localhost" gives both 127.0.0.1 and ::1. */
GArray *c3_plan_list_local_ports (const C3Plan *plan);
