/* A Model Context Protocol server on a pair of descriptors. */
#pragma once

#include "mcp/tools/call.h"

typedef struct
{
  int input;
  int output;
  int stop; /* Once it is readable, all calls are cancelled. */
} C3McpChannel;

/* Serves until the input has ended and each call has its answer, or until it is stopped or the output is
 * closed. Then it ends the leases that its edits took. SIGPIPE must be ignored. */
gboolean c3_mcp_serve (const C3McpSetup *setup, const C3McpChannel *channel, GError **error);
