/* What becomes of a connection: nothing if it is not the run's, exchanges if its host is bound, else a
 * tunnel. */
#include "sandbox/proxy/program/serve.h"

#include "base/error.h"
#include "sandbox/proxy/program/exchange.h"
#include "sandbox/proxy/program/http.h"
#include "sandbox/proxy/program/request.h"
#include "sandbox/proxy/program/route.h"
#include "sandbox/proxy/program/tunnel.h"

#include <netinet/tcp.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#define TLS_HANDSHAKE_RECORD 0x16

static gboolean
confirm_tunnel (const C3Connection *connection)
{
  static const char established[] = "HTTP/1.1 200 Connection established\r\n\r\n";
  return c3_connection_send (connection, established, strlen (established));
}

static C3Peer *
open_client (const C3Connection *connection, gsize start)
{
  return c3_peer_new (dup (connection->fd), connection->received->data + start,
                      connection->received->len - start);
}

/* In this machine's network. */
static gboolean
has_listener (const C3ProxyContext *context, const C3Host *host)
{
  g_autoptr (GArray) addresses = c3_resolve_host (host);
  for (guint i = 0; i < addresses->len; i++)
    {
      const C3Endpoint endpoint = c3_endpoint_new (&g_array_index (addresses, C3Address, i), host->port);
      if (c3_owner_of_listener (context->owners, &endpoint) != C3_OWNER_UNKNOWN)
        return TRUE;
    }
  return FALSE;
}

static gboolean
tunnel (const C3ProxyContext *context, const C3Connection *connection, const C3ProxyRequest *request,
        gboolean must_confirm, GError **error)
{
  g_auto (C3Route) route = { .fd = -1 };
  const GString *head = request->forwarded;
  /* A script that waits for its own server would take any answer, even a 502, for that server's. */
  const gboolean fails_silently =
      head != NULL && c3_host_is_loopback (&request->host)
      && (context->hosts == NULL || (context->own_network >= 0 && !has_listener (context, &request->host)));
  if (!c3_route_open (context, &request->host, head != NULL ? C3_CARGO_REQUEST : C3_CARGO_TUNNEL, &route,
                      fails_silently ? NULL : error))
    return fails_silently;
  g_autoptr (GString) first = g_string_new (head != NULL ? head->str : NULL);
  if (route.login != NULL)
    c3_proxy_request_readdress (first, route.login);
  g_string_append_len (first, (const char *) connection->received->data + connection->request_size,
                       (gssize) (connection->received->len - connection->request_size));
  if (!must_confirm || confirm_tunnel (connection))
    c3_tunnel_relay (connection->fd, route.fd, first);
  return TRUE;
}

/* A tunnel may carry plain HTTP, as Node's do, or another protocol. */
static gboolean
begins_with_tls (const C3Connection *connection)
{
  guint8 first = 0;
  if (connection->received->len > connection->request_size)
    first = connection->received->data[connection->request_size];
  else if (poll (&(struct pollfd){ connection->fd, POLLIN }, 1, C3_HANDSHAKE_MS) > 0)
    recv (connection->fd, &first, 1, MSG_PEEK);
  return first == TLS_HANDSHAKE_RECORD;
}

static gboolean
serve_bound (const C3ProxyContext *context, const C3Connection *connection, const C3ProxyRequest *request,
             GError **error)
{
  const gboolean is_tunnel = request->forwarded == NULL;
  if (is_tunnel && !confirm_tunnel (connection))
    return TRUE;
  const gboolean has_tls = is_tunnel && begins_with_tls (connection);
  if (!c3_bindings_cover (context->bindings, &request->host, has_tls))
    return tunnel (context, connection, request, FALSE, error);

  g_autoptr (C3Peer) client = open_client (connection, is_tunnel ? connection->request_size : 0);
  const C3BoundConnection bound = { context, client, &request->host, has_tls, !is_tunnel };
  if (!has_tls || c3_tls_accept (context->tls, client, bound.host))
    while (c3_exchange_serve (&bound))
      ;
  return TRUE;
}

static gboolean
serve (const C3ProxyContext *context, const C3Connection *connection, GError **error)
{
  /* Nobody else can reach a network that is the run's own. */
  const C3Owner owner =
      context->own_network >= 0 ? C3_OWNER_RUN : c3_owner_of_client (context->owners, connection->fd);
  if (owner < C3_OWNER_PERHAPS_RUN)
    return c3_fail (error, C3_ERROR_REFUSED, "c3: this proxy serves only the run that it was started for.");

  g_auto (C3ProxyRequest) request = { 0 };
  if (!c3_proxy_request_parse ((const char *) connection->received->data, connection->request_size, &request))
    return c3_fail (error, C3_ERROR_INVALID,
                    "this proxy takes CONNECT HOST:PORT, or a request for an http:// URL.");
  setsockopt (connection->fd, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof (int));
  C3ProxyContext routed = *context;
  routed.variables = request.is_npms ? context->npm_variables : context->variables;
  return owner == C3_OWNER_RUN && c3_bindings_cover (context->bindings, &request.host, TRUE)
                 && (context->hosts == NULL || c3_hosts_cover (context->hosts, &request.host))
             ? serve_bound (&routed, connection, &request, error)
             : tunnel (&routed, connection, &request, request.forwarded == NULL, error);
}

void
c3_proxy_serve_connection (const C3Connection *connection, gpointer data)
{
  g_autoptr (GError) error = NULL;
  if (serve (data, connection, &error))
    return;
  g_autoptr (C3Peer) client = open_client (connection, 0);
  c3_http_send_error (client, error);
}
