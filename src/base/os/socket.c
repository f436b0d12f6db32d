#include "base/os/socket.h"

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
