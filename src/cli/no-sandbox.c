/* The commands of cli/sandbox in a build without the sandbox. Unknown commands would hide the cause. */
#include "base/error.h"
#include "base/i18n.h"
#include "cli/commands.h"

#define SUMMARY N_ ("Not available, as this c3 was built without its sandbox")

/* The options are not read: whatever they are, the answer is the same. */
static int
refuse (C3Cli *cli, GError **error)
{
  const char *first = cli->arguments[1];
  const gboolean wants_help = g_strcmp0 (first, "--help") == 0 || g_strcmp0 (first, "-h") == 0;
  cli->json = cli->command->reports && g_strv_contains ((const char *const *) cli->arguments, "--json");
  if (!wants_help || c3_cli_parse (cli, NULL, 0, C3_ANY_NUMBER, error))
    c3_fail (error, C3_ERROR_FAILED,
             _ ("`%s` needs the sandbox, and this c3 was built with -Dsandbox=disabled. Install a c3 that "
                "was built without that option."),
             cli->title);
  return cli->command == &c3_run_command ? C3_EXIT_RUN_FAILED : C3_EXIT_ERROR;
}

const C3Command c3_mcp_command = { .name = "mcp", .summary = SUMMARY, .example = "c3 mcp", .run = refuse };
const C3Command c3_plan_command = {
  .name = "plan", .summary = SUMMARY, .example = "c3 plan", .run = refuse, .reports = TRUE
};
const C3Command c3_run_command = {
  .name = "run", .summary = SUMMARY, .example = "c3 run -- claude", .run = refuse
};
const C3Command c3_shell_init_command = {
  .name = "shell-init", .summary = SUMMARY, .example = "c3 shell-init bash", .run = refuse
};
