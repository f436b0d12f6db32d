/* What the commands that deal with hooks share. */
#pragma once

#include "cli/commands.h"
#include "hooks/clients.h"

/* An unknown @name is a usage error that suggests a client, or one of the command's own commands. */
const C3Client *c3_cli_find_client (const C3Cli *cli, const char *name, GError **error);
