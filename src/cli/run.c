#include "cli/commands.h"

const C3Command c3_run_command = {
  .name = "run",
  .summary = "Not built yet",
  .example = "c3 --help",
  .children = (const C3Command *const[]){ NULL },
};
