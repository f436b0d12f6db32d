#include "stores/approvals/watchers.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/os/socket.h"
#include "base/path.h"
#include "base/walk.h"
#include "stores/approvals/store.h"

#include <errno.h>
#include <glib-unix.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define SUFFIX ".sock"
#define MAX_WATCHERS 8
/* Once a stopped watcher has this many calls that it has not taken, no further one waits for it. */
#define BACKLOG 32
#define LONGEST_SILENCE_US ((gint64) 3 * G_USEC_PER_SEC)
/* For a call to say which request it waits for. Less than that silence, as no pulse is sent meanwhile. */
#define GREETING_S 2
#define MAX_MESSAGE (C3_MAX_PREVIEW + C3_KIB)

struct C3Inquiry
{
  char *home;
  char *id;
  gint64 deadline;
  gint64 last_pulse;
  struct pollfd polled[1 + MAX_WATCHERS]; /* The first is for cancelling. */
  guint n_watchers;
};

static GPtrArray *
list_sockets (const char *home)
{
  GPtrArray *paths = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *folder = c3_path_join (home, C3_REQUESTS_FOLDER);
  g_autoptr (C3Listing) listing = c3_listing_new (folder);
  for (guint i = 0; listing != NULL && i < listing->children->len; i++)
    if (g_str_has_suffix (g_array_index (listing->children, C3Child, i).name, SUFFIX))
      g_ptr_array_add (paths, c3_path_join (folder, g_array_index (listing->children, C3Child, i).name));
  return paths;
}

C3Fd
c3_watcher_listen (const char *home, char **path, GError **error)
{
  /* Between bind() and listen(), another watcher's socket looks abandoned. */
  g_auto (C3Fd) lock = c3_requests_lock (home, error);
  if (lock < 0)
    return -1;
  g_autoptr (GPtrArray) others = list_sockets (home);
  for (guint i = 0; i < others->len; i++)
    if (c3_socket_is_abandoned (others->pdata[i]))
      unlink (others->pdata[i]);

  g_autofree char *name = g_strdup_printf ("%s/watch-%08x" SUFFIX, C3_REQUESTS_FOLDER, g_random_int ());
  g_autofree char *own = c3_path_join (home, name);
  const C3Fd fd = c3_socket_listen (own, BACKLOG);
  if (fd < 0)
    c3_fail_errno (error, _ ("Cannot make a socket in %s"), "~/" C3_REQUESTS_FOLDER);
  else
    *path = g_steal_pointer (&own);
  return fd;
}

C3WaitingCall *
c3_watcher_accept (int listener)
{
  const struct timeval limit = { .tv_sec = GREETING_S };
  g_auto (C3Fd) fd = accept (listener, NULL, NULL);
  /* On some systems it does not block, like its listener. */
  GString *message = fd >= 0 && g_unix_set_fd_nonblocking (fd, FALSE, NULL)
                             && setsockopt (fd, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit) == 0
                         ? c3_fd_read (fd, "a call", MAX_MESSAGE, NULL)
                         : NULL;
  if (message == NULL)
    return NULL;
  char *id = g_string_free (message, FALSE);
  char *preview = id + strcspn (id, "\n");
  if (*preview != '\0')
    *preview++ = '\0';
  return g_memdup2 (&(C3WaitingCall){ g_steal_fd (&fd), id, preview }, sizeof (C3WaitingCall));
}

gboolean
c3_waiting_call_hold (const C3WaitingCall *self)
{
  return send (self->fd, "", 1, MSG_NOSIGNAL | MSG_DONTWAIT) == 1;
}

void
c3_waiting_call_free (C3WaitingCall *self)
{
  if (self == NULL)
    return;
  close (self->fd);
  g_free (self->id);
  g_free (self);
}

C3Inquiry *
c3_inquiry_new (const char *home, gint64 deadline)
{
  g_autoptr (C3Inquiry) self = g_new (C3Inquiry, 1);
  *self = (C3Inquiry){ g_strdup (home), .deadline = deadline };
  g_autoptr (GPtrArray) paths = list_sockets (home);
  for (guint i = 0; i < paths->len && self->n_watchers < MAX_WATCHERS; i++)
    {
      const C3Fd fd = c3_socket_connect (paths->pdata[i]);
      if (fd >= 0)
        self->polled[++self->n_watchers] = (struct pollfd){ fd, POLLIN };
    }
  return self->n_watchers > 0 ? g_steal_pointer (&self) : NULL;
}

void
c3_inquiry_free (C3Inquiry *self)
{
  if (self == NULL)
    return;
  for (guint i = 1; i <= self->n_watchers; i++)
    close (self->polled[i].fd);
  g_free (self->home);
  g_free (self->id);
  g_free (self);
}

void
c3_inquiry_send (C3Inquiry *self, const char *id, const char *preview)
{
  g_autofree char *message =
      g_strdup_printf ("%s\n%.*s", id, (int) C3_MAX_PREVIEW + 1, preview != NULL ? preview : "");
  self->id = g_strdup (id);
  self->last_pulse = g_get_monotonic_time ();
  /* It fits a new socket's buffer. If it fails, that watcher hangs up. */
  for (guint i = 1; i <= self->n_watchers; i++)
    {
      send (self->polled[i].fd, message, strlen (message), MSG_NOSIGNAL);
      shutdown (self->polled[i].fd, SHUT_WR);
    }
}

static void
take_pulses (C3Inquiry *self)
{
  char pulses[64];
  for (guint i = self->n_watchers; i > 0; i--)
    if (self->polled[i].revents == 0)
      continue;
    else if (read (self->polled[i].fd, pulses, sizeof pulses) > 0)
      self->last_pulse = g_get_monotonic_time ();
    else
      {
        close (self->polled[i].fd);
        self->polled[i] = self->polled[self->n_watchers--];
      }
}

C3InquiryEnd
c3_inquiry_await (C3Inquiry *self, int cancel_fd)
{
  self->polled[0] = (struct pollfd){ cancel_fd, POLLIN };
  while (self->n_watchers > 0)
    {
      const gint64 left =
          MIN (self->deadline, self->last_pulse + LONGEST_SILENCE_US) - g_get_monotonic_time ();
      const int n_ready = left > 0 ? poll (self->polled, 1 + self->n_watchers, (int) (left / 1000)) : 0;
      if (n_ready < 0 && errno == EINTR)
        return C3_INQUIRY_INTERRUPTED;
      if (n_ready <= 0 || self->polled[0].revents != 0)
        break;
      take_pulses (self);
    }
  g_autoptr (GPtrArray) requests = c3_requests_list (self->home, NULL);
  const C3Request *request = requests != NULL ? c3_requests_find (requests, self->id) : NULL;
  return request != NULL && request->state == C3_REQUEST_APPROVED ? C3_INQUIRY_APPROVED
                                                                  : C3_INQUIRY_UNAPPROVED;
}
