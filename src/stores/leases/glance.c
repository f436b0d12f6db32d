#include "stores/leases/glance.h"

#include "base/file.h"
#include "base/path.h"

#include <errno.h>

#define MAX_PROJECTS 32 /* Each takes a descriptor. */

typedef struct
{
  /* Every save makes a new file, and while this one is open no other can have its inode. So no change is
   * missed, however coarse the file system's clock is. */
  C3Fd file;
  struct stat info;
  GHashTable *keys;  /* Of the leases that are in the way. */
  GHashTable *trees; /* The same, and every folder above them. */
} Project;

struct C3LeaseGlance
{
  GMutex mutex;
  GHashTable *projects; /* By root. */
};

static void
free_project (Project *self)
{
  c3_fd_clear (&self->file);
  g_hash_table_unref (self->keys);
  g_hash_table_unref (self->trees);
  g_free (self);
}

C3LeaseGlance *
c3_lease_glance_new (void)
{
  C3LeaseGlance *self = g_new0 (C3LeaseGlance, 1);
  self->projects = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) free_project);
  return self;
}

void
c3_lease_glance_free (C3LeaseGlance *self)
{
  g_hash_table_unref (self->projects);
  g_free (self);
}

static void
add_obstacles (Project *self, C3LeaseFinder finder, C3LeaseTable *table, C3Holder *holder)
{
  g_autoptr (GArray) all = c3_lease_targets_new ();
  g_array_append_vals (all, &(C3LeaseTarget){ g_strdup (""), .with_contents = TRUE }, 1);
  g_autoptr (GArray) matches = finder (table, holder, all);
  for (guint i = 0; i < matches->len; i++)
    {
      g_autoptr (GString) key = g_string_new (g_array_index (matches, C3LeaseMatch, i).lease->key);
      g_hash_table_add (self->keys, g_strdup (key->str));
      while (g_hash_table_add (self->trees, g_strdup (key->str)) && c3_lease_key_go_up (key))
        continue;
    }
}

void
c3_lease_glance_note (C3LeaseGlance *self, const C3LeasePart *part, C3Holder *holder)
{
  Project *project = g_new0 (Project, 1);
  project->file = c3_lease_store_take_source (part->store, &project->info);
  project->keys = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  project->trees = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  add_obstacles (project, c3_lease_table_find_conflicts, part->table, holder);
  add_obstacles (project, c3_lease_table_find_losses, part->table, holder);

  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  if (g_hash_table_size (self->projects) == MAX_PROJECTS)
    g_hash_table_remove_all (self->projects);
  g_hash_table_insert (self->projects, g_strdup (part->root->path), project);
}

static gboolean
is_unchanged (const Project *self, const struct stat *now)
{
  const struct stat *then = &self->info;
  return self->file >= 0 && c3_is_same_file (now, then) && now->st_size == then->st_size
         && now->st_ctim.tv_sec == then->st_ctim.tv_sec && now->st_ctim.tv_nsec == then->st_ctim.tv_nsec;
}

static gboolean
meets_obstacle (const Project *self, const C3LeaseTarget *target)
{
  g_autoptr (GString) key = g_string_new (target->key);
  while (!g_hash_table_contains (self->keys, key->str))
    if (!c3_lease_key_go_up (key))
      return target->with_contents && g_hash_table_contains (self->trees, target->key);
  return TRUE;
}

gboolean
c3_lease_glance_is_clear (C3LeaseGlance *self, const char *root, const C3LeaseTarget *target)
{
  g_autofree char *file = c3_path_join (root, C3_LEASE_STATE_FILE);
  struct stat info;
  if (lstat (file, &info) != 0)
    return errno == ENOENT || errno == ENOTDIR;
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  const Project *project = g_hash_table_lookup (self->projects, root);
  return project != NULL && is_unchanged (project, &info) && !meets_obstacle (project, target);
}
