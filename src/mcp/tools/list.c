/* list. */
#include "mcp/tools/files.h"

#include "base/path.h"
#include "base/text.h"

static const char *
find_mark (C3Policy *policy, const char *path)
{
  static const char *const marks[] = { [C3_KIND_DENY] = "  [denied]",
                                       [C3_KIND_READ_ONLY] = "  [read-only]",
                                       [C3_KIND_CONFIRM] = "  [needs approval]" };
  g_autoptr (C3Decision) decision = c3_policy_check (policy, path, C3_OP_WRITE);
  return decision->verdict == C3_VERDICT_ALLOW
             ? ""
             : marks[decision->rule != NULL ? decision->kind : C3_KIND_DENY];
}

static void
take_listing (C3McpCall *call, const C3Names *folder, const C3FileJobReport *report)
{
  GString *text = call->result->text;
  guint64 n_shown = 0;
  const char *const end = report->data->str + report->data->len;
  for (const char *name = report->data->str; name < end; name += strlen (name) + 1, n_shown++)
    {
      g_autofree char *path = c3_path_normalize (folder->real, name);
      g_autofree char *shown = c3_text_safe (name);
      const char *mark = find_mark (call->policy, path);
      if (text->len + strlen (shown) + strlen (mark) >= C3_MCP_MAX_OUTPUT)
        break;
      g_string_append_printf (text, "%s%s\n", shown, mark);
    }
  if (n_shown < report->count)
    c3_mcp_call_note_truncation (call,
                                 "These are %" G_GUINT64_FORMAT " of %" G_GUINT64_FORMAT
                                 " names. To pick among them, run find with the shell tool.",
                                 n_shown, report->count);
  else if (n_shown == 0)
    c3_mcp_call_note (call, "The folder is empty.");
}

static void
list (C3McpCall *call)
{
  g_autoptr (C3Names) folder = c3_mcp_call_resolve_path (call);
  g_autofree char *granted = c3_mcp_call_judge_folder (call, folder);
  g_auto (C3Outcome) outcome = { 0 };
  if (!c3_mcp_call_run_job (call, (C3Work){ .path = granted }, c3_file_job_new_list (folder->real), &outcome)
      || !c3_mcp_call_check_report (call, folder, &outcome.report))
    return;
  take_listing (call, folder, &outcome.report);
  c3_mcp_call_taint (call, c3_taint_of_names (call->policy, folder));
}

const C3McpTool c3_list_tool = {
  .name = "list",
  .title = "List a folder",
  .description = "List one folder, with one name on each line, including hidden files. A folder's name ends "
                 "in a slash, and a protected entry is marked [denied], [read-only] or [needs approval]. To "
                 "find files by name in a whole tree, use shell with find or git ls-files.",
  .traits = C3_TRAIT_READ_ONLY | C3_TRAIT_IDEMPOTENT,
  .parameters =
      (const C3McpParameter[]){
          { "path", C3_PARAMETER_TEXT, FALSE, "The folder. The working directory if left out." },
          { NULL },
      },
  .timeout_s = C3_FILE_TIMEOUT_S,
  .subject = "path",
  .run = list,
};
