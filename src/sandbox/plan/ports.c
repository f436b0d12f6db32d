#include "sandbox/plan/ports.h"

#include <string.h>

gboolean
c3_host_is_local_port (const C3Host *host)
{
  return host->port != 0
         && (host->kind == C3_HOST_NAME ? strcmp (host->name, "localhost") == 0
                                        : c3_address_is_loopback (&host->address));
}

static void
add_port (GArray *ports, const char *address, guint16 port)
{
  C3Host host;
  c3_host_parse (address, &host);
  host.port = port;
  g_array_append_val (ports, host);
}

GArray *
c3_plan_list_local_ports (const C3Plan *plan)
{
  GArray *ports = g_array_new (FALSE, FALSE, sizeof (C3Host));
  for (guint i = 0; i < plan->hosts->len; i++)
    {
      C3Host host;
      if (!c3_host_parse (plan->hosts->pdata[i], &host) || !c3_host_is_local_port (&host))
        continue;
      add_port (ports, host.kind == C3_HOST_NAME ? "127.0.0.1" : host.name, host.port);
      if (host.kind == C3_HOST_NAME)
        add_port (ports, "::1", host.port);
    }
  return ports;
}
