#include "stores/undo/journal.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/lock.h"
#include "base/os/sharing.h"
#include "stores/undo/committed.h"
#include "stores/undo/session.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#define LOCK_WAIT_MS 1500
#define FILE_FLAGS (O_RDWR | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC)
/* Copying this much takes less time than finding out that there is no need to. */
#define QUICK_COPY_SIZE ((gint64) (256 * C3_KIB))
/* The store is surveyed whenever a session has grown by this part of the limit. */
#define SURVEYS_PER_LIMIT 32

struct C3Journal
{
  C3UndoStore store;
  C3UndoHeader header;
  char *spared[3]; /* Its own name, that of the session which it undoes, and NULL. */
  C3Fd fd;
  C3Fd data;
  gboolean is_locked;
  gint64 size;      /* As it was when this process last had the lock. */
  gint64 data_size; /* While it is locked. */
  gint64 reserved;  /* The size up to which the two may grow without another survey. */
  GString *pending;

  gint64 n_copied;
  GHashTable *left;      /* Path to the C3FileState that the session has left there. */
  gboolean has_recalled; /* That also has what other processes of the session have left. */
  C3Committed *committed;
};

C3Journal *
c3_journal_new (const C3UndoStore *store, const char *session, const char *client, const char *undone)
{
  C3Journal *self = g_new (C3Journal, 1);
  *self = (C3Journal){
    .store = { g_strdup (store->folder), store->max_bytes, store->max_age_s },
    .header = { g_strdup (session), g_strdup (client), g_strdup (undone != NULL ? undone : "") },
    .spared = { c3_undo_store_name (store, session),
                undone != NULL ? c3_undo_store_name (store, undone) : NULL },
    .fd = -1,
    .data = -1,
    .pending = g_string_new (NULL),
    .left = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free),
    .committed = c3_committed_new (),
  };
  return self;
}

void
c3_journal_free (C3Journal *self)
{
  if (self == NULL)
    return;
  c3_undo_store_clear (&self->store);
  c3_undo_header_clear (&self->header);
  g_free (self->spared[0]);
  g_free (self->spared[1]);
  c3_fd_clear (&self->fd);
  c3_fd_clear (&self->data);
  g_string_free (self->pending, TRUE);
  g_hash_table_unref (self->left);
  c3_committed_free (self->committed);
  g_free (self);
}

static gboolean
open_file (const C3Journal *self, const char *suffix, C3Fd *fd, GError **error)
{
  g_autofree char *path = g_strconcat (self->spared[0], suffix, NULL);
  if (*fd < 0 && (*fd = open (path, FILE_FLAGS, S_IRUSR | S_IWUSR)) < 0 && errno == ENOENT
      && g_mkdir_with_parents (self->store.folder, S_IRWXU) == 0)
    *fd = open (path, FILE_FLAGS, S_IRUSR | S_IWUSR);
  return *fd >= 0 || c3_fail_errno (error, _ ("Cannot write %s"), self->store.folder);
}

/* The end of the last whole line. A writer that was killed may have left a part of another. */
static gint64
find_end (int fd, gint64 size)
{
  char last = '\0';
  while (size > 0 && pread (fd, &last, 1, size - 1) == 1 && last != '\n')
    size--;
  return size;
}

static gint64
count_used (const C3Journal *self)
{
  return self->size + MAX (self->data_size, 0) + (gint64) self->pending->len;
}

static gboolean
reserve (C3Journal *self, gint64 needed, GError **error)
{
  const gint64 step = self->store.max_bytes / SURVEYS_PER_LIMIT;
  const gint64 used = count_used (self);
  /* Each hook call is a new process, which goes by the steps that the earlier ones have passed. */
  if (self->reserved == 0 && self->size > 0 && used < self->store.max_bytes - step)
    self->reserved = (used / step + 1) * step;
  if (used + needed <= self->reserved)
    return TRUE;
  const gint64 room =
      c3_undo_store_make_room (&self->store, needed + step, (const char *const *) self->spared);
  /* An undo may pass the limit, or a session that fills the store could not be undone. */
  self->reserved = room >= needed + step || self->header.undone[0] != '\0' ? used + needed + step : -1;
  return self->reserved > 0
         || c3_fail (error, C3_ERROR_LIMIT,
                     _ ("The file does not fit into the %ld MB that \"undo.max_mb\" allows"),
                     (long) (self->store.max_bytes / (gint64) C3_MIB));
}

static gboolean
lock (C3Journal *self, GError **error)
{
  struct stat info = { 0 };
  while (!self->is_locked)
    {
      if (!open_file (self, C3_JOURNAL_SUFFIX, &self->fd, error)
          || !c3_lock_fd (self->fd, self->store.folder, LOCK_WAIT_MS, error))
        return FALSE;
      if (fstat (self->fd, &info) == 0 && info.st_nlink == 0)
        {
          /* It has made room for another session. */
          c3_fd_clear (&self->fd);
          c3_fd_clear (&self->data);
          g_hash_table_remove_all (self->left);
          self->size = self->reserved = 0;
          continue;
        }
      self->is_locked = TRUE;
      self->size = info.st_size == self->size ? self->size : find_end (self->fd, info.st_size);
      self->data_size = -1;
      if (self->size < info.st_size && ftruncate (self->fd, self->size) != 0)
        return c3_fail_errno (error, _ ("Cannot write %s"), self->store.folder);
    }
  return TRUE;
}

static gboolean
append_content (C3Journal *self, const C3Look *look, gint64 *offset)
{
  const gint64 size = look->state.size;
  const gint64 aligned = (self->data_size + C3_CLONE_ALIGNMENT - 1) / C3_CLONE_ALIGNMENT * C3_CLONE_ALIGNMENT;
  *offset = size > QUICK_COPY_SIZE && c3_file_clone (look->fd, self->data, aligned) ? aligned : -1;
  if (*offset >= 0)
    return lseek (self->data, aligned + size, SEEK_SET) >= 0;
  *offset = self->data_size;
  return look->target != NULL ? c3_fd_write (self->data, look->target, size)
                              : c3_content_pass (look->fd, 0, size, self->data, NULL, NULL);
}

static gboolean
copy (C3Journal *self, const C3Look *look, gint64 *content, GError **error)
{
  if (!open_file (self, C3_DATA_SUFFIX, &self->data, error))
    return FALSE;
  if (self->data_size < 0 && (self->data_size = lseek (self->data, 0, SEEK_END)) < 0)
    return c3_fail_errno (error, _ ("Cannot write %s"), self->store.folder);
  if (!reserve (self, look->state.size, error))
    return FALSE;

  gint64 offset = 0;
  struct stat now;
  if (!append_content (self, look, &offset))
    c3_fail_errno (error, _ ("Cannot write %s"), self->store.folder);
  else if (look->target == NULL && (fstat (look->fd, &now) != 0 || !c3_is_same_version (&look->info, &now)))
    c3_fail (error, C3_ERROR_FAILED, _ ("The file changed while it was being copied"));
  else
    {
      *content = offset;
      self->data_size = offset + look->state.size;
      return TRUE;
    }
  /* A full disk gets its room back. */
  G_GNUC_UNUSED const int ignored = ftruncate (self->data, self->data_size);
  self->data_size = -1;
  return FALSE;
}

static void
remember (C3Journal *self, const char *path, const C3FileState *state)
{
  g_hash_table_insert (self->left, g_strdup (path), g_memdup2 (state, sizeof *state));
}

/* An undo goes back further than to what the session itself has left, so nobody needs that. */
static gboolean
is_own_version (C3Journal *self, const C3Look *look)
{
  g_autoptr (C3Session) session = !self->has_recalled ? c3_session_load (self->spared[0]) : NULL;
  for (guint i = 0; session != NULL && i < session->changes->len; i++)
    {
      const C3Change *change = session->changes->pdata[i];
      if (!change->is_open && !change->is_doubtful && c3_change_is_real (change)
          && !g_hash_table_contains (self->left, change->path))
        remember (self, change->path, &change->after);
    }
  self->has_recalled = TRUE;
  const C3FileState *left = g_hash_table_lookup (self->left, look->path);
  return left != NULL && c3_file_state_equal (left, &look->state);
}

static gboolean
keep_content (C3Journal *self, const C3Look *look, C3UndoRecord *record, gboolean trusts_git, GError **error)
{
  if (look->state.size > C3_UNDO_MAX_FILE_SIZE)
    return c3_fail (error, C3_ERROR_LIMIT, _ ("The file is larger than the limit of %d MB"),
                    (int) (C3_UNDO_MAX_FILE_SIZE / (gint64) C3_MIB));
  if (look->fd < 0 && look->target == NULL)
    return c3_fail (error, C3_ERROR_FAILED, _ ("c3 cannot read it"));
  if ((self->n_copied += look->state.size) <= QUICK_COPY_SIZE || self->header.undone[0] != '\0')
    return copy (self, look, &record->content, error);
  if (is_own_version (self, look))
    return TRUE;
  if (!trusts_git || !c3_committed_holds (self->committed, look->path, record->project_length, &look->state))
    return copy (self, look, &record->content, error);
  record->content = C3_CONTENT_IN_GIT;
  return TRUE;
}

static C3UndoRecord
complete_record (C3UndoRecord record, const char *path, const C3FileState *state)
{
  return (C3UndoRecord){ C3_RECORD_BEFORE,
                         path,
                         *state,
                         g_get_real_time (),
                         record.project_length,
                         record.call,
                         C3_CONTENT_NOWHERE,
                         record.announced };
}

gboolean
c3_journal_save (C3Journal *self, const C3Look *look, C3UndoRecord record, gboolean trusts_git,
                 GError **error)
{
  record = complete_record (record, look->path, &look->state);
  if (!lock (self, error))
    return FALSE;
  const gboolean is_kept =
      !c3_file_state_has_content (&look->state) || keep_content (self, look, &record, trusts_git, error);
  c3_undo_record_format (&record, self->pending);
  return is_kept;
}

void
c3_journal_add (C3Journal *self, C3RecordKind kind, const char *path, const C3FileState *state)
{
  c3_undo_record_format (&(C3UndoRecord){ kind, path, *state, g_get_real_time () }, self->pending);
  if (kind == C3_RECORD_AFTER && c3_file_state_has_content (state))
    remember (self, path, state);
  else
    g_hash_table_remove (self->left, path);
}

static gboolean
write_pending (C3Journal *self, GError **error)
{
  if (self->size == 0)
    {
      g_autoptr (GString) header = g_string_new (NULL);
      c3_undo_header_format (&self->header, header);
      g_string_prepend (self->pending, header->str);
    }
  if (lseek (self->fd, self->size, SEEK_SET) >= 0
      && c3_fd_write (self->fd, self->pending->str, self->pending->len))
    {
      self->size += (gint64) self->pending->len;
      return TRUE;
    }
  c3_fail_errno (error, _ ("Cannot write %s"), self->store.folder);
  G_GNUC_UNUSED const int ignored = ftruncate (self->fd, self->size);
  return FALSE;
}

static void
unlock (C3Journal *self)
{
  if (self->is_locked)
    flock (self->fd, LOCK_UN);
  self->is_locked = FALSE;
}

gboolean
c3_journal_commit (C3Journal *self, GError **error)
{
  const gboolean is_written =
      self->pending->len == 0
      || (lock (self, error) && reserve (self, 0, error) && write_pending (self, error));
  if (!is_written)
    g_hash_table_remove_all (self->left);
  g_string_truncate (self->pending, 0);
  unlock (self);
  return is_written;
}

/* NULL where only reading the file could tell. */
static const C3FileState *
recognize (const C3Journal *self, const C3Look *look)
{
  if (!c3_file_state_has_content (&look->state))
    return &look->state;
  const C3FileState *left = g_hash_table_lookup (self->left, look->path);
  return left != NULL && left->is_at_rest && left->changed_at == look->state.changed_at
                 && left->mode == look->state.mode && left->size == look->state.size
                 && look->info.st_nlink == 1
             ? left
             : NULL;
}

gboolean
c3_journal_save_line (C3Journal *self, const C3Look *look, C3UndoRecord record)
{
  /* Once more under the lock, which may show that the session has had to make room for another. */
  const C3FileState *state =
      self->fd >= 0 && recognize (self, look) != NULL && lock (self, NULL) ? recognize (self, look) : NULL;
  const gsize start = self->pending->len;
  if (state != NULL)
    {
      record = complete_record (record, look->path, state);
      c3_undo_record_format (&record, self->pending);
      if (count_used (self) <= self->reserved)
        return c3_journal_commit (self, NULL);
    }
  g_string_truncate (self->pending, start);
  unlock (self);
  return FALSE;
}
