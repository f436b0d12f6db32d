#include "cli/access/project.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/path.h"
#include "base/replace.h"
#include "cli/output.h"
#include "policy/config/edit.h"

#include <string.h>

char *
c3_cli_find_project_config (C3Cli *cli, GError **error)
{
  C3Policy *policy = c3_cli_get_policy (cli);
  g_autofree char *file = c3_path_join (c3_policy_get_project (policy)->path, C3_CONFIG_FILE);
  if (strcmp (file, c3_policy_get_global (policy)->file) != 0)
    return g_steal_pointer (&file);
  c3_fail (error, C3_ERROR_INVALID, _ ("The home folder is not a project. Change to a project's folder."));
  return NULL;
}

void
c3_cli_ignore_new_state (C3Cli *cli)
{
  const C3Root *project = c3_policy_get_project (c3_cli_get_policy (cli));
  g_autofree char *file = c3_path_join (project->path, C3_STATE_FOLDER "/.gitignore");
  g_autoptr (GError) error = NULL;
  if (!project->has_state && !g_file_test (file, G_FILE_TEST_EXISTS)
      && !c3_file_replace (file, C3_STATE_GITIGNORE, strlen (C3_STATE_GITIGNORE), 0644, &error))
    c3_print_problem ("%s", error->message);
}
