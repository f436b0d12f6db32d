#include "base/error.h"
#include "base/i18n.h"
#include "base/identity.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/signals.h"
#include "mcp/server.h"

#include <fcntl.h>
#include <glib-unix.h>
#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

/* After a signal, in case a client that no longer reads holds up the end. */
#define GRACE_S 5
#define STOP_SIGNALS SIGTERM, SIGINT, SIGHUP
#define MAX_JOB_SIZE (256 * C3_MIB)

static void
warn (const char *message)
{
  c3_print_problem ("%s", message);
}

static gpointer
await_signal (gpointer stop_fd)
{
  const sigset_t signals = C3_SIGNAL_SET (STOP_SIGNALS);
  int number = 0;
  sigwait (&signals, &number);
  c3_fd_write (GPOINTER_TO_INT (stop_fd), "", 1);
  alarm (GRACE_S);
  return NULL;
}

/* The protocol gets a descriptor of its own, so that nothing that a library prints can break the stream. */
static gboolean
open_channel (C3McpChannel *channel, GError **error)
{
  int stop[2];
  const int output = fcntl (STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
  if (output < 0 || dup2 (STDERR_FILENO, STDOUT_FILENO) < 0)
    return c3_fail_errno (error, _ ("Cannot answer the client"));
  if (!g_unix_open_pipe (stop, FD_CLOEXEC, error))
    return FALSE;

  const sigset_t signals = C3_SIGNAL_SET (STOP_SIGNALS);
  signal (SIGPIPE, SIG_IGN);
  pthread_sigmask (SIG_BLOCK, &signals, NULL);
  g_thread_unref (g_thread_new ("signals", await_signal, GINT_TO_POINTER (stop[1])));
  *channel = (C3McpChannel){ STDIN_FILENO, output, stop[0] };
  return TRUE;
}

static gboolean
check_backend_name (const C3Cli *cli, const char *name, GError **error)
{
  for (const C3Backend *const *backend = c3_backends; name != NULL && *backend != NULL; backend++)
    if (strcmp ((*backend)->name, name) == 0)
      return TRUE;
  return name == NULL || c3_cli_fail_usage (cli, error, _ ("There is no back end '%s'."), name);
}

static gboolean
check_kits (char **names, GError **error)
{
  for (; names != NULL && *names != NULL; names++)
    if (c3_kit_find (*names, error) == NULL)
      return FALSE;
  return TRUE;
}

/* A server that cannot start shows in most clients as a bare failure, so it starts, and refuses each call. */
static C3Runtime
choose_runtime (const char *name)
{
  g_autoptr (GPtrArray) passed_over = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GError) error = NULL;
  const C3Runtime runtime = c3_runtime_make (c3_backend_choose (name, passed_over, &error));
  for (guint i = 0; error == NULL && i < passed_over->len; i++)
    warn (passed_over->pdata[i]);
  if (error != NULL)
    warn (error->message);
  if (runtime.backend == NULL)
    warn (_ ("No sandbox works here, so c3 refuses every tool except locks and status."));
  return runtime;
}

/* The server starts this in a sandbox. */
static int
run_job (GError **error)
{
  GString *input = c3_fd_read (STDIN_FILENO, _ ("The job"), MAX_JOB_SIZE, error);
  if (input == NULL)
    return C3_EXIT_ERROR;
  g_autoptr (GBytes) job = g_string_free_to_bytes (input);
  g_autoptr (GBytes) report = c3_file_job_run (job);
  if (c3_fd_write (STDOUT_FILENO, g_bytes_get_data (report, NULL), g_bytes_get_size (report)))
    return C3_EXIT_OK;
  c3_fail_errno (error, _ ("Cannot write the report"));
  return C3_EXIT_ERROR;
}

static int
run (C3Cli *cli, GError **error)
{
  if (g_strv_equal ((const char *const *) cli->arguments + 1, (const char *const[]){ C3_JOB_WORD, NULL }))
    return run_job (error);
  if (c3_cli_names_command (cli))
    return c3_run_group (cli, error);

  g_autofree char *backend = NULL;
  g_auto (GStrv) with = NULL;
  gboolean mask = FALSE;
  gboolean no_mask = FALSE;
  const GOptionEntry options[] = {
    { "backend", 0, 0, G_OPTION_ARG_FILENAME, &backend,
      N_ ("The back end that sandboxes commands: broker or mount"), "B" },
    { "mask", 0, 0, G_OPTION_ARG_NONE, &mask,
      N_ ("Give the tools masked copies of .env files and other secret files") },
    { "no-mask", 0, 0, G_OPTION_ARG_NONE, &no_mask,
      N_ ("Serve no masked copies, even if the config turns them on") },
    { "with", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &with,
      N_ ("Give commands the access that a tool needs, such as ssh-agent, gpg or browser"), "KIT" },
    { NULL },
  };
  C3McpChannel channel;
  if (!c3_cli_parse (cli, options, 0, 0, error) || !check_backend_name (cli, backend, error)
      || !check_kits (with, error) || !open_channel (&channel, error))
    return C3_EXIT_ERROR;
  if (isatty (STDIN_FILENO))
    warn (_ ("This is an MCP server, which an agent client normally starts. It is waiting for JSON-RPC on "
             "standard input; press Ctrl-D to end it."));

  g_autofree char *session = c3_identity_of_hook (NULL);
  const C3McpSetup setup = { cli->path,
                             session,
                             choose_runtime (backend),
                             warn,
                             .with = (const char *const *) with,
                             .masking = no_mask ? C3_MASKING_OFF
                                        : mask  ? C3_MASKING_ON
                                                : C3_MASKING_AS_CONFIGURED };
  /* What follows is for a model. */
  setlocale (LC_MESSAGES, "C");
  return c3_mcp_serve (&setup, &channel, error) ? C3_EXIT_OK : C3_EXIT_ERROR;
}

const C3Command c3_mcp_command = {
  .name = "mcp",
  .summary = N_ ("Serve sandboxed file, shell and web tools to an agent (Model Context Protocol)"),
  .example = "claude mcp add c3 -- c3 mcp",
  .run = run,
  .children = (const C3Command *const[]){ &c3_mcp_reset_command, NULL },
};
