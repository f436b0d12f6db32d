#include "stores/undo/session.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/path.h"
#include "git/generated.h"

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

C3ChangeKind
c3_change_get_kind (const C3Change *self)
{
  return self->after.mode == 0   ? C3_CHANGE_DELETED
         : self->first.mode == 0 ? C3_CHANGE_CREATED
                                 : C3_CHANGE_MODIFIED;
}

const char *
c3_change_kind_name (C3ChangeKind kind)
{
  static const char *const names[C3_N_CHANGE_KINDS] = { N_ ("created"), N_ ("modified"), N_ ("deleted") };
  return names[kind];
}

gboolean
c3_change_is_of_folder (const C3Change *self)
{
  return S_ISDIR (self->after.mode != 0 ? self->after.mode : self->before.mode);
}

static void
close_change (C3Change *self, const C3FileState *state, gint64 time, gboolean is_inferred)
{
  self->after = *state;
  self->closed_at = time;
  self->is_open = FALSE;
  self->is_inferred = is_inferred;
  const gboolean is_another =
      self->announced != 0 && state->text_hash != self->announced && state->text_hash != self->found;
  const gboolean is_late = !S_ISDIR (state->mode) && state->changed_at - MAX_DELAY_US > self->announced_at;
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
    close_change (self, &record->state, record->time, TRUE);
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
        close_change (change, &record->state, record->time, record->kind == C3_RECORD_TURN_END);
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
    self->time = info.st_mtim.tv_sec * G_USEC_PER_SEC + info.st_mtim.tv_nsec / 1000;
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

/* Another session that came to the file while this change was open has seen what became of it. */
static void
learn_from_others (C3Change *self, const GPtrArray *sessions)
{
  for (guint i = 0; i < sessions->len; i++)
    {
      const C3Change *other =
          g_hash_table_lookup (((const C3Session *) sessions->pdata[i])->by_path, self->path);
      if (other == NULL || other == self || other->began_at <= self->opened_at
          || (!self->is_open && other->began_at > self->closed_at)
          || (!other->is_open && !c3_change_is_real (other)))
        continue;
      if (other->began_at > self->announced_at)
        close_change (self, &other->before, other->began_at, TRUE);
      else
        self->is_partial = self->is_doubtful = TRUE;
    }
}

static void
infer (C3Change *self, const GPtrArray *sessions, C3FolderCursor *cursor)
{
  learn_from_others (self, sessions);
  g_auto (C3Look) look = C3_LOOK_INIT;
  if (!self->is_open || !c3_look_at (&look, cursor, self->path, NULL))
    return;
  const gboolean was_doubtful = self->is_partial && self->is_doubtful;
  c3_look_measure (&look);
  close_change (self, &look.state, G_MAXINT64, TRUE);
  self->is_doubtful |= was_doubtful;
}

/* A new "build" could as well have become a file, so it was noted. */
static void
forget_if_left_out (C3Change *self, C3Generated *generated)
{
  g_autofree char *project = self->first.mode == 0 && S_ISDIR (self->after.mode)
                                 ? g_strndup (self->path, self->project_length)
                                 : NULL;
  if (project != NULL && c3_generated_has (generated, project, self->path))
    self->before = self->after;
}

static int
compare_times (gconstpointer a, gconstpointer b)
{
  const gint64 difference = (*(const C3Session *const *) a)->time - (*(const C3Session *const *) b)->time;
  return (difference > 0) - (difference < 0);
}

GPtrArray *
c3_sessions_load (C3Policy *policy, GError **error)
{
  g_auto (C3UndoStore) store = c3_undo_store_locate (policy);
  g_autoptr (GPtrArray) names = c3_undo_store_list (&store, error);
  if (names == NULL)
    return NULL;
  GPtrArray *sessions = g_ptr_array_new_with_free_func ((GDestroyNotify) c3_session_free);
  for (guint i = 0; i < names->len; i++)
    g_ptr_array_add (sessions, c3_session_load (names->pdata[i]));
  g_ptr_array_sort (sessions, compare_times);

  g_auto (C3FolderCursor) cursor = C3_FOLDER_CURSOR_INIT;
  g_autoptr (C3Generated) generated = c3_generated_new (c3_view_get_home (c3_policy_get_view (policy))->real);
  for (guint i = 0; i < sessions->len; i++)
    {
      const GPtrArray *changes = ((const C3Session *) sessions->pdata[i])->changes;
      for (guint j = 0; j < changes->len; j++)
        {
          C3Change *change = changes->pdata[j];
          if (change->is_open || change->is_inferred)
            infer (change, sessions, &cursor);
          forget_if_left_out (change, generated);
        }
    }
  return sessions;
}

static gboolean
is_among (const C3Change *change, const char *const *paths)
{
  while (*paths != NULL && c3_path_below (*paths, change->path) == NULL)
    paths++;
  return *paths != NULL;
}

GPtrArray *
c3_session_select (const C3Session *self, const char *const *paths)
{
  GPtrArray *selected = g_ptr_array_new ();
  for (guint i = 0; i < self->changes->len; i++)
    if (is_among (self->changes->pdata[i], paths) && c3_change_is_real (self->changes->pdata[i]))
      g_ptr_array_add (selected, self->changes->pdata[i]);
  return selected;
}

gboolean
c3_session_may_touch (const C3Session *self, const char *const *paths)
{
  for (guint i = 0; i < self->changes->len; i++)
    {
      const C3Change *change = self->changes->pdata[i];
      g_autofree char *project = g_strndup (change->path, change->project_length);
      if (is_among (change, paths) || c3_path_below (project, *paths) != NULL)
        return TRUE;
    }
  return self->changes->len == 0;
}

GPtrArray *
c3_changes_without_parents (const GPtrArray *changes)
{
  g_autoptr (GHashTable) parents = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = 0; i < changes->len; i++)
    g_hash_table_add (parents, g_path_get_dirname (((const C3Change *) changes->pdata[i])->path));
  GPtrArray *shown = g_ptr_array_new ();
  for (guint i = 0; i < changes->len; i++)
    {
      C3Change *change = changes->pdata[i];
      if ((change->first.mode != 0 && change->after.mode != 0)
          || !g_hash_table_contains (parents, change->path))
        g_ptr_array_add (shown, change);
    }
  return shown;
}
