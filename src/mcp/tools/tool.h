/* The tools. One table of parameters gives both a tool's schema and the check of its arguments. */
#pragma once

#include "mcp/tools/call.h"

typedef enum
{
  C3_PARAMETER_TEXT,
  C3_PARAMETER_FILLED_TEXT,
  C3_PARAMETER_TEXTS,
  C3_PARAMETER_NUMBER, /* A whole one. */
  C3_PARAMETER_FLAG,
} C3McpParameterType;

typedef struct
{
  const char *name;
  C3McpParameterType type;
  gboolean is_required;
  const char *description;
  gint64 minimum;
  gint64 maximum;
  const char *const *choices; /* NULL-terminated. NULL: any text. */
} C3McpParameter;

typedef enum
{
  C3_TRAIT_READ_ONLY = 1 << 0,
  C3_TRAIT_DESTRUCTIVE = 1 << 1,
  C3_TRAIT_IDEMPOTENT = 1 << 2,
  C3_TRAIT_OPEN_WORLD = 1 << 3,
  C3_TRAIT_EDITS = 1 << 4, /* It takes leases. */
  C3_TRAIT_SLOW = 1 << 5,  /* Once it has run for a while, later calls may pass it. */
} C3McpTraits;

typedef struct
{
  const char *name;
  const char *title;
  const char *description;
  C3McpTraits traits;
  const C3McpParameter *parameters; /* Ends with an empty row. */
  gint64 timeout_s;                 /* Unless the call gives "timeout_s". */
  const char *subject;              /* The parameter that tells one call from another, for approvals. */
  /* Optional. Words after its name in requests and the audit log, or NULL. */
  char *(*qualify) (JsonNode *arguments);
  void (*run) (C3McpCall *call);
} C3McpTool;

#define C3_MAX_NUMBER ((gint64) 1 << 53) /* What any JSON reader holds exactly. */
#define C3_FILE_TIMEOUT_S 30
#define C3_TIMEOUT_PARAMETER(usual)                                                                          \
  {                                                                                                          \
    "timeout_s", C3_PARAMETER_NUMBER, FALSE,                                                                 \
        "Seconds until it is stopped. " G_STRINGIFY (usual) " if left out.", 1, 3600                         \
  }

extern const C3McpTool c3_read_file_tool;
extern const C3McpTool c3_write_file_tool;
extern const C3McpTool c3_edit_file_tool;
extern const C3McpTool c3_list_tool;
extern const C3McpTool c3_search_tool;
extern const C3McpTool c3_shell_tool;
extern const C3McpTool c3_secrets_tool;
extern const C3McpTool c3_http_fetch_tool;
extern const C3McpTool c3_locks_tool;
extern const C3McpTool c3_status_tool;

/* The error lists those that there are. */
const C3McpTool *c3_tool_find (const char *name, GError **error);
/* Adds the array "tools" to the JSON object that is open in @out. */
void c3_tools_add_to_json (GString *out);

/* @arguments is an object or NULL. The error is for a model. */
gboolean c3_tool_check_arguments (const C3McpTool *self, JsonNode *arguments, GError **error);
/* @client may be NULL. Each call gets the policy as it is now. */
void c3_tool_call (const C3McpTool *self, const C3McpSetup *setup, const char *client, JsonNode *arguments,
                   int cancel_fd, C3McpResult *result);
