#include "base/lock.h"

#include "base/error.h"
#include "base/i18n.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>

#define FIRST_PAUSE_US 50
#define LONGEST_PAUSE_US 2000

gboolean
c3_lock_fd (int fd, const char *name, guint wait_ms, GError **error)
{
  const gint64 deadline = g_get_monotonic_time () + (gint64) wait_ms * 1000;
  /* Polled, because flock() has no timeout and the alarm belongs to the entry point. */
  for (gulong pause = FIRST_PAUSE_US; flock (fd, LOCK_EX | LOCK_NB) != 0;
       pause = MIN (pause * 2, LONGEST_PAUSE_US))
    {
      if (errno != EWOULDBLOCK && errno != EINTR)
        return c3_fail_errno (error, _ ("Cannot lock %s"), name);
      if (g_get_monotonic_time () >= deadline)
        return c3_fail (error, C3_ERROR_TIMED_OUT, _ ("Another process has kept %s locked for over %u ms"),
                        name, wait_ms);
      g_usleep (pause);
    }
  return TRUE;
}

static C3Fd
open_locked (const char *path, int flags, guint wait_ms, GError **error)
{
  g_auto (C3Fd) fd = open (path, flags | O_CLOEXEC | O_NONBLOCK, 0600);
  if (fd < 0)
    {
      c3_fail_errno (error, _ ("Cannot lock %s"), path);
      return -1;
    }
  return c3_lock_fd (fd, path, wait_ms, error) ? g_steal_fd (&fd) : -1;
}

C3Fd
c3_lock_file (const char *path, guint wait_ms, GError **error)
{
  return open_locked (path, O_RDWR | O_CREAT | O_NOFOLLOW, wait_ms, error);
}

C3Fd
c3_lock_folder (const char *path, guint wait_ms, GError **error)
{
  return open_locked (path, O_RDONLY | O_DIRECTORY, wait_ms, error);
}
