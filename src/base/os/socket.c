#include "base/os/socket.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>

C3Fd
c3_socket_address (const char *path, struct sockaddr_un *address)
{
  g_autofree char *folder = g_path_get_dirname (path);
  const int fd = open (folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
  *address = (struct sockaddr_un){ .sun_family = AF_UNIX };
  if (g_strlcpy (address->sun_path, path, sizeof address->sun_path) >= sizeof address->sun_path)
    g_snprintf (address->sun_path, sizeof address->sun_path, "/proc/self/fd/%d%s", fd, strrchr (path, '/'));
  return fd;
}

static C3Fd
attach (const char *path, gboolean listens)
{
  struct sockaddr_un address;
  const struct sockaddr *name = (const struct sockaddr *) &address;
  g_auto (C3Fd) folder = c3_socket_address (path, &address);
  g_auto (C3Fd) fd = folder >= 0 ? socket (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0) : -1;
  return fd >= 0 && (listens ? bind (fd, name, sizeof address) : connect (fd, name, sizeof address)) == 0
             ? g_steal_fd (&fd)
             : -1;
}

C3Fd
c3_socket_connect (const char *path)
{
  return attach (path, FALSE);
}

C3Fd
c3_socket_listen (const char *path, int backlog)
{
  g_auto (C3Fd) fd = attach (path, TRUE);
  return fd >= 0 && listen (fd, backlog) == 0 ? g_steal_fd (&fd) : -1;
}

gboolean
c3_socket_is_abandoned (const char *path)
{
  g_auto (C3Fd) probe = c3_socket_connect (path);
  return probe < 0 && errno == ECONNREFUSED;
}
