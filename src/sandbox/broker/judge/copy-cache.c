#include "sandbox/broker/judge/copy-cache.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/file.h"
#include "sandbox/plan/copies.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Each holds a descriptor. */
#define MAX_COPIES 256
#define MAX_TOTAL_SIZE (64 * C3_MIB)

typedef struct
{
  struct stat info;
  char *recipe;
  C3Fd fd;
  GError *failure; /* In place of @fd. */
} Copy;

struct C3CopyCache
{
  const C3Plan *plan;
  GMutex mutex;
  GHashTable *copies; /* By the resolved path. */
  gsize size;         /* Of all that were made since the table was empty. */
};

static void
free_copy (Copy *self)
{
  c3_fd_clear (&self->fd);
  g_clear_error (&self->failure);
  g_free (self->recipe);
  g_free (self);
}

C3CopyCache *
c3_copy_cache_new (const C3Plan *plan)
{
  C3CopyCache *self = g_new0 (C3CopyCache, 1);
  self->plan = plan;
  self->copies = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) free_copy);
  return self;
}

void
c3_copy_cache_free (C3CopyCache *self)
{
  g_hash_table_unref (self->copies);
  g_free (self);
}

/* It would commit the copy, and a later checkout would put that in place of the real file. */
static gboolean
is_version_control (const C3Trap *trap)
{
  static const char *const programs[] = { "git", "jj", "gix", "gitui", "sl", "svn", "fossil", NULL };
  char link[C3_TRAP_LINK_SIZE];
  char program[PATH_MAX];
  snprintf (link, sizeof link, "%d/exe", trap->thread);
  const ssize_t length = readlinkat (trap->proc, link, program, sizeof program - 1);
  program[MAX (length, 0)] = '\0';
  char *name = strrchr (program, '/');
  /* Git's commands may be links such as git-add, and an upgrade adds " (deleted)". */
  return name == NULL || g_strv_contains (programs, g_strdelimit (name + 1, "- ", '\0'));
}

gboolean
c3_copy_cache_serves (const C3CopyCache *self, const C3Trap *trap, const C3Decision *decision)
{
  return c3_plan_gives_copy (self->plan, decision)
         && (c3_places_find (self->plan->writable, decision->file) == NULL || !is_version_control (trap));
}

static const Copy *
find_current (C3CopyCache *self, const C3Target *target, const C3Mask *mask)
{
  const Copy *copy = g_hash_table_lookup (self->copies, target->names.real);
  const struct stat *now = &target->info;
  g_autofree char *recipe = c3_mask_format (mask);
  return copy != NULL && c3_is_same_file (&copy->info, now) && copy->info.st_size == now->st_size
                 && memcmp (&copy->info.st_ctim, &now->st_ctim, sizeof now->st_ctim) == 0
                 && strcmp (copy->recipe, recipe) == 0
             ? copy
             : NULL;
}

C3Fd
c3_copy_cache_find (C3CopyCache *self, const C3Target *target, const C3Mask *mask)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  const Copy *copy = find_current (self, target, mask);
  return copy != NULL && copy->fd >= 0 ? fcntl (copy->fd, F_DUPFD_CLOEXEC, 0) : -1;
}

C3Fd
c3_copy_cache_make (C3CopyCache *self, const C3Target *target, const C3Mask *mask, GError **error)
{
  /* Only this thread changes the table, so it looks without the lock, and holds no worker up meanwhile. */
  const Copy *known = find_current (self, target, mask);
  /* A failure that was not the file's own may not last. */
  if (known == NULL || (known->failure != NULL && known->failure->code != C3_ERROR_INVALID))
    {
      c3_clock_await_tick (&target->info);
      Copy *copy = g_new0 (Copy, 1);
      *copy = (Copy){ target->info, c3_mask_format (mask), -1 };
      copy->fd = c3_copy_make (self->plan->project, target->object, target->names.real, mask, &copy->failure);
      G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
      if (g_hash_table_size (self->copies) == MAX_COPIES || self->size > MAX_TOTAL_SIZE)
        {
          g_hash_table_remove_all (self->copies);
          self->size = 0;
        }
      struct stat made;
      self->size += copy->fd >= 0 && fstat (copy->fd, &made) == 0 ? made.st_size : 0;
      g_hash_table_insert (self->copies, g_strdup (target->names.real), copy);
      known = copy;
    }
  if (known->failure != NULL)
    g_propagate_error (error, g_error_copy (known->failure));
  return c3_copy_cache_find (self, target, mask);
}
