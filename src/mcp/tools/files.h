/* What the tools that take a path share. */
#pragma once

#include "mcp/tools/tool.h"

/* The argument "path". A tool that does not require it works on the working directory. */
C3Names *c3_mcp_call_resolve_path (const C3McpCall *call);
/* Whether @path is in /proc, /sys or /dev. A job's thread would see the server's own environment there. */
gboolean c3_is_kernel_path (const char *path);
/* Adds the decisions on looking through a folder, which is no read. Returns the path to grant: the folder, or
 * the nearest above it that a plan may hold. */
char *c3_mcp_call_judge_folder (C3McpCall *call, const C3Names *folder);
/* Adds the decision on one file. */
void c3_mcp_call_judge_file (C3McpCall *call, const C3Names *file, C3Op op);
/* Returns whether the job was done. If not, the result says why. */
gboolean c3_mcp_call_check_report (C3McpCall *call, const C3Names *names, const C3FileJobReport *report);

#define C3_PATH_PARAMETER                                                                                    \
  {                                                                                                          \
    "path", C3_PARAMETER_FILLED_TEXT, TRUE, "The file: absolute, or relative to the working directory."      \
  }
