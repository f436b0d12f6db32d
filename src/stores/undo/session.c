#include "stores/undo/session.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/i18n.h"

#include <string.h>

#define MAX_JOURNAL_SIZE (1024 * C3_MIB)
/* A call may have been declined. A file that changed this long after it is not put down to it. */
#define MAX_DELAY_US ((gint64) 30 * 60 * G_USEC_PER_SEC)

gboolean
c3_change_is_real (const C3Change *self)
{
  return !self->is_open && (self->is_partial || !c3_file_state_equal (&self->before, &self->after))
         && (self->first.mode != 0 || self->before.mode != 0 || self->after.mode != 0);
}

void
c3_change_close (C3Change *self, const C3FileState *state, gint64 time, gboolean is_inferred)
{
  self->after = *state;
  self->closed_at = time;
  self->is_open = FALSE;
  self->is_inferred = is_inferred;
  const gboolean is_another =
      self->announced != 0 && state->text_hash != self->announced && state->text_hash != self->found;
  const gboolean is_late =
      !S_ISDIR (state->mode) && MAX (state->changed_at, 0) - MAX_DELAY_US > self->announced_at;
  self->is_doubtful = is_inferred && !c3_file_state_equal (state, &self->before) && (is_another || is_late);
}

/* Someone else has changed the file, and an undo must keep that. */
static void
begin_again (C3Change *self, const C3UndoRecord *record)
{
  if (!c3_change_is_real (self))
    self->first = record->state;
  self->is_partial = !c3_file_state_equal (&self->first, &record->state);
  self->before = record->state;
  self->content = record->content;
  self->began_at = record->time;
}

static void
open_change (C3Change *self, const C3UndoRecord *record)
{
  const gboolean was_open = self->is_open;
  if (was_open)
    c3_change_close (self, &record->state, record->time, TRUE);
  const gboolean goes_on =
      self->began_at != 0 && !self->is_doubtful && c3_file_state_equal (&self->after, &record->state);
  if (!goes_on)
    begin_again (self, record);
  else if (self->content == C3_CONTENT_NOWHERE && c3_file_state_equal (&self->before, &record->state))
    self->content = record->content;
  self->opened_at = was_open && goes_on ? self->opened_at : record->time;
  self->announced_at = record->time;
  self->call = record->call;
  /* The call before it may be yet to come, and the two together leave what neither has announced. */
  self->announced = was_open && record->state.text_hash == self->found ? 0 : record->announced;
  self->found = record->state.text_hash;
  self->is_open = TRUE;
}

static void
take_record (C3Session *self, const C3UndoRecord *record)
{
  C3Change *change = g_hash_table_lookup (self->by_path, record->path);
  self->is_finished = record->kind == C3_RECORD_FINISHED;
  if (record->kind != C3_RECORD_BEFORE)
    {
      if (change != NULL && change->is_open)
        c3_change_close (change, &record->state, record->time, record->kind == C3_RECORD_TURN_END);
      return;
    }
  if (change == NULL)
    {
      change = g_memdup2 (&(C3Change){ record->path, record->project_length }, sizeof *change);
      g_hash_table_insert (self->by_path, (gpointer) change->path, change);
      g_ptr_array_add (self->changes, change);
    }
  open_change (change, record);
  self->time = record->time;
}

/* A last line without its newline is being written, or its writer was killed before the change could go on.
 */
static gboolean
read_lines (C3Session *self, GError **error)
{
  char *line = self->text->str;
  const char *end = line + self->text->len;
  guint number = 1;
  for (char *newline; (newline = memchr (line, '\n', end - line)) != NULL; line = newline + 1, number++)
    {
      C3UndoRecord record;
      *newline = '\0';
      if (number == 1 && !c3_undo_header_parse (&self->header, line, error))
        return FALSE;
      if (number > 1 && !c3_undo_record_parse (&record, line))
        return c3_fail (error, C3_ERROR_INVALID, _ ("line %u is damaged"), number);
      if (number > 1)
        take_record (self, &record);
    }
  return (line == end
          || (memchr (line, '\0', end - line) == NULL && strchr (number == 1 ? "c" : "BATF", *line) != NULL))
         || c3_fail (error, C3_ERROR_INVALID, _ ("line %u is damaged"), number);
}

static int
compare_paths (gconstpointer a, gconstpointer b)
{
  return strcmp ((*(const C3Change *const *) a)->path, (*(const C3Change *const *) b)->path);
}

C3Session *
c3_session_load (const char *name)
{
  C3Session *self = g_new0 (C3Session, 1);
  self->name = g_strdup (name);
  self->changes = g_ptr_array_new_with_free_func (g_free);
  self->by_path = g_hash_table_new (g_str_hash, g_str_equal);

  g_autofree char *path = g_strconcat (name, C3_JOURNAL_SUFFIX, NULL);
  g_autoptr (GError) error = NULL;
  if (((self->text = c3_file_read (path, MAX_JOURNAL_SIZE, &error)) == NULL || !read_lines (self, &error))
      && error->code != C3_ERROR_NOT_FOUND)
    self->damage = g_strdup_printf (_ ("Nothing can be put back from %s: %s."), path, error->message);
  struct stat info;
  if (self->damage != NULL && stat (path, &info) == 0)
    self->time = c3_time_to_us (&info.st_mtim);
  g_ptr_array_sort (self->changes, compare_paths);
  return self;
}

void
c3_session_free (C3Session *self)
{
  if (self == NULL)
    return;
  g_free (self->name);
  c3_undo_header_clear (&self->header);
  g_free (self->damage);
  g_ptr_array_unref (self->changes);
  g_hash_table_unref (self->by_path);
  if (self->text != NULL)
    g_string_free (self->text, TRUE);
  g_free (self);
}
