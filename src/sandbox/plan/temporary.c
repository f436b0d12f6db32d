#include "sandbox/plan/temporary.h"

#include "base/file.h"
#include "base/path.h"
#include "gate/supervisor.h"
#include "sandbox/plan/plan-private.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_DEPTH 256

static const struct
{
  const char *pattern;
  C3Fixture fixture;
} fixtures[] = {
  { "hsperfdata_*", C3_FIXTURE_COMMON },
  { "pytest-of-*", C3_FIXTURE_COMMON },
  { ".X11-unix", C3_FIXTURE_COMMON },
  /* Your tmux would obey the run's server, and your Node.js would load the run's code. */
  { "tmux-+([0-9])", C3_FIXTURE_RESERVED },
  { "node-compile-cache", C3_FIXTURE_RESERVED },
};

C3Fixture
c3_temporary_find_fixture (const char *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (fixtures); i++)
    if (fnmatch (fixtures[i].pattern, name, FNM_EXTMATCH) == 0)
      return fixtures[i].fixture;
  return C3_FIXTURE_NONE;
}

void
c3_temporary_share (C3Plan *plan, const char *folder, const char *reason)
{
  g_autofree char *real = plan->reach == C3_REACH_PROJECT ? realpath (folder, NULL) : NULL;
  if (real != NULL && c3_path_below (plan->home, real) == NULL
      && c3_places_find (plan->writable, real) == NULL && c3_places_find (plan->shared, real) == NULL)
    c3_places_add (plan->shared, real, C3_PLACE_TEMPORARY, C3_FILE_FOLDER, reason);
}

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

typedef struct
{
  C3EntryFilter takes; /* NULL: all. */
  gpointer data;
} Removal;

static void remove_entry (const Removal *self, int parent, const char *name, guint depth);

static void
empty_folder (const Removal *self, int parent, const char *name, guint depth)
{
  g_auto (C3Fd) fd = openat (parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  DIR *folder = fd >= 0 ? fdopendir (fd) : NULL;
  if (folder == NULL)
    return;
  fd = -1;
  for (const struct dirent *entry; (entry = readdir (folder)) != NULL;)
    if (strcmp (entry->d_name, ".") != 0 && strcmp (entry->d_name, "..") != 0)
      remove_entry (self, dirfd (folder), entry->d_name, depth + 1);
  closedir (folder);
}

static void
remove_entry (const Removal *self, int parent, const char *name, guint depth)
{
  if (self->takes != NULL && !self->takes (parent, name, self->data))
    {
      if (depth == 1 && c3_temporary_find_fixture (name) == C3_FIXTURE_COMMON)
        empty_folder (self, parent, name, depth);
      return;
    }
  if (unlinkat (parent, name, 0) == 0 || errno != EISDIR || unlinkat (parent, name, AT_REMOVEDIR) == 0
      || depth > MAX_DEPTH)
    return;

  /* Go leaves folders that their owner may not write. */
  if (faccessat (parent, name, R_OK | W_OK | X_OK, 0) != 0
      && fchmodat (parent, name, S_IRWXU, AT_SYMLINK_NOFOLLOW) != 0)
    return;
  empty_folder (self, parent, name, depth);
  unlinkat (parent, name, AT_REMOVEDIR);
}

void
c3_temporary_remove (const char *path)
{
  struct stat info;
  if (lstat (path, &info) == 0 && info.st_uid == geteuid ())
    remove_entry (&(Removal){ 0 }, AT_FDCWD, path, 0);
}

void
c3_temporary_remove_shared (C3EntryFilter takes, gpointer data)
{
  for (const char *const *folder = (const char *const[]){ C3_SHARED_TEMPORARY, NULL }; *folder != NULL;
       folder++)
    {
      g_autofree char *real = realpath (*folder, NULL);
      if (real != NULL)
        empty_folder (&(Removal){ takes, data }, AT_FDCWD, real, 0);
    }
}
