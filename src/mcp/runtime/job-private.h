#pragma once

#include "mcp/runtime/job.h"

#include <sys/stat.h>

/* Both return -1 with errno set. */

/* For naming things below it only. */
C3Fd c3_file_job_open_parent (const char *path, gboolean makes_missing);
/* Opens a regular file to read. On failure it fills in the report. */
C3Fd c3_file_job_open_file (int folder, const char *path, struct stat *info, C3FileJobReport *report);

/* NULL once the report says why. */
GString *c3_file_job_load_file (int folder, const char *path, gsize limit, C3FileJobReport *report);
void c3_file_job_fail (C3FileJobReport *report);

void c3_file_job_read (GVariant *arguments, C3FileJobReport *report);
void c3_file_job_write (GVariant *arguments, C3FileJobReport *report);
void c3_file_job_edit (GVariant *arguments, C3FileJobReport *report);
void c3_file_job_list (GVariant *arguments, C3FileJobReport *report);
void c3_file_job_search (GVariant *arguments, C3FileJobReport *report);

#define C3_READ_ARGUMENTS "(^&aytt)"
#define C3_WRITE_ARGUMENTS "(^&ay&s)"
#define C3_EDIT_ARGUMENTS "(^&ay&s&sb)"
#define C3_LIST_ARGUMENTS "(^&ay)"
#define C3_SEARCH_ARGUMENTS "(&sb^&ay^a&ay)"
