/* Descriptors, and reading with a bound. */
#pragma once

#include <glib.h>
#include <sys/stat.h>

#define C3_KIB ((gsize) 1024)
#define C3_MIB (1024 * C3_KIB)

/* A descriptor that closes with its scope: g_auto (C3Fd) fd = open (...). */
typedef int C3Fd;
void c3_fd_clear (C3Fd *fd);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (C3Fd, c3_fd_clear)

/* Reads to the end. More than @limit bytes is C3_ERROR_LIMIT. @name is for messages. */
GString *c3_fd_read (int fd, const char *name, gsize limit, GError **error);
/* Returns FALSE with errno set. Async-signal-safe. */
gboolean c3_fd_write (int fd, const void *data, gsize length);

/* Reads a regular file, and never blocks on a pipe or device. C3_ERROR_NOT_FOUND means that
 * nothing has the name; a dangling link is another error, as something was meant to be there. */
GString *c3_file_read (const char *path, gsize limit, GError **error);

static inline gboolean
c3_is_same_file (const struct stat *one, const struct stat *other)
{
  return one->st_dev == other->st_dev && one->st_ino == other->st_ino;
}

/* Makes the folder and its missing parents. */
gboolean c3_folder_make (const char *path, mode_t mode, GError **error);
