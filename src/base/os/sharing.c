#include "base/os/sharing.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <signal.h>
#include <sys/ioctl.h>

gboolean
c3_file_clone (int from, int to, gint64 offset)
{
  return ioctl (to, FICLONERANGE, &(struct file_clone_range){ .src_fd = from, .dest_offset = offset }) == 0;
}

/* The kernel grants a read lease only on a file that has no writer. One that comes before the lease is given
 * back raises a signal, and SIGURG is ignored by default. */
C3Writers
c3_file_find_writers (int fd)
{
  if (fcntl (fd, F_SETSIG, SIGURG) != 0 || fcntl (fd, F_SETLEASE, F_RDLCK) != 0)
    return errno == EAGAIN ? C3_WRITERS_SOME : C3_WRITERS_UNKNOWN;
  fcntl (fd, F_SETLEASE, F_UNLCK);
  return C3_WRITERS_NONE;
}
