#include "secrets/relay.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <poll.h>
#include <sys/stat.h>

#define CHUNK_SIZE (64 * C3_KIB)
#define PAUSE_MS 100

typedef struct
{
  const C3Redactor *redactor;
  int to;
  C3Fd pipe[2];
  GThread *thread;
} Stream;

struct C3Relay
{
  Stream streams[2];
  guint n_streams;
};

/* The reader may have made the descriptor non-blocking, as Node does. */
static gboolean
pass_on (int to, GString *text)
{
  for (gsize done = 0; done < text->len;)
    {
      const gssize written = write (to, text->str + done, text->len - done);
      if (written < 0 && errno != EAGAIN && errno != EINTR)
        return FALSE;
      if (written < 0)
        poll (&(struct pollfd){ to, POLLOUT }, 1, -1);
      done += MAX (written, 0);
    }
  g_string_truncate (text, 0);
  return TRUE;
}

static gpointer
flow (gpointer data)
{
  Stream *self = data;
  g_autoptr (C3Redaction) redaction = c3_redaction_new (self->redactor, NULL, NULL);
  g_autoptr (GString) out = g_string_new (NULL);
  g_autofree char *chunk = g_malloc (CHUNK_SIZE);
  gssize length = 1;
  for (int patience = -1; length > 0 && pass_on (self->to, out);)
    if (poll (&(struct pollfd){ self->pipe[0], POLLIN }, 1, patience) == 0)
      {
        /* The command may be waiting at a prompt that ends as a secret starts. */
        c3_redaction_flush (redaction, out);
        patience = -1;
      }
    else if ((length = read (self->pipe[0], chunk, CHUNK_SIZE)) > 0)
      {
        c3_redaction_feed (redaction, chunk, length, out);
        patience = PAUSE_MS;
      }
  c3_redaction_finish (redaction, out);
  pass_on (self->to, out);
  /* If the reader has gone, the command now learns of it as it would without c3. */
  c3_fd_clear (&self->pipe[0]);
  return NULL;
}

static gboolean
shares_one_file (void)
{
  struct stat out;
  struct stat err;
  return fstat (STDOUT_FILENO, &out) == 0 && fstat (STDERR_FILENO, &err) == 0 && c3_is_same_file (&out, &err);
}

C3Relay *
c3_relay_new (const C3Redactor *redactor, GError **error)
{
  g_autoptr (C3Relay) self = g_new0 (C3Relay, 1);
  sigset_t all;
  sigset_t before;
  sigfillset (&all);
  pthread_sigmask (SIG_SETMASK, &all, &before);
  /* One pipe keeps the order of what is written to both. */
  const guint n_wanted = shares_one_file () ? 1 : 2;
  gboolean has_started = TRUE;
  while (has_started && self->n_streams < n_wanted)
    {
      Stream *stream = &self->streams[self->n_streams];
      *stream = (Stream){ redactor, STDOUT_FILENO + (int) self->n_streams, { -1, -1 } };
      self->n_streams++;
      has_started = g_unix_open_pipe (stream->pipe, FD_CLOEXEC, error)
                    && (stream->thread = g_thread_try_new ("relay", flow, stream, error)) != NULL;
    }
  pthread_sigmask (SIG_SETMASK, &before, NULL);
  return has_started ? g_steal_pointer (&self) : NULL;
}

int
c3_relay_get_fd (const C3Relay *self, int stream)
{
  return self->streams[stream == STDOUT_FILENO ? 0 : self->n_streams - 1].pipe[1];
}

void
c3_relay_free (C3Relay *self)
{
  for (guint i = 0; self != NULL && i < self->n_streams; i++)
    {
      c3_fd_clear (&self->streams[i].pipe[1]);
      if (self->streams[i].thread != NULL)
        g_thread_join (self->streams[i].thread);
      c3_fd_clear (&self->streams[i].pipe[0]);
    }
  g_free (self);
}
