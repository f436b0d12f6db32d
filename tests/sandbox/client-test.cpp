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
