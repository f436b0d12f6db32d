/* All the sessions of the store, as `c3 changes` and `c3 undo` see them. */
#include "stores/undo/session.h"

#include "base/i18n.h"
#include "base/path.h"
#include "git/generated.h"
#include "stores/undo/store.h"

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
        c3_change_close (self, &other->before, other->began_at, TRUE);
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
  c3_change_close (self, &look.state, G_MAXINT64, TRUE);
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
