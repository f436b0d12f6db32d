#include "sandbox/proxy/program/peer.h"

#include "sandbox/launch/listener.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>

#define LINGER_US ((gint64) 2 * G_USEC_PER_SEC)

typedef struct
{
  const char *bytes;
  gsize length;
} Span;

struct C3Peer
{
  C3Fd fd;
  char *buffer;
  Span wire; /* What is left in @buffer. */
  GString *queued;
  gboolean is_deaf; /* The other side takes no more, though it may still have something to say. */
  gnutls_session_t session;
  gnutls_packet_t packet;
  Span plain; /* What is left of @packet. */
};

C3Peer *
c3_peer_new (C3Fd fd, const void *received, gsize length)
{
  C3Peer *self = g_new (C3Peer, 1);
  char *buffer = g_malloc (MAX (length, C3_BATCH_SIZE));
  *self = (C3Peer){ fd, buffer, { memcpy (buffer, received, length), length }, g_string_new (NULL) };
  return self;
}

void
c3_peer_free (C3Peer *self)
{
  if (self == NULL)
    return;
  g_clear_pointer (&self->packet, gnutls_packet_deinit);
  g_clear_pointer (&self->session, gnutls_deinit);
  c3_fd_clear (&self->fd);
  g_string_free (self->queued, TRUE);
  g_free (self->buffer);
  g_free (self);
}

int
c3_peer_get_fd (const C3Peer *self)
{
  return self->fd;
}

/* As recv(). */
static gssize
fill (C3Peer *self)
{
  if (self->wire.length > 0)
    return (gssize) self->wire.length;
  const gssize length = recv (self->fd, self->buffer, C3_BATCH_SIZE, 0);
  self->wire = (Span){ self->buffer, MAX (length, 0) };
  return length;
}

static void
skip (Span *span, gsize length)
{
  *span = (Span){ span->bytes + length, span->length - length };
}

static ssize_t
give_to_tls (gnutls_transport_ptr_t data, void *out, size_t size)
{
  C3Peer *self = data;
  const gssize length = fill (self);
  if (length <= 0)
    return length;
  size = MIN (size, (gsize) length);
  memcpy (out, self->wire.bytes, size);
  skip (&self->wire, size);
  return (ssize_t) size;
}

static ssize_t
append (gnutls_transport_ptr_t data, const void *bytes, size_t length)
{
  C3Peer *self = data;
  if (!self->is_deaf)
    g_string_append_len (self->queued, bytes, (gssize) length);
  return (ssize_t) length;
}

int
c3_peer_start_tls (C3Peer *self, gnutls_session_t session)
{
  self->session = session;
  gnutls_transport_set_ptr (session, self);
  gnutls_transport_set_pull_function (session, give_to_tls);
  gnutls_transport_set_push_function (session, append);
  gnutls_handshake_set_timeout (session, 0);
  const gint64 deadline = g_get_monotonic_time () + (gint64) C3_HANDSHAKE_MS * 1000;
  for (;;)
    {
      const int status = gnutls_handshake (session);
      if (gnutls_error_is_fatal (status))
        gnutls_alert_send_appropriate (session, status);
      c3_peer_flush (self);
      if (status == 0 || gnutls_error_is_fatal (status))
        return status;
      if (self->wire.length == 0 && !c3_peer_wait (self, POLLIN, c3_milliseconds_until (deadline)))
        return GNUTLS_E_TIMEDOUT;
    }
}

static C3PeerState
decrypt (C3Peer *self)
{
  while (self->plain.length == 0)
    {
      g_clear_pointer (&self->packet, gnutls_packet_deinit);
      const ssize_t status = gnutls_record_recv_packet (self->session, &self->packet);
      /* Many servers close without a word. HTTP's own framing tells whether that cut something off. */
      if (status == 0 || status == GNUTLS_E_PREMATURE_TERMINATION)
        return C3_PEER_END;
      if (status < 0 && gnutls_error_is_fatal ((int) status))
        return C3_PEER_BROKEN;
      if (status < 0 && self->wire.length == 0)
        return C3_PEER_WAIT;
      gnutls_datum_t data = { 0 };
      if (status > 0)
        gnutls_packet_get (self->packet, &data, NULL);
      self->plain = (Span){ (const char *) data.data, data.size };
    }
  return C3_PEER_DATA;
}

C3PeerState
c3_peer_peek (C3Peer *self, const char **bytes, gsize *length)
{
  const gssize n_filled = self->session == NULL ? fill (self) : 0;
  const C3PeerState state = self->session != NULL ? decrypt (self)
                            : n_filled > 0        ? C3_PEER_DATA
                            : n_filled == 0       ? C3_PEER_END
                            : errno == EAGAIN     ? C3_PEER_WAIT
                                                  : C3_PEER_BROKEN;
  const Span *span = self->session != NULL ? &self->plain : &self->wire;
  *bytes = span->bytes;
  *length = span->length;
  return state;
}

void
c3_peer_consume (C3Peer *self, gsize length)
{
  skip (self->session != NULL ? &self->plain : &self->wire, length);
}

gboolean
c3_peer_wait (const C3Peer *self, short events, int timeout_ms)
{
  return poll (&(struct pollfd){ self->fd, events }, 1, timeout_ms) != 0;
}

void
c3_peer_queue (C3Peer *self, const void *bytes, gsize length)
{
  for (Span rest = { bytes, length }; rest.length > 0;)
    {
      const ssize_t taken = self->session != NULL
                                ? gnutls_record_send (self->session, rest.bytes, rest.length)
                                : append (self, rest.bytes, rest.length);
      self->is_deaf |= taken <= 0;
      skip (&rest, taken > 0 ? (gsize) taken : rest.length);
    }
}

gsize
c3_peer_count_queued (const C3Peer *self)
{
  return self->queued->len;
}

gboolean
c3_peer_push (C3Peer *self)
{
  const gssize sent =
      self->queued->len > 0 ? send (self->fd, self->queued->str, self->queued->len, MSG_NOSIGNAL) : 0;
  if (sent < 0 && errno != EAGAIN)
    {
      self->is_deaf = TRUE;
      /* If the failure is on this side, the other would wait for the rest. */
      shutdown (self->fd, SHUT_WR);
    }
  g_string_erase (self->queued, 0, self->is_deaf ? -1 : MAX (sent, 0));
  return !self->is_deaf;
}

gboolean
c3_peer_flush (C3Peer *self)
{
  while (c3_peer_push (self) && self->queued->len > 0)
    self->is_deaf = !c3_peer_wait (self, POLLOUT, C3_IDLE_MS);
  return !self->is_deaf;
}

void
c3_peer_close (C3Peer *self)
{
  if (self->session != NULL)
    gnutls_bye (self->session, GNUTLS_SHUT_WR);
  c3_peer_flush (self);
  shutdown (self->fd, SHUT_WR);
  /* Closing on unread bytes would reset the connection, and the answer could be lost with it. */
  const gint64 deadline = g_get_monotonic_time () + LINGER_US;
  while (g_get_monotonic_time () < deadline && c3_peer_wait (self, POLLIN, c3_milliseconds_until (deadline))
         && recv (self->fd, self->buffer, C3_BATCH_SIZE, 0) > 0)
    ;
}
