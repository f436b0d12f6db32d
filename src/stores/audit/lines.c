#include "stores/audit/lines.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define FIRST_WINDOW (2 * C3_KIB) /* A hook needs only the last line. */
#define USUAL_WINDOW (32 * C3_KIB)

C3Lines *
c3_lines_open (const char *path, int flags, GError **error)
{
  struct stat info;
  g_auto (C3Fd) fd = open (path, flags | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW, 0600);
  if (fd < 0 || fstat (fd, &info) != 0)
    c3_fail_errno (error, _ ("Cannot open %s"), path);
  else if (!S_ISREG (info.st_mode))
    c3_fail (error, C3_ERROR_FAILED, _ ("%s is not a regular file"), path);
  else
    return g_memdup2 (&(C3Lines){ g_steal_fd (&fd), g_string_new (NULL) }, sizeof (C3Lines));
  return NULL;
}

void
c3_lines_free (C3Lines *self)
{
  if (self == NULL)
    return;
  c3_fd_clear (&self->fd);
  g_string_free (self->window, TRUE);
  g_free (self);
}

off_t
c3_lines_get_size (const C3Lines *self)
{
  return MAX (lseek (self->fd, 0, SEEK_END), 0);
}

/* Returns whether the file had that much. */
static gboolean
fill (C3Lines *self, off_t start, gsize length)
{
  const ssize_t got = pread (self->fd, g_string_set_size (self->window, length)->str, length, start);
  if (got < 0)
    self->failure = errno;
  g_string_truncate (self->window, MAX (got, 0));
  self->window_start = start;
  return self->window->len == length;
}

static gboolean
in_window (const C3Lines *self, off_t offset)
{
  return offset >= self->window_start && offset < self->window_start + (off_t) self->window->len;
}

static C3Line
line_between (const C3Lines *self, off_t start, off_t end)
{
  C3Line line = { self->window->str + (start - self->window_start), end - start, start, end };
  line.has_newline = line.text[line.length - 1] == '\n';
  line.length -= line.has_newline;
  line.length -= line.length > 0 && line.text[line.length - 1] == '\r';
  const gsize mark = start == 0 && line.length >= strlen (C3_BOM) ? c3_bom_length (line.text) : 0;
  line.text += mark;
  line.length -= mark;
  return line;
}

gboolean
c3_lines_read_after (C3Lines *self, off_t offset, C3Line *line)
{
  gboolean may_have_more = TRUE;
  for (gsize length = USUAL_WINDOW;; length *= 2)
    {
      if (in_window (self, offset))
        {
          const char *text = self->window->str + (offset - self->window_start);
          const char *newline = memchr (text, '\n', self->window->str + self->window->len - text);
          if (newline != NULL)
            {
              *line = line_between (self, offset, offset + (newline - text) + 1);
              return TRUE;
            }
        }
      if (!may_have_more)
        return FALSE;
      may_have_more = fill (self, offset, length);
    }
}

gboolean
c3_lines_read_before (C3Lines *self, off_t offset, C3Line *line)
{
  for (gsize length = self->window->len == 0 ? FIRST_WINDOW : USUAL_WINDOW; offset > 0; length *= 2)
    {
      if (in_window (self, offset - 1))
        {
          const char *window = self->window->str;
          const char *end = window + (offset - self->window_start);
          end -= end[-1] == '\n';
          const char *newline = memrchr (window, '\n', end - window);
          const char *text = newline != NULL ? newline + 1 : window;
          if (text > window || self->window_start == 0)
            {
              *line = line_between (self, self->window_start + (text - window), offset);
              return TRUE;
            }
        }
      const off_t start = MAX (offset - (off_t) length, 0);
      if (!fill (self, start, offset - start))
        break;
    }
  return FALSE;
}

gboolean
c3_lines_check (const C3Lines *self, const char *path, GError **error)
{
  errno = self->failure;
  return self->failure == 0 || c3_fail_errno (error, _ ("Cannot read %s"), path);
}
