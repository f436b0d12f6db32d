/* The job that searches files. */
#include "mcp/runtime/job-private.h"

#include "base/path.h"
#include "base/text.h"

#define MAX_SHOWN_LINE 400
#define SHOWN_BEFORE_MATCH 100

GRegex *
c3_file_job_compile_pattern (const char *pattern, gboolean ignores_case, GError **error)
{
  return g_regex_new (pattern, G_REGEX_OPTIMIZE | G_REGEX_MULTILINE | (ignores_case ? G_REGEX_CASELESS : 0),
                      0, error);
}

/* The offset of the first match at or after @from, or -1. A pattern that gives up counts against the file. */
static int
find_match (const GRegex *regex, const char *text, gsize length, gsize from, gboolean *gave_up)
{
  g_autoptr (GMatchInfo) match = NULL;
  g_autoptr (GError) error = NULL;
  int start = -1;
  if (g_regex_match_full (regex, text, (gssize) length, (int) from, 0, &match, &error))
    g_match_info_fetch_pos (match, 0, &start, NULL);
  *gave_up |= error != NULL;
  return start;
}

static void
add_match (C3FileJobReport *report, const char *name, guint number, const char *line, gsize length,
           gsize match)
{
  const gsize start = length > MAX_SHOWN_LINE && match > SHOWN_BEFORE_MATCH
                          ? c3_cut_between_characters (line, length, match - SHOWN_BEFORE_MATCH)
                          : 0;
  const gsize shown = c3_cut_between_characters (line + start, length - start, MAX_SHOWN_LINE);
  GString *out = report->data;
  const gsize before = out->len;
  c3_text_append_safe (out, name);
  g_string_append_printf (out, ":%u:%s%.*s%s\n", number, start > 0 ? "[...]" : "", (int) shown, line + start,
                          start + shown < length ? "[...]" : "");
  report->is_cut = out->len > C3_MCP_MAX_OUTPUT;
  if (report->is_cut)
    g_string_truncate (out, before);
}

/* In the whole text, these would see past a line's end: they would miss a line that matches by itself, or
 * scan to the end of the file again from each place. */
static gboolean
looks_past_line (const char *pattern)
{
  static const char *const marks[] = { "\\A", "\\z", "\\Z", "\\G", "(?!", "(?<!", "(?>", "(?(", "(?-",
                                       "(?^", "(?s", "(*",  "*+",  "++",  "?+",   "}+",  "[^" };
  for (gsize i = 0; i < G_N_ELEMENTS (marks); i++)
    if (strstr (pattern, marks[i]) != NULL)
      return TRUE;
  return FALSE;
}

/* One pass over the whole text finds each line that may match, as a call for every line is far slower. */
static gboolean
search_text (const GRegex *regex, const char *name, const GString *text, C3FileJobReport *report)
{
  const gboolean tries_each_line = looks_past_line (g_regex_get_pattern (regex));
  gboolean gave_up = FALSE;
  const char *line = text->str;
  const char *const end = text->str + text->len;
  for (guint number = 1; line < end && !report->is_cut; number++)
    {
      const int from = (int) (line - text->str);
      const int candidate = tries_each_line ? from : find_match (regex, text->str, text->len, from, &gave_up);
      if (candidate < 0)
        break;
      const char *line_end = strchrnul (line, '\n');
      for (; line_end < text->str + candidate; number++)
        {
          line = line_end + 1;
          line_end = strchrnul (line, '\n');
        }
      const int match = line < end ? find_match (regex, line, line_end - line, 0, &gave_up) : -1;
      if (match >= 0)
        add_match (report, name, number, line, line_end - line, match);
      line = line_end + 1;
    }
  return !gave_up;
}

/* Valid UTF-8, with neither a BOM nor a CR before a newline. */
static GString *
make_plain (const GString *raw)
{
  const gsize bom = c3_bom_length (raw->str);
  GString *text = g_string_sized_new (raw->len);
  c3_append_valid_text (text, raw->str + bom, raw->len - bom);
  char *out = strchr (text->str, '\r');
  if (out == NULL)
    return text;
  for (const char *in = out; *in != '\0'; in++)
    if (in[0] != '\r' || in[1] != '\n')
      *out++ = *in;
  return g_string_truncate (text, out - text->str);
}

void
c3_file_job_search (GVariant *arguments, C3FileJobReport *report)
{
  const char *pattern = NULL;
  gboolean ignores_case = FALSE;
  const char *cwd = NULL;
  g_autofree const char **files = NULL;
  g_variant_get (arguments, C3_SEARCH_ARGUMENTS, &pattern, &ignores_case, &cwd, &files);
  g_autoptr (GRegex) regex = c3_file_job_compile_pattern (pattern, ignores_case, NULL);
  g_auto (C3Fd) folder = -1;
  g_autofree char *folder_name = NULL;
  for (const char **file = files; regex != NULL && *file != NULL && !report->is_cut; file++)
    {
      g_autofree char *earlier = g_steal_pointer (&folder_name);
      folder_name = g_path_get_dirname (*file);
      if (g_strcmp0 (earlier, folder_name) != 0)
        {
          c3_fd_clear (&folder);
          folder = c3_file_job_open_parent (*file, FALSE);
        }

      g_autoptr (GString) raw =
          c3_file_job_load_file (folder, *file, C3_JOB_MAX_FILE_SIZE, &(C3FileJobReport){ 0 });
      if (raw != NULL && memchr (raw->str, '\0', raw->len) != NULL)
        continue;
      g_autoptr (GString) text = raw != NULL ? make_plain (raw) : NULL;
      const char *below = c3_path_below (cwd, *file);
      report->count += text == NULL || !search_text (regex, below != NULL ? below : *file, text, report);
    }
}
