/* locks, which touches only c3's own state and so needs no sandbox. */
#include "mcp/tools/tool.h"

#include "gate/leasing.h"

static void
locks (C3McpCall *call)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *reply = c3_gate_serve_locks (call->gate, call->arguments, &error);
  if (reply == NULL)
    {
      c3_mcp_call_fail (call, "%s", error->message);
      return;
    }

  g_autoptr (GString) text = g_string_new (reply);
  g_autoptr (JsonNode) root = c3_json_parse (text, C3_JSON_STRICT, NULL);
  const char *reason = c3_json_member_string (root, "reason");
  if (!c3_json_boolean (c3_json_member (root, "ok"), TRUE) && reason != NULL)
    {
      c3_mcp_call_fail (call, "%s", reason);
      return;
    }
  const gsize length = strlen (reply);
  g_string_append_len (call->result->text, reply,
                       (gssize) c3_cut_between_characters (reply, length, C3_MCP_MAX_OUTPUT));
  if (length > C3_MCP_MAX_OUTPUT)
    c3_mcp_call_note_truncation (call, "There are too many leases to show.");
}

const C3McpTool c3_locks_tool = {
  .name = "locks",
  .title = "Coordinate with other agents",
  .description =
      "List, take or give back leases, which keep other agents from writing the files that you work "
      "on. write_file and edit_file take them by themselves: release those when you are done. "
      "Acquire first only for a change across several files; it gets all or none. Another's lease "
      "cannot be broken, so wait or work on something else.",
  .parameters =
      (const C3McpParameter[]){
          { "action", C3_PARAMETER_TEXT, TRUE,
            "verify checks that your token is still current; sweep clears expired leases and damaged state.",
            .choices =
                (const char *const[]){ "list", "acquire", "renew", "release", "verify", "sweep", NULL } },
          { "paths", C3_PARAMETER_TEXTS, FALSE,
            "Files or folders. If you leave this out, renew and release apply to all your leases." },
          { "intent", C3_PARAMETER_TEXT, FALSE,
            "For acquire: what you will do, in a few words for other agents." },
          { "ttl_s", C3_PARAMETER_NUMBER, FALSE, "For acquire and renew: the seconds until the lease ends.",
            1, C3_MAX_NUMBER },
          { "token", C3_PARAMETER_NUMBER, FALSE, "For verify: the lease's fencing token.", 0, C3_MAX_NUMBER },
          { NULL },
      },
  .run = locks,
};
