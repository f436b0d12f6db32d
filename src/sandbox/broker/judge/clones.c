#include "sandbox/broker/judge/clones.h"

#include "base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#define MAX_CLONES 1024
#define MAX_OWN_FILES 16384
#define MAX_PROTECTED 4096
/* The broker does not see a file being closed, so a change this soon after its making counts as the run's. */
#define WRITING_TIME_S 2

struct C3Clones
{
  GMutex mutex;
  GPtrArray *folders;
  GHashTable *own_files;
  GHashTable *protected; /* Path to its rule, or to NULL for a folder that stands for its files. */
};

C3Clones *
c3_clones_new (void)
{
  C3Clones *self = g_new0 (C3Clones, 1);
  self->folders = g_ptr_array_new_with_free_func (g_free);
  self->own_files = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->protected = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  return self;
}

void
c3_clones_free (C3Clones *self)
{
  g_ptr_array_unref (self->folders);
  g_hash_table_unref (self->own_files);
  g_hash_table_unref (self->protected);
  g_free (self);
}

void
c3_clones_add (C3Clones *self, const char *folder)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  if (self->folders->len == MAX_CLONES)
    g_ptr_array_remove_index (self->folders, 0);
  g_ptr_array_add (self->folders, g_strdup (folder));
}

void
c3_clones_move (C3Clones *self, const char *from, const char *to)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  for (guint i = self->folders->len; i-- > 0;)
    {
      char *folder = self->folders->pdata[i];
      const char *rest = c3_path_below (from, folder);
      if (rest != NULL && to != NULL)
        {
          self->folders->pdata[i] = c3_path_normalize (to, rest);
          g_free (folder);
        }
      else if (rest != NULL || (to != NULL && c3_path_below (to, folder) != NULL))
        g_ptr_array_remove_index (self->folders, i);
    }
}

int
c3_clones_count_below (C3Clones *self, const char *path)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  int most = -1;
  for (guint i = 0; i < self->folders->len; i++)
    {
      const char *rest = c3_path_below (self->folders->pdata[i], path);
      int count = rest == NULL ? -1 : *rest != '\0';
      for (; rest != NULL && (rest = strchr (rest, '/')) != NULL; rest++)
        count++;
      most = MAX (most, count);
    }
  return most;
}

gboolean
c3_clones_touch (C3Clones *self, const char *path)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  for (guint i = 0; i < self->folders->len; i++)
    if (c3_path_below (self->folders->pdata[i], path) != NULL
        || c3_path_below (path, self->folders->pdata[i]) != NULL)
      return TRUE;
  return FALSE;
}

/* With its time of birth, as inode numbers are used again. */
char *
c3_identify_new_file (int at, const char *path, int flags)
{
  struct statx info;
  if (statx (at, path, flags, STATX_INO | STATX_BTIME | STATX_CTIME, &info) != 0
      || (info.stx_mask & STATX_BTIME) == 0 || info.stx_ctime.tv_sec > info.stx_btime.tv_sec + WRITING_TIME_S)
    return NULL;
  return g_strdup_printf ("%x:%x:%llx:%llx.%x", info.stx_dev_major, info.stx_dev_minor, info.stx_ino,
                          info.stx_btime.tv_sec, info.stx_btime.tv_nsec);
}

void
c3_clones_add_own_file (C3Clones *self, int fd)
{
  char *identity = c3_identify_new_file (fd, "", AT_EMPTY_PATH);
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  if (g_hash_table_size (self->own_files) == MAX_OWN_FILES)
    g_hash_table_remove_all (self->own_files);
  if (identity != NULL)
    g_hash_table_add (self->own_files, identity);
}

gboolean
c3_clones_is_own_file (C3Clones *self, const char *path)
{
  if (c3_clones_count_below (self, path) <= 0)
    return FALSE;
  g_autofree char *identity = c3_identify_new_file (AT_FDCWD, path, AT_SYMLINK_NOFOLLOW);
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  return identity != NULL && g_hash_table_contains (self->own_files, identity);
}

void
c3_clones_note_protected (C3Clones *self, const char *path, const char *rule)
{
  int below = c3_clones_count_below (self, path);
  char *key = g_strdup (path);
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  const guint size = g_hash_table_size (self->protected);
  const gboolean fits = size < MAX_PROTECTED || g_hash_table_contains (self->protected, path);
  /* Past the limit the clone stands for its files, and in the end the top of the disk for all. */
  if (!fits && (below < 0 || size >= 2 * MAX_PROTECTED))
    key[1] = '\0';
  else
    for (; !fits && below > 0; below--)
      *strrchr (key, '/') = '\0';
  g_hash_table_insert (self->protected, key, fits ? g_strdup (rule) : NULL);
}

void
c3_clones_report (C3Clones *self, GArray *notices)
{
  g_autoptr (GList) paths = g_list_sort (g_hash_table_get_keys (self->protected), (GCompareFunc) strcmp);
  for (const GList *path = paths; path != NULL; path = path->next)
    {
      const char *rule = g_hash_table_lookup (self->protected, path->data);
      struct stat info;
      if (rule == NULL
          || (lstat (path->data, &info) == 0 ? !S_ISDIR (info.st_mode) : errno != ENOENT && errno != ENOTDIR))
        g_array_append_vals (notices,
                             &(C3Notice){ rule != NULL ? C3_NOTICE_WRITTEN : C3_NOTICE_MORE_WRITTEN,
                                          g_strdup (path->data), g_strdup (rule) },
                             1);
    }
}
