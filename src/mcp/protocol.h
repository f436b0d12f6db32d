/* JSON-RPC and the Model Context Protocol, one message a line. Nothing here does I/O. */
#pragma once

#include "mcp/tools/tool.h"

#define C3_MCP_MAX_LINE (16 * C3_MIB)
/* How much of each end of a line that is past a limit is searched for its id. */
#define C3_MCP_END_SIZE ((gsize) 256)

/* Oldest first. */
typedef enum
{
  C3_REVISION_2025_06_18,
  C3_REVISION_2025_11_25, /* Bad arguments are the tool's error, and an unknown id is left out. */
  C3_REVISION_2026_07_28, /* No handshake: each request names its revision. */
  C3_N_REVISIONS,
} C3Revision;

/* What the client has said of itself. Zero before it has. */
typedef struct
{
  C3Revision revision; /* By the handshake. */
  char *client;
  gboolean is_stateless; /* It has named its revision in a request. */
} C3McpPeer;

/* A tools/call whose arguments fit. */
typedef struct
{
  char *id; /* As JSON. */
  C3Revision revision;
  char *client; /* May be NULL. */
  const C3McpTool *tool;
  JsonNode *arguments; /* May be NULL. */
} C3McpRequest;

void c3_mcp_request_free (C3McpRequest *self);

/* What a line asks for. At most one is set. */
typedef struct
{
  GString *reply; /* With its newline, as are the others here. */
  C3McpRequest *call;
  char *cancelled_id;
} C3McpAction;

/* It changes @line. */
C3McpAction c3_mcp_read_line (C3McpPeer *peer, GString *line);
/* The two ends of the line are where its id may still be found. */
GString *c3_mcp_refuse_long_line (const C3McpPeer *peer, const char *start, const char *end);
GString *c3_mcp_format_result (const C3McpRequest *request, const C3McpResult *result);
