#include "sandbox/mount/ports.h"

#include "sandbox/launch/endpoint.h"
#include "sandbox/launch/packet.h"
#include "sandbox/launch/reaper.h"
#include "sandbox/plan/ports.h"

#include <errno.h>

/* It fails with EADDRINUSE only where a server listens, and keeps none from starting. */
static gboolean
bind_to (const C3Host *host, C3Fd *fd)
{
  const C3Endpoint endpoint = c3_endpoint_new (&host->address, host->port);
  *fd = socket (endpoint.any.sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
  return *fd >= 0 && setsockopt (*fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof (int)) == 0
         && bind (*fd, &endpoint.any, sizeof endpoint) == 0;
}

GVariant *
c3_mount_list_served_ports (const C3Plan *plan)
{
  g_autoptr (GArray) ports = c3_plan_list_local_ports (plan);
  for (guint i = ports->len; i-- > 0;)
    {
      g_auto (C3Fd) fd = -1;
      if (bind_to (&g_array_index (ports, C3Host, i), &fd) || errno != EADDRINUSE)
        g_array_remove_index (ports, i);
    }
  return g_variant_new_fixed_array (G_VARIANT_TYPE_BYTE, ports->data, ports->len * sizeof (C3Host), 1);
}

void
c3_mount_listen_on_ports (GVariant *ports, int control)
{
  const gsize size = g_variant_get_size (ports);
  g_autofree C3Host *hosts = g_memdup2 (g_variant_get_data (ports), size);
  for (gsize i = 0; i < size / sizeof (C3Host); i++)
    {
      g_auto (C3Fd) fd = -1;
      if (bind_to (&hosts[i], &fd) && listen (fd, SOMAXCONN) == 0)
        c3_packet_send (control, &(C3Report){ C3_REPORT_LISTENING }, sizeof (C3Report), fd);
    }
}
