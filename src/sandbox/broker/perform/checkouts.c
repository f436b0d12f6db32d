#include "sandbox/broker/perform/checkouts.h"

#include "base/path.h"
#include "sandbox/broker/checkout/transaction.h"
#include "sandbox/broker/judge/invocation.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#define MAX_TRANSACTIONS 256

struct C3Checkouts
{
  C3Referee referee;
  GMutex mutex;
  GPtrArray *transactions;
  int n_transactions;  /* Atomic: it spares every call the mutex. */
  int n_unsettled;     /* Atomic: those of them that have proposals. */
  GHashTable *settled; /* As a transaction's, for all that have ended. */
};

C3Checkouts *
c3_checkouts_new (const C3RunContext *context, C3Judge *judge)
{
  const C3Checkouts self = {
    { context, judge, c3_commits_new (context->provenance, context->plan->git_folder),
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL) },
    .transactions = g_ptr_array_new_with_free_func ((GDestroyNotify) c3_transaction_free),
    .settled = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free),
  };
  return g_memdup2 (&self, sizeof self);
}

static gboolean
is_unsettled (const C3Transaction *transaction)
{
  return g_hash_table_size (transaction->proposals) > 0;
}

static void
count (C3Checkouts *self)
{
  int n_unsettled = 0;
  for (guint i = 0; i < self->transactions->len; i++)
    n_unsettled += is_unsettled (self->transactions->pdata[i]);
  g_atomic_int_set (&self->n_unsettled, n_unsettled);
  g_atomic_int_set (&self->n_transactions, self->transactions->len);
}

static void
end (C3Checkouts *self, guint index)
{
  C3Transaction *transaction = self->transactions->pdata[index];
  /* As when it was killed. */
  if (is_unsettled (transaction))
    c3_transaction_roll_back (transaction, &self->referee);
  GHashTableIter iter;
  g_hash_table_iter_init (&iter, transaction->settled);
  for (gpointer path, rule; g_hash_table_iter_next (&iter, &path, &rule);)
    g_hash_table_insert (self->settled, g_strdup (path), g_strdup (rule));
  g_ptr_array_remove_index (self->transactions, index);
}

void
c3_checkouts_finish (C3Checkouts *self)
{
  while (self->transactions->len > 0)
    end (self, 0);
  g_autoptr (GList) paths = g_list_sort (g_hash_table_get_keys (self->settled), (GCompareFunc) strcmp);
  for (const GList *path = paths; path != NULL; path = path->next)
    {
      struct stat info;
      const C3Notice notice = { lstat (path->data, &info) == 0 ? C3_NOTICE_CHECKED_OUT
                                                               : C3_NOTICE_CHECKOUT_DELETED,
                                g_strdup (path->data),
                                g_strdup (g_hash_table_lookup (self->settled, path->data)) };
      g_array_append_val (self->referee.context->notices, notice);
    }
  g_hash_table_unref (self->settled);
  g_hash_table_unref (self->referee.former_configs);
  g_ptr_array_unref (self->transactions);
  c3_commits_free (self->referee.commits);
  g_free (self);
}

/* Ends those whose git has ended. Returns FALSE if that needs the tree to itself. */
static gboolean
sweep (C3Checkouts *self, const C3Job *job)
{
  for (guint i = self->transactions->len; i-- > 0;)
    {
      const C3Transaction *transaction = self->transactions->pdata[i];
      if (!c3_process_has_ended (transaction->process))
        continue;
      if (is_unsettled (transaction) && !job->is_alone)
        return FALSE;
      end (self, i);
    }
  return TRUE;
}

/* Git takes a lock before it changes anything else, except in `git am`. */
static gboolean
may_begin (const C3Arguments *arguments)
{
  return g_str_has_suffix (arguments->file.path, ".lock")
         || g_str_has_suffix (arguments->file.path, "/rebase-apply");
}

static C3Transaction *
begin (C3Checkouts *self, pid_t process)
{
  static const char *const commands[] = { "am",    "checkout", "cherry-pick", "merge", "pull",   "rebase",
                                          "reset", "restore",  "revert",      "stash", "switch", NULL };
  g_auto (C3Invocation) invocation = c3_invocation_read (process, self->referee.context->plan);
  /* By now git has gone to the top of its checkout. */
  g_autofree char *cwd =
      c3_invocation_is_git (&invocation, commands) ? c3_invocation_get_cwd (&invocation) : NULL;
  g_auto (C3GitFolders) folders = { 0 };
  if (cwd == NULL || !c3_git_find_trusted_folders (cwd, &folders)
      || self->transactions->len == MAX_TRANSACTIONS)
    return NULL;
  g_ptr_array_add (self->transactions, c3_transaction_new (invocation.info.process, cwd));
  return self->transactions->pdata[self->transactions->len - 1];
}

/* The git commands that one starts itself are a part of it. Those of a hook are not. */
static C3Transaction *
find (C3Checkouts *self, gint64 process, gboolean may_begin_one)
{
  C3ProcessInfo info;
  if (!c3_process_read (process, &info) || strcmp (info.name, "git") != 0)
    return NULL;
  for (guint i = 0; i < self->transactions->len; i++)
    if (((const C3Transaction *) self->transactions->pdata[i])->process.pid == process)
      return self->transactions->pdata[i];
  C3Transaction *outer = find (self, info.parent, may_begin_one);
  return outer != NULL || !may_begin_one ? outer : begin (self, (pid_t) process);
}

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
  C3Query query = { &self->target, makes ? C3_OP_CREATE : C3_OP_DELETE };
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
  if (is_unsettled (transaction) && (commits || (is_on_folder && has_proposal_within (transaction, path))))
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
  if (c3_resolve (&job->trap, moves ? &arguments->new_file : &arguments->file, C3_RESOLVE_ENTRY,
                  &self->target)
          < 0
      || self->target.is_dot)
    return self->perform (job);
  if (arguments->action == C3_ACTION_REMOVE && strcmp (self->target.name, "index.lock") == 0
      && is_unsettled (self->transaction))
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

static gboolean
changes_name_or_content (const C3Arguments *arguments)
{
  if (arguments->action == C3_ACTION_OPEN)
    return (arguments->flags & (O_ACCMODE | O_TRUNC)) != 0;
  return arguments->action == C3_ACTION_MAKE_FOLDER || arguments->action == C3_ACTION_SYMLINK
         || arguments->action == C3_ACTION_REMOVE || arguments->action == C3_ACTION_RENAME;
}

int
c3_checkouts_perform (C3Checkouts *self, C3Job *job, int (*perform) (C3Job *job))
{
  const gboolean changes = changes_name_or_content (&job->arguments);
  const gboolean may_begin_one = changes && may_begin (&job->arguments);
  if (!may_begin_one && g_atomic_int_get (changes ? &self->n_transactions : &self->n_unsettled) == 0)
    return perform (job);

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  if (!sweep (self, job))
    return C3_AGAIN_ALONE;
  Step step = { &self->referee, changes ? find (self, job->trap.thread, may_begin_one) : NULL, job, perform,
                C3_TARGET_INIT };
  /* Any step may end in a rollback. */
  const int result = step.transaction == NULL ? 0 : job->is_alone ? follow (&step) : C3_AGAIN_ALONE;
  c3_target_clear (&step.target);
  count (self);
  g_clear_pointer (&locker, g_mutex_locker_free);
  return step.transaction != NULL ? result : perform (job);
}
