/* What the commands that deal with hooks share. */
#pragma once

#include "cli/commands.h"
#include "cli/output.h"
#include "clients/setup/inspect.h"

extern const C3Command c3_hook_install_command;
extern const C3Command c3_hook_status_command;
extern const C3Command c3_hook_uninstall_command;

/* An unknown @name is a usage error that suggests a client, or one of the command's own commands. */
const C3Client *c3_cli_find_client (const C3Cli *cli, const char *name, GError **error);

typedef enum
{
  C3_UNNAMED_ALL,
  C3_UNNAMED_PRESENT,
} C3Unnamed;

/* const C3Client: those that the operands name, or with no operands those that @unnamed says. */
GPtrArray *c3_cli_choose_clients (C3Cli *cli, C3Unnamed unnamed, GError **error);
/* Its name, with a mark where it is known from its documentation only. */
char *c3_cli_label_client (const C3Client *client);
C3Style c3_style_for_hook (C3HookState state);
/* The members of the JSON object that is open in @out. */
void c3_hook_status_add_to_json (const C3Registration *registration, const C3HookStatus *status,
                                 GString *out);

/* Registers this program with each of @clients, and adds "hooks" to the object that is open in @json. Without
 * --json it prints. One client's failure stops no other, and shows in the status alone. */
C3Exit c3_cli_install_hooks (C3Cli *cli, const GPtrArray *clients, C3Level level, GString *json,
                             GError **error);

typedef struct
{
  C3Registration *registration;
  C3HookStatus *status;
} C3Inspection;

/* C3Inspection: each level at which something is registered or unreadable, or else the user's. */
GArray *c3_cli_inspect_client (C3Cli *cli, const C3Client *client);
