// `c3 hook install`, `uninstall` and `status`, `c3 init` and `c3 doctor`.
#include "hooks/fixture.hpp"

class Setup : public HookTest
{
protected:
  // No client that this machine has is on it.
  void SetUp () override { env["PATH"] = top + "/bin"; }

  std::string state (const std::string &client)
  {
    return json_at (c3 ({ "hook", "status", client, "--json" }).out, "hooks.0.state");
  }

  std::string copy_program (const std::string &name)
  {
    write (name, read (build_path ("c3")));
    run ({ "/bin/chmod", "755", path (name) });
    return path (name);
  }

  // The doctor's first finding for a check, as "status: detail fix".
  std::string finding (const std::string &check, const std::string &status = "")
  {
    const std::string report = c3 ({ "doctor", "--json" }).out;
    for (int i = 0; i < std::stoi (json_at (report, "checks.#")); i++)
      {
        const std::string row = json_at (report, "checks." + std::to_string (i));
        if (json_at (row, "check") == check && (status.empty () || json_at (row, "status") == status))
          return json_at (row, "status") + ": " + json_at (row, "detail") + " " + json_at (row, "fix");
      }
    return "none in " + report;
  }

  const std::string mine = R"({"type": "command", "command": "lint && c3 hook claude"})";
};

TEST_F (Setup, InstallingTwiceChangesNothingAndUninstallingUndoesIt)
{
  for (const auto &client : client_shapes)
    for (const char *file : { client.user_file, client.project_file })
      {
        SCOPED_TRACE (file);
        Words words = { "hook", "install", client.name, "--json",
                        file == client.user_file ? "--" : "--project" };
        EXPECT_EQ (json_at (c3 (words).out, "hooks.0.changed.0"), path (file));
        const std::string installed = read (file);
        EXPECT_TRUE (contains (installed, build_path ("c3")));
        EXPECT_EQ (json_at (c3 (words).out, "hooks.0.changed.#"), "0");

        words[3] = "--print";
        EXPECT_EQ (c3 (words).out, installed);
        words[1] = "uninstall";
        words[3] = client.name;
        EXPECT_EQ (c3 (words).status, 1);
        EXPECT_EQ (read (file), installed);
        EXPECT_EQ (c3_on_terminal (words).status, 0);
        EXPECT_EQ (read (file),
                   std::string (file).find ("settings") != std::string::npos ? "{}\n" : "(missing)");
      }
  EXPECT_EQ (read ("~/.codex/config.toml"), "");
  const std::string log = c3 ({ "audit", "--json" }).out;
  EXPECT_TRUE (contains (log, "\"hook-install\""));
  EXPECT_TRUE (contains (log, "\"hook-uninstall\""));
}

TEST_F (Setup, TheUsersOwnSettingsComeBackByteForByte)
{
  const struct
  {
    const char *client;
    std::string text;
  } cases[] = {
    { "claude",
      R"({"model":"opus","n":1.50,"hooks":{"PreToolUse":[{"matcher":"Bash","hooks":[)" + mine + "]}]}}" },
    { "claude", "\xef\xbb\xbf{\r\n\t\"env\": {\r\n\t\t\"A\": \"\\u00e9\"\r\n\t}\r\n}\r\n" },
    { "gemini", "// mine\n{\n    /* theme */\n    \"ui\": {} // dark\n}\n" },
    { "cursor",
      "{\n  \"version\": 1,\n  \"hooks\": {\n    \"stop\": [\n      {\"command\": \"bell\"}\n    ]\n  }\n}" },
  };
  for (const auto &c : cases)
    {
      write (shape_of (c.client).user_file, c.text);
      EXPECT_EQ (c3 ({ "hook", "install", c.client }).status, 0);
      EXPECT_NE (state (c.client), "missing");
      EXPECT_EQ (c3_on_terminal ({ "hook", "uninstall", c.client }).status, 0);
      EXPECT_EQ (read (shape_of (c.client).user_file), c.text);
    }
}

TEST_F (Setup, AFileThatCannotBeParsedIsLeftWithWhatToPaste)
{
  const std::pair<const char *, const char *> cases[] = {
    { "{\n\"a\": 1,\n}", "settings.json, line 2" },
    { "// Claude Code skips a file with comments\n{}", "settings.json, line 1" },
    { R"({"hooks": []})", "expected an object" },
    { R"({"hooks": {"Stop": {}}})", "expected a list" },
  };
  for (const auto &[text, cause] : cases)
    {
      write ("~/.claude/settings.json", text);
      const Outcome outcome = c3 ({ "hook", "install", "claude", "qwen" });
      EXPECT_EQ (outcome.status, 2);
      EXPECT_TRUE (contains (outcome.err, cause));
      EXPECT_TRUE (contains (outcome.err, "hook claude wait || exit 2"));
      EXPECT_EQ (read ("~/.claude/settings.json"), text);
    }
  EXPECT_EQ (state ("qwen"), "active");

  write ("~/.config/opencode/plugins/c3.js", "// mine\n");
  EXPECT_EQ (c3 ({ "hook", "install", "opencode" }).status, 2);
  c3_on_terminal ({ "hook", "uninstall", "opencode" });
  EXPECT_EQ (read ("~/.config/opencode/plugins/c3.js"), "// mine\n");
}

TEST_F (Setup, ABlankOrLinkedFileIsFilledIn)
{
  write ("~/dotfiles/claude.json", "\n");
  symlink ("~/.claude/settings.json", "../dotfiles/claude.json");
  EXPECT_EQ (c3 ({ "hook", "install", "claude" }).status, 0);
  EXPECT_EQ (json_at (read ("~/dotfiles/claude.json"), "hooks.PreToolUse.0.hooks.0.onFailure"), "block");
}

// The suite `released` shows that those hooks still guard.
TEST_F (Setup, TheFirstReleasesHooksRedactOnceInstalledAgain)
{
  const auto stored = [this] (const std::string &name) {
    const Outcome found =
        run ({ "/usr/bin/jq", "-j", ".files[\"/home/dev/" + name + R"("].lines | join("\n"))",
               source_path ("tests/released/0fb9207/stored.json") });
    return replaced (found.out, "/opt/c3/bin/c3", build_path ("c3"));
  };
  write ("~/.claude/settings.json", stored (".claude/settings.json"));
  const std::string plugin = stored (".config/opencode/plugins/c3.js");
  write ("~/.config/opencode/plugins/c3.js", plugin + "\n");
  EXPECT_EQ (state ("opencode"), "outdated");
  write ("~/.config/opencode/plugins/c3.js", plugin);

  for (const char *client : { "claude", "opencode" })
    {
      EXPECT_EQ (state (client), "active") << client;
      EXPECT_TRUE (contains (c3 ({ "hook", "status", client }).out, "lacks newer features"));
      EXPECT_EQ (json_at (c3 ({ "hook", "status", client, "--json" }).out, "hooks.0.redacts"), "false");
      c3 ({ "hook", "install", client });
      EXPECT_FALSE (contains (c3 ({ "hook", "status", client }).out, "lacks newer features"));
      EXPECT_EQ (json_at (c3 ({ "hook", "status", client, "--json" }).out, "hooks.0.redacts"), "true");
    }
  EXPECT_EQ (json_at (read ("~/.claude/settings.json"), "hooks.PreToolUse.#"), "1");
}

TEST_F (Setup, TheDoctorTriesTheRedaction)
{
  write ("~/bin/c3", "#!/bin/sh\n[ \"$3\" = output ] || exec " + build_path ("c3") + " \"$@\"\n");
  run ({ "/bin/chmod", "+x", path ("~/bin/c3") });
  for (const auto &shape : client_shapes)
    c3 ({ "hook", "install", shape.name });
  EXPECT_FALSE (contains (c3 ({ "doctor" }).out, "did not"));
  EXPECT_FALSE (contains (c3 ({ "audit" }).out, "redact"));
  write ("~/.claude/settings.json",
         replaced (read ("~/.claude/settings.json"), build_path ("c3"), path ("~/bin/c3")));
  EXPECT_TRUE (contains (c3 ({ "doctor" }).out, "did not redact a dummy secret"));
}

TEST_F (Setup, CodexMustTrustTheHookAfterACallToo)
{
  c3 ({ "hook", "install", "codex" });
  write ("~/.codex/config.toml",
         replaced (read ("~/.codex/config.toml"), ":post_tool_use:0", ":post_tool_use:1"));
  EXPECT_EQ (state ("codex"), "untrusted");
}

TEST_F (Setup, AnEntryWrittenByHandIsBroughtUpToDate)
{
  const std::string own = R"({"type": "command", "command": ")" + build_path ("c3") + " hook claude\"}";
  write ("~/.claude/settings.json",
         R"({"hooks":{"PreToolUse":[{"matcher":"Write","hooks":[)" + own + "," + mine + "]}]}}");
  EXPECT_EQ (state ("claude"), "outdated");
  c3 ({ "hook", "install", "claude" });
  EXPECT_EQ (state ("claude"), "active");
  const std::string groups = json_at (read ("~/.claude/settings.json"), "hooks.PreToolUse");
  EXPECT_EQ (json_at (groups, "0.hooks"), "[" + json_at (mine, "") + "]");
  EXPECT_EQ (json_at (groups, "1.matcher"), "(missing)");
}

TEST_F (Setup, TheRegisteredCommandBlocksWhateverBecomesOfTheProgram)
{
  const std::string program = copy_program ("~/it's a \"$(c3)\" \\ folder/c3");
  ASSERT_EQ (run ({ program, "hook", "install", "qwen" }).status, 0);
  const auto send = [&] (const char *event, const std::string &file) {
    const std::string entry = json_at (read ("~/.qwen/settings.json"), std::string ("hooks.") + event);
    return run ({ "/bin/sh", "-c", json_at (entry, "0.hooks.0.command") }, write_payload ("qwen", file));
  };
  EXPECT_EQ (verdict ("qwen", send ("PreToolUse", "plain")), "allow");
  EXPECT_EQ (verdict ("qwen", send ("PreToolUse", ".env")), "deny");
  EXPECT_TRUE (contains (finding ("hooks"), "warn: The hook works, but runs another copy of c3"));

  write (program, "#!/bin/sh\nexit 0\n");
  EXPECT_TRUE (contains (finding ("hooks"), "fail: The hook did not answer a read"));
  write (program, "#!/bin/sh\necho '[c3-access:denied]' >&2; exit 2\n");
  EXPECT_TRUE (contains (finding ("hooks"), "fail: The hook did not let a harmless read pass"));
  write (program, "#!/bin/sh\nkill -KILL $$\n");
  EXPECT_EQ (send ("PreToolUse", "plain").status, 2);

  remove (program);
  const Outcome missing = send ("PreToolUse", "plain");
  EXPECT_EQ (missing.status, 2);
  EXPECT_TRUE (contains (missing.err, "folder/c3"));
  EXPECT_EQ (send ("Stop", "plain").status, 0);
  EXPECT_EQ (state ("qwen"), "moved");
  EXPECT_TRUE (contains (finding ("hooks"), "which does not exist. c3 hook install qwen"));
  c3 ({ "hook", "install", "qwen" });
  EXPECT_TRUE (contains (finding ("hooks"), "ok: "));
  EXPECT_EQ (json_at (read ("~/.qwen/settings.json"), "hooks.PreToolUse.#"), "1");
}

TEST_F (Setup, TheDoctorOutlivesAHookThatLeavesItsProbeUnread)
{
  const std::string program = copy_program ("~/c3");
  ASSERT_EQ (run ({ program, "hook", "install", "qwen" }).status, 0);
  write (program, "#!/bin/sh\nexit 0\n");
  env["ASAN_OPTIONS"] = "detect_leaks=0"; // LeakSanitizer cannot run under strace.
  // Each write waits, so that the hook has ended before its probe is sent.
  const Words slowly = { "/usr/bin/strace", "-o", "/dev/null", "-e", "inject=write:delay_enter=30000" };
  REQUIRE_OR_SKIP (run (slowly + Words{ "/bin/true" }).status == 0);
  const Outcome outcome = run (slowly + Words{ build_path ("c3"), "doctor", "--json" });
  EXPECT_EQ (outcome.status, 1);
  EXPECT_TRUE (contains (outcome.out, "The hook did not answer a read"));
}

TEST_F (Setup, OnlyAPersonPointsTheHooksElsewhere)
{
  const Words words = { "hook", "install", "claude", "--program", "/bin/true" };
  EXPECT_EQ (c3 (words).status, 1);
  EXPECT_FALSE (exists ("~/.claude"));
  EXPECT_EQ (c3_on_terminal (words).status, 0);
  EXPECT_TRUE (contains (read ("~/.claude/settings.json"), "/bin/true hook claude"));
}

TEST_F (Setup, UninstallWorksWithNoLogAndABrokenConfig)
{
  c3 ({ "hook", "install", "claude" });
  remove ("~/.c3");
  write ("~/.c3/audit");
  write ("~/.c3/config.json", "{");
  const Outcome outcome = c3_on_terminal ({ "hook", "uninstall" });
  EXPECT_EQ (outcome.status, 0);
  EXPECT_TRUE (contains (outcome.out, "audit log"));
  EXPECT_EQ (state ("claude"), "missing");
}

TEST_F (Setup, PrintGivesTheSystemFilesAndWritesNothing)
{
  const std::string out = c3 ({ "hook", "install", "copilot", "opencode", "--system", "--print", "--json",
                                "--program", "/usr/bin/c3" })
                              .out;
  EXPECT_EQ (json_at (out, "files.0.file"), "/etc/github-copilot/policy.d/c3.json");
  EXPECT_EQ (json_at (json_at (out, "files.0.content"), "hooks.preToolUse.0.bash"),
             "/usr/bin/c3 hook copilot wait || exit 2");
  EXPECT_EQ (json_at (json_at (out, "files.2.content"), "plugin.0"),
             "file://" + json_at (out, "files.1.file"));
  EXPECT_EQ (list ("~/"), Words{ "app" });
}

TEST_F (Setup, CodexTrustsTheHookAndKeepsTheRestOfItsConfig)
{
  const std::string config = "# mine\r\nmodel = 'x' # yes\r\nnote = \"\"\"\r\n[hooks]\r\n\"\"\"\r\n\r\n"
                             "[mcp_servers.\"a b\"]\r\nargs = [\r\n  \"]\", # c\r\n  { a = 1 },\r\n]\r\n";
  write ("~/.codex/config.toml", config);
  EXPECT_EQ (c3_on_terminal ({ "hook", "install", "codex", "--program", "/bin/true" }).status, 0);
  // The recipe that the real Codex accepts, worked out here by another program.
  const std::string digest =
      run ({ "/usr/bin/sha256sum" },
           R"({"event_name":"pre_tool_use","hooks":[{"async":false,"command":)"
           R"("/bin/true hook codex wait || exit 2","timeout":630,"type":"command"}]})")
          .out.substr (0, 64);
  const std::string trusted = read ("~/.codex/config.toml");
  EXPECT_TRUE (contains (trusted, config + "\r\n[hooks.state.\"" + home
                                      + "/.codex/hooks.json:pre_tool_use:0:0\"]\r\n"
                                      + "trusted_hash = \"sha256:" + digest + "\"\r\n"));

  write ("~/.codex/config.toml", replaced (trusted, "trusted_hash", "enabled = false\r\ntrusted_hash"));
  EXPECT_EQ (state ("codex"), "off");
  write ("~/.codex/config.toml", replaced (trusted, digest, "0"));
  EXPECT_EQ (state ("codex"), "untrusted");
  write ("~/.codex/config.toml",
         replaced (trusted, "trusted_hash = \"", "enabled = false\r\ntrusted_hash = \"0"));
  c3 ({ "hook", "install", "codex" });
  EXPECT_EQ (state ("codex"), "active");
  c3_on_terminal ({ "hook", "uninstall", "codex" });
  EXPECT_EQ (read ("~/.codex/config.toml"), config);
}

TEST_F (Setup, CodexGoesOnTrustingTheHooksThatMoveUp)
{
  c3 ({ "hook", "install", "codex" });
  const std::string groups = json_at (read ("~/.codex/hooks.json"), "hooks.PreToolUse.0");
  write ("~/.codex/hooks.json", R"({"hooks":{"PreToolUse":[)" + groups + R"(,{"hooks":[)" + mine + "]}]}}");
  const std::string table = "[hooks.state.\"" + home + "/.codex/hooks.json:pre_tool_use:";
  write ("~/.codex/config.toml",
         read ("~/.codex/config.toml") + "\n" + table + "1:0\"]\ntrusted_hash = \"mine\"\n");
  c3_on_terminal ({ "hook", "uninstall", "codex" });
  EXPECT_TRUE (contains (read ("~/.codex/config.toml"), table + "0:0\"]\ntrusted_hash = \"mine\"\n"));
}

TEST_F (Setup, ACodexConfigThatCannotTakeATableIsLeft)
{
  const std::string table = "[hooks.state.\"" + path ("~/.codex/hooks.json") + ":stop:0:0\".trusted_hash]\n";
  std::string swelling = "[" + std::string (100000, 'a') + "]\n";
  for (int i = 0; i < 1000; i++)
    swelling += "k" + std::to_string (i) + " = 1\n";
  for (const std::string &config : Words{ "model = \"open\n", "[hooks]\nstate = {}\n", "[[hooks]]\n",
                                          R"("\U00000068ooks" = 1)", swelling, table })
    {
      write ("~/.codex/config.toml", config);
      const Outcome outcome = c3 ({ "hook", "install", "codex" });
      EXPECT_EQ (outcome.status, 2);
      EXPECT_TRUE (contains (outcome.err, "config.toml, line "));
      EXPECT_TRUE (contains (outcome.err, "trusted_hash = "));
      EXPECT_EQ (read ("~/.codex/config.toml"), config);
      EXPECT_NE (state ("codex"), "active");
    }
}

TEST_F (Setup, CodexIsMadeToTrustOnlyAProjectThatBringsNothingElse)
{
  const Words install = { "hook", "install", "codex", "--project" };
  write (".codex/config.toml", "");
  EXPECT_TRUE (contains (c3 (install).out, "trust the folder"));
  remove (".codex/config.toml");
  EXPECT_TRUE (contains (c3 (install).out, "marked this project as trusted"));
  EXPECT_EQ (state ("codex"), "active");
  write ("~/.codex/config.toml", "projects.\"" + project + "\".trust_level = \"untrusted\"\n");
  c3 (install);
  EXPECT_EQ (state ("codex"), "untrusted");

  cwd = path ("~/linked");
  write ("~/linked/.git", "gitdir: " + project + "/.git/worktrees/linked\n");
  EXPECT_TRUE (contains (c3 (install).out, "main checkout's hooks"));
}

TEST_F (Setup, WhatSwitchesAHookOffIsFoundAndNamed)
{
  const std::string skipped = json_quote (build_path ("c3") + " hook gemini wait || exit 2");
  const struct
  {
    const char *client, *file;
    std::string text;
    const char *expected;
  } cases[] = {
    { "claude", ".claude/settings.local.json", R"({"disableAllHooks": true})", "off" },
    { "claude", ".claude/settings.json", R"({"disableAllHooks": false})", "active" },
    { "codex", ".codex/config.toml", "features = { hooks = false }\n", "off" },
    { "gemini", ".gemini/settings.json", R"({"hooksConfig": {"enabled": false}})", "off" },
    { "gemini", ".gemini/settings.json", R"({"hooksConfig": {"disabled": [)" + skipped + "]}}", "off" },
    { "gemini", "~/.gemini/trustedFolders.json", "{}", "awaiting_trust" },
    { "gemini", "~/.gemini/trustedFolders.json", "{" + json_quote (home + "/x") + ": \"TRUST_PARENT\"}",
      "active" },
    { "gemini", "~/.gemini/trustedFolders.json",
      "{" + json_quote (project) + ": \"DO_NOT_TRUST\", " + json_quote (home) + ": \"TRUST_FOLDER\"}",
      "untrusted" },
    { "qwen", ".qwen/settings.json", R"({"disableAllHooks": true})", "off" },
    { "qwen", ".env", "KEY=hunter2\nQWEN_CODE_SAFE_MODE=true\n", "off" },
    { "copilot", ".claude/settings.local.json", R"({"disableAllHooks": true})", "off" },
  };
  c3 ({ "hook", "install", "claude", "codex", "gemini", "qwen", "copilot" });
  for (const auto &c : cases)
    {
      write (c.file, c.text);
      const std::string status = json_at (c3 ({ "hook", "status", c.client, "--json" }).out, "hooks.0");
      EXPECT_EQ (json_at (status, "state"), c.expected) << c.text;
      EXPECT_EQ (bool (contains (json_at (status, "fix"), path (c.file))), c.expected == std::string ("off"));
      EXPECT_FALSE (contains (status, "hunter2"));
      remove (c.file);
    }
}

TEST_F (Setup, AVariableSwitchesAHookOffWhereTheClientTakesIt)
{
  const char *user = "~/.claude/settings.json";
  const char *local = ".claude/settings.local.json";
  const struct
  {
    const char *client, *name, *value, *file, *expected; // No file: the environment.
  } cases[] = {
    { "claude", "CLAUDE_CODE_SIMPLE", "1", nullptr, "off" },
    { "claude", "CLAUDE_CODE_SIMPLE", " On", nullptr, "off" },
    { "claude", "CLAUDE_CODE_SIMPLE", "2", nullptr, "active" },
    { "claude", "CLAUDE_CODE_SIMPLE", "1", user, "off" },
    { "claude", "CLAUDE_CODE_SIMPLE", "true", "~/.claude.json", "off" },
    { "claude", "CLAUDE_CODE_SIMPLE", "1", local, "active" },
    { "claude", "CLAUDE_CODE_SAFE_MODE", "yes", nullptr, "off" },
    { "claude", "CLAUDE_CODE_SAFE_MODE", R"("1")", user, "off" },
    { "claude", "CLAUDE_CODE_SAFE_MODE", "0", nullptr, "active" },
    { "claude", "CLAUDE_CODE_RESTRICTED", "1", nullptr, "off" },
    { "claude", "CLAUDE_CODE_SHELL_PREFIX", "wrap", nullptr, "off" },
    { "claude", "CLAUDE_CODE_SHELL_PREFIX", R"("wrap")", local, "off" },
    { "claude", "CLAUDE_CODE_SHELL_PREFIX", "", nullptr, "active" },
    { "gemini", "GEMINI_RESTRICTED_MODE", "true", nullptr, "off" },
    { "qwen", "QWEN_CODE_SIMPLE", "yes", nullptr, "off" },
    { "qwen", "QWEN_CODE_SAFE_MODE", R"("1")", ".qwen/settings.json", "off" },
    { "qwen", "QWEN_CODE_SYSTEM_SETTINGS_PATH", "/x", nullptr, "active" },
    { "opencode", "OPENCODE_PURE", "yes", nullptr, "off" },
    { "opencode", "OPENCODE_DISABLE_PROJECT_CONFIG", "1", nullptr, "active" },
  };
  for (const auto &c : cases)
    {
      if (c.file != nullptr)
        write (c.file, "{\"env\":{" + json_quote (c.name) + ":" + c.value + "}}");
      // As if the hook had been there first.
      const std::string file = shape_of (c.client).user_file;
      cwd = top;
      c3 ({ "hook", "install", c.client });
      cwd = project;
      if (c.file == nullptr)
        env[c.name] = c.value;
      const std::string status = json_at (c3 ({ "hook", "status", c.client, "--json" }).out, "hooks.0");
      EXPECT_EQ (json_at (status, "state"), c.expected) << c.name << "=" << c.value;
      EXPECT_EQ (bool (contains (status, c.name)), c.expected == std::string ("off"));
      env.erase (c.name);
      remove (c.file != nullptr ? c.file : file);
    }
}

TEST_F (Setup, ClaudesSettingsOutweighItsEnvironment)
{
  c3 ({ "hook", "install", "claude" });
  env["CLAUDE_CODE_SHELL_PREFIX"] = "wrap";
  EXPECT_TRUE (contains (finding ("hooks", "fail"), "CLAUDE_CODE_SHELL_PREFIX"));
  write (".claude/settings.json", R"({"env":{"CLAUDE_CODE_SHELL_PREFIX":""}})");
  EXPECT_EQ (state ("claude"), "active");
}

TEST_F (Setup, UnderAShellPrefixTheHookIsRegisteredWithoutAShell)
{
  const Words install = { "hook", "install", "claude", "--json" };
  const auto entry = [&] { return json_at (read ("~/.claude/settings.json"), "hooks.PreToolUse"); };
  c3 (install);
  EXPECT_FALSE (contains (entry (), "args"));
  env["CLAUDE_CODE_SHELL_PREFIX"] = "wrap";
  c3 (install);
  EXPECT_EQ (json_at (entry (), "#"), "1");
  EXPECT_EQ (json_at (entry (), "0.hooks.0.command"), build_path ("c3"));
  EXPECT_EQ (json_at (entry (), "0.hooks.0.args.1"), "claude");
  EXPECT_EQ (json_at (entry (), "0.hooks.0.onFailure"), "block");
  EXPECT_TRUE (contains (finding ("hooks"), "answered c3's test calls"));

  env.erase ("CLAUDE_CODE_SHELL_PREFIX");
  EXPECT_EQ (state ("claude"), "active");
  EXPECT_EQ (json_at (c3 (install).out, "hooks.0.changed.#"), "0");
  c3_on_terminal ({ "hook", "uninstall", "claude" });
  EXPECT_FALSE (contains (read ("~/.claude/settings.json"), "args"));
}

TEST_F (Setup, AVariableMovesTheSettingsAndTheBuiltinsFollow)
{
  env["CLAUDE_CONFIG_DIR"] = path ("~/work-claude");
  c3 ({ "hook", "install", "claude" });
  EXPECT_TRUE (exists ("~/work-claude/settings.json"));
  EXPECT_EQ (c3 ({ "access", "check", "--op", "write", "~/work-claude/settings.json" }).status, 1);
  EXPECT_FALSE (contains (c3 ({ "doctor" }).out, "An agent may edit"));
}

TEST_F (Setup, InitGuardsABareProjectAndIsSafeToRepeat)
{
  remove (".git");
  copy_program (top + "/bin/codex");
  folder ("~/.cursor");
  ASSERT_EQ (run ({ "/usr/bin/git", "init", "-q" }).status, 0);
  cwd = path ("src");
  folder ("src");
  const Outcome first = c3 ({ "init" });
  EXPECT_EQ (first.status, 0);
  EXPECT_TRUE (contains (first.out, "codex: installed"));
  EXPECT_TRUE (contains (first.out, "cursor (from docs only): installed"));
  EXPECT_FALSE (exists ("~/.claude"));

  c3 ({ "access", "add", "vault/**", "--kind", "deny" });
  const std::string again = c3 ({ "init", "--json" }).out;
  EXPECT_EQ (json_at (again, "created.#"), "0");
  EXPECT_EQ (json_at (again, "hooks.0.changed.#"), "0");
  EXPECT_TRUE (contains (read (".c3/config.json"), "vault/**"));

  hook ("claude", write_payload ("claude", "plain"));
  ASSERT_TRUE (exists (".c3/locks.json"));
  EXPECT_EQ (run ({ "/usr/bin/git", "status", "--porcelain", "-uall" }).out,
             "?? .c3/.gitignore\n?? .c3/config.json\n");
  cwd = home;
  EXPECT_TRUE (contains (c3 ({ "init" }).err, "not a project"));
}

TEST_F (Setup, InitOffersRulesThatCoverWhatLooksSecret)
{
  const Words secrets = { "certs/a.PEM", "id_rsa", "secrets/db", "conf/secrets.prod.yml", "[x] $(y).p12" };
  for (const auto &file : secrets)
    write (file);
  for (const char *file :
       { ".env", "id_rsa.pub", "example.key", "node_modules/a/b.pem", "venv/lib/site-packages/cacert.pem",
         "venv/lib/site-packages/a/b.key", "src/secrets/secrets.c" })
    write (file);
  const std::string found = json_at (c3 ({ "init", "--json" }).out, "uncovered");
  ASSERT_EQ (json_at (found, "#"), "5") << found;

  symlink (top + "/bin/c3", build_path ("c3"));
  for (int i = 0; i < 5; i++)
    EXPECT_EQ (run ({ "/bin/sh", "-c", json_at (found, std::to_string (i) + ".command") }).status, 0);
  for (const auto &file : secrets)
    EXPECT_EQ (c3 ({ "access", "check", file }).status, 1) << file;
  EXPECT_FALSE (contains (c3 ({ "init" }).out, "seem to hold secrets"));
}

TEST_F (Setup, InitTurnsMaskingOnOnlyWhenToldTo)
{
  const std::string global = "~/.c3/config.json";
  EXPECT_TRUE (contains (c3 ({ "init" }).out, "c3 init --yes"));
  EXPECT_EQ (c3_on_terminal ({ "init" }, "n\n").status, 0);
  EXPECT_EQ (c3_on_terminal ({ "init" }, "\x04").status, 0);
  EXPECT_EQ (json_at (c3 ({ "init", "--json" }).out, "masks"), "false");
  EXPECT_FALSE (exists (global));
  EXPECT_TRUE (contains (c3_on_terminal ({ "init" }, "\n").out, "Turned masked copies on"));
  EXPECT_EQ (json_at (read (global), "secrets.mask"), "true");
  EXPECT_FALSE (contains (c3 ({ "init" }).out, "masked copies"));

  write (global, "\xef\xbb\xbf{\r\n\t\"other\":   1.50\r\n}");
  EXPECT_EQ (json_at (c3 ({ "init", "--yes", "--json" }).out, "masks"), "true");
  EXPECT_EQ (read (global),
             "\xef\xbb\xbf{\r\n\t\"other\":   1.50,\r\n\t\"secrets\": {\r\n\t\t\"mask\": true\r\n\t}\r\n}");

  const std::pair<const char *, int> untouched[] = { { R"({"secrets": {"mask": false}})", 0 },
                                                     { R"({"secrets": ["another tool's"]})", 2 } };
  for (const auto &[text, status] : untouched)
    {
      write (global, text);
      const Outcome outcome = c3 ({ "init", "--yes" });
      EXPECT_EQ (outcome.status, status);
      EXPECT_TRUE (contains (outcome.out + outcome.err, " off"));
      EXPECT_EQ (read (global), text);
    }
}

TEST_F (Setup, TheDoctorProbesEveryHookAndKeepsThatOutOfTheLog)
{
  env["GEMINI_CLI_TRUST_WORKSPACE"] = "true";
  Words init = { "init" };
  for (const auto &shape : client_shapes)
    init.emplace_back (shape.name);
  c3 (init);
  const Outcome outcome = c3 ({ "doctor" });
  EXPECT_EQ (outcome.status, 0) << outcome.out;
  for (const auto &client : client_shapes)
    EXPECT_TRUE (contains (outcome.out, std::string (client.user_file) + " answered c3's test calls"));
  EXPECT_TRUE (contains (outcome.out, " sandbox "));
  EXPECT_FALSE (contains (c3 ({ "audit", "--json" }).out, "secrets.enc"));
  EXPECT_EQ (c3 ({ "audit", "verify" }).status, 0);
}

TEST_F (Setup, TheDoctorNamesTheCredentialsInHome)
{
  for (const char *name : { "~/.ssh/id.pub", "~/.aws/config", "~/.zshrc", ".env" })
    write (name);
  EXPECT_TRUE (contains (finding ("credentials"), "ok: None of the usual"));

  env["KUBECONFIG"] = top + "/cluster";
  for (const std::string &name : Words{ "~/.aws/credentials", "~/.aws/sso/cache/a.json", top + "/cluster" })
    write (name, "C3DUMMY");
  const std::string found = "Found and covered: " + top + "/cluster, ~/.aws/credentials, ~/.aws/sso/cache";
  EXPECT_TRUE (contains (finding ("credentials", "ok"), found));
  const std::string report = c3 ({ "doctor" }).out;
  EXPECT_TRUE (contains (report, "clouds: " + found + "\n"));
  EXPECT_FALSE (contains (report, "C3DUMMY"));
}

TEST_F (Setup, TheDoctorRunsNothingThatAProjectNames)
{
  write ("tool", "#!/bin/sh\necho > ran\n");
  run ({ "/bin/chmod", "755", "tool" });
  write (".claude/settings.json",
         c3 ({ "hook", "install", "claude", "--print", "--program", path ("tool") }).out);
  EXPECT_TRUE (contains (finding ("hooks"), "warn: The hook was not tested"));
  EXPECT_FALSE (exists ("ran"));
}

TEST_F (Setup, EachFindingOfTheDoctorComesWithItsFix)
{
  EXPECT_TRUE (contains (finding ("leases"), "c3 init"));
  EXPECT_TRUE (contains (finding ("keyring"), "warn: "));
  folder ("~/.claude");
  EXPECT_TRUE (contains (finding ("hooks"), "fail: No hook is registered. c3 hook install claude"));
  EXPECT_EQ (c3 ({ "doctor" }).status, 1);

  c3 ({ "init" });
  write (".c3/locks.json", "{");
  EXPECT_TRUE (contains (finding ("leases", "fail"), "c3 locks sweep"));
  for (const auto &name : list ("~/.c3/audit"))
    write ("~/.c3/audit/" + name, replaced (read ("~/.c3/audit/" + name), "claude", "CLAUDE"));
  EXPECT_TRUE (contains (finding ("audit", "fail"), "c3 audit verify"));
  remove ("~/.c3/audit");
  write ("~/.c3/audit");
  EXPECT_TRUE (contains (finding ("audit", "fail"), "is a folder that you can write to"));
  write (".c3/config.json", "{\n\"access\": 1}");
  EXPECT_TRUE (contains (finding ("config", "fail"), "line 2"));
  EXPECT_EQ (c3 ({ "doctor" }).status, 2);
}
