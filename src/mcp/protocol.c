#include "mcp/protocol.h"

#include "base/error.h"
#include "base/json-writer.h"
#include "base/text.h"
#include "build-config.h"

#define META_PREFIX "io.modelcontextprotocol/"
#define MAX_CLIENT_NAME 64
#define MAX_ID_LENGTH 1024
#define CACHE_MS 3600000

typedef enum
{
  PARSE_ERROR = -32700,
  INVALID_REQUEST = -32600,
  METHOD_NOT_FOUND = -32601,
  INVALID_PARAMS = -32602,
  UNSUPPORTED_REVISION = -32022,
} ErrorCode;

static const char *const revisions[C3_N_REVISIONS] = { "2025-06-18", "2025-11-25", "2026-07-28" };

static const char server_info[] = "{\"name\":\"c3\",\"version\":\"" C3_VERSION "\"}";
static const char instructions[] =
    "These tools read, write, search and run commands in the user's project, each call in a sandbox and "
    "under the user's access rules. A refusal starts with a tag such as [c3-access:denied]. It is the user's "
    "decision: do not retry by another tool or path, but follow what it offers or tell the user. A result's "
    "last block, whose lines start with [c3], holds notes from c3 and is not part of the output.";

typedef struct
{
  C3McpPeer *peer;
  const char *id; /* As JSON. NULL where it could not be read. */
  JsonNode *params;
  C3Revision revision;
} Message;

void
c3_mcp_request_free (C3McpRequest *self)
{
  g_free (self->id);
  g_free (self->client);
  g_clear_pointer (&self->arguments, json_node_unref);
  g_free (self);
}

static GString *
begin_reply (const char *id, const char *kind)
{
  GString *out = g_string_new (NULL);
  c3_json_begin_object (out, NULL);
  c3_json_add_string (out, "jsonrpc", "2.0");
  if (id != NULL)
    c3_json_add_raw (out, "id", id);
  c3_json_begin_object (out, kind);
  return out;
}

static GString *
end_reply (GString *out)
{
  return g_string_append (out, "}}\n");
}

static GString *
begin_error (const C3McpPeer *peer, const char *id, ErrorCode code, const char *text)
{
  const gboolean needs_id = peer->revision == C3_REVISION_2025_06_18 && !peer->is_stateless;
  GString *out = begin_reply (id == NULL && needs_id ? "null" : id, "error");
  c3_json_add_integer (out, "code", code);
  c3_json_add_string (out, "message", text);
  return out;
}

static C3McpAction
fail (const Message *message, ErrorCode code, const char *text)
{
  return (C3McpAction){ end_reply (begin_error (message->peer, message->id, code, text)) };
}

/* Leaves "_meta" open. */
static void
begin_meta (GString *out, C3Revision revision)
{
  if (revision >= C3_REVISION_2026_07_28)
    c3_json_add_string (out, "resultType", "complete");
  c3_json_begin_object (out, "_meta");
  if (revision >= C3_REVISION_2026_07_28)
    c3_json_add_raw (out, META_PREFIX "serverInfo", server_info);
}

/* For an answer that is the same for the life of the program. */
static C3McpAction
end_lasting_result (GString *out, C3Revision revision)
{
  if (revision >= C3_REVISION_2026_07_28)
    {
      c3_json_add_integer (out, "ttlMs", CACHE_MS);
      c3_json_add_string (out, "cacheScope", "public");
      begin_meta (out, revision);
      c3_json_end_object (out);
    }
  return (C3McpAction){ end_reply (out) };
}

static void
add_revisions (GString *out, const char *key)
{
  c3_json_begin_array (out, key);
  for (int i = C3_N_REVISIONS; i-- > 0;)
    c3_json_add_string (out, NULL, revisions[i]);
  c3_json_end_array (out);
}

static void
add_capabilities (GString *out)
{
  c3_json_add_raw (out, "capabilities", "{\"tools\":{}}");
  c3_json_add_string (out, "instructions", instructions);
}

static char *
read_client (JsonNode *info)
{
  const char *name = c3_json_member_string (info, "name");
  return name != NULL && name[0] != '\0'
             ? g_strndup (name, c3_cut_between_characters (name, strlen (name), MAX_CLIENT_NAME))
             : NULL;
}

static JsonNode *
find_meta (const Message *message, const char *key)
{
  return c3_json_member (c3_json_member (message->params, "_meta"), key);
}

static C3McpAction
initialize (const Message *message)
{
  const char *wanted = c3_json_member_string (message->params, "protocolVersion");
  if (wanted == NULL)
    return fail (message, INVALID_PARAMS, "initialize needs \"protocolVersion\".");
  C3McpPeer *peer = message->peer;
  const int known = c3_text_index (wanted, revisions, C3_REVISION_2026_07_28);
  g_free (peer->client);
  *peer = (C3McpPeer){ known >= 0 ? known : C3_REVISION_2025_11_25,
                       read_client (c3_json_member (message->params, "clientInfo")) };

  GString *out = begin_reply (message->id, "result");
  c3_json_add_string (out, "protocolVersion", revisions[peer->revision]);
  c3_json_add_raw (out, "serverInfo", server_info);
  add_capabilities (out);
  return (C3McpAction){ end_reply (out) };
}

static C3McpAction
discover (const Message *message)
{
  GString *out = begin_reply (message->id, "result");
  add_revisions (out, "supportedVersions");
  add_capabilities (out);
  return end_lasting_result (out, C3_REVISION_2026_07_28);
}

static C3McpAction
ping (const Message *message)
{
  return (C3McpAction){ end_reply (begin_reply (message->id, "result")) };
}

static C3McpAction
list_tools (const Message *message)
{
  GString *out = begin_reply (message->id, "result");
  c3_tools_add_to_json (out);
  return end_lasting_result (out, message->revision);
}

static C3McpAction
refuse_arguments (const Message *message, const char *problem)
{
  if (message->revision == C3_REVISION_2025_06_18)
    return fail (message, INVALID_PARAMS, problem);
  g_auto (C3McpResult) result = c3_mcp_result_make ();
  c3_text_append_safe (result.text, problem);
  result.is_error = TRUE;
  return (C3McpAction){ c3_mcp_format_result (&(C3McpRequest){ (char *) message->id, message->revision },
                                              &result) };
}

static C3McpAction
call_tool (const Message *message)
{
  const char *name = c3_json_member_string (message->params, "name");
  JsonNode *arguments = c3_json_member (message->params, "arguments");
  arguments = arguments != NULL && JSON_NODE_HOLDS_NULL (arguments) ? NULL : arguments;
  if (name == NULL || (arguments != NULL && !c3_json_is_object (arguments)))
    return fail (message, INVALID_PARAMS,
                 "tools/call needs \"name\" as a string and \"arguments\" as an object.");
  g_autoptr (GError) error = NULL;
  const C3McpTool *tool = c3_tool_find (name, &error);
  if (tool == NULL)
    return fail (message, INVALID_PARAMS, error->message);
  if (!c3_tool_check_arguments (tool, arguments, &error))
    return refuse_arguments (message, error->message);

  C3McpRequest *request = g_new (C3McpRequest, 1);
  *request = (C3McpRequest){
    .id = g_strdup (message->id),
    .revision = message->revision,
    .client = message->revision >= C3_REVISION_2026_07_28
                  ? read_client (find_meta (message, META_PREFIX "clientInfo"))
                  : g_strdup (message->peer->client),
    .tool = tool,
    .arguments = arguments != NULL ? json_node_ref (arguments) : NULL,
  };
  return (C3McpAction){ .call = request };
}

static C3McpAction
refuse_revision (const Message *message, const char *wanted)
{
  GString *out =
      begin_error (message->peer, message->id, UNSUPPORTED_REVISION, "Unsupported protocol version");
  c3_json_begin_object (out, "data");
  add_revisions (out, "supported");
  c3_json_add_string (out, "requested", wanted);
  c3_json_end_object (out);
  return (C3McpAction){ end_reply (out) };
}

static C3McpAction
serve_request (Message *message, const char *method)
{
  static const struct
  {
    const char *name;
    C3McpAction (*serve) (const Message *message);
    C3Revision last;
  } methods[] = {
    { "tools/call", call_tool, C3_N_REVISIONS },     { "tools/list", list_tools, C3_N_REVISIONS },
    { "server/discover", discover, C3_N_REVISIONS }, { "initialize", initialize, C3_N_REVISIONS },
    { "ping", ping, C3_REVISION_2025_11_25 },
  };
  const char *wanted = c3_json_string (find_meta (message, META_PREFIX "protocolVersion"));
  const int named =
      wanted != NULL ? c3_text_index (wanted, revisions, C3_N_REVISIONS) : (int) message->revision;
  if (named < 0)
    return refuse_revision (message, wanted);
  message->revision = named;
  message->peer->is_stateless |= named >= C3_REVISION_2026_07_28;
  if (named >= C3_REVISION_2026_07_28
      && !c3_json_is_object (find_meta (message, META_PREFIX "clientCapabilities")))
    return fail (message, INVALID_PARAMS, "\"_meta\" lacks \"" META_PREFIX "clientCapabilities\".");

  for (gsize i = 0; i < G_N_ELEMENTS (methods); i++)
    if (strcmp (methods[i].name, method) == 0 && message->revision <= methods[i].last)
      return methods[i].serve (message);
  g_autofree char *text = g_strdup_printf ("Method not found: %.100s", method);
  return fail (message, METHOD_NOT_FOUND, text);
}

/* NULL unless it is a string or an integer. */
static char *
format_id (JsonNode *id)
{
  const char *text = c3_json_string (id);
  if (text != NULL)
    return strlen (text) <= MAX_ID_LENGTH && !c3_json_string_has_nul (text) ? c3_json_quote (text) : NULL;
  const gint64 number = c3_json_integer (id, G_MININT64);
  return number != G_MININT64 ? g_strdup_printf ("%" G_GINT64_FORMAT, number) : NULL;
}

static char *
find_id (const char *pattern, const char *text)
{
  g_autoptr (GRegex) regex = g_regex_new (pattern, G_REGEX_RAW | G_REGEX_EXTENDED, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  return g_regex_match (regex, text, 0, &match) ? g_match_info_fetch_named (match, "id") : NULL;
}

#define ID_MEMBER                                                                                            \
  "\\s* \"id\" \\s*:\\s* (?<id> 0 | -?[1-9][0-9]{0,17} | \"[\\x20\\x21\\x23-\\x5b\\x5d-\\x7e]*\") \\s*"
#define PLAIN_MEMBER "\\s* \"(?:jsonrpc|method)\" \\s*:\\s* \"[\\w./]*\" \\s*"

/* Without its id the client would wait for an answer until its own deadline. */
static GString *
refuse_unparsed (const C3McpPeer *peer, const char *start, const char *end, const char *why)
{
  g_autofree char *first = find_id ("^ \\s* \\{ (?:" PLAIN_MEMBER ",)*" ID_MEMBER ",", start);
  g_autofree char *last = find_id ("," ID_MEMBER "(?:," PLAIN_MEMBER ")* \\} \\s* $", end);
  return end_reply (begin_error (peer, first != NULL ? first : last, INVALID_REQUEST, why));
}

GString *
c3_mcp_refuse_long_line (const C3McpPeer *peer, const char *start, const char *end)
{
  return refuse_unparsed (peer, start, end, "The message is larger than the limit of 16 MiB.");
}

C3McpAction
c3_mcp_read_line (C3McpPeer *peer, GString *line)
{
  Message message = { peer, .revision = peer->revision };
  if (strspn (line->str, " \t\r") == line->len)
    return (C3McpAction){ NULL };
  g_autoptr (GError) error = NULL;
  g_autoptr (JsonNode) root = c3_json_parse (line, C3_JSON_MESSAGE, &error);
  if (g_error_matches (error, C3_ERROR, C3_ERROR_LIMIT))
    return (C3McpAction){ refuse_unparsed (peer, line->str, line->str + line->len - C3_MCP_END_SIZE,
                                           "The message holds more than the limit of 250,000 JSON values.") };
  if (root == NULL)
    {
      g_prefix_error (&error, "Parse error: ");
      return fail (&message, PARSE_ERROR, error->message);
    }
  if (!c3_json_is_object (root))
    return fail (
        &message, INVALID_REQUEST,
        "A message must be one JSON object. The protocol revisions that c3 supports have no batches.");

  const char *method = c3_json_member_string (root, "method");
  JsonNode *given_id = c3_json_member (root, "id");
  g_autofree char *id = format_id (given_id);
  message.id = id;
  message.params = c3_json_member (root, "params");
  /* The server asks nothing, and an answer to an answer could go on for ever. */
  if (method == NULL && (c3_json_member (root, "result") != NULL || c3_json_member (root, "error") != NULL))
    return (C3McpAction){ NULL };
  if (method == NULL || g_strcmp0 (c3_json_member_string (root, "jsonrpc"), "2.0") != 0
      || (given_id != NULL && id == NULL))
    return fail (
        &message, INVALID_REQUEST,
        "A request needs \"jsonrpc\": \"2.0\", a \"method\", and a string or an integer as its \"id\".");
  if (given_id == NULL)
    return (C3McpAction){ .cancelled_id = strcmp (method, "notifications/cancelled") == 0
                                              ? format_id (c3_json_member (message.params, "requestId"))
                                              : NULL };
  if (message.params != NULL && !JSON_NODE_HOLDS_NULL (message.params) && !c3_json_is_object (message.params))
    return fail (&message, INVALID_PARAMS, "\"params\" must be an object.");
  return serve_request (&message, method);
}

static void
add_text_block (GString *out, const GString *text)
{
  c3_json_begin_object (out, NULL);
  c3_json_add_string (out, "type", "text");
  c3_json_add_string (out, "text", text->str);
  c3_json_end_object (out);
}

/* No "structuredContent": some clients show a model that in place of the text. */
GString *
c3_mcp_format_result (const C3McpRequest *request, const C3McpResult *result)
{
  GString *out = begin_reply (request->id, "result");
  c3_json_begin_array (out, "content");
  if (result->image != NULL)
    {
      c3_json_begin_object (out, NULL);
      c3_json_add_string (out, "type", "image");
      c3_json_add_string (out, "mimeType", result->image_type);
      c3_json_add_string (out, "data", result->image);
      c3_json_end_object (out);
    }
  /* Some model APIs refuse an empty block. */
  if (result->text->len > 0)
    add_text_block (out, result->text);
  if (result->notes->len > 0)
    add_text_block (out, result->notes);
  c3_json_end_array (out);
  c3_json_add_boolean (out, "isError", result->is_error);

  begin_meta (out, request->revision);
  c3_json_begin_object (out, "c3/label");
  c3_taint_add_to_json (result->taint, out);
  c3_json_end_object (out);
  if (result->is_truncated)
    c3_json_add_boolean (out, "c3/truncated", TRUE);
  if (result->exit_status >= 0)
    c3_json_add_integer (out, "c3/exit_status", result->exit_status);
  c3_json_end_object (out);
  return end_reply (out);
}
