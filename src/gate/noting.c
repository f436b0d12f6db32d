/* Noting what a session has left in its files, so that an undo can tell a later change by someone else. */
#include "gate/saver-private.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/os/sharing.h"
#include "base/text.h"
#include "stores/undo/session.h"

guint64
c3_saver_mark (C3Saver *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  self->is_marked = TRUE;
  return self->serial;
}

gboolean
c3_saver_is_waiting (C3Saver *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  return g_hash_table_size (self->waiting) > 0;
}

/* In order, so that the files of one folder follow each other. */
static GPtrArray *
list_paths (GHashTable *table)
{
  GPtrArray *paths = g_ptr_array_new_with_free_func (g_free);
  GHashTableIter iter;
  g_hash_table_iter_init (&iter, table);
  for (gpointer path; g_hash_table_iter_next (&iter, &path, NULL);)
    g_ptr_array_add (paths, g_strdup (path));
  c3_texts_sort (paths);
  return paths;
}

static void
note (C3Saver *self, const C3Look *look, C3RecordKind kind)
{
  c3_journal_add (self->journal, kind, look->path, &look->state);
  g_hash_table_remove (self->waiting, look->path);
  g_hash_table_remove (self->unnoted, look->path);
}

/* A file with several names can be written through another, unseen. */
static C3Writers
find_writers (const C3Look *look)
{
  if (!S_ISREG (look->state.mode))
    return C3_WRITERS_NONE;
  return look->info.st_nlink == 1 && look->fd >= 0 ? c3_file_find_writers (look->fd) : C3_WRITERS_UNKNOWN;
}

static gboolean
is_untouched_since (const C3Saver *self, const char *path, guint64 mark)
{
  const C3Unnoted *unnoted = g_hash_table_lookup (self->unnoted, path);
  return unnoted != NULL && unnoted->serial <= mark;
}

/* Under the mutex, so that no call of the run meets the file lease with which this looks for writers. */
static gboolean
look_if_idle (C3Saver *self, C3Look *look, C3FolderCursor *cursor, const char *path, guint64 mark)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  if (!is_untouched_since (self, path, mark))
    return FALSE;
  const C3Writers writers = c3_look_at (look, cursor, path, NULL) ? find_writers (look) : C3_WRITERS_UNKNOWN;
  if (writers == C3_WRITERS_UNKNOWN)
    g_hash_table_remove (self->waiting, path);
  /* Its last writer may have written once more since the look. */
  struct stat now;
  return writers == C3_WRITERS_NONE
         && (look->fd < 0 || (fstat (look->fd, &now) == 0 && c3_is_same_version (&look->info, &now)));
}

static void
note_if_idle (C3Saver *self, C3FolderCursor *cursor, const char *path, guint64 mark)
{
  g_auto (C3Look) look = C3_LOOK_INIT;
  if (!look_if_idle (self, &look, cursor, path, mark))
    return;
  /* Reading the file takes long, and the run's calls need the mutex. */
  c3_look_measure (&look);
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  if (is_untouched_since (self, path, mark))
    note (self, &look, C3_RECORD_AFTER);
}

/* What fails to be noted is later taken from the files as they then are, so nothing is lost by it. */
static void
commit (C3Saver *self)
{
  if (self->journal != NULL)
    c3_journal_commit (self->journal, NULL);
}

void
c3_saver_note_idle (C3Saver *self, guint64 mark)
{
  g_mutex_lock (&self->mutex);
  g_autoptr (GPtrArray) paths = list_paths (self->waiting);
  g_mutex_unlock (&self->mutex);

  g_auto (C3FolderCursor) cursor = C3_FOLDER_CURSOR_INIT;
  for (guint i = 0; i < paths->len; i++)
    note_if_idle (self, &cursor, paths->pdata[i], mark);
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  commit (self);
}

static void
note_all (C3Saver *self)
{
  g_autoptr (GPtrArray) paths = list_paths (self->unnoted);
  g_auto (C3FolderCursor) cursor = { .fd = -1, .opener = self->options.opener };
  for (guint i = 0; i < paths->len; i++)
    {
      g_auto (C3Look) look = C3_LOOK_INIT;
      if (!c3_look_at (&look, &cursor, paths->pdata[i], NULL))
        continue;
      c3_look_measure (&look);
      note (self, &look, self->is_marked ? C3_RECORD_AFTER : C3_RECORD_TURN_END);
    }
  commit (self);
}

/* Earlier hooks were other processes, so only the journal knows their files. */
static gboolean
note_journal (C3Saver *self, C3Policy *policy, C3RecordKind kind, GError **error)
{
  g_auto (C3UndoStore) store = c3_undo_store_locate (policy);
  g_autofree char *name = c3_undo_store_name (&store, self->options.session);
  g_autoptr (C3Session) session = c3_session_load (name);
  g_auto (C3FolderCursor) cursor = C3_FOLDER_CURSOR_INIT;
  const gboolean is_of_call = kind == C3_RECORD_AFTER;
  for (guint i = 0; i < session->changes->len && g_get_monotonic_time () < self->options.deadline; i++)
    {
      const C3Change *change = session->changes->pdata[i];
      g_auto (C3Look) look = C3_LOOK_INIT;
      if (!change->is_open || (is_of_call && change->call != self->call)
          || !c3_look_at (&look, &cursor, change->path, NULL))
        continue;
      c3_look_measure (&look);
      /* Another call may still be waiting for its turn, or for the user. */
      const gboolean may_be_another_call = is_of_call && self->call == 0;
      if (!may_be_another_call || !c3_file_state_equal (&look.state, &change->after))
        c3_journal_add (c3_saver_get_journal (self, policy), may_be_another_call ? C3_RECORD_TURN_END : kind,
                        change->path, &look.state);
    }
  return self->journal == NULL || c3_journal_commit (self->journal, error);
}

gboolean
c3_saver_end_call (C3Saver *self, C3Policy *policy, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  return note_journal (self, policy, C3_RECORD_AFTER, error);
}

gboolean
c3_saver_end_turn (C3Saver *self, C3Policy *policy, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  if (self->options.deadline != 0)
    return note_journal (self, policy, C3_RECORD_TURN_END, error);
  if (!self->is_marked)
    note_all (self);
  return TRUE;
}

gboolean
c3_saver_finish (C3Saver *self, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  note_all (self);
  if (self->n_lost <= 1)
    return self->n_lost == 0 || c3_fail (error, C3_ERROR_FAILED, "%s", self->first_loss);
  return c3_fail (error, C3_ERROR_FAILED, _ ("%s In all, c3 has failed %u times to save a file."),
                  self->first_loss, self->n_lost);
}
