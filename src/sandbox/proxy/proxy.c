#include "sandbox/proxy/proxy.h"

#include "policy/network.h"
#include "policy/refusal.h"
#include "sandbox/proxy/request.h"
#include "sandbox/proxy/resolve.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>

#define MAX_TUNNELS 256
#define RESOLVE_US ((gint64) 20 * G_USEC_PER_SEC)
#define CONNECT_US ((gint64) 10 * G_USEC_PER_SEC)
#define IDLE_MS (15 * 60 * 1000)
#define RELAY_SIZE (16 * C3_KIB)

static gboolean
lists_loopback (const GPtrArray *hosts)
{
  for (guint i = 0; i < hosts->len; i++)
    {
      C3Host host;
      if (c3_host_parse (hosts->pdata[i], &host)
          && (strcmp (host.name, "localhost") == 0 || c3_address_is_loopback (&host.address)))
        return TRUE;
    }
  return FALSE;
}

void
c3_proxy_announce (const C3RunContext *context, GPtrArray *environment)
{
  g_autofree char *url = g_strdup_printf ("http://127.0.0.1:%u", context->proxy_port);
  /* The run's own servers are reached directly, unless this machine's are wanted. */
  const char *direct = lists_loopback (context->plan->hosts) ? NULL : "localhost,127.0.0.1,::1";
  const char *const settings[][2] = {
    { "HTTP_PROXY", url },  { "http_proxy", url },  { "HTTPS_PROXY", url },        { "https_proxy", url },
    { "NO_PROXY", direct }, { "no_proxy", direct }, { "NODE_USE_ENV_PROXY", "1" },
  };
  for (gsize i = 0; i < G_N_ELEMENTS (settings); i++)
    c3_environment_set (environment, settings[i][0], settings[i][1]);
}

static void
reply (const C3Connection *connection, const char *status, const char *text)
{
  g_autofree char *response = g_strdup_printf ("HTTP/1.1 %s\r\nContent-Type: text/plain\r\nContent-Length: "
                                               "%" G_GSIZE_FORMAT "\r\nConnection: close\r\n\r\n%s\n",
                                               status, strlen (text) + 1, text);
  c3_connection_send (connection, connection->fd, response, strlen (response));
}

static void
refuse (const C3Connection *connection, const C3RunContext *context, const C3Decision *decision)
{
  if (c3_refusals_add (context->refusals, decision, C3_ASKER_PROGRAM))
    {
      g_autoptr (C3Gate) gate = c3_gate_new (context->caller);
      /* A log that cannot be written is reported with the run's summary. */
      c3_gate_record_decision (gate, decision, NULL);
    }
  g_autofree char *text = c3_refusal_word (decision, NULL);
  reply (connection, "403 Forbidden", text);
}

static C3Fd
connect_to (const C3Connection *connection, const C3Address *address, guint16 port)
{
  struct sockaddr_in four = { .sin_family = AF_INET, .sin_port = htons (port) };
  struct sockaddr_in6 six = { .sin6_family = AF_INET6, .sin6_port = htons (port) };
  memcpy (&four.sin_addr, address->bytes + sizeof *address - sizeof four.sin_addr, sizeof four.sin_addr);
  memcpy (&six.sin6_addr, address, sizeof *address);
  const gboolean is_four = c3_address_is_ipv4 (address);

  g_auto (C3Fd) fd = socket (is_four ? AF_INET : AF_INET6, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  int failure = 0;
  socklen_t size = sizeof failure;
  if (fd < 0
      || (connect (fd, is_four ? (struct sockaddr *) &four : (struct sockaddr *) &six,
                   is_four ? sizeof four : sizeof six)
              != 0
          && errno != EINPROGRESS)
      || !c3_connection_wait (connection, fd, POLLOUT, g_get_monotonic_time () + CONNECT_US)
      || getsockopt (fd, SOL_SOCKET, SO_ERROR, &failure, &size) != 0 || failure != 0)
    return -1;
  return g_steal_fd (&fd);
}

/* The name is resolved once, and only an address that was judged is used. */
static C3Fd
reach (const C3Connection *connection, const C3RunContext *context, const C3Host *host)
{
  const GPtrArray *hosts = context->plan->hosts;
  g_autoptr (C3Decision) by_name = c3_decide_host (hosts, host, NULL);
  if (by_name->verdict != C3_VERDICT_ALLOW)
    {
      refuse (connection, context, by_name);
      return -1;
    }

  g_autoptr (GArray) addresses = c3_proxy_resolve (connection, host, g_get_monotonic_time () + RESOLVE_US);
  g_autoptr (C3Decision) refusal = NULL;
  gboolean has_tried = FALSE;
  for (guint i = 0; i < addresses->len; i++)
    {
      const C3Address *address = &g_array_index (addresses, C3Address, i);
      g_autoptr (C3Decision) decision = c3_decide_host (hosts, host, address);
      if (decision->verdict != C3_VERDICT_ALLOW)
        {
          c3_decision_keep_stricter (&refusal, g_steal_pointer (&decision));
          continue;
        }
      const C3Fd fd = connect_to (connection, address, host->port);
      if (fd >= 0)
        return fd;
      has_tried = TRUE;
    }
  if (refusal != NULL && !has_tried)
    refuse (connection, context, refusal);
  else
    reply (connection, "502 Bad Gateway",
           has_tried ? "c3: the host took no connection." : "c3: the host's name cannot be resolved.");
  return -1;
}

/* One direction. */
typedef struct
{
  int from;
  int to;
  gboolean has_ended;
  gsize start;
  gsize end;
  guint8 bytes[RELAY_SIZE];
} Flow;

static struct pollfd
wanted_by (const Flow *self)
{
  return self->start < self->end ? (struct pollfd){ self->to, POLLOUT }
                                 : (struct pollfd){ self->has_ended ? -1 : self->from, POLLIN };
}

static gboolean
advance (Flow *self)
{
  if (self->start == self->end)
    {
      const gssize length = recv (self->from, self->bytes, sizeof self->bytes, 0);
      if (length < 0)
        return errno == EAGAIN;
      self->start = 0;
      self->end = length;
      self->has_ended = length == 0;
    }
  if (self->has_ended)
    return shutdown (self->to, SHUT_WR) == 0;
  const gssize sent = send (self->to, self->bytes + self->start, self->end - self->start, MSG_NOSIGNAL);
  self->start += MAX (sent, 0);
  return sent >= 0 || errno == EAGAIN;
}

static void
relay (const C3Connection *connection, int server)
{
  Flow flows[] = { { connection->fd, server }, { server, connection->fd } };
  for (gsize i = 0; i < G_N_ELEMENTS (flows); i++)
    setsockopt (flows[i].to, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof (int));
  while (!flows[0].has_ended || !flows[1].has_ended)
    {
      struct pollfd polled[] = { wanted_by (&flows[0]),
                                 wanted_by (&flows[1]),
                                 { connection->stop_fd, POLLIN } };
      const int n_ready = poll (polled, G_N_ELEMENTS (polled), IDLE_MS);
      if (n_ready == 0 || polled[2].revents != 0 || (polled[1].revents != 0 && !advance (&flows[1])))
        return;
      /* A server may answer and close before it has read all, and that answer must still arrive. */
      if (polled[0].revents != 0 && !advance (&flows[0]))
        flows[0] = (Flow){ .has_ended = TRUE };
    }
}

static void
serve (const C3Connection *connection, gpointer context)
{
  static const char established[] = "HTTP/1.1 200 Connection established\r\n\r\n";
  const GByteArray *received = connection->received;
  g_auto (C3ProxyRequest) request = { 0 };
  if (!c3_proxy_request_parse ((const char *) received->data, connection->request_size, &request))
    {
      reply (connection, "400 Bad Request",
             "c3: this proxy takes CONNECT HOST:PORT, or a request for an http:// URL.");
      return;
    }

  g_auto (C3Fd) server = reach (connection, context, &request.host);
  if (server >= 0
      && (request.forwarded != NULL
              ? c3_connection_send (connection, server, request.forwarded->str, request.forwarded->len)
              : c3_connection_send (connection, connection->fd, established, strlen (established)))
      && c3_connection_send (connection, server, received->data + connection->request_size,
                             received->len - connection->request_size))
    relay (connection, server);
}

C3Listener *
c3_proxy_serve (C3Fd socket, const C3RunContext *context, GError **error)
{
  const C3Service service = { NULL, c3_proxy_measure, serve, (gpointer) context, MAX_TUNNELS };
  return c3_listener_new (socket, &service, error);
}
