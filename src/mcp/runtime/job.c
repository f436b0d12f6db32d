/* How jobs travel, and how they reach a file. */
#include "mcp/runtime/job-private.h"

#include "base/error.h"
#include "base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define JOB_TYPE "(sv)"
#define REPORT_TYPE "(utbay)"

static const struct
{
  const char *name;
  const char *type;
  void (*run) (GVariant *arguments, C3FileJobReport *report);
} kinds[] = {
  { "read", "(aytt)", c3_file_job_read },        { "write", "(ays)", c3_file_job_write },
  { "edit", "(ayssb)", c3_file_job_edit },       { "list", "(ay)", c3_file_job_list },
  { "search", "(sbayaay)", c3_file_job_search },
};

GVariant *
c3_file_job_new_read (const char *path, guint64 first_line, guint64 n_lines)
{
  return g_variant_new (JOB_TYPE, "read", g_variant_new (C3_READ_ARGUMENTS, path, first_line, n_lines));
}

GVariant *
c3_file_job_new_write (const char *path, const char *content)
{
  return g_variant_new (JOB_TYPE, "write", g_variant_new (C3_WRITE_ARGUMENTS, path, content));
}

GVariant *
c3_file_job_new_edit (const char *path, const char *old_text, const char *new_text, gboolean replaces_all)
{
  return g_variant_new (JOB_TYPE, "edit",
                        g_variant_new (C3_EDIT_ARGUMENTS, path, old_text, new_text, replaces_all));
}

GVariant *
c3_file_job_new_list (const char *path)
{
  return g_variant_new (JOB_TYPE, "list", g_variant_new (C3_LIST_ARGUMENTS, path));
}

GVariant *
c3_file_job_new_search (const char *pattern, gboolean ignores_case, const char *cwd, const GPtrArray *files)
{
  GVariant *names = g_variant_new_bytestring_array ((const char *const *) files->pdata, files->len);
  return g_variant_new (JOB_TYPE, "search", g_variant_new ("(sb^ay@aay)", pattern, ignores_case, cwd, names));
}

GBytes *
c3_file_job_serialize (GVariant *job)
{
  g_autoptr (GVariant) owned = g_variant_ref_sink (job);
  return g_variant_get_data_as_bytes (owned);
}

void
c3_file_job_report_clear (C3FileJobReport *self)
{
  if (self->data != NULL)
    g_string_free (g_steal_pointer (&self->data), TRUE);
}

gboolean
c3_file_job_report_load (C3FileJobReport *self, GBytes *bytes)
{
  g_autoptr (GVariant) report =
      g_variant_ref_sink (g_variant_new_from_bytes (G_VARIANT_TYPE (REPORT_TYPE), bytes, FALSE));
  guint32 status = 0;
  g_autoptr (GVariant) data = NULL;
  g_variant_get (report, "(utb@ay)", &status, &self->count, &self->is_cut, &data);
  self->status = status;
  self->data = g_string_new_len (g_variant_get_data (data), (gssize) g_variant_get_size (data));
  return status < C3_N_JOB_STATUSES && g_variant_is_normal_form (report);
}

GBytes *
c3_file_job_run (GBytes *job)
{
  g_autoptr (GVariant) whole =
      g_variant_ref_sink (g_variant_new_from_bytes (G_VARIANT_TYPE (JOB_TYPE), job, FALSE));
  const char *name = NULL;
  g_autoptr (GVariant) arguments = NULL;
  g_variant_get (whole, "(&sv)", &name, &arguments);

  g_autoptr (GString) data = g_string_new (NULL);
  C3FileJobReport report = { C3_JOB_FAILED, EPROTO, .data = data };
  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++)
    if (strcmp (kinds[i].name, name) == 0
        && strcmp (kinds[i].type, g_variant_get_type_string (arguments)) == 0)
      {
        report = (C3FileJobReport){ C3_JOB_DONE, .data = data };
        kinds[i].run (arguments, &report);
      }
  GVariant *bytes = g_variant_new_fixed_array (G_VARIANT_TYPE_BYTE, data->str, data->len, 1);
  return c3_file_job_serialize (
      g_variant_new ("(utb@ay)", report.status, report.count, report.is_cut, bytes));
}

void
c3_file_job_fail (C3FileJobReport *report)
{
  report->status = C3_JOB_FAILED;
  report->count = errno;
}

C3Fd
c3_file_job_open_parent (const char *path, gboolean makes_missing)
{
  const int flags = O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
  g_auto (GStrv) parts = g_strsplit (path, "/", -1);
  errno = EINVAL;
  C3Fd folder = path[0] == '/' ? open ("/", flags) : -1;
  for (gsize i = 1; folder >= 0 && parts[i + 1] != NULL; i++)
    {
      g_auto (C3Fd) above = folder;
      folder = openat (above, parts[i], flags);
      if (folder < 0 && errno == ENOENT && makes_missing
          && (mkdirat (above, parts[i], 0777) == 0 || errno == EEXIST))
        folder = openat (above, parts[i], flags);
    }
  return folder;
}

C3Fd
c3_file_job_open_file (int folder, const char *path, struct stat *info, C3FileJobReport *report)
{
  const int flags = O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC;
  g_auto (C3Fd) fd = folder >= 0 ? openat (folder, c3_last_name (path), flags) : -1;
  if (fd < 0 || fstat (fd, info) != 0)
    c3_file_job_fail (report);
  else if (!S_ISREG (info->st_mode))
    report->status = C3_JOB_NOT_A_FILE;
  else
    return g_steal_fd (&fd);
  return -1;
}

GString *
c3_file_job_load_file (int folder, const char *path, gsize limit, C3FileJobReport *report)
{
  struct stat info;
  g_auto (C3Fd) fd = c3_file_job_open_file (folder, path, &info, report);
  if (fd < 0)
    return NULL;
  g_autoptr (GError) error = NULL;
  GString *text = (guint64) info.st_size <= limit ? c3_fd_read (fd, path, limit, &error) : NULL;
  if (text == NULL)
    {
      report->status = error == NULL || error->code == C3_ERROR_LIMIT ? C3_JOB_TOO_LARGE : C3_JOB_FAILED;
      report->count = EIO;
    }
  return text;
}
