#include "base/error.h"
#include "base/i18n.h"
#include "cli/mcp.h"
#include "mcp/job.h"

#include <unistd.h>

#define MAX_JOB_SIZE (256 * C3_MIB)

int
c3_mcp_run_job (GError **error)
{
  GString *input = c3_fd_read (STDIN_FILENO, _ ("The job"), MAX_JOB_SIZE, error);
  if (input == NULL)
    return C3_EXIT_ERROR;
  g_autoptr (GBytes) job = g_string_free_to_bytes (input);
  g_autoptr (GBytes) report = c3_file_job_run (job);
  if (c3_fd_write (STDOUT_FILENO, g_bytes_get_data (report, NULL), g_bytes_get_size (report)))
    return C3_EXIT_OK;
  c3_fail_errno (error, _ ("Cannot write the report"));
  return C3_EXIT_ERROR;
}
