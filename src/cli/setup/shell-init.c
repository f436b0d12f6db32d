/* `c3 shell-init`, and the line that loads it. */
#include "cli/setup/shell-init.h"

#include "base/error.h"
#include "base/expand.h"
#include "base/i18n.h"
#include "base/os/program.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "gate/supervisor.h"
#include "sandbox/plan/profile.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>

#define MAX_START_UP_SIZE (16 * C3_MIB)

/* A run cannot start inside a run, so there the client is only started. The variable alone may be a stale
 * copy, while the kernel marks each process that a run has confined. */
#define IS_IN_RUN(value) "test -n \"" value "\" && command grep -qs '^NoNewPrivs:.1' /proc/self/status"
/* In bash and zsh the word "function" keeps an alias of the same name from being expanded. */
#define BOURNE_FUNCTION                                                                                      \
  "function @NAME@ {\n@SWITCH@"                                                                              \
  "  if " IS_IN_RUN ("${" C3_RUN_VARIABLE "-}") "; then\n"                                                   \
                                                "    @ENV@command @NAME@ \"$@\"\n"                           \
                                                "  else\n"                                                   \
                                                "    @ENV@@C3@ run -- @NAME@ \"$@\"\n"                       \
                                                "  fi\n"                                                     \
                                                "}\n"
#define BOURNE_IS_COMMAND "[[ ' @WORDS@ ' == *\" ${1-} \"* ]] || "
#define BOURNE_PREPEND "set -- @ARGS@ \"$@\"\n"
/* An alias outranks a function, and one that names a path would start the client unconfined. */
#define ALIAS_CHECK(table)                                                                                   \
  "case \"${" table "[@NAME@]-@NAME@} \" in '@NAME@ '* | *'c3 run '*) ;; *) echo @WARNING@ >&2 ;; esac\n"
#define FISH_FUNCTION                                                                                        \
  "function @NAME@\n@SWITCH@"                                                                                \
  "  if " IS_IN_RUN ("$" C3_RUN_VARIABLE) "\n"                                                               \
                                          "    @ENV@command @NAME@ $argv\n"                                  \
                                          "  else\n"                                                         \
                                          "    @ENV@@C3@ run -- @NAME@ $argv\n"                              \
                                          "  end\n"                                                          \
                                          "end\n"

typedef struct
{
  const char *name;
  const char *function;
  const char *is_command; /* Whether the first argument is among @WORDS@. */
  const char *prepend;
  const char *start_up; /* For c3_path_expand(). */
  const char *loader;
  const char *backslash; /* How one is spelt between single quotes. */
} Shell;

static const Shell shells[] = {
  { "bash", BOURNE_FUNCTION ALIAS_CHECK ("BASH_ALIASES"), BOURNE_IS_COMMAND, BOURNE_PREPEND, "~/.bashrc",
    "eval \"$(@C3@ shell-init bash)\"", "\\" },
  { "zsh", BOURNE_FUNCTION ALIAS_CHECK ("aliases"), BOURNE_IS_COMMAND, BOURNE_PREPEND,
    "$ZDOTDIR/.zshrc|~/.zshrc", "eval \"$(@C3@ shell-init zsh)\"", "\\" },
  { "fish", FISH_FUNCTION, "contains -- \"$argv[1]\" @WORDS@ || ", "set argv @ARGS@ $argv\n",
    "$XDG_CONFIG_HOME/fish/config.fish|~/.config/fish/config.fish", "@C3@ shell-init fish | source", "\\\\" },
};

static const Shell *
find_shell (const char *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (shells); i++)
    if (strcmp (shells[i].name, name) == 0)
      return &shells[i];
  return NULL;
}

static char *
quote (const Shell *shell, const char *text)
{
  g_autoptr (GString) escaped = g_string_new (text);
  g_string_replace (escaped, "\\", shell->backslash, 0);
  return c3_text_shell_word (escaped->str);
}

/* By its path, as a project can put a "c3" of its own on the PATH. */
static gboolean
fill_in_program (const Shell *shell, GString *text, GError **error)
{
  g_autofree char *program = c3_program_path (error);
  if (program == NULL)
    return FALSE;
  g_autofree char *word = quote (shell, program);
  g_string_replace (text, "@C3@", word, 0);
  return TRUE;
}

static char *
join_quoted (const Shell *shell, const char *const *words)
{
  GString *text = g_string_new (NULL);
  for (; *words != NULL; words++)
    {
      g_autofree char *word = quote (shell, *words);
      g_string_append_printf (text, "%s%s", text->len > 0 ? " " : "", word);
    }
  return g_string_free (text, FALSE);
}

static void
add_function (GString *out, const Shell *shell, const C3Profile *client)
{
  const char *name = client->programs[0];
  g_autoptr (GString) variables = g_string_new (NULL);
  for (const char *const *setting = client->no_sandbox_env; *setting != NULL; setting++)
    g_string_append_printf (variables, "%s ", *setting);
  g_autofree char *arguments = join_quoted (shell, client->no_sandbox_args);
  g_autofree char *commands = join_quoted (shell, client->leading_commands);
  g_autofree char *switching =
      g_strconcat ("  ", *commands != '\0' ? shell->is_command : "", shell->prepend, NULL);
  g_autofree char *warning =
      g_strdup_printf (_ ("c3: your alias `%s` starts the client outside `c3 run`. Remove the alias."), name);
  g_autofree char *quoted_warning = quote (shell, warning);

  g_string_append (out, shell->function);
  g_string_replace (out, "@SWITCH@", *arguments != '\0' ? switching : "", 0);
  g_string_replace (out, "@WORDS@", commands, 0);
  g_string_replace (out, "@NAME@", name, 0);
  g_string_replace (out, "@ENV@", variables->str, 0);
  g_string_replace (out, "@ARGS@", arguments, 0);
  g_string_replace (out, "@WARNING@", quoted_warning, 0);
}

static int
run (C3Cli *cli, GError **error)
{
  if (!c3_cli_parse (cli, NULL, 1, 1, error))
    return C3_EXIT_ERROR;
  const Shell *shell = find_shell (cli->operands[0]);
  if (shell == NULL)
    {
      c3_cli_fail_usage (cli, error, _ ("The name '%s' is unknown. Choose from: %s."), cli->operands[0],
                         "bash, zsh, fish");
      return C3_EXIT_ERROR;
    }
  g_autoptr (GString) functions = g_string_new (NULL);
  for (const C3Profile *client = c3_client_profiles; client->name != NULL; client++)
    add_function (functions, shell, client);
  if (!fill_in_program (shell, functions, error))
    return C3_EXIT_ERROR;
  fputs (functions->str, stdout);
  return C3_EXIT_OK;
}

const C3Command c3_shell_init_command = {
  .name = "shell-init",
  .summary = N_ ("Print functions for bash, zsh or fish that start each client under `c3 run`"),
  .operands = "SHELL",
  .example = "c3 shell-init bash",
  .run = run,
};

/* In place, so that the file keeps its links, its mode and all that it holds. */
static gboolean
append_line (const char *file, const char *line, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (file);
  if (!c3_folder_make (folder, 0755, error))
    return FALSE;
  g_autofree char *text = g_strconcat ("\n", line, "\n", NULL);
  g_auto (C3Fd) fd = open (file, O_WRONLY | O_APPEND | O_CREAT | O_NONBLOCK | O_CLOEXEC, 0644);
  return (fd >= 0 && c3_fd_write (fd, text, strlen (text)))
         || c3_fail_errno (error, _ ("Add the line yourself, because c3 cannot write %s"), file);
}

gboolean
c3_init_offer_shell (C3Cli *cli, gboolean may_ask, GError **error)
{
  g_autofree char *name = g_path_get_basename (g_getenv ("SHELL") != NULL ? g_getenv ("SHELL") : "");
  const Shell *own = find_shell (name);
  const Shell *shell = own != NULL ? own : &shells[0];
  g_autofree char *file = c3_path_expand (shell->start_up, c3_cli_get_home (cli));
  g_autoptr (GString) content = c3_file_read (file, MAX_START_UP_SIZE, NULL);
  if (content != NULL && g_regex_match_simple ("c3['\"]? shell-init ", content->str, G_REGEX_RAW, 0))
    return TRUE;

  g_autoptr (GString) line = g_string_new (shell->loader);
  if (!fill_in_program (shell, line, error))
    return FALSE;
  g_autofree char *shown = c3_cli_abbreviate (cli, file);
  putchar ('\n');
  c3_print_line (
      C3_STYLE_PLAIN,
      _ ("If you add this line to %s, %s starts each client inside `c3 run`, where the kernel enforces "
         "the rules:"),
      shown, shell->name);
  c3_print_line (C3_STYLE_HEADING, "    %s", line->str);
  if (own == NULL || !may_ask || !c3_has_terminal () || !c3_cli_confirm (_ ("Add the line?")))
    return TRUE;
  if (!append_line (file, line->str, error))
    return FALSE;
  c3_print_line (C3_STYLE_GOOD, _ ("Added the line to %s. It takes effect in each new terminal."), shown);
  return TRUE;
}
