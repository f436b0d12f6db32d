/* The jobs that read a file or list a folder. */
#include "mcp/runtime/job-private.h"

#include "base/path.h"
#include "base/text.h"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#define BLOCK_SIZE (16 * C3_KIB)
/* How far it reads to find a line, which bounds its time. */
#define MAX_SKIPPED (1024 * C3_MIB)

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
