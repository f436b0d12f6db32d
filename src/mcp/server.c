#include "mcp/server.h"

#include "base/error.h"
#include "base/i18n.h"
#include "mcp/queue.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <poll.h>
#include <unistd.h>

#define BLOCK_SIZE (64 * C3_KIB)

typedef struct
{
  const C3McpChannel *channel;
  C3CallQueue *queue;
  C3McpPeer peer;
  GString *line;
  char *overlong_start; /* Not NULL while @line holds only the end of an overlong one. */
  gboolean has_input_ended;
  gboolean has_edited;
  GMutex output_mutex;
  int output_errno; /* Of the first reply that was lost. Atomic. */
  C3Fd wake[2];
} Server;

/* A client may hand over a descriptor that does not block. */
static void
send_reply (GString *reply, gpointer data)
{
  Server *self = data;
  g_autoptr (GString) text = reply;
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->output_mutex);
  for (gsize sent = 0; sent < text->len && g_atomic_int_get (&self->output_errno) == 0;)
    {
      const ssize_t written = write (self->channel->output, text->str + sent, text->len - sent);
      if (written >= 0)
        sent += written;
      else if (errno == EAGAIN)
        poll (&(struct pollfd){ self->channel->output, POLLOUT }, 1, -1);
      else if (errno != EINTR)
        g_atomic_int_set (&self->output_errno, errno);
    }
}

static void
wake_up (gpointer data)
{
  c3_fd_write (((Server *) data)->wake[1], "", 1);
}

static void
take_line (Server *self)
{
  g_autoptr (GString) line = g_steal_pointer (&self->line);
  g_autofree char *overlong_start = g_steal_pointer (&self->overlong_start);
  self->line = g_string_new (NULL);
  if (overlong_start != NULL)
    {
      send_reply (c3_mcp_refuse_long_line (&self->peer, overlong_start, line->str), self);
      return;
    }

  const C3McpAction action = c3_mcp_read_line (&self->peer, line);
  if (action.reply != NULL)
    send_reply (action.reply, self);
  if (action.cancelled_id != NULL)
    c3_call_queue_cancel (self->queue, action.cancelled_id);
  g_free (action.cancelled_id);
  if (action.call != NULL)
    {
      self->has_edited |= (action.call->tool->traits & C3_TRAIT_EDITS) != 0;
      c3_call_queue_add (self->queue, action.call, line->len);
    }
}

static void
add_to_line (Server *self, const char *data, gsize length)
{
  g_string_append_len (self->line, data, (gssize) length);
  if (self->overlong_start == NULL && self->line->len > C3_MCP_MAX_LINE)
    self->overlong_start = g_strndup (self->line->str, C3_MCP_END_SIZE);
  if (self->overlong_start != NULL && self->line->len > C3_MCP_END_SIZE)
    g_string_erase (self->line, 0, (gssize) (self->line->len - C3_MCP_END_SIZE));
}

static void
read_input (Server *self)
{
  char block[BLOCK_SIZE];
  const ssize_t got = read (self->channel->input, block, sizeof block);
  if (got <= 0)
    {
      self->has_input_ended = got == 0 || (errno != EINTR && errno != EAGAIN);
      if (self->has_input_ended)
        take_line (self);
      return;
    }

  const char *at = block;
  for (const char *newline; (newline = memchr (at, '\n', block + got - at)) != NULL; at = newline + 1)
    {
      add_to_line (self, at, newline - at);
      take_line (self);
    }
  add_to_line (self, at, block + got - at);
}

static gboolean
serve (Server *self, GError **error)
{
  for (;;)
    {
      const C3QueueState state = c3_call_queue_advance (self->queue);
      /* A client that has gone is no failure, but no call may run that cannot be answered. */
      errno = g_atomic_int_get (&self->output_errno);
      if (errno != 0)
        return errno == EPIPE || errno == ECONNRESET || c3_fail_errno (error, _ ("Cannot answer the client"));
      if (self->has_input_ended && state.is_empty)
        return TRUE;
      const gboolean is_reading = !self->has_input_ended && !state.is_full;
      struct pollfd fds[] = {
        { self->channel->stop, POLLIN },
        { self->channel->output },
        { is_reading ? self->channel->input : -1, POLLIN },
        { is_reading ? -1 : self->wake[0], POLLIN },
      };
      if (poll (fds, G_N_ELEMENTS (fds), state.wait_ms) < 0 && errno != EINTR)
        return c3_fail_errno (error, _ ("Cannot wait for the client"));
      if (fds[0].revents != 0 || fds[1].revents != 0)
        return TRUE;
      if (fds[2].revents != 0)
        read_input (self);
      char wakes[4 * C3_KIB];
      while (fds[3].revents != 0 && read (self->wake[0], wakes, sizeof wakes) > 0)
        continue;
    }
}

static void
end_turn (const C3McpSetup *setup)
{
  const C3Caller caller = { .cwd = setup->cwd, .session = setup->session };
  g_autoptr (C3Gate) gate = c3_gate_new (&caller);
  g_autoptr (GError) error = NULL;
  if (!c3_gate_end_turn (gate, &error))
    setup->warn (error->message);
}

gboolean
c3_mcp_serve (const C3McpSetup *setup, const C3McpChannel *channel, GError **error)
{
  Server self = { channel, .line = g_string_new (NULL), .wake = { -1, -1 } };
  g_mutex_init (&self.output_mutex);
  self.queue = c3_call_queue_new (&(C3QueueOwner){ setup, send_reply, wake_up, &self });
  const gboolean is_done = g_unix_open_pipe (self.wake, FD_CLOEXEC, error)
                           && g_unix_set_fd_nonblocking (self.wake[0], TRUE, error)
                           && g_unix_set_fd_nonblocking (self.wake[1], TRUE, error) && serve (&self, error);
  c3_call_queue_free (self.queue);
  if (self.has_edited)
    end_turn (setup);

  g_mutex_clear (&self.output_mutex);
  c3_fd_clear (&self.wake[0]);
  c3_fd_clear (&self.wake[1]);
  g_string_free (self.line, TRUE);
  g_free (self.overlong_start);
  g_free (self.peer.client);
  return is_done;
}
