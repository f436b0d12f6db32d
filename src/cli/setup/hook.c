/* `c3 hook CLIENT`. Most clients run the call when a hook crashes or hangs, so both end here with a reply. */
#include "clients/hook/hook.h"
#include "base/error.h"
#include "base/i18n.h"
#include "cli/setup/hook-commands.h"

#include <signal.h>
#include <unistd.h>

/* A signal handler takes no argument, so it finds its replies beside the stack that it runs on. */
typedef struct
{
  char stack[64 * C3_KIB]; /* A stack overflow leaves none to run a handler on. */
  const C3Reply *late;
  const C3Reply *broken;
} LastWords;

static int
send_reply (const C3Reply *reply)
{
  const gboolean sent = c3_fd_write (STDOUT_FILENO, reply->out->str, reply->out->len);
  c3_fd_write (STDERR_FILENO, reply->err->str, reply->err->len);
  return sent ? reply->status : C3_EXIT_ERROR;
}

static void
reply_and_exit (int number)
{
  stack_t own = { 0 };
  const LastWords *words = sigaltstack (NULL, &own) == 0 ? own.ss_sp : NULL;
  _exit (words != NULL ? send_reply (number == SIGALRM ? words->late : words->broken) : C3_EXIT_ERROR);
}

static sigset_t
reply_on_failure (const C3Client *client, C3HookRole role)
{
  static const int fatal[] = { SIGALRM, SIGSEGV, SIGBUS, SIGILL, SIGFPE,  SIGABRT, SIGTRAP,
                               SIGSYS,  SIGTERM, SIGINT, SIGHUP, SIGQUIT, SIGXCPU, SIGPIPE };
  LastWords *words = g_new (LastWords, 1);
  words->late = c3_hook_fail (client, role,
                              "c3 had no answer after its limit of " G_STRINGIFY (C3_HOOK_DEADLINE_S) " s");
  words->broken = c3_hook_fail (client, role, "c3 crashed or was stopped");

  sigaltstack (&(stack_t){ .ss_sp = words, .ss_size = sizeof words->stack }, NULL);
  struct sigaction action = { .sa_handler = reply_and_exit, .sa_flags = SA_ONSTACK };
  sigemptyset (&action.sa_mask);
  for (gsize i = 0; i < G_N_ELEMENTS (fatal); i++)
    sigaddset (&action.sa_mask, fatal[i]);
  for (gsize i = 0; i < G_N_ELEMENTS (fatal); i++)
    sigaction (fatal[i], &action, NULL);
  sigprocmask (SIG_UNBLOCK, &action.sa_mask, NULL);
  alarm (C3_HOOK_DEADLINE_S);
  return action.sa_mask;
}

static int
run_hook (C3Cli *cli, GError **error)
{
  gboolean is_probe = FALSE;
  const C3HookRole role = c3_hook_role_parse (cli->arguments[1] != NULL ? cli->arguments[2] : NULL);
  const GOptionEntry options[] = {
    { C3_PROBE_OPTION, 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &is_probe },
    { NULL },
  };
  const gboolean is_plain =
      cli->arguments[1] != NULL && cli->arguments[role != C3_HOOK_FOR_CALL ? 3 : 2] == NULL;
  const C3Client *client = is_plain ? c3_client_find (cli->arguments[1]) : NULL;
  if (client == NULL && !c3_cli_parse (cli, options, 1, C3_ANY_NUMBER, error))
    return C3_EXIT_ERROR;
  if (client == NULL && (client = c3_cli_find_client (cli, cli->operands[0], error)) == NULL)
    return C3_EXIT_ERROR;
  if (cli->path != NULL && chdir (cli->path) != 0)
    {
      c3_fail_errno (error, "%s", cli->path);
      return C3_EXIT_ERROR;
    }
  if (isatty (STDIN_FILENO))
    {
      c3_fail (error, C3_ERROR_INVALID,
               _ ("%s runs this command as its hook, with a tool call on standard input. To set the hook up, "
                  "run `c3 hook install %s`."),
               client->title, client->name);
      return C3_EXIT_ERROR;
    }

  const sigset_t fatal = reply_on_failure (client, role);
  g_autoptr (C3Reply) reply =
      c3_hook_answer (client, STDIN_FILENO,
                      &(C3HookTerms){ role, is_probe, role == C3_HOOK_FOR_WAITING_CALL ? alarm : NULL });
  /* Two replies would be broken JSON, which lets the call run. */
  sigprocmask (SIG_BLOCK, &fatal, NULL);
  _exit (send_reply (reply)); /* Nothing is buffered, and the libraries' exit handlers would add 3%. */
}

const C3Command c3_hook_command = {
  .name = "hook",
  .summary = N_ ("Set up the hooks of agent clients, or answer one hook call from a client"),
  .operands = "CLIENT",
  .example = "c3 hook install claude codex",
  .run = run_hook,
  .children = (const C3Command *const[]){ &c3_hook_install_command, &c3_hook_uninstall_command,
                                          &c3_hook_status_command, NULL },
};
