/* A file of variables or keys may be loaded, as long as nothing prints them. */
#include "shell/programs/handlers.h"

#include <string.h>

static gboolean
holds_any (const char *text, const char *const *parts)
{
  while (*parts != NULL && strstr (text, *parts) == NULL)
    parts++;
  return *parts != NULL;
}

static gboolean
prints_environment (const C3ProgramCall *self, const char *word)
{
  static const char *const sources[] = { "process.env", ".environ", "getenv",  "ENV[",    "ENV{", "%ENV",
                                         "ENV.",        "Deno.env", "Bun.env", ".parsed", "$",    NULL };
  static const char *const sinks[] = {
    "print", "console.", "echo", "stdout", "stderr", "puts", "say ", NULL
  };
  if (strstr (word, "/environ") != NULL || (holds_any (word, sinks) && holds_any (word, sources))
      || (g_str_has_prefix (word, "process.env") || strstr (word, "(process.env)") != NULL))
    return TRUE;

  /* env and set print only when nothing follows them. */
  const C3Fields commands = c3_fields_split (self->shell, word, ";|&\n");
  for (guint i = 0; i < commands.n && (commands.n > 1 || strchr (word, ' ') != NULL); i++)
    {
      const C3Fields words = c3_fields_split (self->shell, commands.items[i].text, " \t");
      if (words.n > 0 && c3_is_one_of (words.items[0].text, "env set export declare")
          && (words.n == 1 || strchr (">", words.items[1].text[0]) != NULL
              || strcmp (words.items[1].text, "-p") == 0))
        return TRUE;
    }
  return g_str_has_prefix (c3_last_name (word), "printenv") || strstr (word, " printenv") != NULL;
}

gboolean
c3_call_prints_environment (const C3ProgramCall *self)
{
  const C3Fields operands = c3_call_list_operands (self);
  if (c3_call_is (self, C3_FLAG_PRINTS_ENVIRONMENT)
      || (operands.n > 0
          && c3_is_one_of (c3_last_name (operands.items[operands.n - 1].text), "env set export")))
    return TRUE;
  for (guint i = 1; i < self->argv.n; i++)
    if (prints_environment (self, self->argv.items[i].text))
      return TRUE;
  return self->io.input != NULL && prints_environment (self, c3_stream_peek (self->io.input));
}

/* Without a file named, it loads .env. */
void
c3_follow_dotenv (C3ProgramCall *call)
{
  const C3Fields operands = c3_call_list_operands (call);
  C3Fields files = c3_call_list (call, C3_ROLE_ENV_FILE);
  const char *verb = c3_fields_first (operands, "");
  const gboolean changes = c3_is_one_of (verb, "set unset");
  files = c3_fields_or (call->shell, files, ".env");
  for (guint i = 0; i < files.n; i++)
    if (changes || c3_is_one_of (verb, "list get") || c3_call_prints_environment (call))
      c3_place_touch (&call->place, files.items[i].text, changes ? C3_OP_WRITE : C3_OP_READ);
  if (!c3_is_one_of (verb, "list get set unset"))
    c3_call_run (call, c3_fields_from (operands, strcmp (verb, "run") == 0));
}

/* Compose loads .env by itself, and "config" shows what the project's file takes from there. */
void
c3_follow_compose_config (C3ProgramCall *call)
{
  C3Fields files = c3_call_list (call, C3_ROLE_READ);
  if (files.n == 0)
    files =
        c3_fields_split (call->shell, "compose.yaml compose.yml docker-compose.yaml docker-compose.yml", " ");
  for (guint i = 0;
       i < files.n && c3_call_is (call, C3_FLAG_PRINTS_ENVIRONMENT) && !c3_call_has (call, "--env-file"); i++)
    {
      const char *text = c3_stream_peek (c3_place_open (&call->place, files.items[i].text));
      c3_shell_rely_on (call->shell, text);
      if (strstr (text, "${") != NULL || strstr (text, "env_file") != NULL)
        c3_place_read_if_file (&call->place, ".env");
    }
}

void
c3_follow_aws_configure (C3ProgramCall *call)
{
  const char *words = c3_fields_join (call->shell, c3_call_list_operands (call), " ");
  if (strstr (words, "aws_") != NULL || strstr (words, "export-credentials") != NULL)
    c3_place_touch (&call->place, "~/.aws/credentials",
                    g_str_has_prefix (words, "set ") ? C3_OP_WRITE : C3_OP_READ);
}
