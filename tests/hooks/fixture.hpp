// Hook calls as each client makes them, for any suite that needs one.
#pragma once

#include "support/scratch.hpp"

struct ClientShape
{
  const char *name;
  const char *payload; // With <cwd>, <session>, <tool> and <arguments>.
  const char *write_tool;
  const char *path_key;
  const char *shell_tool;
  const char *verdict_at; // In its reply. NULL: it has only the exit status and standard error.
  const char *reason_at;
  bool can_ask;
  const char *user_file;
  const char *project_file;
};

#define CLAUDE_PAYLOAD(event)                                                                                \
  R"({"session_id":<session>,"cwd":<cwd>,"hook_event_name":")" event                                         \
  R"(","tool_name":<tool>,"tool_input":<arguments>})"
#define CLAUDE_REPLY "hookSpecificOutput.permissionDecision", "hookSpecificOutput.permissionDecisionReason"

inline constexpr ClientShape client_shapes[] = {
  { "claude", CLAUDE_PAYLOAD ("PreToolUse"), "Write", "file_path", "Bash", CLAUDE_REPLY, true,
    "~/.claude/settings.json", ".claude/settings.json" },
  { "codex", CLAUDE_PAYLOAD ("PreToolUse"), "apply_patch", nullptr, "Bash", CLAUDE_REPLY, false,
    "~/.codex/hooks.json", ".codex/hooks.json" },
  { "gemini", CLAUDE_PAYLOAD ("BeforeTool"), "write_file", "file_path", "run_shell_command", "decision",
    "reason", false, "~/.gemini/settings.json", ".gemini/settings.json" },
  { "qwen", CLAUDE_PAYLOAD ("PreToolUse"), "write_file", "file_path", "run_shell_command", CLAUDE_REPLY, true,
    "~/.qwen/settings.json", ".qwen/settings.json" },
  { "copilot", R"({"sessionId":<session>,"cwd":<cwd>,"toolName":<tool>,"toolArgs":<arguments>})", "create",
    "path", "bash", "permissionDecision", "permissionDecisionReason", true, "~/.copilot/hooks/c3.json",
    ".github/hooks/c3.json" },
  { "opencode",
    R"({"directory":<cwd>,"input":{"tool":<tool>,"sessionID":<session>},"output":{"args":<arguments>}})",
    "write", "filePath", "bash", nullptr, nullptr, false, "~/.config/opencode/plugins/c3.js",
    ".opencode/plugins/c3.js" },
  { "cursor",
    R"({"conversation_id":<session>,"cursor_version":"2","workspace_roots":[<cwd>],)"
    R"("hook_event_name":"preToolUse","tool_name":<tool>,"tool_input":<arguments>})",
    "Write", "file_path", "Shell", "permission", "agent_message", false, "~/.cursor/hooks.json",
    ".cursor/hooks.json" },
};

inline std::string
replaced (std::string text, const std::string &old, const std::string &fresh)
{
  for (size_t at = text.find (old); at != std::string::npos; at = text.find (old, at + fresh.size ()))
    text.replace (at, old.size (), fresh);
  return text;
}

inline const ClientShape &
shape_of (const std::string &client)
{
  for (const auto &shape : client_shapes)
    if (client == shape.name)
      return shape;
  throw std::runtime_error ("no client " + client);
}

class HookTest : public ScratchTest
{
protected:
  std::string payload (const std::string &client, const std::string &tool, const std::string &arguments) const
  {
    std::string text = replaced (shape_of (client).payload, "<cwd>", json_quote (project));
    text = replaced (replaced (text, "<session>", json_quote (session)), "<tool>", json_quote (tool));
    return replaced (text, "<arguments>", arguments);
  }

  std::string write_payload (const std::string &client, const std::string &file) const
  {
    const ClientShape &shape = shape_of (client);
    const std::string patch = "*** Begin Patch\n*** Add File: " + file + "\n+x\n*** End Patch\n";
    return payload (client, shape.write_tool,
                    shape.path_key != nullptr
                        ? "{" + json_quote (shape.path_key) + ":" + json_quote (file) + "}"
                        : "{\"command\":" + json_quote (patch) + "}");
  }

  Outcome hook (const std::string &client, const std::string &input) const
  {
    return c3 ({ "hook", client }, input);
  }

  // "allow", "deny", "ask", "narrow" or "brief" for a reply that is just as the client needs it, and else the
  // whole reply.
  static std::string verdict (const std::string &client, const Outcome &reply)
  {
    const ClientShape &shape = shape_of (client);
    std::string said = shape.verdict_at != nullptr ? json_at (reply.out, shape.verdict_at) : "deny";
    const std::string reason =
        shape.reason_at != nullptr ? json_at (reply.out, shape.reason_at) + "\n" : reply.err;
    const bool is_tagged = reason.rfind ("[c3-", 0) == 0;
    if (reply.status == 0 && reply.out.empty () && reply.err.empty ())
      return "allow";
    if (reply.status == 0 && reply.err.empty () && reply.out.find ("\"!") != std::string::npos && !is_tagged)
      return "narrow";
    if (reply.status == 0 && reply.err.empty () && reply.out.find (":\"c3 guards ") != std::string::npos)
      return "brief";
    if (is_tagged
        && ((said == "deny" && reply.status == 2 && reply.err == reason)
            || (said == "ask" && reply.status == 0)))
      return said;
    return "status " + std::to_string (reply.status) + ": " + reply.out + reply.err;
  }

  void set_rules (const std::string &rules) const
  {
    write (".c3/config.json", "{\"access\":{" + rules + "}}");
  }

  std::string session = "first";
};
