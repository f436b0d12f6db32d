/* Finds the command that the arguments name, runs it and reports its failure. */
#include "base/i18n.h"

#include "cli/commands.h"

#include <fcntl.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static const C3Command *
find_child (const C3Command *parent, const char *name)
{
  for (const C3Command *const *child = parent->children; child != NULL && *child != NULL; child++)
    if (strcmp ((*child)->name, name) == 0)
      return *child;
  return NULL;
}

/* Follows the leading words down the tree. The common options may stand between them. */
static void
find_command (C3Cli *cli, char **words)
{
  g_autoptr (GStrvBuilder) arguments = g_strv_builder_new ();
  g_strv_builder_add (arguments, "c3");
  GString *title = g_string_new ("c3");
  cli->command = &c3_root_command;
  for (; *words != NULL && cli->command->children != NULL; words++)
    {
      const C3Command *child = find_child (cli->command, *words);
      if (child != NULL)
        {
          cli->command = child;
          g_string_append_printf (title, " %s", child->name);
        }
      else if (strcmp (*words, "help") == 0)
        g_strv_builder_add (arguments, "--help");
      else if (strcmp (*words, "--json") == 0 || g_str_has_prefix (*words, "--path="))
        g_strv_builder_add (arguments, *words);
      else if (strcmp (*words, "--path") == 0 && words[1] != NULL)
        g_strv_builder_add_many (arguments, "--path", *++words, NULL);
      else
        break;
    }
  g_strv_builder_addv (arguments, (const char **) words);
  cli->arguments = g_strv_builder_end (arguments);
  cli->title = g_string_free (title, FALSE);
}

/* Else the next file that c3 opens would take its place. Opened the wrong way round, it still fails. */
static void
hold_closed_streams (void)
{
  for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
    if (fcntl (fd, F_GETFD) < 0)
      open ("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

static void
ignore_signal (int number G_GNUC_UNUSED)
{
}

int
main (int argc G_GNUC_UNUSED, char **argv)
{
  g_set_prgname (argv[0]);
  /* A file size limit must fail the write, not end c3. A handler, unlike SIG_IGN, is not inherited. */
  signal (SIGXFSZ, ignore_signal);

  g_auto (C3Cli) cli = { 0 };
  find_command (&cli, argv + (argv[0] != NULL));
  /* A hook has no time for either, and prints only at its end. JSON is not translated. */
  const gboolean is_hook = cli.command == &c3_hook_command;
  if (!is_hook)
    hold_closed_streams ();
  if (!is_hook && !g_strv_contains ((const char *const *) cli.arguments, "--json"))
    {
      /* Each category is a file to load, and c3 uses only these. */
      setlocale (LC_CTYPE, "");
      setlocale (LC_MESSAGES, "");
      setlocale (LC_NUMERIC, "");
      bindtextdomain (GETTEXT_PACKAGE, C3_LOCALE_DIR);
      bind_textdomain_codeset (GETTEXT_PACKAGE, "UTF-8");
    }

  g_autoptr (GError) error = NULL;
  const int status = (cli.command->run != NULL ? cli.command->run : c3_run_group) (&cli, &error);
  return c3_cli_conclude (&cli, status, error);
}
