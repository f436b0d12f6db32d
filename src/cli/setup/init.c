/* `c3 init`. */
#include "base/error.h"
#include "base/i18n.h"
#include "base/json-writer.h"
#include "base/path.h"
#include "base/replace.h"
#include "cli/setup/hook-commands.h"
#include "cli/setup/init-masking.h"
#include "cli/setup/init-rules.h"
#include "cli/setup/shell-init.h"
#include "policy/config/edit.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static const struct
{
  const char *name;
  const char *content;
} state_files[] = {
  { C3_STATE_FOLDER "/.gitignore", C3_STATE_GITIGNORE },
  { C3_CONFIG_FILE,
    "{\n  \"access\": {\n    \"deny\": [],\n    \"read_only\": [],\n    \"confirm\": []\n  }\n}\n" },
};

/* A file that is there is the user's, whatever it holds. */
static gboolean
make_state (C3Cli *cli, GString *json, GError **error)
{
  const char *project = c3_policy_get_project (c3_cli_get_policy (cli))->path;
  g_autofree char *folder = c3_path_join (project, C3_STATE_FOLDER);
  if (!c3_folder_make (folder, 0755, error))
    return FALSE;

  c3_json_add_string (json, "project", project);
  c3_json_begin_array (json, "created");
  for (gsize i = 0; i < G_N_ELEMENTS (state_files); i++)
    {
      g_autofree char *file = c3_path_join (project, state_files[i].name);
      g_autofree char *shown = c3_cli_abbreviate (cli, file);
      const char *content = state_files[i].content;
      struct stat info;
      const gboolean is_new = lstat (file, &info) != 0;
      if (is_new && !c3_file_replace (file, content, strlen (content), 0644, error))
        return FALSE;
      if (is_new)
        c3_json_add_string (json, NULL, file);
      if (!cli->json)
        c3_print_line (is_new ? C3_STYLE_GOOD : C3_STYLE_PLAIN, is_new ? _ ("Created %s") : _ ("Kept %s"),
                       shown);
    }
  c3_json_end_array (json);
  return TRUE;
}

static int
run_init (C3Cli *cli, GError **error)
{
  gboolean project = FALSE;
  gboolean yes = FALSE;
  const GOptionEntry options[] = {
    { "project", 0, 0, G_OPTION_ARG_NONE, &project,
      N_ ("Put the hooks in this project's settings, not the user's") },
    { "yes", 'y', 0, G_OPTION_ARG_NONE, &yes,
      N_ ("Ask nothing: add the rules and turn masked copies on, but leave your shell's start-up files "
          "alone") },
    { NULL },
  };
  if (!c3_cli_parse (cli, options, 0, C3_ANY_NUMBER, error))
    return C3_EXIT_ERROR;
  if (c3_project_is_home (c3_cli_get_policy (cli)))
    {
      c3_fail (error, C3_ERROR_INVALID,
               _ ("The home folder is not a project. Change to a project's folder, or run `c3 hook install` "
                  "to install only the hooks."));
      return C3_EXIT_ERROR;
    }

  g_autoptr (GPtrArray) clients = c3_cli_choose_clients (cli, C3_UNNAMED_PRESENT, error);
  g_autoptr (GString) json = c3_json_output_new ();
  /* With a corrupt config, the hooks would refuse all that an agent does. */
  if (clients == NULL || !c3_cli_require_sound_config (cli, error) || !make_state (cli, json, error))
    return C3_EXIT_ERROR;

  const C3Exit status =
      c3_cli_install_hooks (cli, clients, project ? C3_LEVEL_PROJECT : C3_LEVEL_USER, json, error);
  if (*error != NULL)
    return status;
  if (!cli->json && clients->len == 0)
    c3_print_line (C3_STYLE_WARNING, "%s",
                   _ ("No agent client was found, so no hook guards this project yet. Once you have "
                      "installed a client, run `c3 hook install`."));
  if (!c3_init_offer_import (cli, yes, json, error) || !c3_init_offer_rules (cli, yes, json, error)
      || !c3_init_offer_masking (cli, yes, json, error)
      || (!cli->json && !c3_init_offer_shell (cli, !yes && clients->len > 0, error)))
    return C3_EXIT_ERROR;
  if (cli->json)
    c3_print_json (json);
  else if (status == C3_EXIT_OK && clients->len > 0)
    printf ("\n%s\n", _ ("Restart any agent that is running. `c3 doctor` tests the whole set-up."));
  return status;
}

const C3Command c3_init_command = {
  .name = "init",
  .summary = N_ ("Guard this project: create .c3/, install the clients' hooks, and suggest rules"),
  .operands = "[CLIENT...]",
  .example = "c3 init",
  .run = run_init,
  .reports = TRUE,
};
