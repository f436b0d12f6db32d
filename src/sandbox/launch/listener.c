#include "sandbox/launch/listener.h"

#include "base/error.h"
#include "base/i18n.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

#define MAX_WAITING 128
#define MAX_WAITING_BYTES (4 * C3_MIB)
#define PATIENCE_US ((gint64) 10 * G_USEC_PER_SEC)
#define READ_SIZE (16 * C3_KIB)

typedef struct
{
  C3Listener *listener;
  C3Fd fd;
  GByteArray *received;
  gsize request_size; /* 0 until all of it is there. */
  gint64 deadline;
  GThread *thread;
  int is_served; /* Atomic. */
} Client;

struct C3Listener
{
  C3Service service;
  C3Fd socket;
  C3Fd stop[2]; /* The first is readable once the second is shut down, which cannot fail as a write can. */
  C3Fd wake;    /* A request has been served. */
  GThread *thread;
  /* Client, oldest first. Only that thread touches them. */
  GPtrArray *waiting;
  GPtrArray *serving;
};

GThread *
c3_thread_start (const char *name, GThreadFunc function, gpointer data, GError **error)
{
  sigset_t all;
  sigset_t before;
  sigfillset (&all);
  pthread_sigmask (SIG_SETMASK, &all, &before);
  GThread *thread = g_thread_try_new (name, function, data, error);
  pthread_sigmask (SIG_SETMASK, &before, NULL);
  return thread;
}

int
c3_milliseconds_until (gint64 deadline)
{
  const gint64 left = (deadline - g_get_monotonic_time () + 999) / 1000;
  return deadline == 0 ? -1 : (int) CLAMP (left, 0, G_MAXINT);
}

/* FALSE at @deadline, or when the listener stops. */
static gboolean
await_room (const C3Connection *self, gint64 deadline)
{
  struct pollfd polled[] = { { self->fd, POLLOUT }, { self->stop_fd, POLLIN } };
  TEMP_FAILURE_RETRY (poll (polled, G_N_ELEMENTS (polled), c3_milliseconds_until (deadline)));
  return polled[0].revents != 0;
}

gboolean
c3_connection_send (const C3Connection *self, const void *bytes, gsize length)
{
  const gint64 deadline = g_get_monotonic_time () + G_USEC_PER_SEC;
  for (gsize done = 0; done < length;)
    {
      const gssize sent = send (self->fd, (const char *) bytes + done, length - done, MSG_NOSIGNAL);
      if (sent < 0 && (errno != EAGAIN || !await_room (self, deadline)))
        return FALSE;
      done += MAX (sent, 0);
    }
  return TRUE;
}

static void
free_client (Client *self)
{
  if (self->thread != NULL)
    g_thread_join (self->thread);
  c3_fd_clear (&self->fd);
  g_byte_array_unref (self->received);
  g_free (self);
}

static gpointer
serve (gpointer data)
{
  Client *client = data;
  const C3Listener *self = client->listener;
  self->service.serve (&(C3Connection){ client->fd, client->received, client->request_size, self->stop[0] },
                       self->service.data);
  g_atomic_int_set (&client->is_served, TRUE);
  eventfd_write (self->wake, 1);
  return NULL;
}

/* Returns whether the client is still worth waiting for. */
static gboolean
receive (const C3Listener *self, Client *client)
{
  guint8 bytes[READ_SIZE];
  const gssize length = recv (client->fd, bytes, sizeof bytes, 0);
  if (length <= 0)
    return length < 0 && errno == EAGAIN;
  g_byte_array_append (client->received, bytes, (guint) length);
  const gssize size = self->service.measure (client->received->data, client->received->len);
  if (size > 0 && (gsize) size <= client->received->len)
    client->request_size = size;
  return size >= 0;
}

/* Drops the largest while they hold too much, and the oldest that has said too little while they are too
 * many. */
static void
shed (C3Listener *self)
{
  gsize total = 0;
  guint largest = 0;
  guint oldest = G_MAXUINT;
  for (guint i = 0; i < self->waiting->len; i++)
    {
      const Client *client = self->waiting->pdata[i];
      total += client->received->len;
      if (client->received->len > ((const Client *) self->waiting->pdata[largest])->received->len)
        largest = i;
      if (client->request_size == 0)
        oldest = MIN (oldest, i);
    }
  if (total <= MAX_WAITING_BYTES && self->waiting->len <= MAX_WAITING)
    return;
  g_ptr_array_remove_index (self->waiting, total > MAX_WAITING_BYTES ? largest
                                           : oldest != G_MAXUINT     ? oldest
                                                                     : 0);
  shed (self);
}

static void
admit (C3Listener *self)
{
  g_auto (C3Fd) fd = accept4 (self->socket, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
  /* Out of descriptors, the socket would stay readable. */
  if (fd < 0 && errno != EAGAIN && errno != ECONNABORTED)
    g_usleep (G_USEC_PER_SEC / 100);
  if (fd < 0 || (self->service.admits != NULL && !self->service.admits (fd, self->service.data)))
    return;
  Client *client = g_new (Client, 1);
  *client = (Client){ self, g_steal_fd (&fd), g_byte_array_new (), 0, g_get_monotonic_time () + PATIENCE_US };
  g_ptr_array_add (self->waiting, client);
}

static void
dispatch (C3Listener *self)
{
  for (guint i = self->serving->len; i-- > 0;)
    if (g_atomic_int_get (&((Client *) self->serving->pdata[i])->is_served))
      g_ptr_array_remove_index_fast (self->serving, i);

  for (guint i = 0; i < self->waiting->len && self->serving->len < self->service.max_threads;)
    if (((Client *) self->waiting->pdata[i])->request_size == 0)
      i++;
    else
      {
        Client *client = g_ptr_array_steal_index (self->waiting, i);
        client->thread = c3_thread_start ("serve", serve, client, NULL);
        if (client->thread != NULL)
          g_ptr_array_add (self->serving, client);
        else
          free_client (client);
      }
}

static gpointer
listen_until_stopped (gpointer data)
{
  enum
  {
    STOP,
    WAKE,
    SOCKET,
    CLIENTS,
  };
  C3Listener *self = data;
  struct pollfd polled[CLIENTS + MAX_WAITING] = { { self->stop[0], POLLIN },
                                                  { self->wake, POLLIN },
                                                  { self->socket, POLLIN } };
  while (polled[STOP].revents == 0)
    {
      Client *const *clients = (Client *const *) self->waiting->pdata;
      const guint n_clients = self->waiting->len;
      for (guint i = 0; i < n_clients; i++)
        polled[CLIENTS + i] = (struct pollfd){ clients[i]->request_size == 0 ? clients[i]->fd : -1, POLLIN };
      if (poll (polled, CLIENTS + n_clients, c3_milliseconds_until (n_clients > 0 ? clients[0]->deadline : 0))
          < 0)
        continue;

      const gint64 now = g_get_monotonic_time ();
      for (guint i = n_clients; i-- > 0;)
        if ((polled[CLIENTS + i].revents != 0 && !receive (self, clients[i])) || now >= clients[i]->deadline)
          g_ptr_array_remove_index (self->waiting, i);
      eventfd_t count = 0;
      if (polled[WAKE].revents != 0)
        eventfd_read (self->wake, &count);
      if (polled[SOCKET].revents != 0)
        admit (self);
      dispatch (self);
      shed (self);
    }
  return NULL;
}

C3Listener *
c3_listener_new (C3Fd socket, const C3Service *service, GError **error)
{
  C3Listener *self = g_new (C3Listener, 1);
  *self = (C3Listener){
    .service = *service,
    .socket = socket,
    .stop = { -1, -1 },
    .wake = eventfd (0, EFD_CLOEXEC),
    .waiting = g_ptr_array_new_with_free_func ((GDestroyNotify) free_client),
    .serving = g_ptr_array_new_with_free_func ((GDestroyNotify) free_client),
  };
  if (self->wake < 0 || socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, self->stop) != 0
      || fcntl (socket, F_SETFL, O_NONBLOCK) != 0)
    c3_fail_errno (error, _ ("The supervisor of this run cannot listen on its socket"));
  else
    self->thread = c3_thread_start ("listen", listen_until_stopped, self, error);
  if (self->thread == NULL)
    g_clear_pointer (&self, c3_listener_free);
  return self;
}

void
c3_listener_free (C3Listener *self)
{
  if (self == NULL)
    return;
  if (self->thread != NULL)
    {
      shutdown (self->stop[1], SHUT_WR);
      g_thread_join (self->thread);
    }
  g_ptr_array_unref (self->waiting);
  g_ptr_array_unref (self->serving);
  c3_fd_clear (&self->socket);
  c3_fd_clear (&self->stop[0]);
  c3_fd_clear (&self->stop[1]);
  c3_fd_clear (&self->wake);
  g_free (self);
}

C3Fd
c3_listen_on_loopback (guint16 *port)
{
  struct sockaddr_in address = { AF_INET, htons (*port), { htonl (INADDR_LOOPBACK) } };
  socklen_t size = sizeof address;
  g_auto (C3Fd) fd = socket (AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (fd < 0 || bind (fd, (struct sockaddr *) &address, size) != 0 || listen (fd, SOMAXCONN) != 0
      || getsockname (fd, (struct sockaddr *) &address, &size) != 0)
    return -1;
  *port = ntohs (address.sin_port);
  return g_steal_fd (&fd);
}
