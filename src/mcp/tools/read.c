/* read_file. */
#include "mcp/tools/files.h"

#include "sandbox/plan/copies.h"

/* Stand-ins can be longer than what they replace. */
#define MAX_COPY_SIZE (128 * C3_MIB)

static void
take_page (C3McpCall *call, const C3FileJobReport *report, guint64 first_line)
{
  const GString *page = report->data;
  if (!c3_append_valid_text (call->result->text, page->str, page->len))
    c3_mcp_call_note (
        call, "Bytes that are not UTF-8 are shown as U+FFFD, so do not overwrite the file with this text.");
  if (report->is_cut && report->count == first_line)
    c3_mcp_call_note_truncation (call,
                                 "Line %" G_GUINT64_FORMAT
                                 " is too long to show whole. Use the shell tool for the rest of that line, "
                                 "and offset %" G_GUINT64_FORMAT " for what follows.",
                                 first_line, first_line + 1);
  else if (report->is_cut)
    c3_mcp_call_note_truncation (call, "Read on with offset %" G_GUINT64_FORMAT ".", report->count);
  else if (page->len == 0)
    c3_mcp_call_note (call, "%s", first_line == 1 ? "The file is empty." : "The file ends before that line.");
}

/* A process of its own makes the copy, so no secret comes into the server. */
static void
read_copy (C3McpCall *call, C3Decision *decision, guint64 first_line, guint64 n_lines)
{
  const char *cwd = c3_view_get_cwd (c3_policy_get_view (call->policy))->real;
  g_autoptr (GError) error = NULL;
  g_auto (C3Fd) copy = c3_copy_make_by_name (cwd, decision->file, &decision->mask, &error);
  g_autoptr (GString) text = copy >= 0 ? c3_fd_read (copy, decision->file, MAX_COPY_SIZE, &error) : NULL;
  decision->effect = text != NULL ? C3_EFFECT_MASKED : decision->effect;
  g_autoptr (GError) unrecorded = NULL;
  if (!c3_gate_record_decision (call->gate, decision, &unrecorded))
    call->setup->warn (unrecorded->message);
  if (text == NULL)
    {
      c3_mcp_call_fail (call, "[c3-access:denied] That file is protected, and c3 cannot mask it: %s",
                        error->message);
      return;
    }

  C3FileJobReport report;
  c3_file_job_page (text, first_line, n_lines, &report);
  c3_mcp_call_note_copy (call, decision);
  take_page (call, &report, first_line);
  c3_file_job_report_clear (&report);
}

static void
read_original (C3McpCall *call, const C3Names *file, guint64 first_line, guint64 n_lines)
{
  GVariant *job = c3_file_job_new_read (file->real, first_line, n_lines);
  g_auto (C3Outcome) outcome = { 0 };
  if (!c3_mcp_call_run_job (call, (C3Work){ .path = file->real }, job, &outcome))
    return;

  const C3FileJobReport *report = &outcome.report;
  if (report->status == C3_JOB_IMAGE)
    {
      call->result->image = g_base64_encode ((const guchar *) report->data->str, report->data->len);
      call->result->image_type = c3_find_image_type (report->data);
    }
  else if (c3_mcp_call_check_report (call, file, report))
    take_page (call, report, first_line);
}

static void
read_file (C3McpCall *call)
{
  g_autoptr (C3Names) file = c3_mcp_call_resolve_path (call);
  const gint64 first_line = MAX (c3_mcp_call_get_number (call, "offset", 1), 1);
  const gint64 n_lines = c3_mcp_call_get_number (call, "limit", C3_MAX_NUMBER);
  c3_mcp_call_judge_file (call, file, C3_OP_READ);
  if (call->decisions->len == 1 && c3_mcp_call_gets_copy (call, call->decisions->pdata[0])
      && c3_policy_find_corrupt (call->policy) == NULL)
    read_copy (call, call->decisions->pdata[0], first_line, n_lines);
  else
    read_original (call, file, first_line, n_lines);
  if (!call->result->is_error)
    c3_mcp_call_taint (call, c3_taint_of_names (call->policy, file));
}

const C3McpTool c3_read_file_tool = {
  .name = "read_file",
  .title = "Read a file",
  .description =
      "Read a text file exactly as it is, without line numbers, or view a PNG, JPEG, GIF or WebP "
      "image. One result holds up to 48 KiB; a longer one is marked truncated and gives the offset "
      "to read on from.",
  .traits = C3_TRAIT_READ_ONLY | C3_TRAIT_IDEMPOTENT,
  .parameters =
      (const C3McpParameter[]){
          C3_PATH_PARAMETER,
          { "offset", C3_PARAMETER_NUMBER, FALSE, "The line to start at. The first is 1.", 0, C3_MAX_NUMBER },
          { "limit", C3_PARAMETER_NUMBER, FALSE, "The most lines to return.", 1, C3_MAX_NUMBER },
          { NULL },
      },
  .timeout_s = C3_FILE_TIMEOUT_S,
  .subject = "path",
  .run = read_file,
};
