#include "base/os/rename.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

/* A rename over a file makes ext4 start writing to the disk, which costs a tenth of a hook call. */
gboolean
c3_rename_without_flush (const char *draft, const char *file)
{
  if (renameat2 (AT_FDCWD, draft, AT_FDCWD, file, RENAME_EXCHANGE) != 0)
    return rename (draft, file) == 0;
  unlink (draft);
  return TRUE;
}
