#include "sandbox/proxy/program/exchange.h"

#include "base/error.h"
#include "sandbox/launch/packet.h"
#include "sandbox/proxy/program/response.h"
#include "sandbox/proxy/program/route.h"
#include "sandbox/proxy/program/websocket.h"
#include "sandbox/proxy/protocol.h"

#include <llhttp.h>
#include <poll.h>
#include <string.h>

/* A server may close an idle connection just as a request goes out, and few do so sooner than this. */
#define SAFE_IDLE_US ((gint64) 4 * G_USEC_PER_SEC)
#define MAX_IDLE_US ((gint64) 60 * G_USEC_PER_SEC)

typedef struct
{
  const C3BoundConnection *connection;
  C3HttpReader *from_client;
  C3Values *values;
  C3BoundRequest request;
  gboolean has_request_ended;

  C3Peer *server;
  gboolean is_trusted; /* It is not the run's own. */
  gboolean may_retry;
  C3HttpReader *from_server;
  C3Response *response;
  gboolean has_response_ended;
  gboolean keeps_client;
} Exchange;

static void
clear_exchange (Exchange *self)
{
  c3_response_free (self->response);
  c3_http_reader_free (self->from_server);
  c3_http_reader_free (self->from_client);
  c3_peer_free (self->server);
  g_clear_pointer (&self->values, c3_values_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Exchange, clear_exchange)

static gboolean
is_head (const Exchange *self)
{
  return strcmp (self->request.message->method, "HEAD") == 0;
}

static void
expect_response (Exchange *self)
{
  g_clear_pointer (&self->response, c3_response_free);
  c3_http_reader_free (self->from_server);
  self->from_server = c3_http_reader_new (is_head (self) ? C3_HTTP_RESPONSE_TO_HEAD : C3_HTTP_RESPONSE);
}

/* The run could listen on a bound port itself, and only TLS would then stand between it and the secret. */
static gboolean
connect_anew (Exchange *self, GError **error)
{
  const C3BoundConnection *connection = self->connection;
  const C3ProxyContext *context = connection->context;
  g_auto (C3Route) route = { .fd = -1 };
  if (!c3_route_open (context, connection->host,
                      connection->has_tls ? C3_CARGO_TUNNEL : C3_CARGO_PLAIN_SECRET, &route, error))
    return FALSE;
  const C3Owner owner = route.is_own ? C3_OWNER_RUN
                        : c3_host_is_loopback (connection->host) && context->own_network < 0
                            ? c3_owner_of_server (context->owners, route.fd)
                            : C3_OWNER_OUTSIDE;
  self->is_trusted = connection->has_tls ? owner != C3_OWNER_RUN : owner == C3_OWNER_OUTSIDE;
  self->server = c3_peer_new (g_steal_fd (&route.fd), "", 0);
  return !connection->has_tls || c3_tls_connect (context->tls, self->server, connection->host, error);
}

static gboolean
send_head (Exchange *self, gboolean is_retry, GError **error)
{
  const C3BoundConnection *connection = self->connection;
  const C3HttpMessage *message = self->request.message;
  const gboolean is_repeatable =
      !message->has_body && (is_head (self) || strcmp (message->method, "GET") == 0);
  c3_peer_free (self->server);
  self->server = is_retry
                     ? NULL
                     : c3_idle_servers_take (connection->context->idle, connection->host, connection->has_tls,
                                             is_repeatable ? MAX_IDLE_US : SAFE_IDLE_US);
  self->is_trusted = self->server != NULL;
  self->may_retry = self->server != NULL && is_repeatable;
  if (self->server == NULL && !connect_anew (self, error))
    return FALSE;

  g_autoptr (GArray) used = g_array_new (FALSE, FALSE, sizeof (guint));
  g_autoptr (GString) head =
      c3_bound_request_write (&self->request, self->is_trusted ? self->values : NULL, used, error);
  if (head == NULL)
    return FALSE;
  for (guint i = 0; !is_retry && i < used->len; i++)
    c3_packet_send (C3_PROXY_CHANNEL, &(C3ProxyReport){ C3_PROXY_USED, g_array_index (used, guint, i) },
                    sizeof (C3ProxyReport), -1);
  c3_peer_queue (self->server, head->str, head->len);
  expect_response (self);
  return TRUE;
}

static gboolean
fail_malformed (GError **error)
{
  return c3_fail (error, C3_ERROR_INVALID, "the request is not well-formed HTTP/1.1.");
}

static gboolean
wants_request (const Exchange *self)
{
  return !self->has_request_ended && c3_peer_count_queued (self->server) < C3_BATCH_SIZE;
}

static void
end_request (Exchange *self)
{
  self->has_request_ended = TRUE;
  if (!self->request.message->is_chunked)
    return;
  g_autoptr (GString) end = g_string_new ("0\r\n");
  c3_http_append_fields (end, self->request.message->trailers, (const char *const[]){ "host", NULL });
  g_string_append (end, "\r\n");
  c3_peer_queue (self->server, end->str, end->len);
}

/* These two set *@has_moved unless they have to wait. */
static gboolean
advance_request (Exchange *self, gboolean *has_moved, GError **error)
{
  const C3HttpMessage *message = self->request.message;
  for (C3HttpEvent event;
       wants_request (self)
       && (event = c3_http_reader_next (self->from_client, self->connection->client)) != C3_HTTP_WAIT;)
    if (event == C3_HTTP_END)
      end_request (self);
    else if (event != C3_HTTP_BODY)
      return fail_malformed (error);
    else if (message->is_chunked)
      c3_http_queue_chunk (self->server, message->body);
    else
      c3_peer_queue (self->server, message->body->str, message->body->len);
  /* A server may stop reading and still answer. */
  const gsize n_queued = c3_peer_count_queued (self->server);
  c3_peer_push (self->server);
  *has_moved |= n_queued >= C3_BATCH_SIZE && c3_peer_count_queued (self->server) < n_queued;
  return TRUE;
}

static gboolean
end_response (Exchange *self, GError **error)
{
  const C3HttpMessage *message = c3_http_reader_get_message (self->from_server);
  const gboolean is_interim =
      message->status < HTTP_STATUS_OK && message->status != HTTP_STATUS_SWITCHING_PROTOCOLS;
  self->keeps_client =
      is_interim
      || (self->has_request_ended && self->request.message->keeps_alive && !self->connection->is_single);
  if (!(is_interim && self->request.message->is_old)
      && !c3_response_finish (self->response, &self->keeps_client, error))
    return FALSE;
  self->has_response_ended = !is_interim;
  if (is_interim)
    expect_response (self);
  return TRUE;
}

static gboolean
advance_response (Exchange *self, gboolean *has_moved, GError **error)
{
  const C3HttpEvent event = c3_http_reader_next (self->from_server, self->server);
  const C3HttpMessage *message = c3_http_reader_get_message (self->from_server);
  *has_moved |= event != C3_HTTP_WAIT;
  switch (event)
    {
    case C3_HTTP_WAIT:
      return self->response == NULL || c3_response_pause (self->response, error);
    case C3_HTTP_HEAD:
      if (message->status == HTTP_STATUS_SWITCHING_PROTOCOLS && !self->request.wants_websocket)
        return c3_fail (error, C3_ERROR_FAILED,
                        "the server switched to a protocol that c3 cannot search for secrets.");
      self->response =
          c3_response_new (message, &self->request, self->values->redactor, self->connection->client, error);
      return self->response != NULL;
    case C3_HTTP_BODY:
      return c3_response_feed (self->response, error);
    case C3_HTTP_END:
      return end_response (self, error);
    default:
      return event == C3_HTTP_CLOSED && self->may_retry
                 ? send_head (self, TRUE, error)
                 : c3_fail (error, C3_ERROR_FAILED,
                            "the server's answer is missing, cut off or not well-formed HTTP/1.1.");
    }
}

static gboolean
await_either (const Exchange *self, GError **error)
{
  /* Without TLS, a client may close its half and still want the answer. */
  const gboolean watches_client = self->has_request_ended && self->connection->has_tls;
  struct pollfd polled[] = {
    { c3_peer_get_fd (self->connection->client),
      (short) ((wants_request (self) ? POLLIN : 0) | (watches_client ? POLLRDHUP : 0)) },
    { c3_peer_get_fd (self->server), c3_peer_count_queued (self->server) > 0 ? POLLIN | POLLOUT : POLLIN },
  };
  return (poll (polled, G_N_ELEMENTS (polled), C3_IDLE_MS) != 0 && (polled[0].revents & ~POLLIN) == 0)
         || c3_fail (error, C3_ERROR_FAILED, "the exchange with the server stalled.");
}

static gboolean
carry (Exchange *self, GError **error)
{
  const C3BoundConnection *connection = self->connection;
  self->values = c3_bindings_get_values (connection->context->bindings);
  if (!c3_bound_request_init (&self->request, c3_http_reader_get_message (self->from_client),
                              connection->host, connection->has_tls, self->values, error)
      || !send_head (self, FALSE, error))
    return FALSE;
  while (!self->has_response_ended)
    {
      gboolean has_moved = FALSE;
      if (!advance_request (self, &has_moved, error) || !advance_response (self, &has_moved, error)
          || (!has_moved && !await_either (self, error)))
        return FALSE;
    }

  const C3HttpMessage *answer = c3_http_reader_get_message (self->from_server);
  if (answer->status == HTTP_STATUS_SWITCHING_PROTOCOLS)
    {
      c3_websocket_relay (connection->client, self->server, self->values->redactor);
      self->keeps_client = FALSE;
    }
  else if (self->is_trusted && self->has_request_ended && answer->keeps_alive && c3_peer_push (self->server)
           && c3_peer_count_queued (self->server) == 0)
    c3_idle_servers_add (connection->context->idle, connection->host, connection->has_tls,
                         g_steal_pointer (&self->server));
  return TRUE;
}

gboolean
c3_exchange_serve (const C3BoundConnection *connection)
{
  g_auto (Exchange) self = { connection, c3_http_reader_new (C3_HTTP_REQUEST) };
  C3HttpEvent event;
  while ((event = c3_http_reader_next (self.from_client, connection->client)) == C3_HTTP_WAIT)
    if (!c3_peer_wait (connection->client, POLLIN, C3_IDLE_MS))
      return FALSE;
  if (event == C3_HTTP_CLOSED)
    return FALSE;

  g_autoptr (GError) error = NULL;
  if (!(event == C3_HTTP_HEAD ? carry (&self, &error) : fail_malformed (&error)))
    {
      if (!c3_response_has_begun (self.response))
        c3_http_send_error (connection->client, error);
      return FALSE;
    }
  if (!self.keeps_client)
    c3_peer_close (connection->client);
  return self.keeps_client;
}
