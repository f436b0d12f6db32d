/* Reading with a bound, and writing so that a crash leaves the old file whole. */
#pragma once

#include <glib.h>
#include <sys/types.h>

#define C3_KIB ((gsize) 1024)
#define C3_MIB (1024 * C3_KIB)

/* A descriptor that closes with its scope: g_auto (C3Fd) fd = open (...). */
typedef int C3Fd;
void c3_fd_clear (C3Fd *fd);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (C3Fd, c3_fd_clear)

typedef enum
{
  C3_WRITE_DURABLE, /* Survives a power cut. */
  C3_WRITE_QUICK,   /* Survives only the death of the process; no fsync. */
} C3Durability;

/* Reads to the end. More than @limit bytes is C3_ERROR_LIMIT. @name is for messages. */
GString *c3_fd_read (int fd, const char *name, gsize limit, GError **error);
/* Returns FALSE with errno set. Async-signal-safe. */
gboolean c3_fd_write (int fd, const void *data, gsize length);

/* Reads a regular file, and never blocks on a pipe or device. C3_ERROR_NOT_FOUND means that
 * nothing has the name; a dangling link is another error, as something was meant to be there. */
GString *c3_file_read (const char *path, gsize limit, GError **error);

/* Replaces the file at once. A symlink stays one, and an existing file keeps its mode and owner. */
gboolean c3_file_replace (const char *path, const char *data, gsize length, mode_t new_mode,
                          C3Durability durability, GError **error);

/* Makes the folder and its missing parents. */
gboolean c3_folder_make (const char *path, mode_t mode, GError **error);
