#include "sandbox/broker/perform/checkout-step.h"

#include "base/path.h"
#include "sandbox/broker/judge/invocation.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

typedef enum
{
  PLACE_OTHER, /* What a rollback leaves: locks, and what git has fetched or packed. */
  PLACE_STATE, /* Such as HEAD, a branch, or the state of a rebase. */
  PLACE_INDEX,
  PLACE_TREE,
} Place;

static Place
locate (const C3Transaction *transaction, const char *path)
{
  static const char *const left[] = { "objects",     "refs/remotes", "logs/refs/remotes", "refs/tags",
                                      "packed-refs", "shallow",      "FETCH_HEAD",        "config",
                                      "gc.",         "info" };
  const char *name = c3_path_below (transaction->folders.own, path);
  name = name != NULL ? name : c3_path_below (transaction->folders.common, path);
  if (name == NULL)
    return c3_path_below (transaction->checkout, path) != NULL && c3_git_below_folder (path) == NULL
               ? PLACE_TREE
               : PLACE_OTHER;
  if (g_str_has_suffix (name, ".lock") || strstr (name, "/objects/") != NULL
      || g_str_has_suffix (name, "/config"))
    return PLACE_OTHER;
  for (gsize i = 0; i < G_N_ELEMENTS (left); i++)
    if (g_str_has_prefix (name, left[i]))
      return PLACE_OTHER;
  return g_str_has_prefix (name, "index") ? PLACE_INDEX : PLACE_STATE;
}

static gboolean
has_proposal_within (const C3Transaction *transaction, const char *folder)
{
  GHashTableIter iter;
  g_hash_table_iter_init (&iter, transaction->proposals);
  for (gpointer path; g_hash_table_iter_next (&iter, &path, NULL);)
    if (c3_path_below (folder, path) != NULL)
      return TRUE;
  return FALSE;
}

/* One call of a transaction. */
typedef struct
{
  C3Referee *referee;
  C3Transaction *transaction;
  C3Job *job;
  int (*perform) (C3Job *job);
  C3Target target; /* For a rename, the new name. */
  Place place;
} Step;

static int
propose (Step *self)
{
  C3Job *job = self->job;
  const char *path = self->target.names.real;
  int status = c3_job_check_owner (job, &self->target, self->target.object < 0 ? C3_OP_CREATE : C3_OP_DELETE);
  if (status < 0)
    return status;
  if (job->arguments.action == C3_ACTION_REMOVE)
    return c3_transaction_propose (self->transaction, path, 0, NULL, job->trap.thread);
  if (job->arguments.action == C3_ACTION_OPEN)
    return c3_transaction_propose (self->transaction, path,
                                   S_IFREG | (job->arguments.mode & ~c3_trap_get_umask (&job->trap)), NULL,
                                   job->trap.thread);
  /* Git looks at a new link at once. */
  status = c3_transaction_propose (self->transaction, path, S_IFLNK, job->arguments.text, job->trap.thread);
  return status < 0 ? status : c3_transaction_settle (self->transaction, self->referee, &self->job->hold);
}

/* Git never changes a file of the tree in place: it deletes the old one, and makes a new one. */
static gboolean
is_proposal (const Step *self)
{
  const C3Arguments *arguments = &self->job->arguments;
  const C3Target *target = &self->target;
  const C3Version *earlier = g_hash_table_lookup (self->transaction->proposals, target->names.real);
  const gboolean is_link = arguments->action == C3_ACTION_SYMLINK;
  const gboolean makes = is_link || (arguments->action == C3_ACTION_OPEN && (arguments->flags & O_EXCL) != 0);
  const gboolean deletes = arguments->action == C3_ACTION_REMOVE && (arguments->flags & AT_REMOVEDIR) == 0;
  if (self->place != PLACE_TREE || earlier != NULL)
    return earlier != NULL && (makes || deletes);
  return (target->object < 0 ? makes : deletes && !S_ISDIR (target->info.st_mode))
         && c3_job_may_write (self->job, target->names.real)
         && c3_judge_would_refuse (self->referee->judge,
                                   &(C3Query){ target, makes ? C3_OP_CREATE : C3_OP_DELETE,
                                               is_link ? C3_SPAN_LINK : C3_SPAN_FILE });
}

/* A protected folder comes and goes with its files. */
static int
perform_on_folder (Step *self)
{
  const C3Job *job = self->job;
  const gboolean makes = job->arguments.action == C3_ACTION_MAKE_FOLDER;
  C3Query query = { &self->target, makes ? C3_OP_CREATE : C3_OP_DELETE, .makes_folder = makes };
  if (self->place != PLACE_TREE || (makes ? self->target.object >= 0 : !S_ISDIR (self->target.info.st_mode))
      || !c3_judge_would_refuse (self->referee->judge, &query))
    return self->perform (self->job);

  query.proposal = &(C3Proposal){ .is_trusted = TRUE };
  const int status = c3_job_ask (self->job, &query, 1);
  if (status < 0)
    return status;
  if (!makes)
    return unlinkat (self->target.folder, self->target.name, AT_REMOVEDIR) == 0 ? 0 : -errno;
  g_ptr_array_add (self->transaction->folders_made, g_strdup (self->target.names.real));
  const mode_t mode = S_IFDIR | (job->arguments.mode & ~c3_trap_get_umask (&job->trap));
  return c3_transaction_put (&(C3Version){ mode }, self->target.names.real, self->referee);
}

/* No commit vouches for an empty folder, and one could take the place of a config. */
static void
remove_empty_folders (const Step *self)
{
  GPtrArray *made = self->transaction->folders_made;
  for (guint i = made->len; i-- > 0;)
    if (g_file_test (made->pdata[i], G_FILE_TEST_IS_DIR)
        && !g_file_test (made->pdata[i], G_FILE_TEST_IS_SYMLINK))
      c3_version_put (&(C3Version){ 0 }, made->pdata[i]);
  g_ptr_array_set_size (made, 0);
}

static int
take_step (Step *self)
{
  C3Transaction *transaction = self->transaction;
  const C3Arguments *arguments = &self->job->arguments;
  const char *path = self->target.names.real;
  if (is_proposal (self))
    return propose (self);

  const gboolean is_on_folder =
      arguments->action == C3_ACTION_MAKE_FOLDER
      || (arguments->action == C3_ACTION_REMOVE && (arguments->flags & AT_REMOVEDIR) != 0);
  const gboolean commits = self->place == PLACE_INDEX && arguments->action == C3_ACTION_RENAME;
  if (c3_transaction_is_unsettled (transaction)
      && (commits || (is_on_folder && has_proposal_within (transaction, path))))
    {
      const int status = c3_transaction_settle (transaction, self->referee, &self->job->hold);
      if (status < 0)
        return status;
      c3_target_clear (&self->target);
      self->target = (C3Target) C3_TARGET_INIT;
      const int found = c3_resolve (&self->job->trap, commits ? &arguments->new_file : &arguments->file,
                                    C3_RESOLVE_ENTRY, &self->target);
      return found < 0 ? found : take_step (self);
    }
  if (commits)
    remove_empty_folders (self);

  /* A secret is not to be copied. */
  const gboolean is_hidden =
      S_ISREG (self->target.info.st_mode)
      && c3_judge_would_refuse (self->referee->judge, &(C3Query){ &self->target, C3_OP_READ });
  const int is_first = is_hidden ? 0 : c3_transaction_save (transaction, path);
  if (is_first < 0)
    return is_first;
  const int result = is_on_folder ? perform_on_folder (self) : self->perform (self->job);
  /* A rollback may write only where the command could. */
  if (result < 0 && is_first)
    g_hash_table_remove (transaction->saved, path);
  if (result >= 0 && self->place == PLACE_TREE)
    c3_transaction_note_change (transaction, path, self->job->trap.thread);
  return result;
}

/* Git gives up for a reason of its own, except that `git restore --source` always ends so. Nothing that the
 * call could return would make that fail. */
static int
drop_index (Step *self)
{
  C3Job *job = self->job;
  g_auto (C3Invocation) invocation = c3_invocation_read (job->trap.thread, job->broker->plan);
  const gboolean is_done = g_strcmp0 (invocation.git_command, "restore") == 0;
  if (is_done && c3_transaction_settle (self->transaction, self->referee, &job->hold) == 0)
    return self->perform (job);
  if (job->hold.inquiry != NULL)
    return -EACCES;
  c3_transaction_roll_back (self->transaction, self->referee);
  const int result = self->perform (job);
  if (is_done && c3_trap_is_waiting (&job->trap))
    kill (job->trap.thread, SIGKILL);
  return result;
}

static int
follow (Step *self)
{
  C3Job *job = self->job;
  const C3Arguments *arguments = &job->arguments;
  const gboolean moves = arguments->action == C3_ACTION_RENAME;
  const int status = c3_transaction_catch_up (self->transaction, job->trap.thread);
  if (status < 0)
    {
      c3_transaction_roll_back (self->transaction, self->referee);
      return status;
    }
  if (c3_resolve (&job->trap, moves ? &arguments->new_file : &arguments->file, C3_RESOLVE_ENTRY,
                  &self->target)
          < 0
      || self->target.is_dot)
    return self->perform (job);
  if (arguments->action == C3_ACTION_REMOVE && strcmp (self->target.name, "index.lock") == 0
      && c3_transaction_is_unsettled (self->transaction))
    return drop_index (self);
  if ((self->place = locate (self->transaction, self->target.names.real)) == PLACE_OTHER)
    return self->perform (job);
  if (self->transaction->has_failed)
    return -EACCES;

  const int result = take_step (self);
  if ((result == -EACCES || result == -ENOSPC || result == -EDQUOT) && job->hold.inquiry == NULL)
    c3_transaction_roll_back (self->transaction, self->referee);
  return result;
}

int
c3_checkout_take_step (C3Transaction *transaction, C3Referee *referee, C3Job *job,
                       int (*perform) (C3Job *job))
{
  Step step = { referee, transaction, job, perform, C3_TARGET_INIT };
  const int result = follow (&step);
  c3_target_clear (&step.target);
  return result;
}
