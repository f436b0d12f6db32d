#include "sandbox/broker/perform/shared-memory.h"

#include "base/path.h"

#include <stdint.h>
#include <string.h>

struct C3SharedMemory
{
  const C3Plan *plan;
  const C3Place *place; /* NULL where the plan has none. */
  GMutex mutex;
  GHashTable *inodes; /* Not names: sem_open() makes a file under one name, and links it to another. */
};

C3SharedMemory *
c3_shared_memory_new (const C3Plan *plan)
{
  C3SharedMemory *self = g_new0 (C3SharedMemory, 1);
  self->plan = plan;
  self->inodes = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  /* On some systems it leads to /run/shm. */
  g_autofree char *folder = realpath ("/dev/shm", NULL);
  const C3Place *place = folder != NULL ? c3_places_find (plan->writable, folder) : NULL;
  self->place = place != NULL && place->kind == C3_PLACE_DEVICE ? place : NULL;
  return self;
}

void
c3_shared_memory_free (C3SharedMemory *self)
{
  g_hash_table_unref (self->inodes);
  g_free (self);
}

/* The rest of @path below such a folder, or NULL if it lies elsewhere or in a granted place. */
static const char *
find_rest (const C3SharedMemory *self, const char *path)
{
  const C3Place *place = c3_places_find (self->plan->writable, path);
  const gboolean is_shared = place != NULL && (place == self->place || place->kind == C3_PLACE_SESSIONS);
  const char *rest = is_shared ? c3_path_below (place->path, path) : "";
  return *rest != '\0' ? rest : NULL;
}

static char *
identify (const struct stat *info)
{
  return g_strdup_printf ("%ju:%ju", (uintmax_t) info->st_dev, (uintmax_t) info->st_ino);
}

void
c3_shared_memory_follow (C3SharedMemory *self, const C3Target *target, C3Op op)
{
  const char *rest = find_rest (self, target->names.real);
  if (rest == NULL || strchr (rest, '/') != NULL)
    return;
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  struct stat info;
  if (target->object >= 0 && fstat (target->object, &info) == 0 && info.st_nlink == 0)
    {
      g_autofree char *gone = identify (&info);
      g_hash_table_remove (self->inodes, gone);
    }
  if (op != C3_OP_DELETE && lstat (target->names.real, &info) == 0)
    g_hash_table_add (self->inodes, identify (&info));
}

gboolean
c3_shared_memory_is_foreign (C3SharedMemory *self, const C3Target *target, C3Op op)
{
  const char *path = target->names.real;
  const char *rest = find_rest (self, path);
  /* A file that has lost its name is reached only through a descriptor that the run has. */
  if (rest == NULL || (target->object >= 0 && target->info.st_nlink == 0))
    return FALSE;

  const char *slash = strchr (rest, '/');
  if (op == C3_OP_READ && (slash != NULL || c3_places_find (self->plan->opened, path) != NULL))
    return FALSE;
  if (slash == NULL && target->object < 0)
    return FALSE;
  struct stat entry = target->info;
  g_autofree char *folder = slash != NULL ? g_strndup (path, slash - path) : NULL;
  if (folder != NULL && lstat (folder, &entry) != 0)
    return TRUE;
  g_autofree char *identity = identify (&entry);
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  return !g_hash_table_contains (self->inodes, identity);
}
