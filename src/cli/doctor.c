#include "cli/commands.h"

const C3Command c3_doctor_command = {
  .name = "doctor",
  .summary = "Not built yet",
  .example = "c3 --help",
  .children = (const C3Command *const[]){ NULL },
};
