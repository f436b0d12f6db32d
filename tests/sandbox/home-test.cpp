// --hide-home.
#include "sandbox/fixture.hpp"

class HiddenHome : public BackendTest
{
protected:
  void SetUp () override
  {
    BackendTest::SetUp ();
    write ("~/notes/diary.txt", secret);
  }

  Outcome hidden (const std::string &script, const Words &flags = {}) const
  {
    return inside (script, Words{ "--hide-home" } + flags);
  }

  void write_program (const std::string &name, const std::string &script) const
  {
    write (name, "#!/bin/sh\n" + script + "\n");
    std::filesystem::permissions (path (name), std::filesystem::perms::owner_all);
  }
};

FOR_BACKENDS (HiddenHome, "broker", "mount", "landlock");

TEST_P (HiddenHome, HidesContentsAndListings)
{
  for (const char *name : { "~/.npmrc", "~/.netrc", "~/.config/git/credentials", "~/.cargo/credentials.toml",
                            "~/.local/share/app/data", "~/.codex/history.jsonl" })
    write (name, secret);
  write ("~/.config/git/config");
  write ("~/.cargo/bin/cargo");
  const std::string script =
      "cat ~/notes/* ~/notes/diary.txt ~/.npmrc ~/.netrc; ls ~ ~/notes /proc/self/root/$HOME; cd; cat "
      ".config/git/credentials .cargo/credentials.toml .local/share/app/data "
      ".codex/history.jsonl; ln notes/diary.txt \"$OLDPWD/linked\"; cat \"$OLDPWD/linked\"";
  const std::string said = hidden (script).out;
  EXPECT_FALSE (contains (said, secret));
  EXPECT_FALSE (contains (said, "notes"));
  EXPECT_TRUE (contains (inside (script).out, secret));
}

TEST_P (HiddenHome, TheProjectAndGitsSettingsStay)
{
  write ("~/dotfiles/git", "[include]\npath = ~/dotfiles/me\n[core]\nexcludesFile = ~/ignored\n");
  write ("~/dotfiles/me", "[user]\nname = Ada\nemail = ada@example.invalid\n");
  write ("~/dotfiles/other", secret);
  write ("~/ignored", "*.junk\n");
  outside ("ln -sf dotfiles/git ~/.gitconfig");
  const Outcome outcome =
      hidden ("set -e; touch a.txt b.junk; git check-ignore b.junk; git add a.txt; git commit -qm a; "
              "git config --global --includes user.name; ! cat ~/dotfiles/other");
  EXPECT_TRUE (succeeds (outcome));
  EXPECT_EQ (outcome.out, "b.junk\nAda\n");
}

TEST_P (HiddenHome, ToolchainsAndWhatThePathNamesStay)
{
  write ("~/.rustup/toolchains/stable/std", "rust\n");
  write ("~/sdk/lib/part", "sdk\n");
  write ("~/sdk/private", secret);
  write_program ("~/sdk/bin/tool", "cat ~/sdk/lib/part");
  write ("~/apps/node_modules/other/part", "package\n");
  write_program ("~/apps/node_modules/linked/cli", "cat ~/apps/node_modules/other/part");
  outside ("mkdir ~/bin; ln -s ../apps/node_modules/linked/cli ~/bin/linked");
  env["PATH"] = path ("~/sdk/bin") + ":" + path ("~/bin") + ":" + home + ":" + env["PATH"];
  EXPECT_EQ (
      hidden ("cat ~/.rustup/toolchains/stable/std; tool; linked; cat ~/sdk/private ~/notes/diary.txt").out,
      "rust\nsdk\npackage\n");
}

TEST_P (HiddenHome, ALinkThatARunCouldHaveMadeShowsNothing)
{
  outside ("mkdir tools; ln -s ~/notes/diary.txt tools/a; ln -s ~/notes venv");
  env["PATH"] = path ("tools") + ":" + path ("venv") + ":" + env["PATH"];
  env["VIRTUAL_ENV"] = path ("venv");
  EXPECT_EQ (hidden ("echo ran; cat ~/notes/diary.txt tools/a venv/diary.txt").out, "ran\n");
}

TEST_P (HiddenHome, FlagsOpenAFileOrAFolder)
{
  write ("~/papers/a", "a\n");
  write ("~/one", "one\n");
  write ("~/out/b", "b\n");
  EXPECT_EQ (hidden ("ls ~/papers; cat ~/papers/a ~/one ~/out/b ~/notes/diary.txt",
                     { "--allow-read", "~/papers", "--allow-read", "~/one", "--write", "~/out" })
                 .out,
             "a\na\none\nb\n");
}

TEST_P (HiddenHome, HooksKeepTheUsersRules)
{
  write ("~/.c3/config.json", R"({"access": {"deny": ["**/plans.txt"]}})");
  const auto ask = [this] (const std::string &name) {
    return inside ("\"" + program + "\" hook claude", { "--hide-home" },
                   R"({"hook_event_name":"PreToolUse","session_id":"s","tool_name":"Read","cwd":)"
                       + json_quote (project) + R"(,"tool_input":{"file_path":)" + json_quote (path (name))
                       + "}}");
  };
  EXPECT_TRUE (contains (ask ("plans.txt").err, "[c3-access:denied]"));
  const Outcome plain = ask ("README.md");
  EXPECT_TRUE (succeeds (plain));
  EXPECT_FALSE (contains (plain.err, "refused to"));
}

TEST_P (HiddenHome, AClientKeepsItsFolderAndItsLinkedSettings)
{
  write ("~/dotfiles/claude.json", "settings\n");
  write ("~/.claude.json", "trust\n");
  write_program ("~/versions/1",
                 "cat ~/.claude/settings.json ~/.claude.json ~/notes/diary.txt; mkdir ~/.claude/projects");
  outside ("mkdir -p ~/.claude ~/elsewhere; ln -sf ../dotfiles/claude.json ~/.claude/settings.json; "
           "ln -s ../versions/1 ~/elsewhere/claude");
  const Outcome outcome = run (launcher ({ "--hide-home" }) + Words{ path ("~/elsewhere/claude") });
  EXPECT_TRUE (succeeds (outcome));
  EXPECT_EQ (outcome.out, "settings\ntrust\n");
}

using HiddenHomePlan = SandboxTest;

TEST_F (HiddenHomePlan, ARefusalNamesTheFlag)
{
  backend = "broker";
  REQUIRE_OR_SKIP (works (backend));
  write ("~/notes/diary.txt", secret);
  const std::string said = inside ("cat ~/notes/diary.txt; ls ~/notes", { "--hide-home" }).err;
  EXPECT_TRUE (
      contains (said, "read ~/notes/diary.txt; to allow it: --allow-read " + path ("~/notes/diary.txt")));
  EXPECT_TRUE (contains (said, "read ~/notes; to allow it: --allow-read " + path ("~/notes") + "\n"));
}

TEST_F (HiddenHomePlan, SaysWhatStaysInSight)
{
  write ("~/.rustup/settings.toml");
  EXPECT_EQ (plan ("hide_home"), "false");
  EXPECT_EQ (plan ("hide_home", { "--hide-home" }), "true");
  EXPECT_EQ (plan ("shown.0.path", { "--hide-home" }), path ("~/.rustup"));
}

TEST_F (HiddenHomePlan, AGrantOfAllOfHomeStopsTheRun)
{
  const Outcome outcome = inside ("true", { "--hide-home", "--write", "~" });
  EXPECT_EQ (outcome.status, 125);
  EXPECT_TRUE (contains (outcome.err, "would hide nothing"));
}
