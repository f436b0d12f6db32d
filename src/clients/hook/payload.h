/* What a client sends to a hook, in one form for all clients. */
#pragma once

#include "base/json.h"
#include "clients/clients.h"

#define C3_PAYLOAD_MAX_SIZE (64 * C3_MIB)

typedef enum
{
  C3_HOOK_TOOL_CALL,
  C3_HOOK_CALL_END,
  C3_HOOK_BATCH_END, /* Of the calls that a model has made at once. */
  C3_HOOK_PROMPT,
  C3_HOOK_SESSION_START,
  C3_HOOK_TURN_END, /* Or the end of the session. */
  C3_HOOK_OTHER_EVENT,
} C3HookEvent;

/* All of it belongs to the parsed JSON. */
typedef struct
{
  const C3Client *client; /* The sender, which may be running another client's hook. */
  C3HookEvent event;
  const char *cwd;     /* May be NULL. */
  const char *session; /* That of the agent at the top. May be NULL. */
  const char *tool;
  const char *mcp_tool; /* An MCP tool's own name, where the client tells it. Else NULL. */
  const char *call_id;  /* The same before and after a call. May be NULL. */
  const char *mode;     /* The client's permission mode. May be NULL. */
  JsonNode *arguments;  /* May be NULL, as may the next two. */
  JsonNode *output;
  JsonNode *failure;
  JsonNode *root;
} C3Payload;

/* @registered is the client that the hook was registered for. On failure, @self holds what was read. */
gboolean c3_payload_read (C3Payload *self, const C3Client *registered, JsonNode *root, GError **error);
/* One of the calls of a batch, as if a hook after it had sent it. FALSE past the last. */
gboolean c3_payload_get_batched (const C3Payload *self, guint index, C3Payload *call);

/* Sets *@text to NULL for a missing or null value. Anything but a string without a NUL is an error. */
gboolean c3_payload_get_text (JsonNode *node, const char *name, const char **text, GError **error);

/* A part of a payload as JSON again. @edit, which may be NULL, gives each of its keys and strings anew. */
char *c3_payload_format (JsonNode *node, char *(*edit) (const char *text, gpointer data), gpointer data);
