/* A server for clients that are not trusted. One thread reads every request, so silence, garbage and floods
 * cost only their own connections; a whole request then gets a thread. */
#pragma once

#include "base/file.h"

typedef struct
{
  int fd; /* It does not block. */
  const GByteArray *received;
  gsize request_size; /* What was received may go on after it. */
  int stop_fd;        /* Readable once the listener is stopping. */
} C3Connection;

typedef struct
{
  /* May be NULL. */
  gboolean (*admits) (int fd, gpointer data);
  /* The size of the request that @bytes starts: 0 while that is not known, -1 when it is no request. */
  gssize (*measure) (const guint8 *bytes, gsize length);
  void (*serve) (const C3Connection *connection, gpointer data);
  gpointer data;
  guint max_threads; /* More requests wait their turn. */
} C3Service;

typedef struct C3Listener C3Listener;

/* A socket that listens on 127.0.0.1 at *@port, or at a free one for 0. -1 with errno set on failure.
 * Async-signal-safe. */
C3Fd c3_listen_on_loopback (guint16 *port);
/* Takes @socket, which listens. */
C3Listener *c3_listener_new (C3Fd socket, const C3Service *service, GError **error);
/* Waits for the requests that are being served. */
void c3_listener_free (C3Listener *self);

/* Sends all of @bytes, unless the client takes them too slowly. */
gboolean c3_connection_send (const C3Connection *self, const void *bytes, gsize length);

/* A thread that takes no signal. */
GThread *c3_thread_start (const char *name, GThreadFunc function, gpointer data, GError **error);
/* For poll(): -1 when @deadline is 0. Async-signal-safe. */
int c3_milliseconds_until (gint64 deadline);
