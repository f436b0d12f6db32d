/* What a group of commands does when none of them is named. */
#include "base/error.h"
#include "base/i18n.h"
#include "base/text.h"
#include "cli/commands.h"

#include <stdio.h>

/* The nearest name among @parent's commands, or else further down: "c3 check" means "c3 access check". */
static char *
suggest (const C3Command *parent, const char *title, const char *typed, gboolean exact)
{
  if (parent->children == NULL)
    return NULL;
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  for (const C3Command *const *child = parent->children; *child != NULL; child++)
    g_ptr_array_add (names, (gpointer) (*child)->name);
  g_ptr_array_add (names, NULL);
  const char *closest = c3_text_closest (typed, (const char *const *) names->pdata);
  /* In a short word, another first letter is no slip: "get" does not mean "set". */
  if (closest != NULL && strlen (typed) <= 3 && closest[0] != typed[0])
    closest = NULL;
  char *found = closest != NULL && (!exact || strcmp (closest, typed) == 0)
                    ? g_strjoin (" ", title, closest, NULL)
                    : NULL;

  for (const C3Command *const *child = parent->children; found == NULL && *child != NULL; child++)
    {
      g_autofree char *below = g_strjoin (" ", title, (*child)->name, NULL);
      found = suggest (*child, below, typed, exact);
    }
  return found;
}

/* "c3 claude" means "c3 run -- claude". */
static char *
suggest_run (const char *const *words)
{
  g_autofree char *program = g_find_program_in_path (*words);
  if (program == NULL)
    return NULL;
  GString *line = g_string_new ("c3 run --");
  for (; *words != NULL; words++)
    {
      g_autofree char *word = c3_text_shell_word (*words);
      g_string_append_printf (line, " %s", word);
    }
  return g_string_free (line, FALSE);
}

gboolean
c3_cli_names_command (const C3Cli *cli)
{
  return cli->arguments[1] != NULL && cli->arguments[1][0] != '-';
}

int
c3_run_group (C3Cli *cli, GError **error)
{
  const char *typed = c3_cli_names_command (cli) ? cli->arguments[1] : NULL;
  const gboolean is_root = cli->command == &c3_root_command;
  gboolean version = is_root && g_strcmp0 (typed, "version") == 0;
  const GOptionEntry options[] = {
    { "version", 'V', 0, G_OPTION_ARG_NONE, &version, N_ ("Show c3's version") },
    { NULL },
  };
  if (typed == NULL && !c3_cli_parse (cli, is_root ? options : NULL, 0, C3_ANY_NUMBER, error))
    return C3_EXIT_ERROR;
  if (version)
    {
      puts ("c3 " C3_VERSION);
      return C3_EXIT_OK;
    }

  const char *const *words = (const char *const *) (typed != NULL ? cli->arguments + 1 : cli->operands);
  typed = words[0];
  g_autofree char *meant = typed != NULL ? suggest (cli->command, cli->title, typed, TRUE) : NULL;
  if (typed != NULL && meant == NULL)
    meant = suggest (cli->command, cli->title, typed, FALSE);
  if (typed != NULL && meant == NULL && is_root)
    meant = suggest_run (words);
  g_autoptr (GString) names = g_string_new (NULL);
  for (const C3Command *const *child = cli->command->children; *child != NULL; child++)
    g_string_append_printf (names, "%s%s", names->len > 0 ? ", " : "", (*child)->name);
  if (meant != NULL)
    c3_fail (error, C3_ERROR_INVALID, _ ("There is no command '%s'. Did you mean `%s`?"), typed, meant);
  else if (typed != NULL)
    c3_cli_fail_usage (cli, error, _ ("There is no command '%s'. Choose from: %s."), typed, names->str);
  else
    c3_cli_fail_usage (cli, error, _ ("Name a command: %s."), names->str);
  return C3_EXIT_ERROR;
}
