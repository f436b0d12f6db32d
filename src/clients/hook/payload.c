#include "clients/hook/payload.h"

#include "base/error.h"
#include "base/json-writer.h"

#include <string.h>

/* In any letter case, as clients differ only in that. */
static const struct
{
  const char *name;
  C3HookEvent event;
} named_events[] = {
  { "PreToolUse", C3_HOOK_TOOL_CALL },
  { "BeforeTool", C3_HOOK_TOOL_CALL },
  { "Stop", C3_HOOK_TURN_END },
  { "AfterAgent", C3_HOOK_TURN_END },
  { "SessionEnd", C3_HOOK_TURN_END },
  { "session.idle", C3_HOOK_TURN_END },
  { "PostToolUse", C3_HOOK_CALL_END },
  { "PostToolUseFailure", C3_HOOK_CALL_END },
  { "AfterTool", C3_HOOK_CALL_END },
  { "PermissionRequest", C3_HOOK_OTHER_EVENT },
  { "tool.execute.after", C3_HOOK_CALL_END },
  { "PostToolBatch", C3_HOOK_BATCH_END },
  { "UserPromptSubmit", C3_HOOK_PROMPT },
  { "BeforeAgent", C3_HOOK_PROMPT },
  { "beforeSubmitPrompt", C3_HOOK_PROMPT },
  { "SessionStart", C3_HOOK_SESSION_START },
};

/* Copilot and OpenCode leave most events unnamed, and a key that only that event has tells it. */
static const struct
{
  const char *key;
  gboolean names_tool;
  C3HookEvent event;
} marked_events[] = {
  { "toolResult", TRUE, C3_HOOK_CALL_END },    { "error", TRUE, C3_HOOK_CALL_END },
  { "output.output", TRUE, C3_HOOK_CALL_END }, { "agentName", FALSE, C3_HOOK_OTHER_EVENT },
  { "prompt", FALSE, C3_HOOK_PROMPT },         { "source", FALSE, C3_HOOK_SESSION_START },
  { "stopReason", FALSE, C3_HOOK_TURN_END },   { "reason", FALSE, C3_HOOK_TURN_END },
};

/* Cursor's narrower events hold a tool's arguments at the top. */
static const struct
{
  const char *name;
  const char *tool;
} tool_events[] = {
  { "beforeShellExecution", "Shell" },
  { "beforeReadFile", "Read" },
  { "beforeTabFileRead", "Read" },
};

static JsonNode *
find (JsonNode *root, const char *place)
{
  const char *dot = place != NULL ? strchr (place, '.') : NULL;
  if (dot == NULL)
    return place != NULL ? c3_json_member (root, place) : NULL;
  g_autofree char *key = g_strndup (place, dot - place);
  JsonNode *outer = c3_json_member (root, key);
  return strcmp (dot, ".0") == 0 ? c3_json_element (outer, 0) : find (outer, dot + 1);
}

static JsonNode *
find_either (JsonNode *root, const char *const places[static 2])
{
  JsonNode *first = find (root, places[0]);
  return first != NULL ? first : find (root, places[1]);
}

static void
read_call (C3Payload *self, JsonNode *call)
{
  const C3Envelope *envelope = self->client->envelope;
  self->call_id = c3_json_string (find (call, envelope->call_id));
  self->arguments = find_either (call, envelope->arguments);
  self->output = find_either (call, envelope->output);
  self->failure = find (call, envelope->failure);
}

gboolean
c3_payload_get_batched (const C3Payload *self, guint index, C3Payload *call)
{
  JsonNode *node = c3_json_element (c3_json_member (self->root, "tool_calls"), index);
  *call = *self;
  call->tool = c3_json_string (find (node, self->client->envelope->tool));
  read_call (call, node);
  return node != NULL;
}

gboolean
c3_payload_get_text (JsonNode *node, const char *name, const char **text, GError **error)
{
  const char *value = c3_json_string (node);
  if (value == NULL && node != NULL && !JSON_NODE_HOLDS_NULL (node))
    return c3_fail (error, C3_ERROR_INVALID, "\"%.80s\" is not a string", name);
  if (value != NULL && c3_json_string_has_nul (value))
    return c3_fail (error, C3_ERROR_INVALID, "\"%.80s\" holds a NUL character", name);
  *text = value;
  return TRUE;
}

/* Leaves *@text as it is when it is set already, or when every place is empty. */
static gboolean
read_first (JsonNode *root, const char *const *places, gsize n_places, const char **text, GError **error)
{
  for (gsize i = 0; i < n_places && *text == NULL; i++)
    {
      const char *value = NULL;
      if (!c3_payload_get_text (find (root, places[i]), places[i], &value, error))
        return FALSE;
      *text = value != NULL && *value != '\0' ? value : NULL;
    }
  return TRUE;
}

/* Copilot and Cursor also run the hooks in Claude's settings. */
static const C3Client *
find_sender (const C3Client *registered, JsonNode *root)
{
  if (c3_json_member (root, "cursor_version") != NULL)
    return &c3_clients[C3_CLIENT_CURSOR];
  if (c3_json_member (root, "hook_event_name") == NULL)
    return registered;
  const gboolean is_hybrid =
      registered == &c3_clients[C3_CLIENT_COPILOT]
      || (registered == &c3_clients[C3_CLIENT_CLAUDE] && c3_json_member (root, "timestamp") != NULL
          && c3_json_member (root, "tool_use_id") == NULL
          && c3_json_member (root, "transcript_path") == NULL);
  return is_hybrid ? &c3_copilot_as_claude : registered;
}

/* What cannot be told from a tool call is one, so that it is judged. */
static C3HookEvent
classify (const char *name, gboolean names_tool, JsonNode *root)
{
  for (gsize i = 0; name != NULL && i < G_N_ELEMENTS (named_events); i++)
    if (g_ascii_strcasecmp (name, named_events[i].name) == 0)
      return named_events[i].event;
  for (gsize i = 0; name == NULL && i < G_N_ELEMENTS (marked_events); i++)
    {
      JsonNode *mark = marked_events[i].names_tool == names_tool ? find (root, marked_events[i].key) : NULL;
      if (mark != NULL && !JSON_NODE_HOLDS_NULL (mark))
        return marked_events[i].event;
    }
  return name == NULL || names_tool ? C3_HOOK_TOOL_CALL : C3_HOOK_OTHER_EVENT;
}

/* Cursor for an MCP tool, and Copilot as its docs have it, pass the arguments as JSON in a string. */
static gboolean
unwrap_arguments (C3Payload *self, JsonNode *root, GError **error)
{
  const char *text = c3_json_string (self->arguments);
  if (text == NULL || *c3_json_skip_space (text) != '{')
    return TRUE;
  g_autoptr (GString) inner = g_string_new (text);
  JsonNode *parsed = c3_json_parse (inner, C3_JSON_MESSAGE, error);
  if (parsed == NULL)
    return FALSE;
  /* The root owns them, as it does all else in a payload. */
  json_object_set_member (json_node_get_object (root), "unwrapped arguments", parsed);
  self->arguments = parsed;
  return TRUE;
}

gboolean
c3_payload_read (C3Payload *self, const C3Client *registered, JsonNode *root, GError **error)
{
  *self = (C3Payload){ .client = find_sender (registered, root), .root = root };
  if (!c3_json_is_object (root))
    return c3_fail (error, C3_ERROR_INVALID, "it is not a JSON object");

  const C3Envelope *envelope = self->client->envelope;
  const char *event = NULL;
  const char *parent = NULL;
  if (!read_first (root, &envelope->parent, 1, &parent, error))
    return FALSE;
  self->session = parent;
  if (!read_first (root, envelope->session, G_N_ELEMENTS (envelope->session), &self->session, error)
      || !read_first (root, envelope->cwd, G_N_ELEMENTS (envelope->cwd), &self->cwd, error)
      || !read_first (root, &envelope->tool, 1, &self->tool, error)
      || !read_first (root, &envelope->mcp_tool, 1, &self->mcp_tool, error)
      || !read_first (root, &envelope->event, 1, &event, error))
    return FALSE;

  self->mode = c3_json_member_string (root, "permission_mode");
  read_call (self, root);
  for (gsize i = 0; i < G_N_ELEMENTS (tool_events); i++)
    if (g_strcmp0 (event, tool_events[i].name) == 0)
      {
        self->tool = tool_events[i].tool;
        self->arguments = root;
      }

  self->event = classify (event, self->tool != NULL, root);
  /* The turn goes on when only a sub-agent has finished. */
  if (self->event == C3_HOOK_TURN_END && parent != NULL)
    self->event = C3_HOOK_OTHER_EVENT;
  if (self->event != C3_HOOK_TOOL_CALL)
    return TRUE;
  return self->tool != NULL ? unwrap_arguments (self, root, error)
                            : c3_fail (error, C3_ERROR_INVALID, "it has no \"%s\"", envelope->tool);
}

typedef struct
{
  GString *out;
  char *(*edit) (const char *text, gpointer data);
  gpointer data;
} Formatter;

static char *
edit_text (const Formatter *self, const char *text)
{
  return text != NULL && self->edit != NULL ? self->edit (text, self->data) : g_strdup (text);
}

static void
add_node (const Formatter *self, const char *key, JsonNode *node)
{
  g_autofree char *name = edit_text (self, key);
  g_autofree char *text = edit_text (self, c3_json_string (node));
  if (text != NULL)
    c3_json_add_string (self->out, name, text);
  else if (c3_json_is_array (node))
    {
      c3_json_begin_array (self->out, name);
      for (guint i = 0; i < c3_json_length (node); i++)
        add_node (self, NULL, c3_json_element (node, i));
      c3_json_end_array (self->out);
    }
  else if (c3_json_is_object (node))
    {
      c3_json_begin_object (self->out, name);
      JsonObjectIter members;
      json_object_iter_init_ordered (&members, json_node_get_object (node));
      for (JsonNode *member; json_object_iter_next_ordered (&members, &key, &member);)
        add_node (self, key, member);
      c3_json_end_object (self->out);
    }
  else
    {
      g_autofree char *literal = json_to_string (node, FALSE);
      c3_json_add_raw (self->out, name, literal);
    }
}

char *
c3_payload_format (JsonNode *node, char *(*edit) (const char *text, gpointer data), gpointer data)
{
  const Formatter self = { g_string_new (NULL), edit, data };
  add_node (&self, NULL, node);
  return g_string_free (self.out, FALSE);
}
