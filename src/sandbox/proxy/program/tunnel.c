#include "sandbox/proxy/program/tunnel.h"

#include "sandbox/proxy/program/peer.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>

/* One direction. */
typedef struct
{
  int from;
  int to;
  char *buffer;
  const char *unsent;
  gsize n_unsent;
  gboolean has_ended;
} Flow;

static struct pollfd
wanted_by (const Flow *self)
{
  return self->n_unsent > 0 ? (struct pollfd){ self->to, POLLOUT }
                            : (struct pollfd){ self->has_ended ? -1 : self->from, POLLIN };
}

static gboolean
advance (Flow *self)
{
  if (self->n_unsent == 0)
    {
      const gssize length = recv (self->from, self->buffer, C3_BATCH_SIZE, 0);
      if (length < 0)
        return errno == EAGAIN;
      self->unsent = self->buffer;
      self->n_unsent = length;
      self->has_ended = length == 0;
    }
  if (self->has_ended)
    return shutdown (self->to, SHUT_WR) == 0;
  const gssize sent = send (self->to, self->unsent, self->n_unsent, MSG_NOSIGNAL);
  self->unsent += MAX (sent, 0);
  self->n_unsent -= MAX (sent, 0);
  return sent >= 0 || errno == EAGAIN;
}

void
c3_tunnel_relay (int client, int server, const GString *first)
{
  g_autofree char *buffers = g_malloc (2 * C3_BATCH_SIZE);
  Flow flows[] = { { client, server, buffers, first->str, first->len },
                   { server, client, buffers + C3_BATCH_SIZE } };
  while (!flows[0].has_ended || !flows[1].has_ended)
    {
      struct pollfd polled[] = { wanted_by (&flows[0]), wanted_by (&flows[1]) };
      /* While both sides are open, it is for them to say how long a silence may last. */
      if (poll (polled, G_N_ELEMENTS (polled), flows[0].has_ended || flows[1].has_ended ? C3_IDLE_MS : -1)
              == 0
          || (polled[1].revents != 0 && !advance (&flows[1])))
        return;
      /* A server may answer and close before it has read all, and that answer must still arrive. */
      if (polled[0].revents != 0 && !advance (&flows[0]))
        {
          flows[0] = (Flow){ .has_ended = TRUE };
          shutdown (server, SHUT_WR);
        }
    }
}
