/* `hook install` and `hook uninstall`. */
#include "base/error.h"
#include "base/i18n.h"
#include "base/json-writer.h"
#include "base/os/program.h"
#include "base/text.h"
#include "cli/setup/hook-commands.h"
#include "clients/setup/install.h"

#include <stdio.h>
#include <sys/stat.h>

typedef struct
{
  GPtrArray *clients;
  C3Level level;
  gboolean prints;
  char *program; /* NULL: the hooks are being removed. */
} Request;

static void
clear_request (Request *self)
{
  g_clear_pointer (&self->clients, g_ptr_array_unref);
  g_free (self->program);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Request, clear_request)

static gboolean
read_request (C3Cli *cli, gboolean installs, Request *request, GError **error)
{
  gboolean project = FALSE;
  gboolean system = FALSE;
  const GOptionEntry options[] = {
    { "program", 0, 0, G_OPTION_ARG_FILENAME, &request->program,
      N_ ("The c3 executable that the hooks run (default: this one)"), "PATH" },
    { "project", 0, 0, G_OPTION_ARG_NONE, &project,
      N_ ("Change this project's settings instead of the user's") },
    { "system", 0, 0, G_OPTION_ARG_NONE, &system,
      N_ ("Change the settings in /etc, which apply to every user") },
    { "print", 0, 0, G_OPTION_ARG_NONE, &request->prints,
      N_ ("Print c3's hook entries, and change nothing") },
    { NULL },
  };
  if (!c3_cli_parse (cli, options + !installs, 0, C3_ANY_NUMBER, error))
    return FALSE;
  if (project && system)
    return c3_cli_fail_usage (cli, error, _ ("Give --project or --system, not both."));
  if (project && c3_project_is_home (c3_cli_get_policy (cli)))
    return c3_fail (error, C3_ERROR_INVALID, _ ("The home folder is not a project. Leave out --project."));
  if (request->program != NULL && !g_path_is_absolute (request->program)
      && (*request->program == '\0' || strchr (request->program, '/') != NULL))
    return c3_cli_fail_usage (cli, error, _ ("--program needs an absolute path, or a name on PATH."));

  request->level = project ? C3_LEVEL_PROJECT : system ? C3_LEVEL_SYSTEM : C3_LEVEL_USER;
  /* Every user's client must be able to read them, whatever root's own habit. */
  if (system)
    umask (022);
  request->clients = c3_cli_choose_clients (cli, installs ? C3_UNNAMED_PRESENT : C3_UNNAMED_ALL, error);
  return request->clients != NULL
         && (request->clients->len > 0
             || c3_cli_fail_usage (cli, error, _ ("No agent client was found. Name one, such as claude.")));
}

static char *
choose_program (const char *given, GError **error)
{
  g_autofree char *program = given != NULL ? g_strdup (given) : c3_program_path (NULL);
  g_autofree char *safe = program != NULL ? c3_text_safe (program) : NULL;
  if (program == NULL)
    c3_fail (error, C3_ERROR_FAILED,
             _ ("c3 cannot find the path of its own executable. Give it with --program."));
  else if (!g_utf8_validate (program, -1, NULL) || strpbrk (program, "\n\r") != NULL)
    c3_fail (error, C3_ERROR_INVALID,
             _ ("A settings file cannot hold the path %s, which has a line break or is not UTF-8. Move c3 "
                "elsewhere."),
             safe);
  else
    return g_steal_pointer (&program);
  return NULL;
}

static void
print_fragment (FILE *stream, FILE *heading_stream, const C3Fragment *fragment)
{
  g_autofree char *file = c3_text_safe (fragment->file);
  fflush (stdout);
  fprintf (heading_stream, "# %s\n", file);
  fputs (fragment->content, stream);
}

/* For one client, standard output is its hook file and nothing else, ready to be redirected. */
static int
print_entries (C3Cli *cli, const Request *request, GError **error)
{
  g_autofree char *program = choose_program (request->program, error);
  if (program == NULL)
    return C3_EXIT_ERROR;
  const gboolean is_single = request->clients->len == 1;
  g_autoptr (GString) json = c3_json_output_new ();
  c3_json_begin_array (json, "files");
  for (guint i = 0; i < request->clients->len; i++)
    {
      g_autoptr (C3Registration) registration =
          c3_registration_new (request->clients->pdata[i], request->level, c3_cli_get_policy (cli));
      g_autoptr (GArray) fragments = c3_registration_print (registration, program);
      for (guint j = 0; j < fragments->len; j++)
        {
          const C3Fragment *fragment = &g_array_index (fragments, C3Fragment, j);
          c3_json_begin_object (json, NULL);
          c3_json_add_string (json, "client", registration->client->name);
          c3_json_add_boolean (json, "docs_only", registration->client->is_untried);
          c3_json_add_string (json, "file", fragment->file);
          c3_json_add_string (json, "content", fragment->content);
          c3_json_end_object (json);
          if (!cli->json)
            print_fragment (is_single && j > 0 ? stderr : stdout, is_single ? stderr : stdout, fragment);
        }
      if (registration->client->is_untried && !cli->json)
        c3_print_problem (
            _ ("c3 supports %s from its docs only, and has not been tested with the real client."),
            registration->client->title);
    }
  c3_json_end_array (json);
  if (cli->json)
    c3_print_json (json);
  return C3_EXIT_OK;
}

/* The change stands even when it cannot be logged: removing the hooks is the way out of a broken c3. */
static void
record (C3Cli *cli, const C3Registration *registration, const char *change, const GPtrArray *files)
{
  g_autoptr (GError) error = NULL;
  for (guint i = 0; error == NULL && i < files->len; i++)
    {
      const C3AuditRecord entry = {
        .event = c3_event_name (C3_EVENT_POLICY),
        .op = change,
        .path = files->pdata[i],
        .scope = c3_level_name (registration->level),
        .detail = registration->client->name,
      };
      if (!c3_gate_record (c3_cli_get_gate (cli), &entry, &error))
        c3_print_problem ("%s", error->message);
    }
}

static void
print_outcome (C3Cli *cli, const C3Registration *registration, const char *outcome, const GPtrArray *changed)
{
  g_autofree char *label = c3_cli_label_client (registration->client);
  g_autoptr (GString) files = g_string_new (NULL);
  for (guint i = 0; i < MAX (changed->len, 1); i++)
    {
      g_autofree char *file =
          c3_cli_abbreviate (cli, changed->len > 0 ? changed->pdata[i] : registration->file);
      g_string_append_printf (files, "%s%s", i > 0 ? ", " : "", file);
    }
  c3_print_line (changed->len > 0 ? C3_STYLE_GOOD : C3_STYLE_PLAIN, "%s: %s (%s)", label, outcome,
                 files->str);
}

static void
print_failure (const C3Registration *registration, const char *program, const GError *error,
               const GPtrArray *changed)
{
  fflush (stdout);
  c3_print_problem ("%s: %s.", registration->client->name, error->message);
  if (!g_error_matches (error, C3_ERROR, C3_ERROR_INVALID))
    {
      if (registration->level == C3_LEVEL_SYSTEM)
        c3_print_problem ("%s", _ ("--system needs root."));
      return;
    }
  c3_print_problem (
      "%s",
      program != NULL ? _ (
          "That file is left as it was. Fix it and run this command again, or add these entries yourself:")
                      : _ ("That file is left as it was. Fix it and run this command again."));
  g_autoptr (GArray) fragments = program != NULL ? c3_registration_print (registration, program) : NULL;
  for (guint i = 0; fragments != NULL && i < fragments->len; i++)
    {
      const C3Fragment *fragment = &g_array_index (fragments, C3Fragment, i);
      if (!c3_texts_contain (changed, fragment->file))
        print_fragment (stderr, stderr, fragment);
    }
}

static void
add_outcome (GString *json, const C3Registration *registration, const C3HookStatus *status,
             const GPtrArray *changed, const GError *error)
{
  c3_json_begin_object (json, NULL);
  c3_hook_status_add_to_json (registration, status, json);
  c3_json_add_strings (json, "changed", changed);
  c3_json_add_string (json, "error", error != NULL ? error->message : NULL);
  c3_json_end_object (json);
}

static void
print_caveats (const C3Registration *registration, const C3HookStatus *status)
{
  if (status->problem != NULL)
    c3_print_line (c3_style_for_hook (status->state), "  %s %s", status->problem, status->fix);
  const char *trust = c3_registration_describe_granted_trust (registration);
  if (trust != NULL)
    c3_print_line (C3_STYLE_WARNING, "  %s", trust);
}

static void
print_other_levels (C3Cli *cli, const C3Registration *registration)
{
  g_autoptr (GArray) found = c3_cli_inspect_client (cli, registration->client);
  for (guint i = 0; i < found->len; i++)
    {
      const C3Registration *other = g_array_index (found, C3Inspection, i).registration;
      if (g_array_index (found, C3Inspection, i).status->program != NULL)
        c3_print_line (C3_STYLE_WARNING, _ ("  A hook remains at the %s level, in %s."),
                       c3_level_name (other->level), other->file);
    }
}

/* Installs @program, or with NULL removes the hook. */
static gboolean
change_registration (C3Cli *cli, const C3Registration *registration, const char *program, GString *json)
{
  g_autoptr (GPtrArray) changed = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GError) error = NULL;
  const gboolean is_done = program != NULL ? c3_registration_install (registration, program, changed, &error)
                                           : c3_registration_uninstall (registration, changed, &error);
  record (cli, registration, program != NULL ? "hook-install" : "hook-uninstall", changed);

  g_autoptr (C3HookStatus) status = c3_registration_inspect (registration);
  add_outcome (json, registration, status, changed, error);
  const char *const outcomes[2][2] = { { _ ("was not installed"), _ ("removed") },
                                       { _ ("already installed"), _ ("installed") } };
  if (!cli->json && (is_done || changed->len > 0))
    print_outcome (cli, registration, is_done ? outcomes[program != NULL][changed->len > 0] : _ ("half done"),
                   changed);
  if (!is_done)
    print_failure (registration, program, error, changed);
  else if (!cli->json && program != NULL)
    print_caveats (registration, status);
  else if (!cli->json)
    print_other_levels (cli, registration);
  return is_done;
}

static C3Exit
change_registrations (C3Cli *cli, const GPtrArray *clients, C3Level level, const char *program, GString *json)
{
  gboolean is_done = TRUE;
  c3_json_begin_array (json, "hooks");
  for (guint i = 0; i < clients->len; i++)
    {
      g_autoptr (C3Registration) registration =
          c3_registration_new (clients->pdata[i], level, c3_cli_get_policy (cli));
      is_done &= change_registration (cli, registration, program, json);
    }
  c3_json_end_array (json);
  return is_done ? C3_EXIT_OK : C3_EXIT_ERROR;
}

/* Where it is not, every other user's calls would all be refused. */
static gboolean
is_open_to_all (const char *path)
{
  struct stat info;
  g_autofree char *folder = g_path_get_dirname (path);
  return (stat (path, &info) != 0 || (info.st_mode & S_IXOTH) != 0)
         && (strcmp (folder, path) == 0 || is_open_to_all (folder));
}

static int
run_change (C3Cli *cli, gboolean installs, GError **error)
{
  g_auto (Request) request = { 0 };
  if (!read_request (cli, installs, &request, error))
    return C3_EXIT_ERROR;
  if (request.prints)
    return print_entries (cli, &request, error);
  /* Pointing the hooks at another program is as good as removing them. */
  if ((!installs || request.program != NULL) && !c3_cli_require_person (cli, error))
    return C3_EXIT_REFUSED;

  g_autofree char *program = installs ? choose_program (request.program, error) : NULL;
  if (installs && program == NULL)
    return C3_EXIT_ERROR;
  g_autoptr (GString) json = c3_json_output_new ();
  const C3Exit status = change_registrations (cli, request.clients, request.level, program, json);
  if (cli->json)
    c3_print_json (json);
  else if (installs && request.level == C3_LEVEL_SYSTEM && program[0] == '/' && !is_open_to_all (program))
    c3_print_problem (_ ("Other users cannot run %s, so all their agents' calls will be refused. Install c3 "
                         "where every user can run it, and repeat this command with that copy."),
                      program);
  else if (installs && request.level == C3_LEVEL_PROJECT && request.program == NULL)
    c3_print_line (C3_STYLE_FAINT, "%s",
                   _ ("The hooks contain this machine's path to c3. To share them with a team, repeat this "
                      "command with --program c3."));
  return status;
}

C3Exit
c3_cli_install_hooks (C3Cli *cli, const GPtrArray *clients, C3Level level, GString *json, GError **error)
{
  g_autofree char *program = choose_program (NULL, error);
  return program != NULL ? change_registrations (cli, clients, level, program, json) : C3_EXIT_ERROR;
}

static int
run_install (C3Cli *cli, GError **error)
{
  return run_change (cli, TRUE, error);
}

static int
run_uninstall (C3Cli *cli, GError **error)
{
  return run_change (cli, FALSE, error);
}

const C3Command c3_hook_install_command = {
  .name = "install",
  .summary = N_ ("Install c3's hooks in the named clients, or in all clients found on this machine"),
  .operands = "[CLIENT...]",
  .example = "c3 hook install " C3_TRIED_CLIENTS,
  .run = run_install,
  .reports = TRUE,
};

const C3Command c3_hook_uninstall_command = {
  .name = "uninstall",
  .summary = N_ ("Remove c3's hooks from the named clients, or from all clients; needs a terminal"),
  .operands = "[CLIENT...]",
  .example = "c3 hook uninstall claude",
  .run = run_uninstall,
  .reports = TRUE,
};
