/* Saving the old files. noting.c has the other half. */
#include "gate/saver-private.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/path.h"

#include <errno.h>
#include <string.h>

/* One decision on its way into the store. */
typedef struct
{
  C3Saver *saver;
  C3Policy *policy;
  const C3Decision *decision;
  const char *project;
  C3FolderCursor cursor;
  gboolean is_whole;
  GError **warning;
} Saving;

C3Saver *
c3_saver_new (const C3SaverOptions *options)
{
  C3Saver *self = g_new0 (C3Saver, 1);
  self->options = *options;
  self->call = options->call_id != NULL ? g_str_hash (options->call_id) | 1U << 31 : 0;
  self->unnoted = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  self->histories = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->waiting = g_hash_table_new (g_str_hash, g_str_equal);
  return self;
}

void
c3_saver_free (C3Saver *self)
{
  if (self == NULL)
    return;
  c3_journal_free (self->journal);
  c3_generated_free (self->generated);
  g_hash_table_unref (self->waiting);
  g_hash_table_unref (self->unnoted);
  g_clear_pointer (&self->hard_links, g_hash_table_unref);
  g_hash_table_unref (self->histories);
  g_free (self->first_loss);
  g_free (self);
}

void
c3_saver_make_folder (C3Policy *policy)
{
  g_autofree char *folder =
      c3_path_join (c3_view_get_home (c3_policy_get_view (policy))->real, C3_UNDO_FOLDER);
  c3_folder_make (folder, S_IRWXU, NULL);
}

C3Journal *
c3_saver_get_journal (C3Saver *self, C3Policy *policy)
{
  if (self->journal == NULL)
    {
      g_auto (C3UndoStore) store = c3_undo_store_locate (policy);
      self->journal = c3_journal_new (&store, self->options.session, self->options.client, NULL);
    }
  return self->journal;
}

void
c3_saver_include_history (C3Saver *self, const char *folder)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  g_hash_table_add (self->histories, g_strdup (folder));
}

static const char *
get_top (const C3Decision *decision)
{
  return decision->tree != NULL ? decision->tree : decision->file;
}

/* NULL where the change is none of the store's business. */
static const char *
find_project (C3Saver *self, C3Policy *policy, const C3Decision *decision)
{
  if (!c3_decision_changes_file (decision))
    return NULL;
  const char *home = c3_view_get_home (c3_policy_get_view (policy))->real;
  const char *project = c3_policy_get_project (policy)->path;
  if (c3_path_below (project, get_top (decision)) == NULL)
    project =
        self->options.takes_any_project && g_strcmp0 (decision->root, home) != 0 ? decision->root : NULL;
  if (project == NULL || c3_path_below (project, get_top (decision)) == NULL)
    return NULL;
  if (self->generated == NULL)
    self->generated = c3_generated_new (home);
  return !c3_generated_has_parent (self->generated, project, get_top (decision), self->histories) ? project
                                                                                                  : NULL;
}

/* NULL unless the path is saved already. */
static const C3Unnoted *
renew (C3Saver *self, const char *path)
{
  gpointer key = NULL;
  C3Unnoted *unnoted = NULL;
  if (!g_hash_table_lookup_extended (self->unnoted, path, &key, (gpointer *) &unnoted))
    return NULL;
  unnoted->serial = ++self->serial;
  g_hash_table_add (self->waiting, key);
  return unnoted;
}

static void
await_outcome (C3Saver *self, const char *path, gboolean is_lost)
{
  g_hash_table_insert (self->unnoted, g_strdup (path),
                       g_memdup2 (&(C3Unnoted){ 0, is_lost }, sizeof (C3Unnoted)));
  renew (self, path);
}

static gboolean
is_generated_folder (const C3Saver *self, const char *project, const C3Look *look)
{
  return S_ISDIR (look->state.mode) && strcmp (look->path, project) != 0
         && c3_generated_has (self->generated, project, look->path);
}

gboolean
c3_saver_save_quickly (C3Saver *self, C3Policy *policy, const C3Decision *decision)
{
  if (self == NULL || decision->op == C3_OP_READ
      || !c3_policy_get_setting (policy, NULL, C3_SETTING_UNDO_ENABLED))
    return TRUE;
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  const char *project = find_project (self, policy, decision);
  if (project == NULL || (decision->tree == NULL && renew (self, decision->file) != NULL))
    return TRUE;
  /* The worker's own look is from before the wait for the mutex, which can be long. */
  struct stat info = { 0 };
  if (decision->tree != NULL || self->journal == NULL
      || (lstat (decision->file, &info) != 0 && errno != ENOENT))
    return FALSE;
  const C3Look look = c3_look_from_stat (decision->file, &info);
  const C3UndoRecord record = { .project_length = (guint) strlen (project), .call = self->call };
  if (is_generated_folder (self, project, &look) || !c3_look_is_open_to_agents (&look, policy)
      || !c3_journal_save_line (self->journal, &look, record))
    return FALSE;
  await_outcome (self, decision->file, FALSE);
  return TRUE;
}

static void
warn (Saving *self, const char *path, const GError *cause)
{
  g_autofree char *name = c3_view_abbreviate (c3_policy_get_view (self->policy), path);
  g_autofree char *message = g_strdup_printf (_ ("%s is not saved for `c3 undo`. %s."), name, cause->message);
  if (self->saver->n_lost++ == 0)
    self->saver->first_loss = g_strdup (message);
  if (*self->warning == NULL)
    c3_fail (self->warning, cause->code, "%s", message);
  self->is_whole = FALSE;
}

/* Git's copy is of no use if the repository goes too. */
static gboolean
keeps_repository (const Saving *self)
{
  return self->decision->op != C3_OP_DELETE || strcmp (get_top (self->decision), self->project) != 0;
}

static C3WalkStep
find_hard_link (const C3Entry *entry, gpointer data)
{
  const Saving *self = data;
  const char *path = entry->path;
  if (entry->type == C3_FILE_FOLDER)
    return g_str_has_suffix (path, "/.git") || c3_generated_has (self->saver->generated, self->project, path)
               ? C3_WALK_PRUNE
               : C3_WALK_CONTINUE;
  struct stat info;
  if (lstat (path, &info) != 0 || info.st_nlink == 1)
    return C3_WALK_CONTINUE;
  gpointer inode = GSIZE_TO_POINTER (info.st_ino);
  if (!g_hash_table_contains (self->saver->hard_links, inode))
    g_hash_table_insert (self->saver->hard_links, inode, g_ptr_array_new_with_free_func (g_free));
  g_ptr_array_add (g_hash_table_lookup (self->saver->hard_links, inode), g_strdup (path));
  return C3_WALK_CONTINUE;
}

static void save_path (Saving *self, const char *path);

/* A write changes a file under all its names. One walk is enough, as making a link saves both of them. */
static void
save_other_names (Saving *self, gpointer inode)
{
  C3Saver *saver = self->saver;
  if (saver->hard_links == NULL)
    {
      saver->hard_links = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_ptr_array_unref);
      const gint64 deadline = saver->options.deadline != 0 ? saver->options.deadline : G_MAXINT64;
      c3_walk (&(C3Walk){ find_hard_link, .data = self, .deadline = deadline }, self->project, NULL);
    }
  /* They stay saved, as the outcome of such a file is noted only at the end. */
  g_autoptr (GPtrArray) paths = NULL;
  g_hash_table_steal_extended (saver->hard_links, inode, NULL, (gpointer *) &paths);
  for (guint i = 0; paths != NULL && i < paths->len; i++)
    save_path (self, paths->pdata[i]);
}

static guint32
foresee (const C3CallText *text, const C3Look *look)
{
  if (text->new_text == NULL)
    return 0;
  g_autoptr (GString) before = look->fd >= 0 && text->old_text != NULL
                                   ? c3_fd_read (look->fd, look->path, C3_UNDO_MAX_TEXT_SIZE, NULL)
                                   : NULL;
  g_autofree char *after = c3_call_text_apply (text, before);
  return after != NULL && strlen (after) <= C3_UNDO_MAX_TEXT_SIZE
             ? c3_text_hash_add (0, after, strlen (after))
             : 0;
}

static void
save_path (Saving *self, const char *path)
{
  C3Saver *saver = self->saver;
  const C3Unnoted *known = renew (saver, path);
  if (known != NULL)
    {
      self->is_whole &= !known->is_lost;
      return;
    }

  g_auto (C3Look) look = C3_LOOK_INIT;
  g_autoptr (GError) error = NULL;
  if (!c3_look_at (&look, &self->cursor, path, &error))
    {
      warn (self, path, error);
      return;
    }
  if (is_generated_folder (saver, self->project, &look))
    return;
  if (!c3_look_is_open_to_agents (&look, self->policy))
    {
      self->is_whole &= look.state.mode == 0;
      return;
    }
  g_autofree char *folder = look.lacks_folder ? g_path_get_dirname (path) : NULL;
  if (folder != NULL && strlen (folder) > strlen (self->project))
    save_path (self, folder);

  c3_look_measure (&look);
  const C3UndoRecord record = { .project_length = (guint) strlen (self->project),
                                .call = saver->call,
                                .announced = foresee (&saver->options.text, &look) };
  const gboolean is_saved = c3_journal_save (c3_saver_get_journal (saver, self->policy), &look, record,
                                             keeps_repository (self), &error);
  if (!is_saved)
    warn (self, path, error);
  await_outcome (saver, path, !is_saved);
  if (S_ISREG (look.info.st_mode) && look.info.st_nlink > 1)
    save_other_names (self, GSIZE_TO_POINTER (look.info.st_ino));
}

static gboolean
is_late (const Saving *self, GError **error)
{
  const gint64 deadline = self->saver->options.deadline;
  return deadline != 0 && g_get_monotonic_time () > deadline
         && !c3_fail (error, C3_ERROR_TIMED_OUT,
                      _ ("The hook ran out of time, because there are too many files to save"));
}

/* A repository that goes or comes as a whole is work like any other. */
static gboolean
is_left_out (const Saving *self, const char *folder)
{
  return g_str_has_suffix (folder, "/.git")
             ? self->decision->op == C3_OP_WRITE
             : c3_generated_has (self->saver->generated, self->project, folder);
}

static C3WalkStep
visit (const C3Entry *entry, gpointer data)
{
  Saving *self = data;
  g_autofree char *path = c3_path_join (get_top (self->decision), entry->relative);
  g_autoptr (GError) error = NULL;
  if (entry->type == C3_FILE_FOLDER && is_left_out (self, path))
    return C3_WALK_PRUNE;
  if (is_late (self, &error))
    {
      warn (self, get_top (self->decision), error);
      return C3_WALK_STOP;
    }
  save_path (self, path);
  return C3_WALK_CONTINUE;
}

static void
meet_closed (const char *folder, gpointer data)
{
  g_autoptr (GError) error = g_error_new_literal (C3_ERROR, C3_ERROR_FAILED, _ ("c3 cannot read it"));
  warn (data, folder, error);
}

static void
save_decision (Saving *self)
{
  const C3Decision *decision = self->decision;
  const char *top = get_top (decision);
  g_autoptr (GError) error = NULL;
  if (decision->tree != NULL && strcmp (top, self->project) != 0
      && c3_generated_has (self->saver->generated, self->project, top))
    return;
  if (!is_late (self, &error))
    save_path (self, top);
  /* A transfer changes the places where the source's files land. */
  if (error == NULL && decision->tree != NULL)
    c3_walk (&(C3Walk){ visit, .data = self, .deadline = G_MAXINT64, .meet_closed = meet_closed },
             decision->source != NULL ? decision->source : top, &error);
  if (error != NULL)
    warn (self, top, error);
}

GPtrArray *
c3_saver_save (C3Saver *self, C3Policy *policy, const GPtrArray *decisions, GError **warning)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  const gboolean is_enabled = c3_policy_get_setting (policy, NULL, C3_SETTING_UNDO_ENABLED) != 0;
  const guint64 serial = self->serial;
  g_autoptr (GPtrArray) taken = g_ptr_array_new ();
  g_autoptr (GPtrArray) lost = g_ptr_array_new ();
  Saving saving = { self, policy, .cursor = { .fd = -1, .opener = self->options.opener },
                    .warning = warning };
  for (guint i = 0; i < decisions->len; i++)
    {
      saving.decision = decisions->pdata[i];
      if ((saving.project = find_project (self, policy, saving.decision)) == NULL)
        continue;
      if ((saving.is_whole = is_enabled))
        save_decision (&saving);
      g_ptr_array_add (taken, decisions->pdata[i]);
      if (!saving.is_whole)
        g_ptr_array_add (lost, decisions->pdata[i]);
    }
  c3_folder_cursor_clear (&saving.cursor);

  g_autoptr (GError) error = NULL;
  if (self->journal == NULL || c3_journal_commit (self->journal, &error) || taken->len == 0)
    return g_steal_pointer (&lost);
  warn (&saving, get_top (taken->pdata[0]), error);
  GHashTableIter iter;
  g_hash_table_iter_init (&iter, self->unnoted);
  for (C3Unnoted *unnoted; g_hash_table_iter_next (&iter, NULL, (gpointer *) &unnoted);)
    unnoted->is_lost |= unnoted->serial > serial;
  return g_steal_pointer (&taken);
}
