#include "base/i18n.h"
#include "base/identity.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/sandbox/errand.h"
#include "cli/sandbox/offer.h"
#include "cli/sandbox/options.h"
#include "cli/sandbox/report.h"
#include "cli/sandbox/supervise.h"
#include "sandbox/launch/errand.h"
#include "sandbox/mount/mount.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int
conclude (C3RunEvent outcome, const C3RunOptions *options)
{
  if (outcome.state == C3_RUN_SIGNALLED)
    c3_die_by_signal (outcome.value);
  else if (outcome.state == C3_RUN_NOT_STARTED && outcome.value == ENOENT && options->image != NULL)
    c3_print_problem (_ ("%s: The image has no such command, or lacks the command's interpreter."),
                      options->command[0]);
  else if (outcome.state == C3_RUN_NOT_STARTED && outcome.value == ENOENT && options->command[1] == NULL
           && strchr (options->command[0], ' ') != NULL)
    c3_print_problem (_ ("There is no program named '%s'. Leave out the quotes, or put `sh -c` before them."),
                      options->command[0]);
  else if (outcome.state == C3_RUN_NOT_STARTED)
    c3_print_problem ("%s: %s", options->command[0], g_strerror (outcome.value));
  else if (outcome.state == C3_RUN_TIMED_OUT)
    c3_print_problem ("%s", _ ("The command was stopped, because it reached its --timeout."));
  return c3_exit_for_outcome (outcome);
}

static int
launch (C3Cli *cli, const C3Plan *plan, const C3RunOptions *options, GError **error)
{
  g_autofree char *session = c3_identity_of_run ();
  const char *client = plan->client != NULL ? plan->client->name : "run";
  g_autoptr (C3Saver) saver = c3_saver_new (&(C3SaverOptions){ session, client });
  const C3Caller caller = { .cwd = plan->cwd, .client = client, .session = session, .saver = saver };
  g_auto (C3Foreground) foreground = { .signals = -1, .terminal = -1 };
  const C3Launch settings = {
    .argv = (const char *const *) options->command,
    .stdio = { STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO },
    .deadline = options->timeout_s > 0 ? g_get_monotonic_time () + options->timeout_s * G_USEC_PER_SEC : 0,
    .caller = &caller,
    .allow_unenforced = options->allow_unenforced,
    .is_foreground = TRUE,
    .signal_mask = &foreground.original_mask,
    .errand_flags = (const char *const *) cli->arguments + 1,
    .tells_agents = TRUE,
  };
  if (options->allow_unenforced || c3_plan_find_unenforced (plan) == NULL)
    c3_report_start (plan, options);
  g_autoptr (C3Run) run =
      c3_foreground_begin (&foreground, error) ? c3_run_start (plan, &settings, error) : NULL;
  if (run == NULL)
    return C3_EXIT_RUN_FAILED;

  const C3RunEvent outcome = c3_foreground_supervise (&foreground, run);
  g_autoptr (C3Gate) gate = c3_gate_new (&caller);
  g_autoptr (GError) unrecorded = NULL;
  if (!c3_run_record (run, gate, &unrecorded))
    c3_print_problem ("%s", unrecorded->message);
  g_autoptr (GError) unsaved = NULL;
  if (!c3_saver_finish (saver, &unsaved))
    c3_print_problem ("%s", unsaved->message);
  c3_report_end (plan, run, options);
  if (!options->quiet && outcome.state == C3_RUN_EXITED)
    c3_offer_grants (cli, plan, run, &foreground);
  return conclude (outcome, options);
}

static int
run (C3Cli *cli, GError **error)
{
  if (cli->arguments[1] != NULL && g_str_has_prefix (cli->arguments[1], C3_INSIDE_OPTION "="))
    {
      c3_mount_follow_orders ((int) strtol (cli->arguments[1] + strlen (C3_INSIDE_OPTION "="), NULL, 10),
                              error);
      return C3_EXIT_RUN_FAILED;
    }

  if (cli->arguments[1] != NULL && g_str_has_prefix (cli->arguments[1], C3_ERRAND_OPTION "="))
    return c3_errand_serve (cli);

  g_auto (C3RunOptions) options = { 0 };
  if (!c3_run_options_parse (&options, cli, error)
      || (options.command[0] == NULL && !c3_cli_fail_usage (cli, error, _ ("Missing the command to run."))))
    return C3_EXIT_RUN_FAILED;
  c3_saver_make_folder (c3_cli_get_policy (cli));
  g_autoptr (C3Plan) plan = c3_run_options_plan (&options, cli, FALSE, error);
  for (guint i = 0; plan != NULL && i < options.passed_over->len; i++)
    c3_print_problem ("%s", (const char *) options.passed_over->pdata[i]);
  return plan != NULL ? launch (cli, plan, &options, error) : C3_EXIT_RUN_FAILED;
}

const C3Command c3_run_command = {
  .name = "run",
  .summary = N_ ("Run a command in a sandbox, where the kernel enforces the policy"),
  .operands = "-- COMMAND...",
  .example = "c3 run --host api.anthropic.com -- claude",
  .run = run,
};
