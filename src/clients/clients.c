#include "clients/clients.h"

#include <string.h>

#define SPECIFIC(event, members) "{\"hookSpecificOutput\":{\"hookEventName\":\"" event "\"," members "}}"
#define CLAUDE_BLOCKING "{\"decision\":\"block\",\"reason\":$N}"
#define CLAUDE_BRIEFING SPECIFIC ("SessionStart", "\"additionalContext\":$N")
#define COPILOT_REPLACING "{\"modifiedResult\":{\"resultType\":\"success\",\"textResultForLlm\":$T}}"
#define CLAUDE_CALL_FIELDS                                                                                   \
  .event = "hook_event_name", .tool = "tool_name", .mcp_tool = "mcp_context.tool_name",                      \
  .arguments = { "tool_input" }, .cwd = { "cwd" }, .session = { "session_id" }, .call_id = "tool_use_id"

static const C3Envelope claude_envelope = {
  CLAUDE_CALL_FIELDS,
  .output = { "tool_response", "tool_result.text_result_for_llm" },
  .failure = "error",
};

/* The rest of a response is for the person. Qwen Code has this one, too. */
static const C3Envelope gemini_envelope = {
  CLAUDE_CALL_FIELDS,
  .output = { "tool_response.llmContent", "tool_response.response_parts" },
  .failure = "tool_response.error",
};

static const C3Envelope copilot_envelope = {
  .event = "hookName",
  .tool = "toolName",
  .arguments = { "toolArgs" },
  .cwd = { "cwd" },
  .session = { "sessionId" },
  .parent = "parentAgentId",
  .output = { "toolResult.textResultForLlm" },
  .failure = "error",
};

/* The plugin adds "directory", and "session" for the session at the top. */
static const C3Envelope opencode_envelope = {
  .event = "type",
  .tool = "input.tool",
  .arguments = { "output.args", "input.args" },
  .cwd = { "directory" },
  .session = { "session", "input.sessionID", "properties.sessionID" },
  .call_id = "input.callID",
  .output = { "output" },
};

static const C3Envelope cursor_envelope = {
  .event = "hook_event_name",
  .tool = "tool_name",
  .arguments = { "tool_input" },
  .cwd = { "cwd", "workspace_roots.0" },
  .session = { "conversation_id", "session_id" },
  .call_id = "tool_use_id",
  .output = { "tool_output" },
};

static const C3Tool claude_tools[] = {
  { "Read", C3_TOOL_READ },
  { "Write", C3_TOOL_WRITE },
  { "Edit", C3_TOOL_WRITE },
  { "MultiEdit", C3_TOOL_WRITE },
  { "NotebookEdit", C3_TOOL_WRITE },
  { "Bash", C3_TOOL_SHELL },
  { "Monitor", C3_TOOL_SHELL, .instead = "ws" },
  { "Grep", C3_TOOL_SEARCH },
  { "Glob", C3_TOOL_INERT },
  { "Agent", C3_TOOL_AGENT },
  { "Task", C3_TOOL_AGENT },
  { "TodoWrite", C3_TOOL_INERT },
  { NULL },
};

static const C3Tool codex_tools[] = {
  { "Bash", C3_TOOL_SHELL },
  { "apply_patch", C3_TOOL_PATCH },
  { "view_image", C3_TOOL_READ },
  { NULL },
};

static const C3Tool gemini_tools[] = {
  { "read_file", C3_TOOL_READ },
  { "write_file", C3_TOOL_WRITE },
  { "replace", C3_TOOL_WRITE, .finds_file = TRUE },
  { "run_shell_command", C3_TOOL_SHELL },
  { "grep_search", C3_TOOL_SEARCH },
  { "search_file_content", C3_TOOL_SEARCH },
  { "glob", C3_TOOL_INERT },
  { "list_directory", C3_TOOL_INERT },
  { "invoke_agent", C3_TOOL_AGENT },
  { NULL },
};

static const C3Tool qwen_tools[] = {
  { "read_file", C3_TOOL_READ },
  { "write_file", C3_TOOL_WRITE },
  { "edit", C3_TOOL_WRITE },
  { "notebook_edit", C3_TOOL_WRITE },
  { "run_shell_command", C3_TOOL_SHELL },
  { "monitor", C3_TOOL_SHELL },
  { "grep_search", C3_TOOL_SEARCH },
  { "glob", C3_TOOL_INERT },
  { "list_directory", C3_TOOL_INERT },
  { "agent", C3_TOOL_AGENT },
  { NULL },
};

static const C3Tool copilot_tools[] = {
  { "view", C3_TOOL_READ },         { "create", C3_TOOL_WRITE },
  { "edit", C3_TOOL_WRITE },        { "bash", C3_TOOL_SHELL },
  { "apply_patch", C3_TOOL_PATCH }, { "grep", C3_TOOL_SEARCH },
  { "rg", C3_TOOL_SEARCH },         { "glob", C3_TOOL_INERT },
  { "task", C3_TOOL_AGENT },        { NULL },
};

static const C3Tool opencode_tools[] = {
  { "read", C3_TOOL_READ },  { "write", C3_TOOL_WRITE },       { "edit", C3_TOOL_WRITE },
  { "bash", C3_TOOL_SHELL }, { "apply_patch", C3_TOOL_PATCH }, { "grep", C3_TOOL_SEARCH },
  { "glob", C3_TOOL_INERT }, { "task", C3_TOOL_AGENT },        { NULL },
};

static const C3Tool cursor_tools[] = {
  { "Read", C3_TOOL_READ },
  { "Write", C3_TOOL_WRITE },
  { "Delete", C3_TOOL_DELETE },
  { "Shell", C3_TOOL_SHELL },
  { "Grep", C3_TOOL_SEARCH },
  { "Task", C3_TOOL_AGENT },
  { NULL },
};

const C3Client c3_clients[C3_N_CLIENTS] = {
  [C3_CLIENT_CLAUDE] = {
    C3_CLIENT_CLAUDE_DATA,
    .title = "Claude Code",
    .envelope = &claude_envelope,
    .tools = claude_tools,
    .search = { .glob_key = "glob", .splits_glob = TRUE, .skips_ignored = TRUE },
    .reply = C3_REPLY_CLAUDE,
    .templates = {
      .narrowing = SPECIFIC ("PreToolUse", "\"updatedInput\":$V,\"additionalContext\":$N"),
      .replacing = SPECIFIC ("PostToolUse", "\"updatedToolOutput\":$V,\"additionalContext\":$N"),
      /* It sends the real output if this does not fit the tool. These are the keys of Bash, Read and Grep. */
      .no_output = "{\"stdout\":\"\",\"stderr\":\"\",\"interrupted\":false,\"type\":\"text\","
                   "\"file\":{\"filePath\":\"\",\"content\":\"\",\"numLines\":0,\"startLine\":1,\"totalLines\":0},"
                   "\"numFiles\":0,\"filenames\":[]}",
      .blocking = CLAUDE_BLOCKING,
      .briefing = CLAUDE_BRIEFING,
      .batch = C3_BATCH_ENDS_TURN,
    },
    .shows_warnings = TRUE,
    .hides_mentioned = TRUE,
    .can_ask = TRUE,
    .attended_variable = "CLAUDE_CODE_SESSION_ATTENDED",
    .careless_mode = "bypassPermissions",
    .careless_names = (const char *const[]){ "bunfig.toml", "gradle-wrapper.properties", "lefthook",
                                             "maven-wrapper.properties", "prek.toml", "pyrightconfig.json", NULL },
  },
  /* It takes a question for a failed hook, and runs the call. */
  [C3_CLIENT_CODEX] = {
    C3_CLIENT_CODEX_DATA,
    .title = "Codex",
    .envelope = &claude_envelope,
    .tools = codex_tools,
    .reply = C3_REPLY_CLAUDE,
    .templates = {
      .replacing = "{\"decision\":\"block\",\"reason\":$T}",
      .blocking = CLAUDE_BLOCKING,
      .briefing = CLAUDE_BRIEFING,
    },
    .shows_warnings = TRUE,
  },
  /* A question hangs it when there is no terminal, and nothing tells whether there is one. */
  [C3_CLIENT_GEMINI] = {
    C3_CLIENT_GEMINI_DATA,
    .title = "Gemini CLI",
    .envelope = &gemini_envelope,
    .tools = gemini_tools,
    .search = { .glob_key = "include_pattern", .skips_hidden = TRUE, .skips_ignored = TRUE },
    .ripgrep_folders = (const char *const[]){ "/usr/bin", "/bin", "/usr/local/bin", "/usr/local/Cellar",
                                              "/opt/homebrew/bin", "/opt/homebrew/Cellar", NULL },
    .rewrite = C3_REWRITE_DECODES,
    .mcp_prefix = "mcp_",
    .mcp_separator = "_",
    .reply = C3_REPLY_GEMINI,
    .templates = {
      .narrowing = SPECIFIC ("BeforeTool", "\"tool_input\":$V"),
      .replacing = "{\"decision\":\"deny\",\"reason\":$T}",
      .needs_shortening = TRUE,
      .blocking = "{\"decision\":\"deny\",\"reason\":$N}",
      .briefing = CLAUDE_BRIEFING,
    },
    .shows_warnings = TRUE,
  },
  /* It runs the call once a hook has taken a minute. */
  [C3_CLIENT_QWEN] = {
    C3_CLIENT_QWEN_DATA,
    .title = "Qwen Code",
    .envelope = &gemini_envelope,
    .tools = qwen_tools,
    .search = { .glob_key = "glob", .skips_hidden = TRUE, .skips_ignored = TRUE },
    .rewrite = C3_REWRITE_UNESCAPES,
    .reply = C3_REPLY_CLAUDE,
    .templates = {
      .replacing = "{\"continue\":false,\"stopReason\":$T}",
      .needs_shortening = TRUE,
      .blocking = CLAUDE_BLOCKING,
      .briefing = CLAUDE_BRIEFING,
      .batch = C3_BATCH_REPLACES_LAST,
    },
    .shows_warnings = TRUE,
    .can_ask = TRUE,
    .max_wait_s = 45,
  },
  [C3_CLIENT_COPILOT] = {
    C3_CLIENT_COPILOT_DATA,
    .title = "Copilot CLI",
    .envelope = &copilot_envelope,
    .tools = copilot_tools,
    .search = { .glob_key = "glob", .skips_ignored = TRUE },
    .mcp_separator = "-",
    .reply = C3_REPLY_COPILOT,
    .templates = {
      .narrowing = "{\"modifiedArgs\":$V}",
      .replacing = COPILOT_REPLACING,
      .blocking = CLAUDE_BLOCKING,
      .briefing = "{\"additionalContext\":$N}",
    },
    .can_ask = TRUE,
  },
  [C3_CLIENT_OPENCODE] = {
    C3_CLIENT_OPENCODE_DATA,
    .title = "OpenCode",
    .envelope = &opencode_envelope,
    .tools = opencode_tools,
    .search = { .glob_key = "include", .skips_ignored = TRUE },
    .mcp_separator = "_",
    .reply = C3_REPLY_PLAIN,
    .templates = {
      .narrowing = "{\"args\":$V}",
      .narrows_if = "type", /* The first release's plugin names no event, and reads no reply. */
      .replacing = "{\"output\":$V,\"note\":$N}",
      .no_output = "null",
      .blocking = "{\"refusal\":$N}",
      .briefing = "{\"note\":$N}",
    },
  },
  [C3_CLIENT_CURSOR] = {
    C3_CLIENT_CURSOR_DATA,
    .title = "Cursor",
    .envelope = &cursor_envelope,
    .tools = cursor_tools,
    .search = { .glob_key = "glob", .skips_ignored = TRUE },
    .reply = C3_REPLY_CURSOR,
    .templates = {
      .blocking = "{\"continue\":false,\"user_message\":$N}",
      .briefing = "{\"additional_context\":$N}",
    },
  },
};

const C3Client c3_copilot_as_claude = {
  C3_CLIENT_COPILOT_DATA,
  .title = "Copilot CLI",
  .envelope = &claude_envelope,
  .tools = claude_tools,
  .search = { .glob_key = "glob", .skips_ignored = TRUE },
  .mcp_separator = "-",
  .reply = C3_REPLY_CLAUDE,
  .templates = { .replacing = COPILOT_REPLACING, .blocking = CLAUDE_BLOCKING },
  .refuses_with_zero = TRUE,
  .can_ask = TRUE,
};

const C3Client *
c3_client_find (const char *name)
{
  for (guint i = 0; i < C3_N_CLIENTS; i++)
    if (strcmp (c3_clients[i].name, name) == 0)
      return &c3_clients[i];
  return NULL;
}

const C3Tool *
c3_client_find_tool (const C3Client *self, const char *name)
{
  const C3Tool *tool = self->tools;
  while (tool->name != NULL && strcmp (tool->name, name) != 0)
    tool++;
  return tool;
}
