#include "sandbox/broker/perform/checkouts.h"

#include "sandbox/broker/judge/invocation.h"
#include "sandbox/broker/perform/checkout-step.h"

#include <fcntl.h>
#include <string.h>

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
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL) },
    .transactions = g_ptr_array_new_with_free_func ((GDestroyNotify) c3_transaction_free),
    .settled = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free),
  };
  return g_memdup2 (&self, sizeof self);
}

static void
count (C3Checkouts *self)
{
  int n_unsettled = 0;
  for (guint i = 0; i < self->transactions->len; i++)
    n_unsettled += c3_transaction_is_unsettled (self->transactions->pdata[i]);
  g_atomic_int_set (&self->n_unsettled, n_unsettled);
  g_atomic_int_set (&self->n_transactions, self->transactions->len);
}

static void
end (C3Checkouts *self, guint index)
{
  C3Transaction *transaction = self->transactions->pdata[index];
  /* As when it was killed. */
  if (c3_transaction_is_unsettled (transaction))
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
                                g_strdup (g_hash_table_lookup (self->settled, path->data)),
                                g_hash_table_contains (self->referee.changed_rules, path->data) };
      g_array_append_val (self->referee.context->notices, notice);
    }
  g_hash_table_unref (self->settled);
  g_hash_table_unref (self->referee.former_configs);
  g_hash_table_unref (self->referee.changed_rules);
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
      if (c3_transaction_is_unsettled (transaction) && !job->is_alone)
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
  static const char *const commands[] = { "am",        "checkout", "cherry-pick", "merge",   "pull",
                                          "read-tree", "rebase",   "reset",       "restore", "revert",
                                          "stash",     "switch",   NULL };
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
  C3Transaction *transaction = changes ? find (self, job->trap.thread, may_begin_one) : NULL;
  /* Any step may end in a rollback. */
  int result = C3_AGAIN_ALONE;
  if (transaction != NULL && job->is_alone)
    result = c3_checkout_take_step (transaction, &self->referee, job, perform);
  count (self);
  g_clear_pointer (&locker, g_mutex_locker_free);
  return transaction != NULL ? result : perform (job);
}
