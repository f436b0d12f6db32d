/* `c3 secrets run`. */
#include "base/error.h"
#include "base/i18n.h"
#include "base/os/process.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/secrets/secrets.h"
#include "cli/signals.h"
#include "gate/ordering.h"
#include "secrets/commonplace.h"
#include "secrets/known.h"
#include "secrets/load.h"
#include "secrets/relay.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static gboolean
take_file (C3Cli *cli, const char *path, GHashTable *variables, GArray *secrets, GError **error)
{
  g_autoptr (C3Decision) decision = c3_gate_admit_file (c3_cli_get_gate (cli), path, C3_OP_READ, error);
  if (decision == NULL)
    return FALSE;
  g_autofree char *name = c3_cli_abbreviate (cli, decision->file);
  if ((decision->mask.kind != C3_MASK_NONE && decision->mask.kind != C3_MASK_DOTENV)
      || c3_mask_guess_format (decision->file, C3_MASK_DOTENV) != C3_MASK_DOTENV)
    return c3_fail (error, C3_ERROR_INVALID, _ ("%s is not in the format of a .env file."), name);
  g_autoptr (C3Document) document =
      c3_document_load_after (c3_cli_get_policy (cli), variables, decision->file, C3_MASK_DOTENV, error);
  if (document == NULL)
    return FALSE;
  c3_secrets_warn_of_lines (cli, decision->file, document->left_out);

  for (guint i = 0; i < document->fields->len; i++)
    {
      const C3Field *field = &g_array_index (document->fields, C3Field, i);
      if (field->needs_shell)
        c3_print_problem (_ ("%s: %s is left out, as only a shell can work out its value"), name, field->key);
      else
        g_hash_table_insert (variables, g_strdup (field->key), g_strdup (field->value));
    }
  for (guint i = 0; i < document->secrets->len; i++)
    if (!c3_secret_is_commonplace (&g_array_index (document->secrets, C3Secret, i)))
      c3_secrets_add (secrets, &g_array_index (document->secrets, C3Secret, i));
  c3_secrets_record (cli, decision, "secrets run");
  return TRUE;
}

/* g_environ_setenv() would search all the entries for each variable. */
static void
set_variables (GStrv *environment, GHashTable *variables)
{
  g_autoptr (GStrvBuilder) entries = g_strv_builder_new ();
  for (char **entry = *environment; *entry != NULL; entry++)
    {
      g_autofree char *name = g_strndup (*entry, strcspn (*entry, "="));
      if (!g_hash_table_contains (variables, name))
        g_strv_builder_add (entries, *entry);
    }
  GHashTableIter iter;
  g_hash_table_iter_init (&iter, variables);
  for (gpointer name, value; g_hash_table_iter_next (&iter, &name, &value);)
    if (value != NULL)
      {
        g_autofree char *entry = g_strconcat (name, "=", value, NULL);
        g_strv_builder_add (entries, entry);
      }
  g_strfreev (*environment);
  *environment = g_strv_builder_end (entries);
}

/* A reference in a file must not reach a variable of c3's that the command is not to get. */
static void
shadow_own_variables (GStrv environment, GHashTable *variables)
{
  g_auto (GStrv) names = g_listenv ();
  for (char **name = names; *name != NULL; name++)
    if (g_strcmp0 (g_environ_getenv (environment, *name), g_getenv (*name)) != 0)
      g_hash_table_insert (variables, g_strdup (*name), g_strdup (g_environ_getenv (environment, *name)));
}

C3Redactor *
c3_secrets_prepare_run (C3Cli *cli, const C3Order *order, GStrv *environment, GError **error)
{
  g_autoptr (GArray) secrets = c3_secrets_new ();
  g_autoptr (GHashTable) variables = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  shadow_own_variables (*environment, variables);
  for (char **path = order->paths; *path != NULL; path++)
    if (!take_file (cli, *path, variables, secrets, error))
      return NULL;
  set_variables (environment, variables);
  /* The command may load other files by itself, as Vite does .env.local. */
  c3_secrets_gather (c3_cli_get_policy (cli), secrets, NULL);
  c3_process_mark_entrusted ();
  return c3_redactor_new (secrets);
}

static void
restore_mask (gpointer mask)
{
  sigprocmask (SIG_SETMASK, mask, NULL);
}

/* What the terminal sends has reached the command already. */
static int
await (GPid command, const sigset_t *caught)
{
  int status = 0;
  for (siginfo_t info; waitpid (command, &status, WNOHANG) == 0;)
    if (sigwaitinfo (caught, &info) > 0 && info.si_signo != SIGCHLD
        && (info.si_code == SI_USER || info.si_code == SI_QUEUE || info.si_signo == SIGHUP))
      kill (command, info.si_signo);
  return status;
}

/* Returns the status that waitpid() gives, or -1. */
static int
supervise (const C3Order *order, GStrv environment, const C3Relay *relay, GError **error)
{
  const sigset_t caught = C3_SIGNAL_SET (SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2);
  sigset_t before;
  signal (SIGCHLD, SIG_DFL);
  sigprocmask (SIG_BLOCK, &caught, &before);

  GPid command = 0;
  const GSpawnFlags flags = G_SPAWN_SEARCH_PATH_FROM_ENVP | G_SPAWN_DO_NOT_REAP_CHILD
                            | G_SPAWN_CHILD_INHERITS_STDIN | G_SPAWN_LEAVE_DESCRIPTORS_OPEN;
  const int status = g_spawn_async_with_fds (order->cwd, order->words, environment, flags, restore_mask,
                                             &before, &command, -1, c3_relay_get_fd (relay, STDOUT_FILENO),
                                             c3_relay_get_fd (relay, STDERR_FILENO), error)
                         ? await (command, &caught)
                         : -1;
  sigprocmask (SIG_SETMASK, &before, NULL);
  return status;
}

int
c3_order_run (C3Cli *cli, const C3Order *order, GError **error)
{
  g_auto (GStrv) environment = g_get_environ ();
  g_autoptr (C3Redactor) redactor = c3_secrets_prepare_run (cli, order, &environment, error);
  C3Relay *relay = redactor != NULL ? c3_relay_new (redactor, error) : NULL;
  if (relay == NULL)
    return C3_EXIT_RUN_FAILED;
  const int status = supervise (order, environment, relay, error);
  c3_relay_free (relay);
  if (status < 0)
    return g_error_matches (*error, G_SPAWN_ERROR, G_SPAWN_ERROR_NOENT) ? C3_EXIT_NOT_FOUND
                                                                        : C3_EXIT_CANNOT_START;
  if (WIFEXITED (status))
    return WEXITSTATUS (status);
  /* A shell ends its loop only if its child died of the signal. */
  signal (WTERMSIG (status), SIG_DFL);
  raise (WTERMSIG (status));
  return C3_EXIT_SIGNALLED + WTERMSIG (status);
}

static int
run (C3Cli *cli, GError **error)
{
  g_auto (GStrv) files = NULL;
  const GOptionEntry options[] = {
    { "file", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &files,
      N_ ("Take the values from FILE; with several files, the last one wins (default: the project's .env)"),
      "FILE" },
    { NULL },
  };
  g_auto (C3Order) order = { C3_ORDER_RUN, .words = c3_cli_cut_off_command (cli, options) };
  if (!c3_cli_parse (cli, options, 0, 0, error)
      || (order.words[0] == NULL && !c3_cli_fail_usage (cli, error, _ ("Missing the command to run."))))
    return C3_EXIT_RUN_FAILED;
  order.paths = c3_secrets_name_files (cli, files);
  order.cwd = g_strdup (c3_view_get_cwd (c3_policy_get_view (c3_cli_get_policy (cli)))->real);
  return c3_secrets_dispatch (cli, &order, error);
}

const C3Command c3_secrets_run_command = {
  .name = "run",
  .summary = N_ ("Run a command with the real values in its environment, and redact what it prints"),
  .operands = "-- COMMAND...",
  .example = "c3 secrets run -- npm test",
  .run = run,
};
