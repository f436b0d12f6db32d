#include "sandbox/plan/temporary.h"

#include "base/file.h"
#include "base/os/folder.h"
#include "base/path.h"
#include "base/walk.h"
#include "gate/supervisor.h"
#include "sandbox/plan/plan-private.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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

/* A folder that is to go, but still holds something. */
typedef struct
{
  char *name;
  struct stat parent;
  gboolean is_entered;
} Pending;

static void
clear_pending (Pending *self)
{
  g_free (self->name);
}

/* Returns whether it has to be emptied first. Go leaves folders that their owner may not write. */
static gboolean
remove_entry (const Removal *self, int parent, const char *name)
{
  return (self->takes == NULL || self->takes (parent, name, self->data)) && unlinkat (parent, name, 0) != 0
         && errno == EISDIR && unlinkat (parent, name, AT_REMOVEDIR) != 0
         && (faccessat (parent, name, R_OK | W_OK | X_OK, 0) == 0
             || fchmodat (parent, name, S_IRWXU, AT_SYMLINK_NOFOLLOW) == 0);
}

typedef struct
{
  const Removal *removal;
  GArray *pending;
  struct stat folder;
} Visit;

static void
remove_or_postpone (int folder, const char *name, guchar type G_GNUC_UNUSED, ino_t inode G_GNUC_UNUSED,
                    gpointer data)
{
  const Visit *self = data;
  if (strcmp (name, ".") != 0 && strcmp (name, "..") != 0 && remove_entry (self->removal, folder, name))
    g_array_append_vals (self->pending, &(Pending){ g_strdup (name), self->folder }, 1);
}

/* Removes what goes at once, and adds the rest to @pending. */
static C3Fd
enter (const Removal *self, int parent, const char *name, GArray *pending)
{
  g_auto (C3Fd) folder = openat (parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  Visit visit = { self, pending };
  if (folder < 0 || fstat (folder, &visit.folder) != 0)
    return -1;
  c3_folder_read (folder, remove_or_postpone, &visit);
  return g_steal_fd (&folder);
}

/* Removes @folder, and returns its parent. Fails if it has been moved meanwhile, as ".." then leads out of
 * the tree. */
static C3Fd
leave (int folder, const Pending *emptied)
{
  g_auto (C3Fd) parent = openat (folder, "..", O_PATH | O_CLOEXEC);
  struct stat info;
  if (parent < 0 || fstat (parent, &info) != 0 || !c3_is_same_file (&info, &emptied->parent))
    return -1;
  unlinkat (parent, emptied->name, AT_REMOVEDIR);
  return g_steal_fd (&parent);
}

/* It neither recurses nor keeps the folders above open, so no tree is too deep for it. */
static void
empty_folder (const Removal *self, int parent, const char *name)
{
  g_autoptr (GArray) pending = g_array_new (FALSE, FALSE, sizeof (Pending));
  g_array_set_clear_func (pending, (GDestroyNotify) clear_pending);
  g_auto (C3Fd) folder = enter (self, parent, name, pending);
  while (folder >= 0 && pending->len > 0)
    {
      const guint index = pending->len - 1;
      Pending *last = &g_array_index (pending, Pending, index);
      g_auto (C3Fd) from = g_steal_fd (&folder);
      if (last->is_entered)
        {
          folder = leave (from, last);
          g_array_remove_index (pending, index);
          continue;
        }
      last->is_entered = TRUE;
      if ((folder = enter (self, from, last->name, pending)) < 0)
        {
          folder = g_steal_fd (&from);
          g_array_remove_index (pending, index);
        }
    }
}

static void
remove_tree (const Removal *self, int parent, const char *name)
{
  if (!remove_entry (self, parent, name))
    return;
  empty_folder (self, parent, name);
  unlinkat (parent, name, AT_REMOVEDIR);
}

void
c3_temporary_remove (const char *path)
{
  struct stat info;
  if (lstat (path, &info) == 0 && info.st_uid == geteuid ())
    remove_tree (&(Removal){ 0 }, AT_FDCWD, path);
}

void
c3_temporary_remove_shared (C3EntryFilter takes, gpointer data)
{
  const Removal removal = { takes, data };
  for (const char *const *path = (const char *const[]){ C3_SHARED_TEMPORARY, NULL }; *path != NULL; path++)
    {
      g_auto (C3Fd) folder = open (*path, O_PATH | O_DIRECTORY | O_CLOEXEC);
      g_autoptr (C3Listing) listing = folder >= 0 ? c3_listing_new (*path) : NULL;
      for (guint i = 0; listing != NULL && i < listing->children->len; i++)
        {
          const char *name = g_array_index (listing->children, C3Child, i).name;
          if (c3_temporary_find_fixture (name) == C3_FIXTURE_COMMON)
            empty_folder (&removal, folder, name);
          remove_tree (&removal, folder, name);
        }
    }
}
