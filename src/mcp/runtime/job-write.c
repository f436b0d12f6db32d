/* The jobs that replace a file. */
#include "mcp/runtime/job-private.h"

#include "base/path.h"
#include "base/replace.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* A rename would replace a file that its mode forbids to write. */
static gboolean
may_replace (int folder, const char *name, const struct stat *old, C3FileJobReport *report)
{
  if (!S_ISREG (old->st_mode))
    report->status = C3_JOB_NOT_A_FILE;
  else if (faccessat (folder, name, W_OK, 0) != 0)
    c3_file_job_fail (report);
  return report->status == C3_JOB_DONE;
}

static void
replace (int folder, const char *path, const char *data, gsize length, C3FileJobReport *report)
{
  const char *name = c3_last_name (path);
  struct stat old;
  const gboolean exists = fstatat (folder, name, &old, AT_SYMLINK_NOFOLLOW) == 0;
  if (exists && !may_replace (folder, name, &old, report))
    return;

  const C3ReplaceStatus status = c3_file_replace_at (folder, name, data, length, 0666);
  if (status == C3_REPLACE_WOULD_LOSE)
    report->status = C3_JOB_WOULD_LOSE;
  else if (status != C3_REPLACE_DONE)
    c3_file_job_fail (report);
}

void
c3_file_job_write (GVariant *arguments, C3FileJobReport *report)
{
  const char *path = NULL;
  const char *content = NULL;
  g_variant_get (arguments, C3_WRITE_ARGUMENTS, &path, &content);
  g_auto (C3Fd) folder = c3_file_job_open_parent (path, TRUE);
  if (folder < 0)
    c3_file_job_fail (report);
  else
    replace (folder, path, content, strlen (content), report);
}

static char *
with_crlf (const char *text)
{
  GString *out = g_string_new (NULL);
  for (const char *at = text; *at != '\0'; at++)
    g_string_append_c (*at == '\n' && (at == text || at[-1] != '\r') ? g_string_append_c (out, '\r') : out,
                       *at);
  return g_string_free (out, FALSE);
}

static gboolean
ends_all_lines_with_crlf (const char *text)
{
  const char *newline = strchr (text, '\n');
  const gboolean has_lines = newline != NULL;
  while (newline != NULL && newline > text && newline[-1] == '\r')
    newline = strchr (newline + 1, '\n');
  return has_lines && newline == NULL;
}

/* NULL when the result would be too large. */
static GString *
substitute (const char *text, const char *old_text, const char *new_text, guint64 *count)
{
  g_autoptr (GString) out = g_string_new (NULL);
  const char *const end = text + strlen (text);
  const gsize old_length = strlen (old_text);
  for (const char *found; (found = memmem (text, end - text, old_text, old_length)) != NULL; ++*count)
    {
      g_string_append (g_string_append_len (out, text, found - text), new_text);
      text = found + old_length;
      if (out->len + (end - text) > C3_JOB_MAX_FILE_SIZE)
        return NULL;
    }
  return g_string_append (g_steal_pointer (&out), text);
}

static gboolean
overlaps_itself (const char *text, const char *old_text)
{
  const char *first = strstr (text, old_text);
  return first != NULL && strstr (first + 1, old_text) != NULL;
}

void
c3_file_job_edit (GVariant *arguments, C3FileJobReport *report)
{
  const char *path = NULL;
  const char *old_text = NULL;
  const char *new_text = NULL;
  gboolean replaces_all = FALSE;
  g_variant_get (arguments, C3_EDIT_ARGUMENTS, &path, &old_text, &new_text, &replaces_all);
  g_auto (C3Fd) folder = c3_file_job_open_parent (path, FALSE);
  g_autoptr (GString) text = c3_file_job_load_file (folder, path, C3_JOB_MAX_FILE_SIZE, report);
  if (text == NULL)
    return;
  if (strlen (text->str) != text->len || old_text[0] == '\0')
    {
      report->status = old_text[0] == '\0' ? C3_JOB_NO_MATCH : C3_JOB_BINARY;
      return;
    }

  /* Models write LF whatever the file has. */
  const gboolean is_crlf = ends_all_lines_with_crlf (text->str);
  g_autofree char *old_form = is_crlf ? with_crlf (old_text) : g_strdup (old_text);
  g_autofree char *new_form = is_crlf ? with_crlf (new_text) : g_strdup (new_text);
  g_autoptr (GString) edited = substitute (text->str, old_form, new_form, &report->count);
  /* Two of three equal lines are in two places. */
  if (report->count == 1 && !replaces_all && overlaps_itself (text->str, old_form))
    report->count++;
  if (edited == NULL)
    report->status = C3_JOB_TOO_LARGE;
  else if (report->count == 0)
    report->status = C3_JOB_NO_MATCH;
  else if (report->count > 1 && !replaces_all)
    report->status = C3_JOB_MANY_MATCHES;
  else
    replace (folder, path, edited->str, edited->len, report);
}
