#include "cli/cli.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/json-writer.h"
#include "base/text.h"
#include "cli/output.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void
c3_cli_clear (C3Cli *self)
{
  c3_gate_free (self->gate);
  g_free (self->title);
  g_free (self->path);
  g_strfreev (self->arguments);
  g_strfreev (self->operands);
}

gboolean
c3_cli_fail_usage (const C3Cli *self, GError **error, const char *format, ...)
{
  va_list args;
  va_start (args, format);
  g_autofree char *problem = g_strdup_vprintf (format, args);
  va_end (args);
  return c3_fail (error, C3_ERROR_INVALID, _ ("%s See `%s --help`."), problem, self->title);
}

static void
print_options (const GOptionEntry *options)
{
  for (; options != NULL && options->long_name != NULL; options++)
    if (options->description != NULL && (options->flags & G_OPTION_FLAG_HIDDEN) == 0)
      {
        g_autofree char *spelling =
            g_strconcat ("--", options->long_name, " ", options->arg_description, NULL);
        printf ("  %-20s %s\n", spelling, _ (options->description));
      }
}

/* Not GLib's help, which cannot show a command's own title, and prints "?" for accents in the C locale. */
static void
print_help (const C3Cli *self, const GOptionEntry *own, const GOptionEntry *common)
{
  const C3Command *command = self->command;
  printf ("%s\n\n%s\n", _ (command->summary), _ ("Usage:"));
  if (command->run != NULL)
    printf ("  %s [%s]%s%s\n", self->title, _ ("OPTION..."), command->operands != NULL ? " " : "",
            command->operands != NULL ? command->operands : "");
  if (command->children != NULL)
    printf ("  %s %s\n\n%s\n", self->title, _ ("COMMAND ..."), _ ("Commands:"));
  for (const C3Command *const *child = command->children; child != NULL && *child != NULL; child++)
    printf ("  %-20s %s\n", (*child)->name, _ ((*child)->summary));
  printf ("\n%s\n", _ ("Options:"));
  print_options (own);
  print_options (common);
  printf ("\n%s\n  %s\n", _ ("Example:"), command->example);
}

static gboolean
fail_option (const C3Cli *self, const GError *cause, const GOptionEntry *const lists[2], GError **error)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  for (guint i = 0; i < 2; i++)
    for (const GOptionEntry *option = lists[i]; option != NULL && option->long_name != NULL; option++)
      if (option->description != NULL)
        g_ptr_array_add (names, (gpointer) option->long_name);
  g_ptr_array_add (names, NULL);

  for (char **argument = self->arguments; cause->code == G_OPTION_ERROR_UNKNOWN_OPTION && *argument != NULL;
       argument++)
    {
      const char *start = *argument + strspn (*argument, "-");
      g_autofree char *name = g_strndup (start, strcspn (start, "="));
      const char *closest = c3_text_closest (name, (const char *const *) names->pdata);
      if (start != *argument && g_str_has_suffix (cause->message, *argument) && closest != NULL)
        return c3_fail (error, C3_ERROR_INVALID, _ ("%s. Did you mean --%s?"), cause->message, closest);
    }
  return c3_cli_fail_usage (self, error, "%s.", cause->message);
}

static gboolean
check_operands (const C3Cli *self, guint min_operands, guint max_operands, GError **error)
{
  const guint count = g_strv_length (self->operands);
  if (count < min_operands)
    return c3_cli_fail_usage (self, error, _ ("Missing %s."), self->command->operands);
  if (count > max_operands)
    return c3_cli_fail_usage (self, error,
                              g_strcmp0 (self->command->operands, "GLOB") == 0
                                  ? _ ("Unexpected argument '%s'. Put a glob in quotes.")
                                  : _ ("Unexpected argument '%s'."),
                              self->operands[max_operands]);
  return TRUE;
}

static gboolean
check_folder (const C3Cli *self, GError **error)
{
  if (self->path != NULL && !g_file_test (self->path, G_FILE_TEST_IS_DIR))
    return c3_fail (error, C3_ERROR_INVALID, _ ("--path needs an existing folder, and '%s' is not one."),
                    self->path);
  if (self->path != NULL && g_path_is_absolute (self->path))
    return TRUE;
  /* GLib answers "/" for one that is gone, and the whole disk would be the project. */
  g_autofree char *cwd = getcwd (NULL, 0);
  return cwd != NULL
         || c3_fail (error, C3_ERROR_INVALID,
                     _ ("The working directory no longer exists. Change to a folder that does."));
}

gboolean
c3_cli_parse (C3Cli *self, const GOptionEntry *options, guint min_operands, guint max_operands,
              GError **error)
{
  gboolean help = FALSE;
  const GOptionEntry all_common[] = {
    { "json", 0, 0, G_OPTION_ARG_NONE, &self->json, N_ ("Print JSON") },
    { "path", 0, 0, G_OPTION_ARG_FILENAME, &self->path, N_ ("Act as if started in DIR"), "DIR" },
    { "help", 'h', 0, G_OPTION_ARG_NONE, &help, N_ ("Show this help") },
    { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->operands },
    { NULL },
  };
  const GOptionEntry *common = all_common + !self->command->reports;

  g_autoptr (GOptionContext) context = g_option_context_new (NULL);
  g_option_context_set_help_enabled (context, FALSE);
  g_option_context_add_main_entries (context, common, NULL);
  if (options != NULL)
    g_option_context_add_main_entries (context, options, NULL);

  g_autoptr (GError) cause = NULL;
  g_auto (GStrv) arguments = g_strdupv (self->arguments);
  if (!g_option_context_parse_strv (context, &arguments, &cause))
    {
      self->json =
          self->command->reports && g_strv_contains ((const char *const *) self->arguments, "--json");
      return fail_option (self, cause, (const GOptionEntry *const[]){ options, common }, error);
    }
  if (help)
    {
      print_help (self, options, common);
      exit (c3_flush_output () ? C3_EXIT_OK : C3_EXIT_ERROR);
    }
  if (self->operands == NULL)
    self->operands = g_new0 (char *, 1);
  return check_operands (self, min_operands, max_operands, error) && check_folder (self, error);
}

static gboolean
takes_value (const GOptionEntry *options, const char *word)
{
  for (; options->long_name != NULL; options++)
    if (g_str_has_prefix (word, "--") && strcmp (word + 2, options->long_name) == 0)
      return options->arg != G_OPTION_ARG_NONE;
  return strcmp (word, "--path") == 0;
}

GStrv
c3_cli_cut_off_command (C3Cli *self, const GOptionEntry *options)
{
  char **word = self->arguments + 1;
  while (*word != NULL && **word == '-' && strcmp (*word, "--") != 0)
    word += takes_value (options, *word) && word[1] != NULL ? 2 : 1;
  GStrv command = g_strdupv (g_strcmp0 (*word, "--") == 0 ? word + 1 : word);
  for (; *word != NULL; word++)
    g_clear_pointer (word, g_free);
  return command;
}

C3Gate *
c3_cli_get_gate (C3Cli *self)
{
  if (self->gate == NULL)
    self->gate = c3_gate_new (&(C3Caller){ .cwd = self->path, .client = "cli" });
  return self->gate;
}

void
c3_cli_record (C3Cli *self, const C3AuditRecord *record)
{
  g_autoptr (GError) error = NULL;
  if (!c3_gate_record (c3_cli_get_gate (self), record, &error))
    c3_print_problem ("%s", error->message);
}

C3Policy *
c3_cli_get_policy (C3Cli *self)
{
  return c3_gate_get_policy (c3_cli_get_gate (self));
}

const char *
c3_cli_get_home (C3Cli *cli)
{
  return c3_view_get_home (c3_policy_get_view (c3_cli_get_policy (cli)))->real;
}

char *
c3_cli_abbreviate (C3Cli *cli, const char *path)
{
  return c3_view_abbreviate (c3_policy_get_view (c3_cli_get_policy (cli)), path);
}

gboolean
c3_cli_require_sound_config (C3Cli *self, GError **error)
{
  const C3Config *corrupt = c3_policy_find_corrupt (c3_cli_get_policy (self));
  return corrupt == NULL || c3_fail (error, C3_ERROR_INVALID, "%s", corrupt->problem);
}

int
c3_cli_conclude (const C3Cli *self, int status, const GError *error)
{
  if (error != NULL)
    c3_print_problem ("%s", error->message);
  if (error != NULL && self->json)
    {
      g_autoptr (GString) json = c3_json_output_new ();
      c3_json_add_string (json, "error", error->message);
      c3_print_json (json);
    }
  return c3_flush_output () || status != C3_EXIT_OK ? status : C3_EXIT_ERROR;
}

C3Exit
c3_exit_for_error (const GError *error)
{
  return g_error_matches (error, C3_ERROR, C3_ERROR_REFUSED) ? C3_EXIT_REFUSED : C3_EXIT_ERROR;
}

C3Exit
c3_exit_for_decision (const C3Decision *decision)
{
  if (decision->verdict == C3_VERDICT_DENY)
    return decision->cause == C3_CAUSE_CONFIG ? C3_EXIT_ERROR : C3_EXIT_REFUSED;
  return decision->verdict == C3_VERDICT_ASK ? C3_EXIT_ASK : C3_EXIT_OK;
}
