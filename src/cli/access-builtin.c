#include "cli/access-builtin.h"

#include "base/i18n.h"
#include "cli/commands.h"

const C3Command c3_access_builtin_command = {
  .name = "builtin",
  .summary = N_ ("List the built-in rules, and switch one off or on again"),
  .example = "c3 access builtin disable '**/.env*' --only .env.test --for 1h",
  .children =
      (const C3Command *const[]){
          &c3_access_builtin_list_command,
          &c3_access_builtin_disable_command,
          &c3_access_builtin_enable_command,
          NULL,
      },
};
