/* secrets. It runs `c3 secrets` in the sandbox, which hands that to an errand as a run does. So the approvals
 * are those of a run, and the server never holds a secret. */
#include "mcp/tools/shell.h"

#include "base/os/program.h"
#include "base/text.h"

#include <string.h>

typedef struct
{
  const char *name;
  gboolean is_needed;
} Need;

/* One that was silently ignored would let the model think that its command ran. */
static gboolean
check_needs (C3McpCall *call, const char *action)
{
  const gboolean sets = strcmp (action, "set") == 0;
  const Need needs[] = { { "key", sets }, { "value", sets }, { "command", strcmp (action, "run") == 0 } };
  for (gsize i = 0; i < G_N_ELEMENTS (needs); i++)
    if (needs[i].is_needed ? c3_json_member_string (call->arguments, needs[i].name) == NULL
                           : c3_mcp_call_get_text (call, needs[i].name, NULL) != NULL)
      return c3_mcp_call_fail (call, "Invalid arguments for secrets: %s %s \"%s\".", action,
                               needs[i].is_needed ? "needs" : "takes no", needs[i].name);
  if (strchr (c3_mcp_call_get_text (call, "key", ""), '=') != NULL)
    return c3_mcp_call_fail (call, "Invalid arguments for secrets: \"key\" may not hold an equals sign.");
  return TRUE;
}

/* The other tools take "~" for home, and no shell expands it here. */
static char *
name_file (const C3McpCall *call)
{
  const char *path = c3_mcp_call_get_text (call, "path", NULL);
  if (path == NULL || (strcmp (path, "~") != 0 && !g_str_has_prefix (path, "~/")))
    return g_strdup (path);
  return g_strconcat (c3_view_get_home (c3_policy_get_view (call->policy))->absolute, path + 1, NULL);
}

static GStrv
spell_command (const C3McpCall *call, const char *action)
{
  g_autofree char *file = name_file (call);
  const gboolean runs = strcmp (action, "run") == 0;
  const gboolean sets = strcmp (action, "set") == 0;
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();
  g_strv_builder_add_many (words, "c3", "secrets", action, NULL);
  /* Whatever follows must not pass for an option. */
  g_autofree char *option = file != NULL ? g_strconcat ("--file=", file, NULL) : NULL;
  if (runs || sets)
    g_strv_builder_add_many (words, option, NULL);
  g_strv_builder_add_many (words, "--", runs || sets ? NULL : file, NULL);

  g_autofree char *assignment = g_strconcat (c3_mcp_call_get_text (call, "key", ""), "=",
                                             c3_mcp_call_get_text (call, "value", ""), NULL);
  if (sets)
    g_strv_builder_add (words, assignment);
  if (runs)
    g_strv_builder_add_many (words, c3_mcp_name_shell (), "-c", "--",
                             c3_mcp_call_get_text (call, "command", ""), NULL);
  return g_strv_builder_end (words);
}

static void
secrets (C3McpCall *call)
{
  const char *action = c3_mcp_call_get_text (call, "action", "");
  if (!check_needs (call, action))
    return;
  g_auto (GStrv) argv = spell_command (call, action);
  g_autoptr (GString) command = g_string_new (NULL);
  for (char **word = argv; *word != NULL; word++)
    {
      g_autofree char *quoted = c3_text_shell_word (*word);
      g_string_append_c (g_string_append (command, quoted), ' ');
    }

  g_autoptr (GError) error = NULL;
  char *program = c3_program_path (&error);
  if (program == NULL)
    {
      call->setup->warn (error->message);
      c3_mcp_call_fail (
          call, "[c3-mcp:failed] c3's executable no longer exists. Ask the user to restart this server.");
      return;
    }
  g_free (argv[0]);
  argv[0] = program;
  c3_mcp_call_run_command (call, command->str, (const char *const *) argv);
}

const C3McpTool c3_secrets_tool = {
  .name = "secrets",
  .title = "Work with secrets without seeing them",
  .description =
      "Work with a .env or credential file without seeing its secrets, as the `c3 secrets` commands do. "
      "show prints its masked copy. list names each key, and says whether it is set, empty or missing. set "
      "adds or changes one key. run gives a command the real values as variables, in a sandbox like "
      "shell's, and redacts its output. scan finds secrets that stand in other files. The user must approve "
      "each set and run.",
  .traits = C3_TRAIT_DESTRUCTIVE | C3_TRAIT_SLOW,
  .parameters =
      (const C3McpParameter[]){
          { "action", C3_PARAMETER_TEXT, TRUE, "What to do.",
            .choices = (const char *const[]){ "show", "list", "set", "run", "scan", NULL } },
          { "path", C3_PARAMETER_TEXT, FALSE,
            "The secret file; the project's .env if left out. For scan: the file or folder to search." },
          { "key", C3_PARAMETER_TEXT, FALSE, "For set: the key." },
          { "value", C3_PARAMETER_TEXT, FALSE, "For set: its new value." },
          { "command", C3_PARAMETER_TEXT, FALSE, "For run: a bash command line, such as: npm test" },
          C3_TIMEOUT_PARAMETER (C3_SHELL_TIMEOUT_S),
          { NULL },
      },
  .timeout_s = C3_SHELL_TIMEOUT_S,
  .subject = "command",
  .run = secrets,
};
