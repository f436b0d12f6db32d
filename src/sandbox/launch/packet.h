/* Messages of a fixed size on a packet socket, each of which may bring a descriptor. Async-signal-safe. */
#pragma once

#include "base/file.h"

/* @passed may be -1. Sets errno. */
gboolean c3_packet_send (int socket, const void *bytes, gsize size, int passed);
/* FALSE when the other side has ended. *@passed (may be NULL) is set only if a descriptor came. */
gboolean c3_packet_receive (int socket, void *bytes, gsize size, C3Fd *passed);

/* A file in memory that holds @bytes, for another process to read from its start. -1 with errno set. */
C3Fd c3_memfd_new (const char *name, const void *bytes, gsize size);
