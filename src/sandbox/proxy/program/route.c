#include "sandbox/proxy/program/route.h"

#include "base/error.h"
#include "policy/network.h"
#include "policy/refusal.h"
#include "sandbox/launch/packet.h"
#include "sandbox/proxy/program/http.h"
#include "sandbox/proxy/program/upstream.h"
#include "sandbox/proxy/protocol.h"

/* Keeps the first refusal in @report. */
static gboolean
allows (const C3ProxyContext *context, const C3Host *host, const C3Address *address, C3ProxyReport *report)
{
  g_autoptr (C3Decision) decision =
      context->hosts != NULL ? c3_decide_host (context->hosts, host, address) : NULL;
  if (decision == NULL || decision->verdict == C3_VERDICT_ALLOW)
    return TRUE;
  if (report->kind != C3_PROXY_REFUSED)
    *report = (C3ProxyReport){ C3_PROXY_REFUSED, .host = *host, .has_address = address != NULL,
                               .address = *(address != NULL ? address : &host->address) };
  return FALSE;
}

static gboolean
refuse (const C3ProxyContext *context, const C3ProxyReport *report, GError **error)
{
  c3_packet_send (C3_PROXY_CHANNEL, report, sizeof *report, -1);
  g_autoptr (C3Decision) decision =
      c3_decide_host (context->hosts, &report->host, report->has_address ? &report->address : NULL);
  g_autofree char *text = c3_refusal_word (decision, NULL);
  return c3_fail (error, C3_ERROR_REFUSED, "%s", text);
}

/* A stranger's server is not even connected to, and one that takes the port meanwhile gets nothing. */
static gboolean
reach_own_server (const C3ProxyContext *context, const C3Host *host, C3Route *route)
{
  if (!c3_host_is_loopback (host))
    return FALSE;
  const gboolean is_shared = context->own_network < 0;
  g_autoptr (GArray) addresses = c3_resolve_host (host);
  for (guint i = addresses->len; is_shared && i-- > 0;)
    {
      const C3Endpoint endpoint = c3_endpoint_new (&g_array_index (addresses, C3Address, i), host->port);
      if (c3_owner_of_listener (context->owners, &endpoint) != C3_OWNER_RUN)
        g_array_remove_index (addresses, i);
    }
  route->fd = c3_connect (addresses, host->port, context->own_network);
  if (is_shared && route->fd >= 0 && c3_owner_of_server (context->owners, route->fd) != C3_OWNER_RUN)
    c3_fd_clear (&route->fd);
  route->is_own = route->fd >= 0;
  return route->is_own;
}

gboolean
c3_route_open (const C3ProxyContext *context, const C3Host *host, C3Cargo cargo, C3Route *route,
               GError **error)
{
  *route = (C3Route){ .fd = -1 };
  C3ProxyReport refusal = { 0 };
  if (!allows (context, host, NULL, &refusal))
    return reach_own_server (context, host, route) || (error != NULL && refuse (context, &refusal, error));

  g_autofree char *upstream = cargo != C3_CARGO_PLAIN_SECRET
                                  ? c3_upstream_find (context->variables, host,
                                                      cargo == C3_CARGO_REQUEST || host->port == C3_HTTP_PORT)
                                  : NULL;
  if (upstream != NULL)
    return reach_own_server (context, host, route)
           || (route->fd = c3_upstream_connect (upstream, host,
                                                cargo == C3_CARGO_REQUEST ? &route->login : NULL, error))
                  >= 0;

  /* The name is resolved once, and only an address that was judged is used. */
  g_autoptr (GArray) addresses = c3_resolve_host (host);
  for (guint i = 0; i < addresses->len;)
    if (allows (context, host, &g_array_index (addresses, C3Address, i), &refusal))
      i++;
    else
      g_array_remove_index (addresses, i);
  if ((route->fd = c3_connect (addresses, host->port, -1)) >= 0 || reach_own_server (context, host, route))
    return TRUE;
  if (addresses->len > 0)
    return c3_fail (error, C3_ERROR_FAILED, "the host did not accept the connection.");
  return refusal.kind == C3_PROXY_REFUSED
             ? refuse (context, &refusal, error)
             : c3_fail (error, C3_ERROR_FAILED, "the host's name cannot be resolved.");
}

void
c3_route_clear (C3Route *self)
{
  c3_fd_clear (&self->fd);
  g_clear_pointer (&self->login, g_free);
}
