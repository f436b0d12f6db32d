#include "cli/sandbox/options.h"

#include "base/clock.h"
#include "base/i18n.h"

#include <string.h>

static gboolean
takes_value (const GOptionEntry *options, const char *word)
{
  for (; options->long_name != NULL; options++)
    if (g_str_has_prefix (word, "--") && strcmp (word + 2, options->long_name) == 0)
      return options->arg != G_OPTION_ARG_NONE;
  return strcmp (word, "--path") == 0;
}

/* The command's own options must not be read as c3's. */
static GStrv
cut_off_command (GStrv arguments, const GOptionEntry *options)
{
  char **word = arguments + 1;
  while (*word != NULL && **word == '-' && strcmp (*word, "--") != 0)
    word += takes_value (options, *word) && word[1] != NULL ? 2 : 1;
  GStrv command = g_strdupv (g_strcmp0 (*word, "--") == 0 ? word + 1 : word);
  for (; *word != NULL; word++)
    g_clear_pointer (word, g_free);
  return command;
}

/* A bare number is seconds, as for timeout(1). */
static gboolean
parse_timeout (const char *text, gint64 *seconds, GError **error)
{
  const gboolean is_bare = text[0] != '\0' && text[strspn (text, G_CSET_DIGITS)] == '\0';
  g_autofree char *duration = g_strconcat (text, is_bare ? "s" : "", NULL);
  if (c3_duration_parse (duration, seconds, error))
    return TRUE;
  g_prefix_error (error, "--timeout: ");
  return FALSE;
}

gboolean
c3_run_options_parse (C3RunOptions *self, C3Cli *cli, GError **error)
{
  g_autofree char *timeout = NULL;
  const GOptionEntry options[] = {
    { "backend", 0, 0, G_OPTION_ARG_FILENAME, &self->backend,
      N_ ("broker, mount, landlock or none (default: the first that works)"), "NAME" },
    { "write", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->writable,
      N_ ("Also let it write DIR, made if missing"), "DIR" },
    { "allow-read", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->allow_read,
      N_ ("Let its programs read one denied file; hooks still refuse it"), "PATH" },
    { "hide-home", 0, 0, G_OPTION_ARG_NONE, &self->hides_home,
      N_ ("Hide your home folder, but for the project, toolchains and caches") },
    { "env", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->env, N_ ("Pass this variable on"), "NAME" },
    { "socket", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->sockets, N_ ("Let it connect to this socket"),
      "PATH" },
    { "host", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->hosts,
      N_ ("Let it reach only the hosts so named, such as *.example.com"), "NAME" },
    { "no-network", 0, 0, G_OPTION_ARG_NONE, &self->no_network, N_ ("Cut the network off") },
    { "timeout", 0, 0, G_OPTION_ARG_FILENAME, &timeout, N_ ("End it after this long, such as 90s or 1h"),
      "TIME" },
    { "allow-unenforced", 0, 0, G_OPTION_ARG_NONE, &self->allow_unenforced,
      N_ ("Run even if the back end cannot enforce a rule or a flag") },
    { "quiet", 'q', 0, G_OPTION_ARG_NONE, &self->quiet, N_ ("Do not sum up the plan or the refusals") },
    { NULL },
  };
  self->passed_over = g_ptr_array_new_with_free_func (g_free);
  self->command = cut_off_command (cli->arguments, options);
  if (!c3_cli_parse (cli, options, 0, 0, error)
      || (timeout != NULL && !parse_timeout (timeout, &self->timeout_s, error)))
    return FALSE;
  return !self->no_network || self->hosts == NULL
         || c3_cli_fail_usage (cli, error, _ ("Give either --no-network or --host."));
}

C3Plan *
c3_run_options_plan (C3RunOptions *self, C3Cli *cli, gboolean explains, GError **error)
{
  const C3Backend *backend = c3_backend_choose (self->backend, self->passed_over, error);
  const C3PlanRequest request = {
    .reach = C3_REACH_PROJECT,
    .network = self->no_network ? C3_NETWORK_NONE : C3_NETWORK_OPEN,
    .hosts = (const char *const *) self->hosts,
    .command = (const char *const *) self->command,
    .writable = (const char *const *) self->writable,
    .allow_read = (const char *const *) self->allow_read,
    .env = (const char *const *) self->env,
    .sockets = (const char *const *) self->sockets,
    .hides_home = self->hides_home,
    .serves_hooks = TRUE,
    .inherits_output = !explains,
    .explains = explains,
  };
  return backend != NULL ? c3_backend_plan (backend, c3_cli_get_policy (cli), &request, error) : NULL;
}

void
c3_run_options_clear (C3RunOptions *self)
{
  const GStrv lists[] = { self->writable, self->allow_read, self->env,
                          self->sockets,  self->hosts,      self->command };
  for (gsize i = 0; i < G_N_ELEMENTS (lists); i++)
    g_strfreev (lists[i]);
  g_free (self->backend);
  g_clear_pointer (&self->passed_over, g_ptr_array_unref);
}
