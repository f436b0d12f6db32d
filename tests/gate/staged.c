/* Calls an MCP tool with a stage that turns its output into capitals.
 *
 * usage: gate-staged NAME JSON
 */
#include "mcp/tools/tool.h"
#include "sandbox/run.h"

#include <stdio.h>

static void
capitalize (GString *output, gpointer data G_GNUC_UNUSED)
{
  g_string_ascii_up (output);
}

static const C3Stages stages = { capitalize };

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
  const C3McpSetup setup = { NULL, "staged", c3_runtime_make (broker), warn, &stages };
  g_auto (C3McpResult) result = c3_mcp_result_make ();
  c3_tool_call (c3_tool_find (name, NULL), &setup, NULL, arguments, -1, &result);
  g_print ("%s\n", result.text->str);
  return result.is_error;
}

int
main (int argc, char **argv)
{
  const C3Backend *broker = c3_backend_choose ("broker", NULL, NULL);
  return argc == 3 && broker != NULL ? call_tool (broker, argv[1], argv[2]) : 1;
}
