#include "sandbox/proxy/program/websocket.h"

#include <poll.h>

/* RFC 6455, section 5.2. */
enum
{
  FINAL = 0x80,
  EXTENSION_BITS = 0x70,
  CONTROL = 0x08,
  OPCODE_BITS = 0x0f,
  CONTINUATION = 0,
  MASKED = 0x80,
  MAX_SHORT_LENGTH = 125,
  LENGTH_IN_2_BYTES = 126,
  LENGTH_IN_8_BYTES = 127,
  MAX_HEADER_SIZE = 10,
};

/* A longer message goes on in several frames. */
#define MAX_FRAME_SIZE C3_MIB

typedef struct
{
  C3Peer *client;
  const C3Redactor *redactor;
  guint8 header[MAX_HEADER_SIZE];
  gsize n_header;
  guint64 n_left;         /* Of the frame's payload. */
  GString *control;       /* Such a frame may come in the middle of a message. */
  C3Redaction *redaction; /* Set within a message. */
  GString *message;
  guint8 opcode; /* For the message's next frame. */
} Frames;

static gsize
size_header (guint8 length_code)
{
  return length_code == LENGTH_IN_8_BYTES ? MAX_HEADER_SIZE : length_code == LENGTH_IN_2_BYTES ? 4 : 2;
}

static void
send_frame (C3Peer *client, guint8 first, GString *payload)
{
  guint8 header[MAX_HEADER_SIZE] = { first, payload->len > G_MAXUINT16        ? LENGTH_IN_8_BYTES
                                            : payload->len > MAX_SHORT_LENGTH ? LENGTH_IN_2_BYTES
                                                                              : (guint8) payload->len };
  const gsize size = size_header (header[1]);
  for (gsize i = 2; i < size; i++)
    header[i] = (guint8) ((guint64) payload->len >> 8 * (size - 1 - i));
  c3_peer_queue (client, header, size);
  c3_peer_queue (client, payload->str, payload->len);
  g_string_truncate (payload, 0);
}

static gboolean
begin_frame (Frames *self)
{
  self->n_left = self->n_header == 2 ? self->header[1] : 0;
  for (gsize i = 2; i < self->n_header; i++)
    self->n_left = self->n_left << 8 | self->header[i];
  const guint8 opcode = self->header[0] & OPCODE_BITS;
  if ((self->header[0] & EXTENSION_BITS) != 0 || (self->header[1] & MASKED) != 0)
    return FALSE;
  if ((opcode & CONTROL) != 0)
    return self->n_left <= MAX_SHORT_LENGTH;
  if ((opcode == CONTINUATION) != (self->redaction != NULL))
    return FALSE;
  if (opcode != CONTINUATION)
    {
      self->redaction = c3_redaction_new (self->redactor, NULL, NULL);
      self->opcode = opcode;
    }
  return TRUE;
}

static void
end_frame (Frames *self)
{
  self->n_header = 0;
  if ((self->header[0] & CONTROL) != 0)
    {
      c3_redact (self->redactor, self->control);
      send_frame (self->client, self->header[0], g_string_truncate (self->control, MAX_SHORT_LENGTH));
    }
  else if ((self->header[0] & FINAL) != 0)
    {
      c3_redaction_finish (self->redaction, self->message);
      g_clear_pointer (&self->redaction, c3_redaction_free);
      send_frame (self->client, FINAL | self->opcode, self->message);
    }
}

static gboolean
has_header (const Frames *self)
{
  return self->n_header >= 2 && self->n_header == size_header (self->header[1]);
}

static gboolean
take_bytes (Frames *self, const char *bytes, gsize length)
{
  for (const char *end = bytes + length; bytes < end;)
    {
      const gsize n_payload = MIN (self->n_left, (gsize) (end - bytes));
      if (n_payload == 0)
        self->header[self->n_header++] = *bytes++;
      else if ((self->header[0] & CONTROL) != 0)
        g_string_append_len (self->control, bytes, (gssize) n_payload);
      else
        c3_redaction_feed (self->redaction, bytes, n_payload, self->message);
      bytes += n_payload;
      self->n_left -= n_payload;
      if (n_payload == 0 && has_header (self) && !begin_frame (self))
        return FALSE;
      if (has_header (self) && self->n_left == 0)
        end_frame (self);
      if (self->message->len > MAX_FRAME_SIZE)
        {
          send_frame (self->client, self->opcode, self->message);
          self->opcode = CONTINUATION;
        }
    }
  return TRUE;
}

/* Moves one piece from @from towards @to, through @frames if they are given. */
static C3PeerState
advance (C3Peer *from, C3Peer *to, Frames *frames)
{
  const char *bytes = NULL;
  gsize length = 0;
  if (!c3_peer_push (to) && frames != NULL)
    return C3_PEER_BROKEN;
  const C3PeerState state =
      c3_peer_count_queued (to) < C3_BATCH_SIZE ? c3_peer_peek (from, &bytes, &length) : C3_PEER_WAIT;
  if (state != C3_PEER_DATA)
    return state;
  if (frames == NULL)
    c3_peer_queue (to, bytes, length);
  else if (!take_bytes (frames, bytes, length))
    return C3_PEER_BROKEN;
  c3_peer_consume (from, length);
  return state;
}

static struct pollfd
wanted_by (const C3Peer *self, const C3Peer *other)
{
  const short events = (short) ((c3_peer_count_queued (other) < C3_BATCH_SIZE ? POLLIN : 0)
                                | (c3_peer_count_queued (self) > 0 ? POLLOUT : 0));
  return (struct pollfd){ events != 0 ? c3_peer_get_fd (self) : -1, events };
}

void
c3_websocket_relay (C3Peer *client, C3Peer *server, const C3Redactor *redactor)
{
  g_autoptr (GString) control = g_string_new (NULL);
  g_autoptr (GString) message = g_string_new (NULL);
  Frames frames = { client, redactor, .control = control, .message = message };
  for (;;)
    {
      const C3PeerState up = advance (client, server, NULL);
      const C3PeerState down = advance (server, client, &frames);
      struct pollfd polled[] = { wanted_by (client, server), wanted_by (server, client) };
      if (up >= C3_PEER_END || down >= C3_PEER_END
          || (up == C3_PEER_WAIT && down == C3_PEER_WAIT
              && poll (polled, G_N_ELEMENTS (polled), C3_IDLE_MS) == 0))
        break;
    }
  c3_redaction_free (frames.redaction);
  c3_peer_flush (server);
}
