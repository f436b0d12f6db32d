#include "base/i18n.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "mcp/tools/label.h"

static int
run (C3Cli *cli, GError **error)
{
  if (!c3_cli_parse (cli, NULL, 0, 0, error) || !c3_cli_require_person (cli, error))
    return c3_exit_for_error (*error);

  C3Policy *policy = c3_cli_get_policy (cli);
  const char *project = c3_policy_get_project (policy)->path;
  const C3Taint taint = c3_label_use (policy, NULL);
  if (taint == C3_TAINT_NONE)
    {
      c3_print_line (C3_STYLE_PLAIN, _ ("The label of %s is public already."), project);
      return C3_EXIT_OK;
    }

  g_autofree char *detail = g_strconcat ("it was ", c3_taint_describe (taint), NULL);
  const C3AuditRecord record = { .event = c3_event_name (C3_EVENT_POLICY),
                                 .op = "label-reset",
                                 .detail = detail };
  if (!c3_gate_record (c3_cli_get_gate (cli), &record, error) || !c3_label_reset (policy, error))
    return C3_EXIT_REFUSED;
  c3_print_line (C3_STYLE_GOOD, _ ("The label of %s was \"%s\", and is now public."), project,
                 c3_taint_describe (taint));
  c3_print_line (C3_STYLE_WARNING, "%s",
                 _ ("An agent's current conversation still holds what the agent has read, so start a new "
                    "conversation."));
  return C3_EXIT_OK;
}

const C3Command c3_mcp_reset_command = {
  .name = "reset",
  .summary = N_ ("Reset the project's label to public, after the tools have read private or untrusted data; "
                 "needs a terminal"),
  .example = "c3 mcp reset",
  .run = run,
};
