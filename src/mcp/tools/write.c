/* write_file and edit_file. */
#include "mcp/tools/files.h"

/* The first name on the way to @file that does not exist, so that the folder above it can be granted. */
static char *
find_first_missing (const C3Names *file)
{
  char *missing = g_strdup (file->real);
  while (file->problem == NULL)
    {
      g_autofree char *above = g_path_get_dirname (missing);
      if (g_file_test (above, G_FILE_TEST_EXISTS) || strcmp (above, missing) == 0)
        break;
      g_free (missing);
      missing = g_steal_pointer (&above);
    }
  return missing;
}

/* Before the gate, which would lease all that the folder holds. */
static gboolean
require_file (C3McpCall *call, const C3Names *file)
{
  return (file->type != C3_FILE_FOLDER && !g_str_has_suffix (file->typed, "/"))
         || c3_mcp_call_fail (
             call, "%s: That path names a folder. Name a file; write_file creates any missing folders.",
             file->typed);
}

static void
write_file (C3McpCall *call)
{
  const char *content = c3_mcp_call_get_text (call, "content", "");
  g_autoptr (C3Names) file = c3_mcp_call_resolve_path (call);
  if (!require_file (call, file))
    return;

  const gboolean is_new = file->type == C3_FILE_MISSING;
  g_autofree char *granted = find_first_missing (file);
  call->text.new_text = content;
  c3_mcp_call_judge_file (call, file, is_new ? C3_OP_CREATE : C3_OP_WRITE);
  g_auto (C3Outcome) outcome = { 0 };
  if (c3_mcp_call_run_job (call, (C3Work){ .path = granted, .writes_path = TRUE },
                           c3_file_job_new_write (file->real, content), &outcome)
      && c3_mcp_call_check_report (call, file, &outcome.report))
    g_string_printf (call->result->text, "%s %s (%" G_GSIZE_FORMAT " bytes).",
                     is_new ? "Created" : "Replaced", file->typed, strlen (content));
}

const C3McpTool c3_write_file_tool = {
  .name = "write_file",
  .title = "Write a file",
  .description = "Create a file, or replace all of its content. Missing folders are made, the file keeps its "
                 "mode, and nobody ever sees it half written. To change part of a file, use edit_file.",
  .traits = C3_TRAIT_DESTRUCTIVE | C3_TRAIT_IDEMPOTENT | C3_TRAIT_EDITS,
  .parameters =
      (const C3McpParameter[]){
          C3_PATH_PARAMETER,
          { "content", C3_PARAMETER_TEXT, TRUE, "The whole new text." },
          { NULL },
      },
  .timeout_s = C3_FILE_TIMEOUT_S,
  .subject = "path",
  .run = write_file,
};

static void
edit_file (C3McpCall *call)
{
  g_autoptr (C3Names) file = c3_mcp_call_resolve_path (call);
  if (!require_file (call, file))
    return;

  const C3CallText edit = { .old_text = c3_mcp_call_get_text (call, "old_string", ""),
                            .new_text = c3_mcp_call_get_text (call, "new_string", ""),
                            .replaces_all = c3_mcp_call_get_flag (call, "replace_all") };
  call->text = edit;
  GVariant *job = c3_file_job_new_edit (file->real, edit.old_text, edit.new_text, edit.replaces_all);
  g_autofree char *granted = find_first_missing (file);
  /* No rule allows a write and refuses a read. */
  c3_mcp_call_judge_file (call, file, C3_OP_WRITE);
  g_auto (C3Outcome) outcome = { 0 };
  if (!c3_mcp_call_run_job (call, (C3Work){ .path = granted, .writes_path = TRUE }, job, &outcome))
    return;

  const guint64 count = outcome.report.count;
  if (c3_mcp_call_check_report (call, file, &outcome.report))
    g_string_printf (call->result->text, "Edited %s in %" G_GUINT64_FORMAT " %s.", file->typed, count,
                     count == 1 ? "place" : "places");
  /* Whether a guess matched tells of the content too. */
  if (file->type != C3_FILE_MISSING)
    c3_mcp_call_taint (call, c3_taint_of_names (call->policy, file));
}

const C3McpTool c3_edit_file_tool = {
  .name = "edit_file",
  .title = "Edit a file",
  .description = "Replace exact text in an existing file. Read the file first. old_string must occur exactly "
                 "once, white space included, unless replace_all is set; otherwise nothing changes. A file "
                 "with CRLF line ends keeps them.",
  .traits = C3_TRAIT_DESTRUCTIVE | C3_TRAIT_EDITS,
  .parameters =
      (const C3McpParameter[]){
          C3_PATH_PARAMETER,
          { "old_string", C3_PARAMETER_FILLED_TEXT, TRUE,
            "The text to replace, with enough around it to be unique." },
          { "new_string", C3_PARAMETER_TEXT, TRUE,
            "The replacement text. An empty string deletes old_string." },
          { "replace_all", C3_PARAMETER_FLAG, FALSE, "Replace every occurrence." },
          { NULL },
      },
  .timeout_s = C3_FILE_TIMEOUT_S,
  .subject = "path",
  .run = edit_file,
};
