// The builtins for the agent clients' own files.
#include "support/scratch.hpp"

class ClientRules : public ScratchTest
{
protected:
  enum Status
  {
    allow = 0,
    deny = 1,
    ask = 3
  };

  void expect (Status status, const char *op, const Words &names) const
  {
    for (const std::string &name : names)
      EXPECT_EQ (c3 ({ "access", "check", "--op", op, name }).status, status) << op << " " << name;
  }
};

TEST_F (ClientRules, LoginsAndTheirDraftsAreDenied)
{
  expect (deny, "read",
          { "~/.claude/.credentials.json", "~/.claude/.credentials.json.tmp.1", "~/.codex/auth.json",
            "~/.codex/.auth-a", "~/.codex/.credentials.json", "~/.codex/secrets/local.age",
            "~/.gemini/oauth_creds.json", "~/.gemini/mcp-oauth-tokens.json",
            "~/.gemini/gemini-credentials.json", "~/.qwen/oauth_creds.json",
            "~/.qwen/mcp-oauth-tokens-v2.json", "~/.copilot/config.json",
            "~/.copilot/mcp-oauth-config/a.json", "~/.local/share/opencode/auth.json",
            "~/.local/share/opencode/mcp-auth.json", "~/.config/cursor/auth.json",
            "~/.cursor/projects/a/mcp-auth.json" });
  expect (allow, "read",
          { "~/.claude/settings.json", "~/.codex/config.toml", "~/.copilot/settings.json",
            "~/.claude/skills/a/SKILL.md", "auth.json", "src/.credentials.json" });
}

TEST_F (ClientRules, WhatRunsLaterAsks)
{
  expect (ask, "write", { "~/.claude/.config.json",          "~/.claude/agents/a.md",
                          "~/.claude/skills/a/SKILL.md",     "~/.claude/commands/a.md",
                          "~/.claude/shell-snapshots/a.sh",  "~/.claude/local/claude",
                          "~/.claude/statusline.sh",         ".claude/agents/a.md",
                          "~/.codex/rules/default.rules",    "~/.codex/managed_config.toml",
                          "~/.agents/skills/a/SKILL.md",     "~/.gemini/extensions/a/hooks/hooks.json",
                          "~/.gemini/policies/a.toml",       "~/.gemini/tmp/bin/rg",
                          "~/.qwen/extensions/a/b",          "~/.qwen/trustedFolders.json",
                          "~/.copilot/mcp-config.json",      "~/.copilot/permissions-config.json",
                          "~/.copilot/lsp-config.json",      "~/.copilot/installed-plugins/a/b",
                          "~/.cache/copilot/pkg/a/index.js", "~/.cache/opencode/node_modules/a/b",
                          "~/.local/share/opencode/bin/rg",  "~/.npm/_npx/a/package.json",
                          "~/.cursor/cli-config.json" });
  expect (allow, "write",
          { "~/.claude/projects/a/memory/MEMORY.md", "~/.claude/plans/a.md", "~/.claude/CLAUDE.md",
            "~/.gemini/tmp/app/plans/a.md", "~/.copilot/session-state/a/plan.md", "src/agents/a.py",
            "skills/a.md", ".github/workflows/ci.yml", ".cursor/rules/a.mdc",
            ".claude/worktrees/w/agents/a.py" });
}

TEST_F (ClientRules, TheyFollowEachClientsVariable)
{
  static const struct
  {
    const char *variable, *login, *settings, *code, *data;
  } rows[] = {
    { "CLAUDE_CONFIG_DIR", ".credentials.json", ".claude.json", "hooks/a.sh", "plans/a.md" },
    { "CODEX_HOME", "auth.json", "config.toml", "rules/a.rules", "AGENTS.md" },
    { "GEMINI_CLI_HOME", ".gemini/oauth_creds.json", ".gemini/trustedFolders.json", ".gemini/tmp/bin/rg",
      "a.md" },
    { "QWEN_HOME", "oauth_creds.json", "settings.json", "extensions/a/b", "QWEN.md" },
    { "COPILOT_HOME", "config.json", "hooks/c3.json", "mcp-config.json", "logs/a" },
    { "XDG_DATA_HOME", "opencode/auth.json", "opencode/mcp-auth.json", "opencode/bin/rg", "opencode/log/a" },
    { "CURSOR_CONFIG_DIR", "projects/a/mcp-auth.json", "hooks.json", "mcp.json", "chats/a" },
  };
  const std::string moved = top + "/moved/";
  for (const auto &row : rows)
    {
      expect (allow, "write", { moved + row.login });
      env[row.variable] = top + "/moved";
      expect (deny, "read", { moved + row.login });
      expect (deny, "write", { moved + row.settings });
      expect (ask, "write", { moved + row.code });
      expect (allow, "write", { moved + row.data });
      env.erase (row.variable);
    }
}
