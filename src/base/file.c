#include "base/file.h"

#include "base/error.h"
#include "base/i18n.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

void
c3_fd_clear (C3Fd *fd)
{
  const int cause = errno;
  if (*fd >= 0)
    close (*fd);
  *fd = -1;
  errno = cause;
}

static void
fail_too_large (const char *name, gsize limit, GError **error)
{
  g_autofree char *size = g_format_size_full (limit, G_FORMAT_SIZE_IEC_UNITS);
  g_autofree char *plain = g_str_to_ascii (size, "C"); /* GLib puts a no-break space before the unit. */
  c3_fail (error, C3_ERROR_LIMIT, _ ("%s is larger than the limit of %s"), name, plain);
}

GString *
c3_fd_read (int fd, const char *name, gsize limit, GError **error)
{
  g_autoptr (GString) text = g_string_new (NULL);
  for (;;)
    {
      const gsize used = text->len;
      const gsize room = CLAMP (used, 4000, C3_MIB);
      g_string_set_size (text, used + room);
      const ssize_t got = read (fd, text->str + used, room);
      if (got < 0 && errno != EINTR)
        {
          c3_fail_errno (error, _ ("Cannot read %s"), name);
          return NULL;
        }
      g_string_truncate (text, used + MAX (got, 0));
      if (got == 0)
        return g_steal_pointer (&text);
      if (text->len > limit)
        {
          fail_too_large (name, limit, error);
          return NULL;
        }
    }
}

gboolean
c3_fd_write (int fd, const void *data, gsize length)
{
  const char *at = data;
  while (length > 0)
    {
      const ssize_t written = write (fd, at, length);
      if (written < 0 && errno == EINTR)
        continue;
      if (written < 0)
        return FALSE;
      at += written;
      length -= written;
    }
  return TRUE;
}

GString *
c3_file_read (const char *path, gsize limit, GError **error)
{
  struct stat info;
  g_auto (C3Fd) fd = open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
  if (fd < 0 && errno == ENOTDIR)
    errno = ENOENT;

  if (fd < 0 && errno == ENOENT && lstat (path, &info) == 0 && S_ISLNK (info.st_mode))
    c3_fail (error, C3_ERROR_FAILED, _ ("%s is a link to a file that does not exist"), path);
  else if (fd < 0 || fstat (fd, &info) != 0)
    c3_fail_errno (error, _ ("Cannot read %s"), path);
  else if (!S_ISREG (info.st_mode))
    c3_fail (error, C3_ERROR_FAILED, _ ("%s is not a regular file"), path);
  else if ((guint64) info.st_size > limit)
    fail_too_large (path, limit, error);
  else
    return c3_fd_read (fd, path, limit, error);
  return NULL;
}

gboolean
c3_folder_make (const char *path, mode_t mode, GError **error)
{
  return g_mkdir_with_parents (path, (int) mode) == 0
         || c3_fail_errno (error, _ ("Cannot make the folder %s"), path);
}
