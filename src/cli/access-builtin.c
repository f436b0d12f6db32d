#include "cli/commands.h"

const C3Command c3_access_builtin_command = {
  .name = "builtin",
  .summary = "Not built yet",
  .example = "c3 --help",
  .children = (const C3Command *const[]){ NULL },
};
