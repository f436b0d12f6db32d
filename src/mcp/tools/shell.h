/* What the tools that run a command share. */
#pragma once

#include "mcp/tools/tool.h"

#define C3_SHELL_TIMEOUT_S 120

/* bash, or sh where there is none. */
const char *c3_mcp_name_shell (void);
/* Judges @command as a hook would, and then runs @argv, which must do the same, in the project's sandbox. */
void c3_mcp_call_run_command (C3McpCall *call, const char *command, const char *const *argv);
