#pragma once

#include "base/file.h"

#include <sys/un.h>

/* A path may be too long for an address, so it goes through a descriptor of its folder. That is returned, and
 * must stay open while @address is used. -1 with errno set on failure. */
C3Fd c3_socket_address (const char *path, struct sockaddr_un *address);
