#include "base/os/folder.h"

#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>

#define BLOCK_SIZE 8192 /* The stack guard touches each page of it. */

/* opendir() costs a stat for each folder, and readdir() a lock for each name, which together slow a walk by
 * more than 5%. Inlined, the block would lie on the stack at every level of a walk. */
__attribute__ ((noinline)) gboolean
c3_folder_read (int folder, C3FolderFunc each, gpointer data)
{
  _Alignas(struct dirent64) char block[BLOCK_SIZE];
  ssize_t length = 0;
  while ((length = getdents64 (folder, block, sizeof block)) > 0)
    for (const char *at = block; at < block + length;)
      {
        const struct dirent64 *entry = (gconstpointer) at;
        each (folder, entry->d_name, entry->d_type, entry->d_ino, data);
        at += entry->d_reclen;
      }
  return length == 0;
}

int
c3_folder_open_without_links (const char *path)
{
  const int flags = O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
  g_auto (GStrv) names = g_strsplit (path, "/", -1);
  int fd = open ("/", flags);
  for (char **name = names; fd >= 0 && *name != NULL; name++)
    if (**name != '\0')
      {
        g_auto (C3Fd) above = fd;
        fd = openat (above, *name, flags);
      }
  return fd;
}

gboolean
c3_folder_exchange (int folder, const char *name, const char *other)
{
  return renameat2 (folder, name, folder, other, RENAME_EXCHANGE) == 0;
}
