#include "sandbox/broker/perform/job.h"

#include "base/path.h"
#include "sandbox/broker/perform/checkouts.h"
#include "sandbox/plan/remedy.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static const struct
{
  int (*perform) (C3Job *job);
  gboolean stops_tree; /* No other call may run beside it. */
} actions[C3_N_ACTIONS] = {
  [C3_ACTION_OPEN] = { c3_perform_open },           [C3_ACTION_MAKE_FOLDER] = { c3_perform_make },
  [C3_ACTION_MAKE_NODE] = { c3_perform_make },      [C3_ACTION_SYMLINK] = { c3_perform_make },
  [C3_ACTION_LINK] = { c3_perform_link },           [C3_ACTION_REMOVE] = { c3_perform_remove },
  [C3_ACTION_RENAME] = { c3_perform_rename, TRUE }, [C3_ACTION_TRUNCATE] = { c3_perform_change },
  [C3_ACTION_SET_MODE] = { c3_perform_change },     [C3_ACTION_SET_OWNER] = { c3_perform_change },
  [C3_ACTION_SET_TIMES] = { c3_perform_change },    [C3_ACTION_SET_XATTR] = { c3_perform_change },
  [C3_ACTION_REMOVE_XATTR] = { c3_perform_change }, [C3_ACTION_BIND] = { c3_perform_bind, TRUE },
  [C3_ACTION_CONNECT] = { c3_perform_connect },     [C3_ACTION_LISTEN] = { c3_perform_listen },
  [C3_ACTION_DESCRIBE] = { c3_perform_describe },
};

static int
perform (C3Job *self, gboolean is_alone)
{
  C3Broker *broker = self->broker;
  self->is_alone = is_alone;
  if (is_alone)
    pthread_rwlock_wrlock (&broker->tree_lock);
  else
    pthread_rwlock_rdlock (&broker->tree_lock);
  c3_git_files_settle (broker->git_files);
  const int result = c3_checkouts_perform (broker->checkouts, self, actions[self->arguments.action].perform);
  pthread_rwlock_unlock (&broker->tree_lock);
  return result;
}

static void
hand_over (C3Job *self, int fd)
{
  const int flags = self->arguments.flags;
  const gboolean may_linger = (flags & (O_ACCMODE | O_CREAT)) == O_RDONLY
                              && (S_ISREG (self->opened.st_mode) || S_ISDIR (self->opened.st_mode));
  GMutex *lock = &self->broker->handovers[self->opened.st_ino % C3_N_HANDOVER_LOCKS];
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (lock);
  if (!may_linger)
    g_clear_pointer (&locker, g_mutex_locker_free);
  c3_trap_answer_with_fd (&self->trap, fd, (flags & O_CLOEXEC) != 0, !may_linger);
}

void
c3_job_run (C3Job *self)
{
  const int status = c3_decode (&self->arguments, &self->trap);
  self->hold = (C3Hold){ self->trap.thread };
  if (status == 0)
    c3_job_finish (self);
  else
    c3_trap_answer (&self->trap, status);
}

void
c3_job_finish (C3Job *self)
{
  int result = perform (self, actions[self->arguments.action].stops_tree);
  if (result == C3_AGAIN_ALONE)
    result = perform (self, TRUE);
  /* What seems absent in a hidden home is mostly a settings file that a program looks for. */
  g_autoptr (C3Decision) refusal = g_steal_pointer (&self->hold.refusal);
  if (refusal != NULL && result != -ENOENT && self->broker->context->tells_agents)
    c3_teller_tell (self->broker->teller, &self->trap, refusal);
  if (self->hold.inquiry != NULL)
    c3_job_await_approval (self);
  else if (result >= 0 && self->arguments.action == C3_ACTION_OPEN)
    hand_over (self, result);
  else if (result != C3_ANSWERED)
    c3_trap_answer (&self->trap, result);
}

mode_t
c3_job_borrow_umask (C3Job *self)
{
  const mode_t callers = c3_trap_get_umask (&self->trap);
  if (!self->has_own_fs)
    g_mutex_lock (&self->broker->umask_mutex);
  return umask (callers);
}

void
c3_job_return_umask (C3Job *self, mode_t own)
{
  if (self->has_own_fs)
    return;
  const int failure = errno;
  umask (own);
  g_mutex_unlock (&self->broker->umask_mutex);
  errno = failure;
}

gboolean
c3_job_may_write (const C3Job *self, const char *path)
{
  const C3Plan *plan = self->broker->plan;
  return c3_places_find (plan->writable, path) != NULL || c3_places_find (plan->shared, path) != NULL;
}

static C3Remedy
find_remedy (const C3Job *self, C3Op op, const C3Target *target)
{
  const C3Arguments *call = &self->arguments;
  const C3Plan *plan = self->broker->plan;
  const char *path = target->names.real;
  /* The run can already make a draft beside a file in /tmp. */
  const C3Place *shared = c3_places_find (plan->shared, path);
  if (op == C3_OP_WRITE && shared != NULL && strchr (c3_path_below (shared->path, path), '/') == NULL)
    return (C3Remedy){ C3_REMEDY_GRANT_WRITE, g_strdup (path) };
  if (call->action == C3_ACTION_MAKE_FOLDER)
    return (call->mode & ACCESSPERMS) == S_IRWXU ? c3_remedy_for_private_folder (plan, path)
                                                 : c3_remedy_for_place (plan, op, path, C3_FILE_FOLDER);
  const gboolean takes_existing = call->action == C3_ACTION_OPEN && (call->flags & O_EXCL) == 0;
  return c3_remedy_for_place (plan, op, path,
                              op != C3_OP_CREATE || takes_existing ? target->names.type : C3_FILE_REGULAR);
}

/* Only where the flag would help: the user has to be able to write there. */
static void
note_outside (C3Job *self, C3Op op, const C3Target *target)
{
  const char *path = target->names.real;
  if (target->is_nameless || c3_places_find (self->broker->plan->writable, path) != NULL
      || g_str_has_prefix (path, "/proc/") || g_str_has_prefix (path, "/sys/"))
    return;
  g_autofree char *folder = g_path_get_dirname (path);
  if (access (op == C3_OP_WRITE ? path : folder, W_OK) != 0)
    return;
  c3_judge_note (self->broker->judge, c3_decision_new_outside (op, path, find_remedy (self, op, target)),
                 &self->hold);
}

int
c3_job_refuse_outside (C3Job *self, C3Op op, const C3Target *target)
{
  if (op == C3_OP_CREATE && c3_profile_is_probe (target->names.real))
    return -EROFS;
  note_outside (self, op, target);
  return -EACCES;
}

int
c3_job_conclude (C3Job *self, long returned, C3Op op, const C3Target *target)
{
  const int result = returned >= 0 ? (int) returned : -errno;
  self->n_changes += result >= 0;
  return result == -EACCES ? c3_job_refuse_outside (self, op, target) : result;
}

/* Another program's temporary file is left to the caller, in *@read_only. */
static int
check_owner (C3Job *self, const C3Query *query, const C3Query **read_only)
{
  const C3Broker *broker = self->broker;
  const C3Op op = query->op;
  const char *path = query->target->names.real;
  const C3Owner owner = c3_ownership_check (broker->ownership, query);
  C3Remedy remedy;
  if (c3_terminals_is_foreign (broker->terminals, &self->trap, broker->plan, query->target))
    remedy = (C3Remedy){ C3_REMEDY_GRANT_WRITE, g_strdup (path) };
  /* Another worker may have made it, and not yet have noted that. */
  else if (owner != C3_OWNER_RUN && !self->is_alone)
    return C3_AGAIN_ALONE;
  else if (owner != C3_OWNER_PRIVATE)
    {
      *read_only = owner == C3_OWNER_READ_ONLY ? query : *read_only;
      return 0;
    }
  else if (op == C3_OP_READ || op == C3_OP_WRITE)
    remedy = (C3Remedy){ op == C3_OP_READ ? C3_REMEDY_GRANT_READ : C3_REMEDY_GRANT_WRITE, g_strdup (path) };
  else
    remedy = c3_remedy_for_place (broker->plan, op, path, C3_FILE_REGULAR);
  c3_judge_note (broker->judge, c3_decision_new_outside (op, path, remedy), &self->hold);
  return -EACCES;
}

/* As Landlock would elsewhere. A program that cannot link a file for this reason copies it. */
static int
refuse_read_only (C3Job *self, const C3Query *query)
{
  if (self->arguments.action == C3_ACTION_LINK && query->op == C3_OP_WRITE)
    return -EXDEV;
  return c3_job_refuse_outside (self, query->op, query->target);
}

int
c3_job_check_owner (C3Job *self, const C3Target *target, C3Op op)
{
  const C3Query query = { target, op };
  const C3Query *read_only = NULL;
  const int status = check_owner (self, &query, &read_only);
  return read_only != NULL ? refuse_read_only (self, read_only) : status;
}

typedef struct
{
  char *path;
  mode_t mode;
} ClosedFolder;

static void
open_if_closed (const char *folder, GArray *closed)
{
  const mode_t needed = S_IRUSR | S_IXUSR;
  struct stat info;
  if (access (folder, R_OK | X_OK) != 0 && lstat (folder, &info) == 0 && S_ISDIR (info.st_mode)
      && chmod (folder, (info.st_mode & ALLPERMS) | needed) == 0)
    g_array_append_vals (closed, &(ClosedFolder){ g_strdup (folder), info.st_mode & ALLPERMS }, 1);
}

static C3WalkStep
open_entry (const C3Entry *entry, gpointer closed)
{
  if (entry->type == C3_FILE_FOLDER)
    open_if_closed (entry->path, closed);
  return C3_WALK_CONTINUE;
}

/* The policy passes no tree that it cannot see into, while the kernel moves one. So the folders that their
 * owner has closed are open for as long as it looks. No other call runs meanwhile. */
static int
ask_about_trees (C3Job *self, const C3Query *queries, guint n_queries)
{
  g_autoptr (GArray) closed = g_array_new (FALSE, FALSE, sizeof (ClosedFolder));
  const C3Walk walk = { open_entry, .data = closed, .deadline = G_MAXINT64 };
  for (guint i = 0; i < n_queries; i++)
    {
      const char *top = queries[i].target->names.real;
      const C3Place *place = c3_places_find (self->broker->plan->writable, top);
      if (queries[i].span != C3_SPAN_TREE || queries[i].op == C3_OP_READ || place == NULL
          || place->kind == C3_PLACE_DEVICE)
        continue;
      open_if_closed (top, closed);
      c3_walk (&walk, top, NULL);
    }
  const int status = c3_judge_ask (self->broker->judge, queries, n_queries, &self->hold);
  for (guint i = closed->len; i-- > 0;)
    {
      g_autofree char *path = g_array_index (closed, ClosedFolder, i).path;
      chmod (path, g_array_index (closed, ClosedFolder, i).mode);
    }
  return status;
}

int
c3_job_ask (C3Job *self, const C3Query *queries, guint n_queries)
{
  int status = 0;
  gboolean has_tree = FALSE;
  for (guint i = 0; i < n_queries; i++)
    has_tree |= queries[i].span == C3_SPAN_TREE;
  if (has_tree && !self->is_alone)
    return C3_AGAIN_ALONE;
  /* A write comes after its read, and its grant covers both. */
  const C3Query *read_only = NULL;
  for (guint i = n_queries; status == 0 && i-- > 0;)
    status = check_owner (self, &queries[i], &read_only);
  for (guint i = 0; status == 0 && i < n_queries; i++)
    if (c3_git_history_is_at_stake (self->broker->history, &queries[i], &self->trap, &self->arguments))
      status = c3_judge_ask (self->broker->judge,
                             &(C3Query){ queries[i].target, queries[i].op, .git = C3_GIT_RULE_WHOLE }, 1,
                             &self->hold);
  /* A rule is the better reason, so the rules come first. */
  if (status == 0)
    status = has_tree ? ask_about_trees (self, queries, n_queries)
                      : c3_judge_ask (self->broker->judge, queries, n_queries, &self->hold);
  return status == 0 && read_only != NULL ? refuse_read_only (self, read_only) : status;
}

void
c3_job_tell_read (C3Job *self, const C3Target *target)
{
  const C3RunContext *context = self->broker->context;
  c3_job_note_unmet_need (self, target->names.real);
  if (context->on_read != NULL)
    context->on_read (target->names.real, context->on_read_data);
}

static gboolean
holds_one_name (const char *folder)
{
  g_autoptr (C3Listing) listing = c3_listing_new (folder);
  return listing != NULL && listing->children->len == 1;
}

void
c3_job_follow_name (C3Job *self, const C3Target *target, C3Op op)
{
  C3Broker *broker = self->broker;
  const char *path = target->names.real;
  const char *name = strrchr (path, '/') + 1;
  const gboolean is_git = strcmp (name, ".git") == 0;
  if (is_git || strcmp (name, C3_STATE_FOLDER) == 0 || strcmp (name, C3_AGENT_LOCK) == 0
      || g_str_has_suffix (path, "/" C3_CONFIG_FILE))
    c3_judge_forget_tree (broker->judge);

  c3_ownership_follow (broker->ownership, target, op);
  if (is_git)
    c3_removals_follow (c3_judge_get_facts (broker->judge)->removals, path, op);
  if (op == C3_OP_DELETE && S_ISDIR (target->info.st_mode))
    c3_clones_move (broker->clones, path, NULL);
  /* A clone starts in an empty folder. `git init` among files frees none of them. */
  g_autofree char *folder = is_git && op == C3_OP_CREATE ? g_path_get_dirname (path) : NULL;
  if (folder == NULL || c3_path_below (folder, broker->plan->project) != NULL)
    return;
  if (holds_one_name (folder))
    c3_clones_add (broker->clones, folder);
  else if (c3_path_below (broker->plan->project, folder) != NULL)
    c3_removals_note_late_git (c3_judge_get_facts (broker->judge)->removals, folder);
}
