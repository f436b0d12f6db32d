#pragma once

#include "base/file.h"

#include <sys/un.h>

/* A path may be too long for an address, so it goes through a descriptor of its folder. That is returned, and
 * must stay open while @address is used. -1 with errno set on failure. */
C3Fd c3_socket_address (const char *path, struct sockaddr_un *address);

/* Each returns a stream socket that does not block, or -1 with errno set. */
C3Fd c3_socket_connect (const char *path);
C3Fd c3_socket_listen (const char *path, int backlog);
/* Whether the socket's file has outlived its listener. */
gboolean c3_socket_is_abandoned (const char *path);
