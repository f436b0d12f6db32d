#include "stores/undo/store.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/file.h"
#include "base/i18n.h"
#include "base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define NAME_LENGTH 32
#define SECONDS_PER_DAY 86400

typedef struct
{
  char *name;
  gint64 size;
  gint64 written_at;
} Stored;

C3UndoStore
c3_undo_store_locate (C3Policy *policy)
{
  /* A folder further down, as the search for aliases lists the one that a builtin names. */
  return (C3UndoStore){
    c3_path_join (c3_view_get_home (c3_policy_get_view (policy))->real, C3_UNDO_FOLDER "/sessions"),
    c3_policy_get_setting (policy, NULL, C3_SETTING_UNDO_MAX_MB) * (gint64) C3_MIB,
    c3_policy_get_setting (policy, NULL, C3_SETTING_UNDO_MAX_DAYS) * SECONDS_PER_DAY,
  };
}

void
c3_undo_store_clear (C3UndoStore *self)
{
  g_clear_pointer (&self->folder, g_free);
}

char *
c3_undo_store_name (const C3UndoStore *self, const char *session)
{
  g_autofree char *digest = g_compute_checksum_for_string (G_CHECKSUM_SHA256, session, -1);
  digest[NAME_LENGTH] = '\0';
  return c3_path_join (self->folder, digest);
}

static void
clear_stored (Stored *self)
{
  g_free (self->name);
}

static int
compare_ages (gconstpointer a, gconstpointer b)
{
  const gint64 difference = ((const Stored *) a)->written_at - ((const Stored *) b)->written_at;
  return (difference > 0) - (difference < 0);
}

static GArray *
survey (const C3UndoStore *self, GError **error)
{
  g_autoptr (C3Listing) listing = c3_listing_new (self->folder);
  if (listing == NULL && errno != ENOENT)
    {
      c3_fail_errno (error, _ ("Cannot read %s"), self->folder);
      return NULL;
    }
  GArray *all = g_array_new (FALSE, FALSE, sizeof (Stored));
  g_array_set_clear_func (all, (GDestroyNotify) clear_stored);
  for (guint i = 0; listing != NULL && i < listing->children->len; i++)
    {
      g_autofree char *path = c3_path_join (self->folder, g_array_index (listing->children, C3Child, i).name);
      struct stat info;
      if (!g_str_has_suffix (path, C3_JOURNAL_SUFFIX) || lstat (path, &info) != 0)
        continue;
      Stored stored = { g_strndup (path, strlen (path) - strlen (C3_JOURNAL_SUFFIX)), info.st_size,
                        c3_time_to_us (&info.st_mtim) };
      g_autofree char *data = g_strconcat (stored.name, C3_DATA_SUFFIX, NULL);
      stored.size += lstat (data, &info) == 0 ? info.st_size : 0;
      g_array_append_val (all, stored);
    }
  g_array_sort (all, compare_ages);
  return all;
}

static gboolean
has_expired (const C3UndoStore *self, const Stored *stored)
{
  return stored->written_at / G_USEC_PER_SEC + self->max_age_s < c3_clock_now ();
}

GPtrArray *
c3_undo_store_list (const C3UndoStore *self, GError **error)
{
  g_autoptr (GArray) all = survey (self, error);
  GPtrArray *names = all != NULL ? g_ptr_array_new_with_free_func (g_free) : NULL;
  for (guint i = 0; all != NULL && i < all->len; i++)
    if (!has_expired (self, &g_array_index (all, Stored, i)))
      g_ptr_array_add (names, g_steal_pointer (&g_array_index (all, Stored, i).name));
  return names;
}

/* The journal goes last, as only it leads to the data. */
static gboolean
remove_session (const char *name)
{
  g_autofree char *journal = g_strconcat (name, C3_JOURNAL_SUFFIX, NULL);
  g_autofree char *data = g_strconcat (name, C3_DATA_SUFFIX, NULL);
  g_auto (C3Fd) fd = open (journal, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  return fd >= 0 && flock (fd, LOCK_EX | LOCK_NB) == 0 && (unlink (data) == 0 || errno == ENOENT)
         && unlink (journal) == 0;
}

gint64
c3_undo_store_make_room (const C3UndoStore *self, gint64 needed, const char *const *spared)
{
  g_autoptr (GArray) all = survey (self, NULL);
  gint64 room = self->max_bytes;
  gint64 removable = 0;
  for (guint i = 0; all != NULL && i < all->len; i++)
    {
      const Stored *stored = &g_array_index (all, Stored, i);
      room -= stored->size;
      removable += g_strv_contains (spared, stored->name) ? 0 : stored->size;
    }
  /* No session is given up for what would not fit anyway. */
  needed = needed <= room + removable ? needed : 0;
  for (guint i = 0; all != NULL && i < all->len; i++)
    {
      const Stored *stored = &g_array_index (all, Stored, i);
      if ((room < needed || has_expired (self, stored)) && !g_strv_contains (spared, stored->name)
          && remove_session (stored->name))
        room += stored->size;
    }
  return room;
}
