#include "sandbox/proxy/program/forward.h"

#include "sandbox/launch/listener.h"
#include "sandbox/proxy/program/endpoint.h"
#include "sandbox/proxy/program/tunnel.h"

#include <netinet/tcp.h>

#define MAX_CONNECTIONS 1024 /* For each port. More wait their turn. */

/* A pool takes no NULL, and the descriptor 0 is the supervisor's channel. */
static void
relay (gpointer accepted, gpointer target)
{
  g_auto (C3Fd) client = GPOINTER_TO_INT (accepted);
  g_autoptr (GArray) addresses = c3_resolve_host (target);
  g_auto (C3Fd) server = c3_connect (addresses, ((const C3Host *) target)->port, -1);
  setsockopt (client, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof (int));
  if (server >= 0)
    c3_tunnel_relay (client, server, &(GString){ 0 });
}

/* Not a C3Listener, which waits for a request: a database may speak first. */
static gpointer
accept_all (gpointer data)
{
  const int socket = GPOINTER_TO_INT (data);
  C3Endpoint endpoint = { 0 };
  if (getsockname (socket, &endpoint.any, &(socklen_t){ sizeof endpoint }) != 0)
    return NULL;
  C3Host target = c3_endpoint_get_host (&endpoint);
  GThreadPool *pool = g_thread_pool_new (relay, &target, MAX_CONNECTIONS, FALSE, NULL);
  for (;;)
    {
      const int client = accept4 (socket, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
      if (client >= 0)
        g_thread_pool_push (pool, GINT_TO_POINTER (client), NULL);
      else
        g_usleep (G_USEC_PER_SEC / 100);
    }
}

void
c3_forward_start (C3Fd socket)
{
  if (c3_thread_start ("forward", accept_all, GINT_TO_POINTER (socket), NULL) == NULL)
    c3_fd_clear (&socket);
}
