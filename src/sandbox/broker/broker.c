#include "sandbox/broker/broker.h"

#include "base/error.h"
#include "base/i18n.h"
#include "sandbox/broker/noter.h"
#include "sandbox/broker/perform/checkouts.h"
#include "sandbox/broker/pool.h"
#include "sandbox/broker/trap/threads.h"
#include "sandbox/broker/trial.h"
#include "sandbox/landlock/ruleset.h"
#include "sandbox/launch/confinement.h"
#include "sandbox/plan/temporary.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

typedef struct
{
  C3Confinement inner;
  C3Broker shared;
  int outer_ruleset;
  int channel; /* The other end of inner.broker. */
  C3Trap line;
  C3Executor *confined; /* The thread that the reaper and the workers descend from. */
  C3Pool *pool;
  C3Noter *noter;
  C3Ledger *ledger;
} State;

typedef struct
{
  State *state;
  void (*in_child) (gpointer data);
  gpointer data;
  GError **error;
} Step;

static void
assess_network (C3Plan *plan)
{
  if (plan->network == C3_NETWORK_OPEN)
    return;
  if (plan->landlock_abi < C3_ABI_TCP)
    c3_plan_add_gap (plan, C3_GAP_UNENFORCED,
                     _ ("The network cannot be cut off, because that needs either Linux 6.7 or the system "
                        "call pidfd_getfd, which is forbidden here."));
  else
    c3_plan_add_gap (
        plan, plan->network == C3_NETWORK_HOSTS ? C3_GAP_UNENFORCED : C3_GAP_KNOWN,
        _ ("Because the system call pidfd_getfd is forbidden here, the network is cut off by port only, and "
           "the run cannot reach its own servers. In Docker, add --cap-add SYS_PTRACE."));
}

static void
assess (C3Plan *plan)
{
  for (const char *const *folder = (const char *const[]){ C3_SHARED_TEMPORARY, NULL }; *folder != NULL;
       folder++)
    c3_temporary_share (plan, *folder,
                        _ ("only files that the run creates there, which are removed at the end"));
  const guint n_gaps = plan->gaps->len;
  c3_ruleset_add_gaps (plan, C3_CONFINE_SIGNALS);
  plan->judges_connections = c3_broker_can_take_sockets ();
  if (!plan->judges_connections)
    {
      c3_ruleset_add_gaps (plan, C3_CONFINE_SOCKETS);
      c3_plan_add_gap (plan, C3_GAP_KNOWN,
                       _ ("A program can create a socket under a protected name, because the system call "
                          "pidfd_getfd is forbidden here."));
      assess_network (plan);
    }
  else if (plan->landlock_abi < C3_ABI_SOCKET_PATHS)
    c3_plan_add_gap (
        plan, C3_GAP_KNOWN,
        _ ("Programs can send datagrams to local sockets, such as the system log's (fixed in Linux 7.1)."));
  plan->enforcement = plan->gaps->len > n_gaps ? C3_ENFORCEMENT_PARTIAL : C3_ENFORCEMENT_FULL;
}

static char *
finish (gpointer data)
{
  g_autofree State *self = data;
  C3Broker *shared = &self->shared;
  const C3Tally tally = self->pool != NULL ? c3_pool_finish (self->pool) : (C3Tally){ 0 };
  c3_noter_stop (self->noter);
  c3_waits_free (shared->waits);
  char *summary = NULL;
  if (shared->judge != NULL)
    {
      c3_git_files_settle (shared->git_files);
      c3_checkouts_finish (shared->checkouts);
      c3_git_history_free (shared->history);
      c3_clones_report (shared->clones, shared->context->notices);
      summary = g_strdup_printf ("%" G_GUINT64_FORMAT " calls, %" G_GUINT64_FORMAT
                                 " reads, %" G_GUINT64_FORMAT " changes, %" G_GUINT64_FORMAT " denied",
                                 tally.n_calls, tally.n_reads, tally.n_changes,
                                 c3_judge_count_refused (shared->judge));
    }

  c3_executor_free (self->confined);
  c3_git_files_free (shared->git_files);
  c3_judge_free (shared->judge);
  c3_servers_free (shared->servers);
  c3_ownership_free (shared->ownership);
  c3_ledger_close (self->ledger);
  c3_teller_free (shared->teller);
  c3_terminals_free (shared->terminals);
  c3_copiers_free (shared->copiers);
  c3_clones_free (shared->clones);
  pthread_rwlock_destroy (&shared->tree_lock);
  int *const fds[] = { &self->outer_ruleset, &self->inner.ruleset, &self->channel,     &self->inner.broker,
                       &self->line.proc,     &self->line.listener, &self->line.own_fds };
  for (gsize i = 0; i < G_N_ELEMENTS (fds); i++)
    c3_fd_clear (fds[i]);
  return summary;
}

static gboolean
open_descriptors (State *self, const C3RunContext *context, GError **error)
{
  const C3Plan *plan = context->plan;
  const C3RulesetParts outer = C3_CONFINE_WRITES | C3_CONFINE_SOCKETS;
  const C3RulesetParts inner =
      outer | C3_CONFINE_SIGNALS | C3_CONFINE_TCP | (plan->reach != C3_REACH_PROJECT ? C3_CONFINE_READS : 0);
  if ((self->outer_ruleset = c3_ruleset_new (plan, outer, 0, error)) < 0
      || (self->inner.ruleset = c3_ruleset_new (plan, inner, context->proxy_port, error)) < 0)
    return FALSE;
  /* Only the workers get these, as only they can tell what is the run's. */
  for (guint i = 0; i < plan->shared->len; i++)
    if (!c3_ruleset_add_folder (self->outer_ruleset, plan->landlock_abi, C3_PLACE_AT (plan->shared, i)->path,
                                FALSE, error))
      return FALSE;
  if ((self->line.proc = open ("/proc", O_PATH | O_CLOEXEC)) < 0
      || (self->line.own_fds = openat (self->line.proc, "self/fd", O_PATH | O_CLOEXEC)) < 0)
    return c3_fail_errno (error, _ ("The broker cannot open /proc"));
  int ends[2];
  if (socketpair (AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
    return c3_fail_errno (error, _ ("Cannot make a socket"));
  self->channel = ends[0];
  self->inner.broker = ends[1];
  return TRUE;
}

static C3Traps
choose_traps (const C3Plan *plan)
{
  if (plan->judges_connections)
    return plan->hides_home ? C3_TRAPS_ALL : C3_TRAPS_FILES_AND_SOCKETS;
  return plan->hides_home ? C3_TRAPS_FILES_AND_LISTINGS : C3_TRAPS_FILES;
}

static gpointer
prepare (const C3RunContext *context, GError **error)
{
  State *self = g_new (State, 1);
  C3Ledger *ledger = c3_ledger_new (context->plan->hook_socket);
  *self = (State){
    .shared = { context, context->plan, c3_clones_new (), .servers = c3_servers_new (),
                .ownership = c3_ownership_new (context->plan, ledger), .terminals = c3_terminals_new (),
                .teller = c3_teller_new (context->plan), .waits = c3_waits_new (),
                /* Else a stream of opens would hold a rename off for ever. */
                .tree_lock = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP },
    .inner = { -1, context->plan->network == C3_NETWORK_OPEN ? C3_SOCKETS_ANY : C3_SOCKETS_TCP,
               choose_traps (context->plan), -1 },
    .outer_ruleset = -1,
    .channel = -1,
    .line = { -1, -1, -1 },
    .ledger = ledger,
  };
  if (open_descriptors (self, context, error) && (self->confined = c3_executor_new (error)) != NULL)
    return self;
  g_free (finish (self));
  return NULL;
}

static void
fork_confined (gpointer data)
{
  const Step *step = data;
  State *self = step->state;
  sigset_t all;
  sigfillset (&all);
  pthread_sigmask (SIG_SETMASK, &all, NULL);

  self->line.reaper = -1;
  if (!c3_drop_capabilities () || !c3_apply_ruleset (self->outer_ruleset))
    c3_fail_errno (step->error, _ ("Landlock cannot be set up"));
  else if ((self->line.reaper = fork ()) < 0)
    c3_fail_errno (step->error, _ ("Cannot start a process"));
  else if (self->line.reaper == 0)
    step->in_child (step->data);
  c3_fd_clear (&self->inner.broker);
}

static pid_t
fork_reaper (gpointer data, void (*in_child) (gpointer data), gpointer child_data, GError **error)
{
  State *self = data;
  c3_executor_run (self->confined, fork_confined, &(Step){ self, in_child, child_data, error });
  return self->line.reaper;
}

static void
start_workers (gpointer data)
{
  const Step *step = data;
  step->state->pool = c3_pool_new (&step->state->shared, &step->state->line, step->error);
}

static gboolean
serve (gpointer data, GError **error)
{
  State *self = data;
  /* All this happens while the command is being confined. It can open no file until the workers start. */
  C3Broker *shared = &self->shared;
  if ((shared->copiers = c3_copiers_new (error)) == NULL
      || (shared->judge = c3_judge_new (shared->context, shared->clones, self->ledger, error)) == NULL)
    return FALSE;
  shared->git_files = c3_git_files_new (shared->judge, shared->plan);
  shared->history = c3_git_history_new (shared->context);
  shared->checkouts = c3_checkouts_new (shared->context, shared->judge);
  const C3Target start = c3_target_from_name (shared->plan->cwd, C3_FILE_FOLDER);
  c3_judge_would_refuse (shared->judge, &(C3Query){ &start, C3_OP_READ });

  /* Without a listener the command has not started, and the launch learns why. */
  if ((self->line.listener = c3_trap_take_listener (self->channel)) < 0)
    return TRUE;
  c3_executor_run (self->confined, start_workers, &(Step){ self, .error = error });
  self->noter = c3_noter_start (shared);
  return self->pool != NULL;
}

const C3Backend c3_broker_backend = {
  .name = "broker",
  .sees_reads = TRUE,
  .trial = c3_broker_try,
  .is_sure_to_work = c3_broker_is_sure_to_work,
  .assess = assess,
  .prepare = prepare,
  .fork_reaper = fork_reaper,
  .confine = c3_confinement_apply,
  .serve = serve,
  .finish = finish,
};
