/* Gives each surface's gate two stages. The first prints each file as it finds it, and fails for one named
 * "unsavable". The second turns an output into capitals.
 *
 * usage: gate-staged pass [OP PATH]... | run SCRIPT | tool NAME JSON
 */
#include "base/error.h"
#include "mcp/tools/tool.h"
#include "sandbox/run.h"

#include <stdio.h>

static gboolean
print_file (const C3Decision *change, gpointer data G_GNUC_UNUSED, GError **error)
{
  g_autofree char *name = g_path_get_basename (change->file);
  g_autoptr (GString) old = c3_file_read (change->file, C3_KIB, NULL);
  g_print ("before %s %s: %s\n", c3_op_name (change->op), name, old != NULL ? old->str : "(none)");
  return strcmp (name, "unsavable") != 0 || c3_fail (error, C3_ERROR_FAILED, "Not saved.");
}

static void
capitalize (GString *output, gpointer data G_GNUC_UNUSED)
{
  g_string_ascii_up (output);
}

static const C3Stages stages = { print_file, capitalize };
static const C3Caller caller = { .session = "staged", .stages = &stages };

static int
pass (char **words)
{
  g_autoptr (C3Gate) gate = c3_gate_new (&caller);
  g_autoptr (GPtrArray) decisions = g_ptr_array_new_with_free_func ((GDestroyNotify) c3_decision_free);
  for (C3Op op; *words != NULL && c3_op_parse (*words, &op); words += 2)
    g_ptr_array_add (decisions, c3_policy_check (c3_gate_get_policy (gate), words[1], op));
  g_autoptr (C3Answer) answer = c3_gate_pass (gate, decisions);
  g_print ("%s %s\n", c3_verdict_name (answer->verdict), answer->warning != NULL ? answer->warning : "-");
  return 0;
}

static int
run (const C3Backend *broker, const char *script)
{
  g_autoptr (C3Gate) gate = c3_gate_new (&caller);
  const C3PlanRequest request = { C3_REACH_PROJECT, .network = C3_NETWORK_OPEN, .serves_hooks = TRUE };
  g_autoptr (C3Plan) plan = c3_backend_plan (broker, c3_gate_get_policy (gate), &request, NULL);
  const C3Launch launch = { (const char *const[]){ "sh", "-c", script, NULL }, .stdio = { 0, 1, 2 },
                            .caller = &caller };
  g_autoptr (C3Run) started = plan != NULL ? c3_run_start (plan, &launch, NULL) : NULL;
  return started != NULL ? c3_run_wait (started).value : 1;
}

static void
warn (const char *message)
{
  g_printerr ("%s\n", message);
}

static int
call_tool (const C3Backend *broker, const char *name, const char *json)
{
  g_autoptr (GString) text = g_string_new (json);
  g_autoptr (JsonNode) arguments = c3_json_parse (text, C3_JSON_STRICT, NULL);
  const C3McpSetup setup = { NULL, caller.session, c3_runtime_make (broker), warn, &stages };
  g_auto (C3McpResult) result = c3_mcp_result_make ();
  c3_tool_call (c3_tool_find (name, NULL), &setup, NULL, arguments, -1, &result);
  g_print ("%s\n", result.text->str);
  return result.is_error;
}

int
main (int argc, char **argv)
{
  if (argc > 1 && strcmp (argv[1], "pass") == 0)
    return pass (argv + 2);
  const C3Backend *broker = c3_backend_choose ("broker", NULL, NULL);
  if (argc < 3 || broker == NULL)
    return 1;
  return argc == 3 ? run (broker, argv[2]) : call_tool (broker, argv[2], argv[3]);
}
