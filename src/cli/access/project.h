/* For the commands that add to a project's config. */
#pragma once

#include "cli/cli.h"

/* Its path, whether or not it exists. Fails in the home folder. */
char *c3_cli_find_project_config (C3Cli *cli, GError **error);
/* A new .c3/ turns leases on, and their files must not end up in a commit. A failure is only printed. */
void c3_cli_ignore_new_state (C3Cli *cli);
