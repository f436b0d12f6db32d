#include "cli/commands.h"

const C3Command c3_hook_command = {
  .name = "hook",
  .summary = "Not built yet",
  .example = "c3 --help",
  .children = (const C3Command *const[]){ NULL },
};
