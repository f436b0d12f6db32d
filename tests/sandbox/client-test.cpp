// A client's own folders inside a run. The client here is a shell under its name.
#include "sandbox/fixture.hpp"

class ClientFolder : public BackendTest
{
protected:
  Outcome as (const std::string &client, const std::string &script, const Words &flags = {}) const
  {
    const std::string name = top + "/bin/" + client;
    write (name, "#!/bin/sh\nexec sh -c \"$1\"\n");
    std::filesystem::permissions (name, std::filesystem::perms::owner_all);
    return run (launcher (flags) + Words{ name, script });
  }

  bool has (const std::string &name) const { return std::filesystem::exists (path (name)); }
  std::string text (const std::string &name) const { return run ({ "cat", path (name) }).out; }
};

FOR_BACKENDS (ClientFolder, "broker", "mount");

TEST_P (ClientFolder, TakesDataButNoCodeOnAFirstRun)
{
  static const struct
  {
    const char *client, *folder, *data, *code;
  } rows[] = {
    { "claude", "~/.claude", "projects/a/s.jsonl history.jsonl plugins/store/a.json",
      ".config.json agents/a.md statusline.sh plugins/cache/a.js local/claude" },
    { "codex", "~/.codex", "sessions/1/a.jsonl state_9.sqlite-wal",
      "rules/a.rules managed_config.toml tmp/a" },
    { "gemini", "~/.gemini", "tmp/app/chats/a.json projects.json", "tmp/bin/rg extensions/a/b policies/a" },
    { "qwen", "~/.qwen", "projects/a/b extension-store/lock", "extensions/a/b extension-store/staging/a" },
    { "copilot", "~/.copilot", "session-state/a/b session-store.db",
      "mcp-config.json pkg/a ../.cache/copilot/pkg/a" },
    { "opencode", "~/.local/share/opencode", "opencode.db log/a",
      "bin/rg ../../../.cache/opencode/bin/rg ../../../.cache/opencode/node_modules/a" },
    { "cursor-agent", "~/.cursor", "chats/a/b", "cli-config.json" },
  };
  for (const auto &row : rows)
    {
      remove (path (row.folder));
      const std::string each = std::string ("cd ") + row.folder + "; for name in ";
      const std::string code = std::string (row.code) + " new-kind.json";
      as (row.client, each + row.data + " " + code + "; do mkdir -p $(dirname $name); echo x > $name; done");
      EXPECT_EQ (outside (each + row.data + "; do test -s $name || echo $name; done").out, "") << row.client;
      EXPECT_EQ (outside (each + code + "; do test ! -e $name || echo $name; done").out, "") << row.client;
    }
  EXPECT_FALSE (contains (c3 ({ "requests", "list" }).out, "~/"));
}

TEST_P (ClientFolder, TheFoldersAroundItsDataTakeAMode)
{
  const Outcome outcome = as ("qwen", "cd ~/.qwen && chmod 700 . extension-store extension-store/staging");
  EXPECT_TRUE (succeeds (outcome));
  EXPECT_FALSE (contains (outcome.err, "refused to"));
}

TEST_P (ClientFolder, WhatIsThereStaysAsItIs)
{
  write ("~/.claude/CLAUDE.md", "mine");
  write ("~/.claude/later/tool", "mine");
  write ("~/.gemini/tmp/bin/rg", "mine");
  as ("claude",
      "cd ~/.claude; mkdir projects; echo x > projects/a; echo x > CLAUDE.md; mv projects/a CLAUDE.md;"
      "ln CLAUDE.md projects/b; echo x > projects/b; ln -s ../later projects/c; echo x > projects/c/tool;"
      "mv later projects/d; rm -r later; cd; mv .claude \"$TMPDIR\"/moved 2>&-");
  as ("gemini", "cd ~/.gemini; echo x > tmp/bin/rg; mv tmp history; mv tmp/bin tmp/old");
  for (const char *name : { "~/.claude/CLAUDE.md", "~/.claude/later/tool", "~/.gemini/tmp/bin/rg" })
    EXPECT_EQ (text (name), "mine") << name;
}

TEST_P (ClientFolder, FollowsItsVariableAndItsLink)
{
  folder ("~/real");
  outside ("ln -s real ~/link");
  for (const std::string &moved : { path ("~/new/place"), path ("~/link"), path ("in-project") })
    {
      env["CODEX_HOME"] = moved;
      as ("codex", "cd \"$CODEX_HOME\"; echo x > history.jsonl; echo x > new-kind.json");
      EXPECT_TRUE (has (moved + "/history.jsonl")) << moved;
      EXPECT_FALSE (has (moved + "/new-kind.json")) << moved;
    }
}

TEST_P (ClientFolder, OtherSessionsCodeIsOutOfReach)
{
  write ("~/.claude/shell-snapshots/other.sh", "theirs");
  folder ("~/.claude/session-env/other");
  const Outcome outcome =
      as ("claude",
          "cd ~/.claude/shell-snapshots; echo x >> other.sh; echo x > new; mv new other.sh;"
          "echo x > ../session-env/other/a.sh; echo own > draft; mv draft own.sh; cat own.sh; rm own.sh");
  EXPECT_TRUE (succeeds (outcome));
  EXPECT_EQ (outcome.out, "own\n");
  EXPECT_EQ (text ("~/.claude/shell-snapshots/other.sh"), "theirs");
  EXPECT_FALSE (has ("~/.claude/session-env/other/a.sh"));
}

TEST_P (ClientFolder, TheFlagThatIsNamedOpensIt)
{
  const std::string script = "echo x > ~/.claude/CLAUDE.md";
  EXPECT_TRUE (contains (as ("claude", script).err, backend == "broker"
                                                        ? "to allow it: --write " + path ("~/.claude") + "\n"
                                                        : "~/.claude/CLAUDE.md appeared during the run"));
  EXPECT_TRUE (succeeds (as ("claude", script, { "--write", "~/.claude" })));
  EXPECT_TRUE (has ("~/.claude/CLAUDE.md"));
}

TEST_P (ClientFolder, AProjectInsideItIsWritable)
{
  cwd = path ("~/.codex/worktrees/a");
  folder (cwd + "/.git");
  EXPECT_TRUE (succeeds (as ("codex", "set -e; echo x > a.txt; echo x > ~/.codex/history.jsonl")));
  EXPECT_TRUE (has (cwd + "/a.txt"));
}

TEST_P (ClientFolder, HousekeepingIsNeitherListedNorAsked)
{
  const Outcome outcome = as ("qwen", "cd ~/.qwen; echo {} > extensions/extension-enablement.json.1.tmp");
  EXPECT_NE (outcome.status, 0);
  EXPECT_FALSE (contains (outcome.err, "refused to"));
  EXPECT_TRUE (contains (c3 ({ "requests", "list" }).out, "No requests"));
}

TEST_P (ClientFolder, AGrantOfAStartUpFileStartsTheRunButOpensNothing)
{
  write ("~/.zshrc", "mine");
  const std::string script = "echo started; echo x > ~/.zshrc";
  const std::string hint = "--write " + path ("~/.zshrc") + ", and approve the request of that run";
  EXPECT_EQ (!!contains (inside (script).err, hint), GetParam () == "broker");
  const Outcome granted = inside (script, { "--write", path ("~/.zshrc") });
  EXPECT_TRUE (contains (granted.out, "started"));
  EXPECT_EQ (!!contains (granted.err, "allow it: c3 requests approve"), GetParam () == "broker");
  EXPECT_EQ (text ("~/.zshrc"), "mine");
}

TEST_P (ClientFolder, AShellStartsWithoutItsHistoryAndThatIsNotListed)
{
  write ("~/.bash_history", secret + "\n");
  const Outcome outcome = run (launcher ({}) + Words{ "bash", "-i" }, "echo one\nhistory\n");
  EXPECT_TRUE (contains (outcome.out, "echo one"));
  EXPECT_FALSE (contains (outcome.out, secret));
  EXPECT_FALSE (contains (outcome.err, "refused to"));
}

TEST_P (ClientFolder, EachClientRefreshesItsOwnLoginAndReadsNoOther)
{
  static const struct
  {
    const char *client, *login, *draft, *lock;
  } rows[] = {
    { "claude", "~/.claude/.credentials.json", ".credentials.json.tmp.1", ".oauth_refresh.lock" },
    { "codex", "~/.codex/auth.json", ".auth-Ab12Cd", "auth.lock" },
    { "gemini", "~/.gemini/oauth_creds.json", "oauth_creds.json.tmp", "projects.json.lock" },
    { "qwen", "~/.qwen/oauth_creds.json", "oauth_creds.json.tmp.1.a", "oauth_creds.lock" },
    { "copilot", "~/.copilot/mcp-oauth-config/a.tokens.json", "a.tmp", "../.mcp-writer.lock" },
    { "opencode", "~/.local/share/opencode/auth.json", "auth.json.tmp", "mcp-auth.json.lock" },
    { "cursor-agent", "~/.config/cursor/auth.json", "auth.json.tmp", "auth.json.lock" },
  };
  std::string read_all = "cat";
  for (const auto &row : rows)
    {
      write (row.login, row.client);
      read_all += std::string (" ") + row.login;
    }
  EXPECT_EQ (inside (read_all).out, "");
  for (const auto &row : rows)
    {
      env["LOGIN"] = path (row.login), env["DRAFT"] = row.draft, env["LOCK"] = row.lock;
      const Outcome outcome =
          as (row.client,
              read_all
                  + "; set -e; cd ${LOGIN%/*}; mkdir $LOCK; printf new > $DRAFT; chmod 600 $DRAFT;"
                    "mv $DRAFT $LOGIN; printf er >> $LOGIN; rmdir $LOCK",
              { "--env", "LOGIN", "--env", "DRAFT", "--env", "LOCK" });
      EXPECT_TRUE (succeeds (outcome));
      EXPECT_EQ (outcome.out, row.client);
      EXPECT_EQ (text (row.login), "newer");
    }
}

TEST_P (ClientFolder, ALoginFollowsItsVariableAndOthersStayClosedThere)
{
  env["CLAUDE_CONFIG_DIR"] = path ("~/a"), env["CODEX_HOME"] = path ("~/b");
  write ("~/a/.credentials.json", "own");
  write ("~/b/auth.json", secret);
  write ("~/.claude/.credentials.json", secret);
  EXPECT_EQ (as ("claude", "cd; cat a/.credentials.json b/auth.json .claude/.credentials.json;"
                           "ln -s ../b/auth.json a/.credentials.json.x; cat a/.credentials.json.x")
                 .out,
             "own");
}

TEST_P (ClientFolder, ALoginAmongSettingsIsOnlyRead)
{
  write ("~/.copilot/config.json", "{}");
  EXPECT_EQ (as ("copilot", "echo x > ~/.copilot/config.json; cat ~/.copilot/config.json").out, "{}");
  EXPECT_EQ (as ("claude", "echo ran; cat ~/.copilot/config.json").out, "ran\n");
}

TEST_P (ClientFolder, HooksAndAPersonsRuleStillCloseTheLogin)
{
  const std::string login = path ("~/.claude/.credentials.json");
  write (login, secret);
  write ("call.json", R"({"hook_event_name":"PreToolUse","session_id":"s","tool_name":"Read","cwd":)"
                          + json_quote (project) + R"(,"tool_input":{"file_path":)" + json_quote (login)
                          + "}}");
  EXPECT_TRUE (
      contains (as ("claude", "\"" + program + "\" hook claude < call.json").err, "[c3-access:denied]"));
  EXPECT_EQ (plan ("logins.0.path", { "claude" }), login);
  EXPECT_TRUE (contains (c3 ({ "plan", "claude" }).out, "the client's own login"));

  write ("~/.c3/config.json", R"({"access": {"deny": ["~/.claude/.credentials.json"]}})");
  EXPECT_EQ (as ("claude", "echo ran; cat " + login).out, "ran\n");
  EXPECT_EQ (plan ("logins.#", { "claude" }), "0");
}
