#include "base/error.h"
#include "base/i18n.h"
#include "cli/commands.h"

static int
run (C3Cli *cli, GError **error)
{
  if (!c3_cli_parse (cli, NULL, 0, C3_ANY_NUMBER, error))
    return C3_EXIT_ERROR;
  c3_fail (
      error, C3_ERROR_REFUSED,
      _ ("Linux cannot confine a process that already runs, so there is no background guard to install, and "
         "nothing was changed. Start the agent with `c3 run -- COMMAND`, where the kernel enforces the "
         "policy, and run `c3 init` to set up its hooks."));
  return C3_EXIT_REFUSED;
}

const C3Command c3_install_command = {
  .name = "install",
  .summary = N_ ("Explain why c3 has no background service to install, and what to use instead"),
  .example = "c3 install",
  .run = run,
};
