#include "stores/audit/log.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/lock.h"
#include "stores/audit/journal.h"
#include "stores/audit/lines.h"
#include "stores/audit/segments.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define LOCK_WAIT_MS 2500 /* Well inside a hook's five seconds. */
#define MIN_SEGMENTS 8
#define MAX_SEGMENT_SIZE (32 * C3_MIB)

/* The end of one host's chain, while its lock is held. */
typedef struct
{
  const GArray *segments;
  const char *path; /* Of the file to append to. */
  C3Lines *file;
  off_t size;
  C3ChainLink link;
  GString *pending;
  guint n_expired;
} Tail;

static const C3Segment *
segment_at (const Tail *self, guint index)
{
  return &g_array_index (self->segments, C3Segment, index);
}

/* Lines that are no records stay where they are, for `audit verify` to report. */
static gboolean
find_last_link (C3Lines *file, off_t end, C3ChainLink *link)
{
  for (C3Line line = { .start = end }; c3_lines_read_before (file, line.start, &line);)
    if (c3_audit_read_link (line.text, line.length, link, NULL))
      return TRUE;
  return FALSE;
}

static void
find_link (Tail *self)
{
  self->link = c3_chain_start ();
  if (find_last_link (self->file, self->size, &self->link))
    return;
  for (guint i = self->segments->len; i > 1; i--)
    {
      g_autoptr (C3Lines) earlier = c3_lines_open (segment_at (self, i - 2)->path, O_RDONLY, NULL);
      if (earlier != NULL && find_last_link (earlier, c3_lines_get_size (earlier), &self->link))
        return;
    }
}

/* A writer that died in mid-line left a fragment. It moves into a record of its own. */
static gboolean
open_chain (Tail *self, GError **error)
{
  self->size = c3_lines_get_size (self->file);
  C3Line last = { 0 };
  g_autofree char *fragment = NULL;
  if (c3_lines_read_before (self->file, self->size, &last) && !last.has_newline)
    {
      C3ChainLink link;
      const gboolean lacks_only_newline = c3_audit_read_link (last.text, last.length, &link, NULL);
      fragment = lacks_only_newline ? NULL : g_strndup (last.text, last.length);
      self->size = lacks_only_newline ? self->size + 1 : last.start;
      if (lacks_only_newline ? !c3_fd_write (self->file->fd, "\n", 1)
                             : ftruncate (self->file->fd, self->size) != 0)
        return c3_fail_errno (error, _ ("Cannot write %s"), self->path);
    }

  find_link (self);
  if (fragment != NULL)
    c3_audit_format (&(C3AuditRecord){ .event = c3_event_name (C3_EVENT_REPAIR), .detail = fragment },
                     &self->link, self->pending);
  return c3_lines_check (self->file, self->path, error);
}

/* The chain itself says what expired, so that deleting a segment by hand does not look the same. */
static void
plan_expiry (Tail *self, guint64 room)
{
  guint64 kept = 0;
  guint first_kept = self->segments->len;
  for (struct stat info; first_kept > 0; first_kept--)
    {
      kept += stat (segment_at (self, first_kept - 1)->path, &info) == 0 ? info.st_size : 0;
      if (kept > room && first_kept < self->segments->len)
        break;
    }
  self->n_expired = first_kept;
  if (first_kept == 0)
    return;
  g_autofree char *last_seq =
      g_strdup_printf ("%" G_GUINT64_FORMAT, segment_at (self, first_kept)->first_seq - 1);
  c3_audit_format (&(C3AuditRecord){ .event = c3_event_name (C3_EVENT_EXPIRE), .detail = last_seq },
                   &self->link, self->pending);
}

static gboolean
write_pending (const Tail *self, GError **error)
{
  if (c3_fd_write (self->file->fd, self->pending->str, self->pending->len))
    {
      for (guint i = 0; i < self->n_expired; i++)
        unlink (segment_at (self, i)->path);
      return TRUE;
    }
  c3_fail_errno (error, _ ("Cannot write %s"), self->path);
  if (ftruncate (self->file->fd, self->size) != 0)
    g_prefix_error (error, "%s ", _ ("The audit log now ends in an incomplete line."));
  return FALSE;
}

static gboolean
append_locked (const C3AuditLog *log, const char *host, const C3AuditRecord *records, guint n_records,
               GString *written, GError **error)
{
  g_autoptr (GArray) segments = c3_segments_list (log->folder, host, error);
  if (segments == NULL)
    return FALSE;
  Tail self = { .segments = segments, .pending = written };
  const guint64 newest_seq = segments->len > 0 ? segment_at (&self, segments->len - 1)->first_seq : 1;
  g_autofree char *newest_path = c3_segment_path (log->folder, host, newest_seq);
  g_autoptr (C3Lines) newest = c3_lines_open (newest_path, O_RDWR | O_APPEND | O_CREAT, error);
  self.path = newest_path;
  self.file = newest;
  if (newest == NULL || !open_chain (&self, error))
    return FALSE;

  const guint64 segment_size = MIN (log->max_bytes / MIN_SEGMENTS, MAX_SEGMENT_SIZE);
  g_autofree char *next_path = NULL;
  g_autoptr (C3Lines) next = NULL;
  if ((guint64) self.size >= segment_size && written->len == 0 && self.link.seq >= newest_seq)
    {
      self.path = next_path = c3_segment_path (log->folder, host, self.link.seq + 1);
      self.file = next = c3_lines_open (next_path, O_RDWR | O_APPEND | O_CREAT | O_EXCL, error);
      self.size = 0;
      if (next == NULL)
        return FALSE;
    }
  if (self.size == 0)
    plan_expiry (&self, log->max_bytes - segment_size);

  for (guint i = 0; i < n_records; i++)
    c3_audit_format (&records[i], &self.link, written);
  return write_pending (&self, error);
}

static C3Fd
lock_host (const char *folder, const char *host, GError **error)
{
  g_autofree char *path = g_strconcat (folder, "/", host, ".lock", NULL);
  if (access (folder, F_OK) != 0 && !c3_folder_make (folder, 0700, error))
    return -1;
  return c3_lock_file (path, LOCK_WAIT_MS, error);
}

gboolean
c3_audit_append (const C3AuditLog *self, const C3AuditRecord *records, guint n_records,
                 GError **journal_error, GError **error)
{
  g_autofree char *host = c3_audit_host ();
  g_autoptr (GString) written = g_string_new (NULL);
  g_auto (C3Fd) lock = lock_host (self->folder, host, error);
  if (lock < 0 || !append_locked (self, host, records, n_records, written, error))
    return FALSE;

  c3_fd_clear (&lock);
  if (self->journal_socket != NULL)
    c3_journal_send (self->journal_socket, written->str, journal_error);
  return TRUE;
}
