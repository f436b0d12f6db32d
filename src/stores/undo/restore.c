#include "stores/undo/restore.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/os/folder.h"
#include "stores/undo/committed.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define DRAFT_PREFIX ".c3-undo-"
#define DRAFT_SIZE (sizeof DRAFT_PREFIX + 8)
/* Ext4 writes a file to the disk when it is renamed over another. That helps after a power cut, but takes
 * many times as long, so further files trade places with their drafts instead. */
#define MAX_RENAMED 100

typedef struct
{
  const C3Session *session;
  C3Fd data;
  C3Committed *committed;
  C3FolderCursor cursor;
  uid_t user;
  gid_t group;
  guint n_replaced;
} Restorer;

static Restorer
make_restorer (const C3Session *session)
{
  g_autofree char *data = g_strconcat (session->name, C3_DATA_SUFFIX, NULL);
  return (Restorer){ session,
                     open (data, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC),
                     c3_committed_new (),
                     C3_FOLDER_CURSOR_INIT,
                     geteuid (),
                     getegid () };
}

static void
clear_restorer (Restorer *self)
{
  c3_fd_clear (&self->data);
  c3_committed_free (self->committed);
  c3_folder_cursor_clear (&self->cursor);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Restorer, clear_restorer)

/* Planning. */

static gboolean
changes_kind (const C3Change *change)
{
  return S_ISDIR (change->before.mode) != S_ISDIR (change->after.mode);
}

/* An undo opens a folder to its owner while it works there, and may have been cut short. */
static C3StepState
assess_folder (const C3Change *change, mode_t now)
{
  if (!S_ISDIR (change->after.mode))
    return !S_ISDIR (change->before.mode) ? C3_STEP_CHANGED_SINCE
           : (now & ALLPERMS) == S_IRWXU  ? C3_STEP_READY
                                          : C3_STEP_NEEDLESS;
  return changes_kind (change) || now == change->after.mode || now == (change->after.mode | S_IRWXU)
             ? C3_STEP_READY
             : C3_STEP_CHANGED_SINCE;
}

static C3StepState
assess (const C3Change *change, const C3Look *look, gboolean forces)
{
  const C3FileState *before = &change->before;
  const C3FileState *now = &look->state;
  if (c3_file_state_equal (now, before))
    return c3_file_state_equal (before, &change->after) ? C3_STEP_CHANGED_SINCE : C3_STEP_NEEDLESS;
  const gboolean is_half_done = now->mode == 0 && changes_kind (change) && !look->lacks_folder;
  const C3StepState state = forces && !S_ISDIR (now->mode) ? C3_STEP_READY
                            : change->is_doubtful          ? C3_STEP_CHANGED_SINCE
                            : S_ISDIR (now->mode)          ? assess_folder (change, now->mode)
                            : is_half_done || c3_file_state_equal (now, &change->after)
                                ? C3_STEP_READY
                                : C3_STEP_CHANGED_SINCE;
  const gboolean can_make = c3_file_state_has_content (before)
                                ? change->content != C3_CONTENT_NOWHERE
                                : before->mode == 0 || S_ISDIR (before->mode) || S_ISFIFO (before->mode);
  return state == C3_STEP_READY && !can_make ? C3_STEP_UNSAVED : state;
}

static void
fail_step (C3UndoStep *self, GError *error)
{
  self->state = C3_STEP_FAILED;
  self->problem = g_strdup (error->message);
  g_error_free (error);
}

static void
clear_step (C3UndoStep *self)
{
  g_free (self->problem);
}

GArray *
c3_undo_plan (const GPtrArray *changes, gboolean forces)
{
  GArray *steps = g_array_sized_new (FALSE, TRUE, sizeof (C3UndoStep), changes->len);
  g_array_set_clear_func (steps, (GDestroyNotify) clear_step);
  g_auto (C3FolderCursor) cursor = C3_FOLDER_CURSOR_INIT;
  for (guint i = 0; i < changes->len; i++)
    {
      const C3Change *change = changes->pdata[i];
      C3UndoStep step = { change };
      g_auto (C3Look) look = C3_LOOK_INIT;
      GError *error = NULL;
      if (c3_look_at (&look, &cursor, change->path, &error))
        {
          c3_look_measure (&look);
          step = (C3UndoStep){ change, assess (change, &look, forces), NULL, look.info, look.state };
        }
      else
        fail_step (&step, error);
      g_array_append_val (steps, step);
    }
  return steps;
}

/* Contents. */

static gboolean
fail_damaged (const Restorer *self, GError **error)
{
  return c3_fail (error, C3_ERROR_INVALID, _ ("The saved copy in %s%s is damaged"), self->session->name,
                  C3_DATA_SUFFIX);
}

static GString *
read_content (Restorer *self, const C3Change *change, GError **error)
{
  const C3FileState *state = &change->before;
  if (change->content == C3_CONTENT_IN_GIT)
    return c3_committed_read (self->committed, change->path, change->project_length, state, error);
  g_autoptr (GString) content =
      g_string_set_size (g_string_new (NULL), MIN (state->size, C3_UNDO_MAX_FILE_SIZE));
  char digest[C3_DIGEST_LENGTH + 1] = "";
  if (pread (self->data, content->str, content->len, change->content) == state->size)
    c3_content_digest (content->str, content->len, digest);
  return strcmp (digest, state->digest) == 0 || fail_damaged (self, error) ? g_steal_pointer (&content)
                                                                           : NULL;
}

GString *
c3_undo_read_before (const C3Session *session, const C3Change *change, GError **error)
{
  g_auto (Restorer) restorer = make_restorer (session);
  return read_content (&restorer, change, error);
}

static gboolean
fail_to_write (GError **error)
{
  return c3_fail_errno (error, _ ("c3 cannot write it"));
}

static gboolean
write_content (Restorer *self, const C3Change *change, int fd, GError **error)
{
  if (change->content == C3_CONTENT_IN_GIT)
    {
      g_autoptr (GString) content = read_content (self, change, error);
      return content != NULL && (c3_fd_write (fd, content->str, content->len) || fail_to_write (error));
    }
  char digest[C3_DIGEST_LENGTH + 1] = "";
  if (!c3_content_pass (self->data, change->content, change->before.size, fd, digest, NULL)
      && errno != ENODATA && errno != EBADF)
    return fail_to_write (error);
  return strcmp (digest, change->before.digest) == 0 || fail_damaged (self, error);
}

/* The steps. */

/* Only root may give a file away, so a failure is no news. */
static void
give_back (const Restorer *self, const char *name, const C3FileState *state)
{
  G_GNUC_UNUSED const int ignored =
      state->owner != self->user || state->group != self->group
          ? fchownat (self->cursor.fd, name, state->owner, state->group, AT_SYMLINK_NOFOLLOW)
          : 0;
}

/* The name is the same each time, so that the next undo removes what a killed one has left. */
static void
name_draft (const char *name, char draft[DRAFT_SIZE])
{
  g_snprintf (draft, DRAFT_SIZE, DRAFT_PREFIX "%08x", g_str_hash (name));
}

static void
remove_draft (C3FolderCursor *cursor, const char *path)
{
  const char *name = c3_folder_cursor_enter (cursor, path);
  if (name == NULL)
    return;
  char draft[DRAFT_SIZE];
  name_draft (name, draft);
  unlinkat (cursor->fd, draft, 0);
}

static gboolean
make_draft (Restorer *self, const C3Change *change, const char *draft, GError **error)
{
  const C3FileState *state = &change->before;
  const int folder = self->cursor.fd;
  if (!S_ISREG (state->mode))
    {
      g_autoptr (GString) target = S_ISLNK (state->mode) ? read_content (self, change, error) : NULL;
      if (S_ISLNK (state->mode) && target == NULL)
        return FALSE;
      if (target != NULL ? symlinkat (target->str, folder, draft) != 0
                         : mkfifoat (folder, draft, 0) != 0
                               || fchmodat (folder, draft, state->mode & ALLPERMS, AT_SYMLINK_NOFOLLOW) != 0)
        return fail_to_write (error);
      give_back (self, draft, state);
      return TRUE;
    }
  g_auto (C3Fd) fd = openat (folder, draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (fd < 0)
    return fail_to_write (error);
  give_back (self, draft, state);
  return write_content (self, change, fd, error)
         && ((fchmod (fd, state->mode & ALLPERMS) == 0 && close (g_steal_fd (&fd)) == 0)
             || fail_to_write (error));
}

/* A last look, right before the name is replaced or removed. */
static gboolean
is_untouched (const Restorer *self, C3UndoStep *step, const char *name)
{
  struct stat info = { 0 };
  fstatat (self->cursor.fd, name, &info, AT_SYMLINK_NOFOLLOW);
  if (!c3_is_same_version (&info, &step->info))
    step->state = C3_STEP_CHANGED_SINCE;
  return step->state == C3_STEP_READY;
}

/* A folder may have gone without a word to c3, as git removes those that it has emptied. */
static const char *
enter_or_make (C3FolderCursor *cursor, const char *path)
{
  const char *name = c3_folder_cursor_enter (cursor, path);
  if (name != NULL || errno != ENOENT)
    return name;
  g_autofree char *folder = g_path_get_dirname (path);
  name = enter_or_make (cursor, folder);
  return name != NULL && mkdirat (cursor->fd, name, ACCESSPERMS) == 0 ? c3_folder_cursor_enter (cursor, path)
                                                                      : NULL;
}

static gboolean
set_mode (Restorer *self, const C3UndoStep *step, mode_t mode, GError **error)
{
  const char *name = c3_folder_cursor_enter (&self->cursor, step->change->path);
  return (name != NULL && fchmodat (self->cursor.fd, name, mode & ALLPERMS, AT_SYMLINK_NOFOLLOW) == 0)
         || fail_to_write (error);
}

static gboolean
open_folder (Restorer *self, C3UndoStep *step, GError **error)
{
  const mode_t mode = step->now.mode;
  return !S_ISDIR (mode) || (mode & S_IRWXU) == S_IRWXU || set_mode (self, step, mode | S_IRWXU, error);
}

static gboolean
remove_new (Restorer *self, C3UndoStep *step, GError **error)
{
  const mode_t wanted = step->change->before.mode;
  const gboolean is_folder = S_ISDIR (step->now.mode);
  if (step->now.mode == 0 || (wanted != 0 && S_ISDIR (wanted) == is_folder))
    return TRUE;
  const char *name = c3_folder_cursor_enter (&self->cursor, step->change->path);
  if (name != NULL && !is_untouched (self, step, name))
    return TRUE;
  if (name != NULL && unlinkat (self->cursor.fd, name, is_folder ? AT_REMOVEDIR : 0) == 0)
    {
      step->info = (struct stat){ 0 };
      step->now = (C3FileState){ 0 };
      return TRUE;
    }
  if (errno != ENOTEMPTY && errno != EEXIST)
    return c3_fail_errno (error, _ ("c3 cannot remove it"));
  step->state = wanted == 0 ? C3_STEP_KEPT : C3_STEP_CHANGED_SINCE;
  return (step->now.mode & S_IRWXU) == S_IRWXU || set_mode (self, step, step->now.mode, error);
}

static gboolean
put_back (Restorer *self, C3UndoStep *step, GError **error)
{
  const C3Change *change = step->change;
  if (change->before.mode == 0 || S_ISDIR (step->now.mode))
    return TRUE;
  const char *name = enter_or_make (&self->cursor, change->path);
  const int folder = self->cursor.fd;
  if (name == NULL && errno == ENOTDIR)
    return c3_fail (error, C3_ERROR_REFUSED, _ ("Its parent folder has been replaced by a link or a file"));
  if (name == NULL || (S_ISDIR (change->before.mode) && mkdirat (folder, name, S_IRWXU) != 0))
    return fail_to_write (error);
  if (S_ISDIR (change->before.mode))
    {
      give_back (self, name, &change->before);
      return TRUE;
    }

  char draft[DRAFT_SIZE];
  name_draft (name, draft);
  unlinkat (folder, draft, 0);
  if (make_draft (self, change, draft, error) && is_untouched (self, step, name)
      && !(step->now.mode != 0 && ++self->n_replaced > MAX_RENAMED
           && c3_folder_exchange (folder, draft, name))
      && (renameat (folder, draft, folder, name) == 0 || fail_to_write (error)))
    return TRUE;
  unlinkat (folder, draft, 0);
  return *error == NULL;
}

static gboolean
conclude (Restorer *self, C3UndoStep *step, GError **error)
{
  if (S_ISDIR (step->change->before.mode) && !set_mode (self, step, step->change->before.mode, error))
    return FALSE;
  step->state = C3_STEP_DONE;
  step->now = step->change->before;
  return TRUE;
}

typedef gboolean (*Pass) (Restorer *self, C3UndoStep *step, GError **error);

/* A file can have been changed in a read-only folder. That is opened for the one step. */
static gboolean
take (Restorer *self, Pass pass, C3UndoStep *step, GError **error)
{
  struct stat info;
  if (pass (self, step, error))
    return TRUE;
  g_auto (C3Fd) folder = g_steal_fd (&self->cursor.fd);
  c3_folder_cursor_clear (&self->cursor);
  if (fstat (folder, &info) != 0 || (info.st_mode & S_IWUSR) != 0
      || fchmodat (folder, ".", (info.st_mode & ALLPERMS) | S_IWUSR, 0) != 0)
    return FALSE;
  g_clear_error (error);
  const gboolean is_taken = pass (self, step, error);
  const gboolean is_closed = fchmodat (folder, ".", info.st_mode & ALLPERMS, 0) == 0;
  return is_taken && (is_closed || fail_to_write (error));
}

static void
save_present (C3UndoStep *step, C3FolderCursor *cursor, C3Journal *journal, C3Policy *policy)
{
  g_auto (C3Look) look = C3_LOOK_INIT;
  GError *error = NULL;
  if (!c3_look_at (&look, cursor, step->change->path, &error))
    fail_step (step, error);
  else if (!c3_is_same_version (&look.info, &step->info) || look.state.changed_at != step->now.changed_at)
    step->state =
        S_ISDIR (look.state.mode) && S_ISDIR (step->now.mode) ? C3_STEP_READY : C3_STEP_CHANGED_SINCE;
  if (step->state == C3_STEP_READY && c3_file_state_has_content (&look.state)
      && !c3_look_is_open_to_agents (&look, policy))
    step->state = C3_STEP_DENIED;
  if (step->state != C3_STEP_READY)
    return;
  look.state = step->now;
  if (c3_journal_save (journal, &look, (C3UndoRecord){ .project_length = step->change->project_length },
                       FALSE, &error))
    return;
  g_prefix_error (&error, "%s ", _ ("Its current content cannot be saved."));
  fail_step (step, error);
}

gboolean
c3_undo_perform (GArray *steps, const C3Session *session, C3Journal *journal, C3Policy *policy,
                 GError **error)
{
  static const struct
  {
    Pass pass;
    gboolean is_bottom_up;
  } passes[] = { { open_folder }, { remove_new, TRUE }, { put_back }, { conclude, TRUE } };

  g_auto (Restorer) self = make_restorer (session);
  for (guint i = 0; i < steps->len; i++)
    if (C3_STEP_AT (steps, i)->state == C3_STEP_NEEDLESS)
      remove_draft (&self.cursor, C3_STEP_AT (steps, i)->change->path);
    else if (C3_STEP_AT (steps, i)->state == C3_STEP_READY)
      save_present (C3_STEP_AT (steps, i), &self.cursor, journal, policy);
  if (!c3_journal_commit (journal, error))
    return FALSE;

  for (gsize pass = 0; pass < G_N_ELEMENTS (passes); pass++)
    {
      c3_folder_cursor_clear (&self.cursor);
      for (guint i = 0; i < steps->len; i++)
        {
          C3UndoStep *step = C3_STEP_AT (steps, passes[pass].is_bottom_up ? steps->len - 1 - i : i);
          GError *failure = NULL;
          if (step->state == C3_STEP_READY && !take (&self, passes[pass].pass, step, &failure))
            fail_step (step, failure);
        }
    }

  gboolean is_finished = TRUE;
  for (guint i = 0; i < steps->len; i++)
    {
      const C3UndoStep *step = C3_STEP_AT (steps, i);
      c3_journal_add (journal, C3_RECORD_AFTER, step->change->path, &step->now);
      is_finished &= step->state != C3_STEP_FAILED;
    }
  if (is_finished)
    c3_journal_add (journal, C3_RECORD_FINISHED, "", &(C3FileState){ 0 });
  /* If this fails, the next undo takes it for one that was cut short, and finds nothing left to do. */
  c3_journal_commit (journal, NULL);
  return TRUE;
}
