/* Every command. Each is defined in the file of its name. */
#pragma once

#include "cli/cli.h"

extern const C3Command c3_root_command;

/* Runs a group whose arguments name none of its commands: the help, or an error with a suggestion. */
int c3_run_group (C3Cli *cli, GError **error);
/* For a command that takes no operand but has commands below it: whether a word was meant as one of those. */
gboolean c3_cli_names_command (const C3Cli *cli);

extern const C3Command c3_access_add_command;
extern const C3Command c3_access_check_command;
extern const C3Command c3_access_import_command;
extern const C3Command c3_access_list_command;
extern const C3Command c3_access_remove_command;
extern const C3Command c3_access_validate_command;
extern const C3Command c3_access_builtin_command;
extern const C3Command c3_access_stats_command;
extern const C3Command c3_audit_command;
extern const C3Command c3_audit_verify_command;
extern const C3Command c3_changes_command;
extern const C3Command c3_deck_command;
extern const C3Command c3_doctor_command;
extern const C3Command c3_hook_command;
extern const C3Command c3_init_command;
extern const C3Command c3_install_command;
extern const C3Command c3_locks_command;
extern const C3Command c3_locks_force_release_command;
extern const C3Command c3_mcp_command;
extern const C3Command c3_mcp_reset_command;
extern const C3Command c3_plan_command;
extern const C3Command c3_requests_command;
extern const C3Command c3_run_command;
extern const C3Command c3_secrets_bind_command;
extern const C3Command c3_secrets_bindings_command;
extern const C3Command c3_secrets_command;
extern const C3Command c3_secrets_list_command;
extern const C3Command c3_secrets_run_command;
extern const C3Command c3_secrets_scan_command;
extern const C3Command c3_secrets_set_command;
extern const C3Command c3_secrets_show_command;
extern const C3Command c3_secrets_unbind_command;
extern const C3Command c3_shell_init_command;
extern const C3Command c3_undo_command;
