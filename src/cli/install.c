#include "cli/commands.h"

const C3Command c3_install_command = {
  .name = "install",
  .summary = "Not built yet",
  .example = "c3 --help",
  .children = (const C3Command *const[]){ NULL },
};
