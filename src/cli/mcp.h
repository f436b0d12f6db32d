#pragma once

#include "cli/cli.h"

extern const C3Command c3_mcp_reset_command;

/* The server's own entry into a sandbox. It is in no help, and not promised. */
int c3_mcp_run_job (GError **error);
