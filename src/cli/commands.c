#include "cli/commands.h"

#include "base/i18n.h"

static const C3Command access_command = {
  .name = "access",
  .summary = N_ ("Check, list and change the rules"),
  .example = "c3 access check .env README.md",
  .children =
      (const C3Command *const[]){
          &c3_access_check_command,
          &c3_access_list_command,
          &c3_access_validate_command,
          &c3_access_stats_command,
          &c3_access_add_command,
          &c3_access_remove_command,
          &c3_access_import_command,
          &c3_access_builtin_command,
          NULL,
      },
};

const C3Command c3_root_command = {
  .name = "c3",
  .summary = N_ ("Decide which files an AI coding agent may touch, and make the decision stick"),
  .example = "c3 access check .env README.md",
  .children =
      (const C3Command *const[]){
          &c3_init_command,
          &c3_doctor_command,
          &access_command,
          &c3_secrets_command,
          &c3_hook_command,
          &c3_audit_command,
          &c3_requests_command,
          &c3_locks_command,
          &c3_changes_command,
          &c3_undo_command,
          &c3_deck_command,
          &c3_plan_command,
          &c3_run_command,
          &c3_shell_init_command,
          &c3_mcp_command,
          &c3_install_command,
          NULL,
      },
};
