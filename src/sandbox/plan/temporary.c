#include "sandbox/plan/temporary.h"

#include "base/file.h"
#include "gate/supervisor.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_DEPTH 256

char *
c3_temporary_path (const char *parent, const char *run_id)
{
  g_autofree char *name = g_strconcat ("c3-", run_id, NULL);
  return g_build_filename (parent, name, NULL);
}

gboolean
c3_temporary_is_foreign (const char *own, const char *path)
{
  const gsize id_at = strlen (own) - C3_RUN_ID_LENGTH;
  return strncmp (own, path, id_at) == 0 && strspn (path + id_at, "0123456789abcdef") == C3_RUN_ID_LENGTH
         && path[id_at + C3_RUN_ID_LENGTH] == '/' && !g_str_has_prefix (path, own);
}

static void
remove_entry (int parent, const char *name, guint depth)
{
  if (unlinkat (parent, name, 0) == 0 || errno != EISDIR || unlinkat (parent, name, AT_REMOVEDIR) == 0
      || depth > MAX_DEPTH)
    return;

  /* Go leaves folders that their owner may not write. */
  if (fchmodat (parent, name, S_IRWXU, AT_SYMLINK_NOFOLLOW) != 0 && errno != EOPNOTSUPP)
    return;
  g_auto (C3Fd) fd = openat (parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  DIR *folder = fd >= 0 ? fdopendir (fd) : NULL;
  if (folder == NULL)
    return;
  fd = -1;
  for (const struct dirent *entry; (entry = readdir (folder)) != NULL;)
    if (strcmp (entry->d_name, ".") != 0 && strcmp (entry->d_name, "..") != 0)
      remove_entry (dirfd (folder), entry->d_name, depth + 1);
  closedir (folder);
  unlinkat (parent, name, AT_REMOVEDIR);
}

void
c3_temporary_remove (const char *path)
{
  struct stat info;
  if (lstat (path, &info) == 0 && info.st_uid == geteuid ())
    remove_entry (AT_FDCWD, path, 0);
}
