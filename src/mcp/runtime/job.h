/* The file operations that run inside a sandbox. A job knows nothing of the policy, and follows no link: each
 * path in it is resolved, so a link on the way was put there after the decision.
 *
 * A job and its report are GVariant, so that they can cross to a thread or a process alike.
 */
#pragma once

#include "base/walk.h"
#include "mcp/runtime/capture.h"

#define C3_JOB_MAX_FILE_SIZE (16 * C3_MIB)
#define C3_JOB_MAX_IMAGE_SIZE (3 * C3_MIB)
#define C3_JOB_MAX_REPORT_SIZE (2 * C3_JOB_MAX_FILE_SIZE)

typedef enum
{
  C3_JOB_DONE,
  C3_JOB_FAILED, /* The count is errno. */
  C3_JOB_NOT_A_FILE,
  C3_JOB_TOO_LARGE,
  C3_JOB_BINARY,
  C3_JOB_IMAGE,
  C3_JOB_NO_MATCH,
  C3_JOB_MANY_MATCHES, /* The count says how many. */
  C3_JOB_WOULD_LOSE,   /* See C3ReplaceStatus. */
  C3_N_JOB_STATUSES,
} C3FileJobStatus;

typedef struct
{
  C3FileJobStatus status;
  guint64 count;
  gboolean is_cut; /* There was more than a result can hold. */
  GString *data;
} C3FileJobReport;

void c3_file_job_report_clear (C3FileJobReport *self);
/* FALSE for anything but a report. */
gboolean c3_file_job_report_load (C3FileJobReport *self, GBytes *bytes);

/* Each returns a floating reference. */

/* The data is the lines, and the count the number of the first that it does not hold whole. */
GVariant *c3_file_job_new_read (const char *path, guint64 first_line, guint64 n_lines);
/* Makes the folders that are missing. */
GVariant *c3_file_job_new_write (const char *path, const char *content);
/* The count is the number of replacements. */
GVariant *c3_file_job_new_edit (const char *path, const char *old_text, const char *new_text,
                                gboolean replaces_all);
/* The data is the names in order, each ended by NUL, and a folder's by a slash before that. */
GVariant *c3_file_job_new_list (const char *path);
/* The data is a line for each match, with paths spelled from @cwd. The count is of the files that could not
 * be read, or were too large. */
GVariant *c3_file_job_new_search (const char *pattern, gboolean ignores_case, const char *cwd,
                                  const GPtrArray *files);
GRegex *c3_file_job_compile_pattern (const char *pattern, gboolean ignores_case, GError **error);

GBytes *c3_file_job_serialize (GVariant *job);
/* Does a serialized job, and returns its report. */
GBytes *c3_file_job_run (GBytes *job);

/* Fills in the report that a job would give for reading a file that holds @text. */
void c3_file_job_page (const GString *text, guint64 first_line, guint64 n_lines, C3FileJobReport *report);

/* The type of an image that models take, or NULL. */
const char *c3_find_image_type (const GString *data);
