/* The jobs that change nothing. */
#include "mcp/runtime/job-private.h"

#include "base/path.h"
#include "base/text.h"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#define BLOCK_SIZE (16 * C3_KIB)
/* How far it reads to find a line, which bounds its time. */
#define MAX_SKIPPED (1024 * C3_MIB)
#define MAX_SHOWN_LINE 400
#define SHOWN_BEFORE_MATCH 100

const char *
c3_find_image_type (const GString *data)
{
  static const struct
  {
    const char *type;
    gsize offset;
    const char *mark;
  } formats[] = {
    { "image/png", 0, "\x89PNG\r\n\x1a\n" },
    { "image/jpeg", 0, "\xff\xd8\xff" },
    { "image/gif", 0, "GIF8" },
    { "image/webp", 8, "WEBPVP8" },
  };
  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++)
    if (data->len > formats[i].offset && g_str_has_prefix (data->str + formats[i].offset, formats[i].mark))
      return formats[i].type;
  return NULL;
}

static void
read_binary (int folder, const char *path, C3FileJobReport *report)
{
  g_autoptr (GString) whole = c3_file_job_load_file (folder, path, C3_JOB_MAX_IMAGE_SIZE, report);
  report->status = whole != NULL && c3_find_image_type (whole) != NULL ? C3_JOB_IMAGE : C3_JOB_BINARY;
  if (report->status == C3_JOB_IMAGE)
    g_string_append_len (report->data, whole->str, (gssize) whole->len);
}

/* A page ends with a whole line, unless one line fills it. */
static void
cut_page (C3FileJobReport *report)
{
  GString *page = report->data;
  const char *last = memrchr (page->str, '\n', C3_MCP_MAX_OUTPUT);
  g_string_truncate (page, last != NULL
                               ? (gsize) (last + 1 - page->str)
                               : c3_cut_between_characters (page->str, page->len, C3_MCP_MAX_OUTPUT));
  report->is_cut = TRUE;
}

/* Returns whether more is wanted. The report's count is the number of the line that @at is in. */
static gboolean
take_lines (const char *at, const char *end, guint64 first_line, guint64 n_lines, C3FileJobReport *report)
{
  while (at < end)
    {
      const char *newline = memchr (at, '\n', end - at);
      const char *next = newline != NULL ? newline + 1 : end;
      if (report->count >= first_line && report->count - first_line >= n_lines)
        {
          report->is_cut = TRUE;
          return FALSE;
        }
      if (report->count >= first_line)
        g_string_append_len (report->data, at, next - at);
      if (report->data->len > C3_MCP_MAX_OUTPUT)
        {
          cut_page (report);
          return FALSE;
        }
      report->count += newline != NULL;
      at = next;
    }
  return TRUE;
}

void
c3_file_job_page (const GString *text, guint64 first_line, guint64 n_lines, C3FileJobReport *report)
{
  *report = (C3FileJobReport){ C3_JOB_DONE, 1, .data = g_string_new (NULL) };
  take_lines (text->str, text->str + text->len, first_line, n_lines, report);
}

void
c3_file_job_read (GVariant *arguments, C3FileJobReport *report)
{
  const char *path = NULL;
  guint64 first_line = 0;
  guint64 n_lines = 0;
  g_variant_get (arguments, C3_READ_ARGUMENTS, &path, &first_line, &n_lines);
  struct stat info;
  g_auto (C3Fd) folder = c3_file_job_open_parent (path, FALSE);
  g_auto (C3Fd) fd = c3_file_job_open_file (folder, path, &info, report);
  report->count += fd >= 0;

  char block[BLOCK_SIZE];
  for (gsize total = 0; fd >= 0; total += sizeof block)
    {
      const ssize_t got = read (fd, block, sizeof block);
      if (got < 0)
        c3_file_job_fail (report);
      else if (total == 0 && memchr (block, '\0', got) != NULL)
        read_binary (folder, path, report);
      else if (total > MAX_SKIPPED)
        report->status = C3_JOB_TOO_LARGE;
      else if (got > 0 && take_lines (block, block + got, first_line, n_lines, report))
        continue;
      return;
    }
}

void
c3_file_job_list (GVariant *arguments, C3FileJobReport *report)
{
  const char *path = NULL;
  g_variant_get (arguments, C3_LIST_ARGUMENTS, &path);
  g_autofree char *itself = c3_path_join (path, ".");
  g_auto (C3Fd) folder = c3_file_job_open_parent (itself, FALSE);
  g_auto (C3Fd) fd = folder >= 0 ? openat (folder, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
  DIR *stream = fd >= 0 ? fdopendir (fd) : NULL;
  if (stream == NULL)
    {
      c3_file_job_fail (report);
      return;
    }

  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);
  for (const struct dirent *entry; (entry = readdir (stream)) != NULL;)
    {
      struct stat info;
      const gboolean is_folder = entry->d_type == DT_DIR
                                 || ((entry->d_type == DT_UNKNOWN || entry->d_type == DT_LNK)
                                     && fstatat (fd, entry->d_name, &info, 0) == 0 && S_ISDIR (info.st_mode));
      if (strcmp (entry->d_name, ".") != 0 && strcmp (entry->d_name, "..") != 0)
        g_ptr_array_add (names, g_strconcat (entry->d_name, is_folder ? "/" : "", NULL));
    }
  fd = -1;
  closedir (stream);

  c3_texts_sort (names);
  report->count = names->len;
  for (guint i = 0; i < names->len && report->data->len <= C3_MCP_MAX_OUTPUT; i++)
    g_string_append_len (report->data, names->pdata[i], (gssize) strlen (names->pdata[i]) + 1);
}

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
  const gsize bom = g_str_has_prefix (raw->str, "\xef\xbb\xbf") ? 3 : 0;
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
