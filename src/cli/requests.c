#include "cli/commands.h"

const C3Command c3_requests_command = {
  .name = "requests",
  .summary = "Not built yet",
  .example = "c3 --help",
  .children = (const C3Command *const[]){ NULL },
};
