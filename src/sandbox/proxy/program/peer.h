/* The connection to a client or a server, with or without TLS. One system call moves many records. */
#pragma once

#include "base/file.h"

#include <gnutls/gnutls.h>

#define C3_BATCH_SIZE (64 * C3_KIB)
#define C3_HANDSHAKE_MS (20 * 1000)
#define C3_IDLE_MS (15 * 60 * 1000)

typedef struct C3Peer C3Peer;

typedef enum
{
  C3_PEER_DATA,
  C3_PEER_WAIT,
  C3_PEER_END,
  C3_PEER_BROKEN,
} C3PeerState;

/* Takes @fd, which does not block. @received was read from it already. */
C3Peer *c3_peer_new (C3Fd fd, const void *received, gsize length);
void c3_peer_free (C3Peer *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (C3Peer, c3_peer_free)
int c3_peer_get_fd (const C3Peer *self);

/* Takes @session, and completes its handshake. Returns GnuTLS's status. */
int c3_peer_start_tls (C3Peer *self, gnutls_session_t session);

/* Shows the next bytes, which stay until they are consumed. It does not wait. */
C3PeerState c3_peer_peek (C3Peer *self, const char **bytes, gsize *length);
void c3_peer_consume (C3Peer *self, gsize length);
/* Waits for the poll() @events. FALSE when they do not come in time. */
gboolean c3_peer_wait (const C3Peer *self, short events, int timeout_ms);

void c3_peer_queue (C3Peer *self, const void *bytes, gsize length);
gsize c3_peer_count_queued (const C3Peer *self);
/* Send what is queued: as much as goes at once, or all. FALSE when the other side takes no more. */
gboolean c3_peer_push (C3Peer *self);
gboolean c3_peer_flush (C3Peer *self);
/* Ends it in good order, so that the other side can tell that nothing was cut off. */
void c3_peer_close (C3Peer *self);
