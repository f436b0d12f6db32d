/* `c3 secrets set`. */
#include "base/error.h"
#include "base/i18n.h"
#include "base/lock.h"
#include "base/os/process.h"
#include "base/replace.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/secrets/secrets.h"
#include "gate/ordering.h"
#include "secrets/dotenv-edit.h"
#include "secrets/load.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define LOCK_WAIT_MS 5000

static gboolean
edit (C3Cli *cli, const char *file, const char *key, const char *value, GError **error)
{
  g_autofree char *name = c3_cli_abbreviate (cli, file);
  if (c3_mask_guess_format (file, C3_MASK_DOTENV) != C3_MASK_DOTENV)
    return c3_fail (error, C3_ERROR_INVALID, _ ("%s is not in the format of a .env file."), name);
  struct stat info;
  if (stat (file, &info) == 0 && S_ISREG (info.st_mode) && info.st_nlink > 1)
    return c3_fail (error, C3_ERROR_INVALID,
                    _ ("%s has a hard link, which would keep the old secrets where no rule protects them. "
                       "Remove that link first."),
                    name);
  g_autofree char *folder = g_path_get_dirname (file);
  g_auto (C3Fd) lock = c3_lock_folder (folder, LOCK_WAIT_MS, error);
  if (lock < 0)
    return FALSE;

  g_autoptr (GString) text = c3_secret_file_read (file, C3_DOCUMENT_MAX_SIZE, error);
  if (text == NULL && !g_error_matches (*error, C3_ERROR, C3_ERROR_NOT_FOUND))
    return FALSE;
  g_clear_error (error);
  text = text != NULL ? text : g_string_new (NULL);
  if (c3_dotenv_set_in (file, text, key, value, error))
    return c3_file_replace_secret (file, text->str, text->len, error);
  g_prefix_error (error, "%s: ", name);
  return FALSE;
}

int
c3_order_set (C3Cli *cli, const C3Order *order, GError **error)
{
  const char *key = order->words[0];
  const char *value = order->words[1];
  /* As when an agent copies a line from a masked copy. */
  if (strstr (value, C3_STAND_IN_MARK) != NULL)
    {
      c3_fail (error, C3_ERROR_INVALID,
               _ ("That value holds a stand-in, which must not replace a secret. Nothing was changed."));
      return C3_EXIT_ERROR;
    }
  g_autoptr (C3Decision) decision =
      c3_gate_admit_file (c3_cli_get_gate (cli), order->paths[0], C3_OP_WRITE, error);
  if (decision == NULL || !edit (cli, decision->file, key, value, error))
    return c3_exit_for_error (*error);

  g_autofree char *detail = g_strconcat ("secrets set ", key, NULL);
  g_autofree char *name = c3_cli_abbreviate (cli, decision->file);
  c3_secrets_record (cli, decision, detail);
  c3_print_line (C3_STYLE_GOOD, _ ("Set %s in %s"), key, name);
  return C3_EXIT_OK;
}

/* Inside a run the terminal is the agent's to read. */
static char *
prompt (C3Cli *cli, const char *key, GError **error)
{
  if (c3_gate_is_remote (c3_cli_get_gate (cli)) || !c3_has_terminal ())
    {
      c3_fail (error, C3_ERROR_INVALID,
               _ ("Without a value, `%s` prompts for one, which needs a terminal outside `c3 run`. Give "
                  "KEY=VALUE, or ask the user to run the command."),
               cli->title);
      return NULL;
    }
  /* So that nobody types a secret for a key that is no good. */
  g_autoptr (GString) trial = g_string_new (NULL);
  if (!c3_dotenv_set (trial, key, "", error))
    return NULL;
  g_autofree char *question = g_strdup_printf (_ ("Value of %s (it is not shown):"), key);
  return c3_cli_read_hidden (question, error);
}

static int
run (C3Cli *cli, GError **error)
{
  g_autofree char *file = NULL;
  const GOptionEntry options[] = {
    { "file", 0, 0, G_OPTION_ARG_FILENAME, &file, N_ ("The file to change (default: the project's .env)"),
      "FILE" },
    { NULL },
  };
  c3_process_forbid_dumps ();
  const gboolean is_parsed = c3_cli_parse (cli, options, 1, C3_ANY_NUMBER, error);
  if (!is_parsed && (cli->operands != NULL || strpbrk (cli->arguments[1], "-=") != NULL))
    return C3_EXIT_ERROR;
  /* The usual error would repeat the word after the key, which may be a value that starts with a hyphen. */
  if (!is_parsed || cli->operands[1] != NULL)
    {
      g_clear_error (error);
      c3_cli_fail_usage (cli, error, _ ("Give one KEY=VALUE, with quotes around a value that has spaces."));
      return C3_EXIT_ERROR;
    }

  g_auto (C3Order) order = { C3_ORDER_SET, c3_secrets_name_files (cli, (char *const[]){ file, NULL }),
                             g_new0 (char *, 3) };
  const char *equals = strchr (cli->operands[0], '=');
  order.words[0] = g_strndup (cli->operands[0], strcspn (cli->operands[0], "="));
  order.words[1] = equals != NULL ? g_strdup (equals + 1) : prompt (cli, order.words[0], error);
  if (order.words[1] == NULL)
    return c3_exit_for_error (*error);

  /* A run can change an open file by itself. */
  g_autoptr (C3Decision) decision = c3_policy_check (c3_cli_get_policy (cli), order.paths[0], C3_OP_WRITE);
  return (decision->verdict == C3_VERDICT_ALLOW ? c3_secrets_perform : c3_secrets_dispatch) (cli, &order,
                                                                                             error);
}

const C3Command c3_secrets_set_command = {
  .name = "set",
  .summary = N_ ("Add or change one key, and keep the rest of the file as it is"),
  .operands = "KEY[=VALUE]",
  .example = "c3 secrets set STRIPE_KEY",
  .run = run,
};
