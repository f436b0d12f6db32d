#include "sandbox/broker/checkout/version.h"

#include "sandbox/broker/trap/resolve.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <string.h>
#include <sys/sendfile.h>
#include <unistd.h>

#define MAX_READ_SIZE ((off_t) (256 * C3_MIB))
#define TEMPORARY_NAME ".c3-new"

static int
open_folder_of (const char *path)
{
  g_autofree char *folder = g_path_get_dirname (path);
  return c3_open_path (AT_FDCWD, folder, O_DIRECTORY, RESOLVE_NO_SYMLINKS);
}

static gboolean
copy (int from, off_t offset, off_t size, int to)
{
  errno = ENODATA;
  for (const off_t end = offset + size; offset < end;)
    if (sendfile (to, from, &offset, end - offset) <= 0)
      return FALSE;
  return TRUE;
}

int
c3_version_save (C3Version *self, const char *path, int spool)
{
  *self = (C3Version){ .fd = spool, .offset = lseek (spool, 0, SEEK_END) };
  g_auto (C3Fd) entry = c3_open_path (AT_FDCWD, path, O_NOFOLLOW, RESOLVE_NO_SYMLINKS);
  struct stat info;
  if (entry < 0 || fstat (entry, &info) != 0)
    return errno == ENOENT || errno == ENOTDIR ? 0 : -errno;
  self->mode = info.st_mode;
  self->modified = info.st_mtim;
  if (S_ISLNK (info.st_mode))
    {
      char target[PATH_MAX];
      self->size = readlinkat (entry, "", target, sizeof target);
      return self->size >= 0 && c3_fd_write (spool, target, self->size) ? 0 : -errno;
    }
  if (!S_ISREG (info.st_mode))
    return 0;
  char name[C3_FD_NAME_SIZE];
  g_auto (C3Fd) file = open (c3_fd_name (entry, name), O_RDONLY | O_CLOEXEC);
  self->size = info.st_size;
  return file >= 0 && copy (file, 0, self->size, spool) ? 0 : -errno;
}

GString *
c3_version_read (const C3Version *self)
{
  if (self->size > MAX_READ_SIZE)
    return NULL;
  g_autoptr (GString) text = g_string_set_size (g_string_sized_new (self->size), self->size);
  return self->size == 0 || pread (self->fd, text->str, text->len, self->offset) == self->size
             ? g_steal_pointer (&text)
             : NULL;
}

static gboolean
make (const C3Version *self, int folder)
{
  if (S_ISLNK (self->mode))
    {
      g_autoptr (GString) target = c3_version_read (self);
      return target != NULL && symlinkat (target->str, folder, TEMPORARY_NAME) == 0;
    }
  if (!S_ISREG (self->mode))
    return mknodat (folder, TEMPORARY_NAME, self->mode, 0) == 0;
  g_auto (C3Fd) file = openat (folder, TEMPORARY_NAME, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  return file >= 0 && copy (self->fd, self->offset, self->size, file)
         && fchmod (file, self->mode & ACCESSPERMS) == 0
         && futimens (file, (struct timespec[]){ self->modified, self->modified }) == 0;
}

/* No call can open the new file by its temporary name, as none runs meanwhile. */
int
c3_version_put (const C3Version *self, const char *path)
{
  g_auto (C3Fd) folder = open_folder_of (path);
  const char *name = strrchr (path, '/') + 1;
  if (folder < 0)
    return self->mode == 0 ? 0 : -errno;
  if (!S_ISDIR (self->mode))
    unlinkat (folder, name, AT_REMOVEDIR);
  if (self->mode == 0 || S_ISDIR (self->mode))
    {
      if (unlinkat (folder, name, 0) != 0 && errno != ENOENT)
        return errno == EISDIR ? 0 : -errno;
      return self->mode == 0 || mkdirat (folder, name, self->mode & ALLPERMS) == 0 ? 0 : -errno;
    }
  unlinkat (folder, TEMPORARY_NAME, 0);
  if (make (self, folder) && renameat (folder, TEMPORARY_NAME, folder, name) == 0)
    return 0;
  const int failure = errno;
  unlinkat (folder, TEMPORARY_NAME, 0);
  return -failure;
}
