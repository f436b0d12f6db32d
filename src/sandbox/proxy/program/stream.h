/* A connection, with or without TLS, that takes in and sends out many records with one system call. */
#pragma once

#include "base/file.h"

#include <gnutls/gnutls.h>

#define C3_BATCH_SIZE (64 * C3_KIB)
#define C3_HANDSHAKE_MS (20 * 1000)
#define C3_IDLE_MS (15 * 60 * 1000)

typedef struct C3Stream C3Stream;

typedef enum
{
  C3_STREAM_DATA,
  C3_STREAM_WAIT,
  C3_STREAM_END,
  C3_STREAM_BROKEN,
} C3StreamState;

/* Takes @fd, which does not block. @received was read from it already. */
C3Stream *c3_stream_new (C3Fd fd, const void *received, gsize length);
void c3_stream_free (C3Stream *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (C3Stream, c3_stream_free)
int c3_stream_get_fd (const C3Stream *self);

/* Takes @session, and completes its handshake. Returns GnuTLS's status. */
int c3_stream_start_tls (C3Stream *self, gnutls_session_t session);

/* Shows the next bytes, which stay until they are consumed. It does not wait. */
C3StreamState c3_stream_peek (C3Stream *self, const char **bytes, gsize *length);
void c3_stream_consume (C3Stream *self, gsize length);
/* Waits for the poll() @events. FALSE when they do not come in time. */
gboolean c3_stream_wait (const C3Stream *self, short events, int timeout_ms);

void c3_stream_queue (C3Stream *self, const void *bytes, gsize length);
gsize c3_stream_count_queued (const C3Stream *self);
/* Send what is queued: as much as goes at once, or all. FALSE when the other side takes no more. */
gboolean c3_stream_push (C3Stream *self);
gboolean c3_stream_flush (C3Stream *self);
/* Ends it in good order, so that the other side can tell that nothing was cut off. */
void c3_stream_close (C3Stream *self);
