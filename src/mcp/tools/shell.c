#include "mcp/tools/shell.h"

#include "mcp/tools/labeller.h"
#include "shell/shell.h"

/* The end of a build's output matters as much as its start. */
#define TAIL_SIZE (C3_MCP_MAX_OUTPUT / 2)
/* Linux takes no longer argument. */
#define MAX_COMMAND_LENGTH (128 * C3_KIB - 1)

static void
take_output (C3McpCall *call, const C3Outcome *outcome)
{
  C3McpResult *result = call->result;
  if (outcome->kind == C3_OUTCOME_TIMED_OUT)
    g_string_append (result->text, " Give a larger timeout_s if it needs longer. Its output so far:\n");
  c3_capture_append_text (&outcome->output, result->text);
  if (c3_capture_is_cut (&outcome->output))
    c3_mcp_call_note_truncation (
        call, "Filter the output, or send it to a file in the project and read that file.");
  for (guint i = 0; i < outcome->refusals->len; i++)
    c3_mcp_call_note (call, "The sandbox refused: %s", (const char *) outcome->refusals->pdata[i]);
  if (outcome->kind != C3_OUTCOME_ENDED)
    return;

  result->exit_status = outcome->status;
  result->is_error = outcome->status != 0;
  if (result->is_error || result->text->len == 0)
    c3_mcp_call_note (call, "Exit status %d%s.", outcome->status,
                      result->text->len == 0 ? ", and no output" : "");
}

/* The sandbox settles two things by itself: it serves masked copies, and its errands ask for approval.
 * Returns whether the command reads a copy. */
static gboolean
take_decisions (C3McpCall *call, const C3Judgement *judgement)
{
  gboolean reads_copy = FALSE;
  for (guint i = 0; i < judgement->decisions->len; i++)
    {
      const C3Decision *decision = judgement->decisions->pdata[i];
      const gboolean gets_copy = judgement->takes_copies && c3_mcp_call_gets_copy (call, decision);
      reads_copy |= gets_copy;
      if (gets_copy)
        c3_mcp_call_note_copy (call, decision);
      else if (decision->cause != C3_CAUSE_SECRET)
        g_ptr_array_add (call->decisions, c3_decision_copy (decision));
    }
  return reads_copy;
}

void
c3_mcp_call_run_command (C3McpCall *call, const char *command, const char *const *argv)
{
  if (strlen (command) > MAX_COMMAND_LENGTH)
    {
      c3_mcp_call_fail (
          call, "The command is longer than the limit of 128 KiB. Put long text in a file with write_file.");
      return;
    }

  g_autoptr (C3Judgement) judgement = c3_judge_command (call->policy, NULL, call->setup->session, command);
  if (take_decisions (call, judgement) && !call->setup->runtime.backend->sees_reads)
    c3_mcp_call_note (call,
                      "In this sandbox, a command gets the masked copy of a project file only if git ignores "
                      "that file; otherwise the read is denied. read_file gives the masked copy either way.");
  const C3Work work = {
    .reach = C3_REACH_PROJECT,
    .network = C3_NETWORK_NONE,
    .masking = call->setup->masking,
    .with = call->setup->with,
    .has_errands = TRUE,
    .argv = argv,
    .output = { .head_limit = C3_MCP_MAX_OUTPUT - TAIL_SIZE, .tail_limit = TAIL_SIZE },
  };
  g_autoptr (C3RunSpec) spec = c3_mcp_call_admit (call, &work);
  if (spec == NULL)
    return;

  g_auto (C3Outcome) outcome = { 0 };
  C3Labeller *labeller = c3_labeller_start (call);
  c3_mcp_call_run (call, spec, &outcome);
  c3_labeller_end (labeller);
  if (outcome.has_started)
    take_output (call, &outcome);
}

const char *
c3_mcp_name_shell (void)
{
  g_autofree char *bash = g_find_program_in_path ("bash");
  return bash != NULL ? "bash" : "sh";
}

static void
shell (C3McpCall *call)
{
  const char *command = c3_mcp_call_get_text (call, "command", "");
  call->text.command = command;
  c3_mcp_call_run_command (call, command,
                           (const char *const[]){ c3_mcp_name_shell (), "-c", "--", command, NULL });
}

const C3McpTool c3_shell_tool = {
  .name = "shell",
  .title = "Run a command",
  .description =
      "Run a bash command in a new sandbox, and get its output and errors. It can write the project, "
      "$TMPDIR, new files in /tmp and build caches, cannot open denied files, and has no network, not even "
      "to localhost. Each call starts in the working directory with no input; background processes, "
      "variables and temporary files end with it. Of output over 48 KiB, the start and the end are kept. "
      "Prefer read_file, edit_file and search for what they do.",
  .traits = C3_TRAIT_DESTRUCTIVE | C3_TRAIT_SLOW,
  .parameters =
      (const C3McpParameter[]){
          { "command", C3_PARAMETER_FILLED_TEXT, TRUE, "The command line, such as: cd api && make test" },
          C3_TIMEOUT_PARAMETER (C3_SHELL_TIMEOUT_S),
          { NULL },
      },
  .timeout_s = C3_SHELL_TIMEOUT_S,
  .subject = "command",
  .run = shell,
};
