#include "cli/commands.h"

const C3Command c3_access_stats_command = {
  .name = "stats",
  .summary = "Not built yet",
  .example = "c3 --help",
  .children = (const C3Command *const[]){ NULL },
};
