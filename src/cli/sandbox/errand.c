/* `c3 secrets` inside a run: both ends of sandbox/launch/errand.h. */
#include "cli/sandbox/errand.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/path.h"
#include "cli/output.h"
#include "cli/sandbox/options.h"
#include "cli/sandbox/report.h"
#include "cli/sandbox/supervise.h"
#include "cli/secrets/secrets.h"
#include "gate/ordering.h"
#include "gate/supervisor.h"
#include "sandbox/launch/errand.h"
#include "sandbox/launch/packet.h"
#include "sandbox/run.h"
#include "secrets/relay.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

/* From SIGTERM to SIGKILL, once the program that waited for the command is gone. */
#define GRACE_MS 500
/* In place of a status: it has waited for a person, and is to be planned and judged afresh. */
#define AGAIN (-1)

/* Passes one signal on, so that the command can clean up. A second ends this process, and with it the
 * command. Ctrl-Z would stop only this process, and leave the command reading the terminal. */
static int
await_errand (int connection, GError **error)
{
  static const int numbers[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM };
  sigset_t caught;
  sigemptyset (&caught);
  for (gsize i = 0; i < G_N_ELEMENTS (numbers); i++)
    {
      struct sigaction action;
      if (sigaction (numbers[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
        sigaddset (&caught, numbers[i]);
    }
  signal (SIGTSTP, SIG_IGN);
  sigprocmask (SIG_BLOCK, &caught, NULL);
  g_auto (C3Fd) signals = signalfd (-1, &caught, SFD_CLOEXEC | SFD_NONBLOCK);
  struct pollfd polled[] = { { connection, POLLIN }, { signals, POLLIN } };
  TEMP_FAILURE_RETRY (poll (polled, G_N_ELEMENTS (polled), -1));
  struct signalfd_siginfo info;
  const int number = read (signals, &info, sizeof info) == sizeof info ? (int) info.ssi_signo : 0;
  sigprocmask (SIG_UNBLOCK, &caught, NULL);
  if (number != 0)
    c3_packet_send (connection, &number, sizeof number, -1);
  const int status = c3_errand_await (connection, error);
  if (number != 0 && (status < 0 || status == C3_EXIT_SIGNALLED + number))
    c3_die_by_signal (number);
  return status;
}

int
c3_secrets_forward (C3Cli *cli, const C3Order *order, GError **error)
{
  const int stdio[] = { STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO };
  g_auto (C3Fd) connection = c3_gate_ask_for_errand (c3_cli_get_gate (cli), error);
  const int status = connection >= 0 && c3_errand_send (connection, order, stdio, error)
                         ? await_errand (connection, error)
                         : -1;
  return status >= 0 ? status : order->kind == C3_ORDER_RUN ? C3_EXIT_RUN_FAILED : C3_EXIT_ERROR;
}

typedef struct
{
  C3Cli *cli;
  const C3Caller *caller;
  const C3Order *order;
  const C3RunOptions *options;
  C3Plan *plan;
  int connection;
  C3Patience *patience;
} Errand;

/* While it is set, this process dies of SIGIO when the program that waits for it goes. */
static void
tie_to_program (int connection, gboolean is_tied)
{
  signal (SIGIO, SIG_DFL);
  fcntl (connection, F_SETOWN, getpid ());
  fcntl (connection, F_SETFL, is_tied ? O_ASYNC : 0);
  if (is_tied && poll (&(struct pollfd){ connection, POLLIN }, 1, 0) != 0)
    raise (SIGIO);
}

static C3RunEvent
await (C3Run *run, int connection)
{
  struct pollfd polled[] = { { c3_run_get_fd (run), POLLIN }, { connection, POLLIN } };
  int number = 0;
  while (TEMP_FAILURE_RETRY (poll (polled, G_N_ELEMENTS (polled), -1)) > 0 && polled[0].revents == 0
         && c3_packet_receive (connection, &number, sizeof number, NULL))
    c3_run_signal (run, number);
  if (polled[0].revents == 0)
    {
      c3_run_signal (run, SIGTERM);
      poll (polled, 1, GRACE_MS);
      c3_run_cancel (run);
    }
  return c3_run_wait (run);
}

static int
run_apart (const Errand *self, GError **error)
{
  C3Plan *plan = self->plan;
  /* The caller's own variables could change what the approved command does, so it gets the run's. */
  g_auto (GStrv) values = g_new0 (char *, plan->environment->len + 1);
  for (guint i = 0; i < plan->environment->len; i++)
    values[i] = g_strdup (plan->environment->pdata[i]);
  g_autoptr (C3Redactor) redactor = c3_secrets_prepare_run (self->cli, self->order, &values, error);
  g_autoptr (C3Relay) relay = redactor != NULL ? c3_relay_new (redactor, error) : NULL;
  if (relay == NULL)
    return C3_EXIT_RUN_FAILED;
  g_ptr_array_set_size (plan->environment, 0);
  for (char **entry = values; *entry != NULL; entry++)
    g_ptr_array_add (plan->environment, g_strdup (*entry));
  g_free (plan->cwd);
  plan->cwd = g_strdup (self->order->cwd);
  c3_environment_set (plan->environment, "PWD", plan->cwd);

  const C3Launch launch = {
    .argv = (const char *const *) self->order->words,
    .stdio = { STDIN_FILENO, c3_relay_get_fd (relay, STDOUT_FILENO), c3_relay_get_fd (relay, STDERR_FILENO) },
    .caller = self->caller,
    .allow_unenforced = self->options->allow_unenforced,
  };
  tie_to_program (self->connection, FALSE);
  g_autoptr (C3Run) run = c3_run_start (plan, &launch, error);
  if (run == NULL)
    return C3_EXIT_RUN_FAILED;
  const C3RunEvent outcome = await (run, self->connection);
  c3_run_record (run, c3_cli_get_gate (self->cli), NULL);
  tie_to_program (self->connection, TRUE);
  /* A refused path may have a value in its name. */
  const C3Fd complaints = dup (STDERR_FILENO);
  dup2 (launch.stdio[STDERR_FILENO], STDERR_FILENO);
  c3_report_end (plan, run, self->options);
  dup2 (complaints, STDERR_FILENO);
  close (complaints);
  if (outcome.state == C3_RUN_NOT_STARTED)
    c3_fail (error, C3_ERROR_FAILED,
             _ ("%s: %s. c3 looks for the command on the PATH that the run started with."), launch.argv[0],
             g_strerror (outcome.value));
  return c3_exit_for_outcome (outcome);
}

static gboolean
check_change (const Errand *self, GError **error)
{
  const C3Plan *plan = self->plan;
  g_autoptr (C3Decision) decision =
      c3_gate_admit_file (c3_cli_get_gate (self->cli), self->order->paths[0], C3_OP_WRITE, error);
  if (decision == NULL)
    return FALSE;
  if (decision->mask.kind != C3_MASK_DOTENV || c3_path_below (plan->project, decision->file) == NULL)
    return c3_fail (error, C3_ERROR_REFUSED,
                    _ ("Inside a run, `c3 secrets set` changes only the project's own .env files."));
  return !plan->backend->needs_names
         || c3_fail (
             error, C3_ERROR_REFUSED,
             _ ("The %s back end cannot hide a file that is saved during the run. Ask the user to set "
                "this key once the run has ended."),
             plan->backend->name);
}

/* A person approves files, not the links that lead to them at that moment. */
static gboolean
resolve_paths (const Errand *self, GError **error)
{
  for (char **path = self->order->paths; *path != NULL; path++)
    {
      g_autoptr (C3Names) names =
          c3_view_resolve (c3_policy_get_view (c3_cli_get_policy (self->cli)), NULL, *path);
      if (!c3_plan_reaches (self->plan, names->real))
        return c3_fail (error, C3_ERROR_REFUSED, _ ("%s is hidden from this run."), *path);
      if (self->order->kind == C3_ORDER_RUN || self->order->kind == C3_ORDER_SET)
        {
          g_free (*path);
          *path = g_strdup (names->real);
        }
    }
  return TRUE;
}

static int
carry_out (const Errand *self, GError **error)
{
  const C3OrderKind kind = self->order->kind;
  if (!resolve_paths (self, error))
    return kind == C3_ORDER_RUN ? C3_EXIT_RUN_FAILED : C3_EXIT_REFUSED;
  if (kind == C3_ORDER_SET && !check_change (self, error))
    return c3_exit_for_error (*error);
  if ((kind == C3_ORDER_RUN || kind == C3_ORDER_SET)
      && !c3_gate_approve_order (self->caller, self->order, self->patience, error))
    return *error == NULL         ? AGAIN
           : kind == C3_ORDER_RUN ? C3_EXIT_RUN_FAILED
                                  : (int) c3_exit_for_error (*error);
  if (kind == C3_ORDER_RUN)
    return run_apart (self, error);
  if (kind == C3_ORDER_SET && !check_change (self, error))
    return c3_exit_for_error (*error);
  return c3_secrets_perform (self->cli, self->order, error);
}

int
c3_errand_serve (C3Cli *cli)
{
  g_auto (C3Order) order = { 0 };
  g_auto (C3Fd) connection = g_strv_length (cli->arguments) > 3 ? c3_errand_receive (&order) : -1;
  if (connection < 0)
    return C3_EXIT_RUN_FAILED;
  tie_to_program (connection, TRUE);

  g_auto (GStrv) all = g_steal_pointer (&cli->arguments);
  cli->arguments = g_strdupv (all + 3);
  g_auto (C3RunOptions) options = { 0 };
  g_autoptr (GError) error = NULL;
  const gboolean is_parsed = c3_run_options_parse (&options, cli, &error);
  const C3Caller caller = { cli->path, all[2], all[1] + strlen (C3_ERRAND_OPTION "=") };
  /* Else a tool that loads the .env by itself would crash on it. */
  options.masking = options.masking == C3_MASKING_OFF ? C3_MASKING_OFF : C3_MASKING_ON;
  options.is_errand = TRUE;
  /* Its list of refusals is for the agent, and not for the person who wanted none. */
  options.quiet = FALSE;
  cli->json = order.json;

  C3Patience patience = c3_patience_make (C3_MAX_WAIT_S, -1);
  int status = AGAIN;
  while (status == AGAIN)
    {
      c3_gate_free (cli->gate);
      cli->gate = c3_gate_new (&caller);
      g_autoptr (C3Plan) plan = is_parsed ? c3_run_options_plan (&options, cli, FALSE, &error) : NULL;
      status = order.kind == C3_ORDER_RUN ? C3_EXIT_RUN_FAILED : C3_EXIT_ERROR;
      if (plan == NULL)
        break;
      plan->callers_temporary = *all[3] != '\0' ? all[3] : NULL;
      status = carry_out (&(Errand){ cli, &caller, &order, &options, plan, connection, &patience }, &error);
    }
  c3_errand_conclude (connection, c3_cli_conclude (cli, status, error));
  g_clear_pointer (&cli->gate, c3_gate_free);
  return C3_EXIT_OK;
}
