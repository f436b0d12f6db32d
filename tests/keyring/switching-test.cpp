// `c3 access builtin`, as a person uses it.
#include "keyring/fixture.hpp"

using Switching = KeyringTest;

TEST_F (Switching, OffAndOnAgainLeavesTheConfigAsItWasAndBothInTheLog)
{
  const std::string before =
      "{\n  \"editor\": {\"tabs\": 2},\n  \"access\": {\"deny\": [\".env.live\"]}\n}\n";
  write (global_config, before);
  const Outcome off = keyring->disable ({ ".env*" });
  ASSERT_EQ (off.status, 0) << off.out;
  EXPECT_LT (off.out.find ("read and change these files without asking"), off.out.find ("retype"));
  EXPECT_FALSE (contains (off.out, "WARNING"));
  EXPECT_EQ (json_at (read (global_config), "access.disable_builtin.0"), env_glob);
  EXPECT_EQ (verdict (".env"), "allow");
  EXPECT_EQ (verdict (".env.local", "write"), "allow");
  EXPECT_EQ (verdict (".env.live"), "deny") << "the user's own rule stays";
  EXPECT_EQ (verdict ("~/.aws/credentials"), "deny");
  EXPECT_EQ (switches ("0.in_force"), "true");

  const Outcome on = builtin ({ "enable", env_glob, "--json" });
  EXPECT_EQ (on.status, 0) << on.err;
  EXPECT_EQ (json_at (on.out, "changed"), "true");
  EXPECT_EQ (verdict (".env"), "deny");
  EXPECT_EQ (read (global_config), before);
  EXPECT_TRUE (contains (builtin ({ "enable", env_glob }).out, "Already on"));

  const Words records = audit ();
  ASSERT_EQ (records.size (), 2U);
  EXPECT_EQ (json_at (records[0], "op"), "disable");
  EXPECT_EQ (json_at (records[0], "rule"), env_glob);
  EXPECT_EQ (json_at (records[1], "op"), "enable");
}

TEST_F (Switching, OnlyAPersonWhoRetypesTheGlob)
{
  const Words command = { "access", "builtin", "disable", env_glob };
  for (const char *typed : { "**/.env\n", "yes\n", "\n", "\x04" })
    EXPECT_EQ (c3_on_terminal (command, typed).status, 1) << typed;

  const Outcome piped = c3 (command, env_glob + "\n");
  EXPECT_EQ (piped.status, 1);
  EXPECT_TRUE (contains (piped.err, "needs a terminal"));
  const char *pipe_on_terminal = "echo '**/.env*' | \"$0\" access builtin disable '**/.env*'";
  EXPECT_EQ (Process ({ "sh", "-c", pipe_on_terminal, build_path ("c3") }, cwd, env, Attach::terminal)
                 .finish ()
                 .status,
             1);
  EXPECT_EQ (keyring->disable ({ env_glob, "--yes" }).status, 2);

  EXPECT_FALSE (exists (global_config));
  EXPECT_EQ (switches ("#"), "0");
}

TEST_F (Switching, WhatCannotBeSwitchedOffIsRefusedWithTheReason)
{
  const struct
  {
    Words arguments;
    int status;
    const char *message;
  } cases[] = {
    { { "**/secrets.enc" }, 1, "tier-0" },
    { { "~/.local/share/keyrings/**" }, 1, "tier-0" },
    { { "**/.evn*" }, 2, "Did you mean '**/.env*'" },
    { { ".env.local" }, 2, "'**/.env*' --only .env.local" },
    { { "vault/**" }, 2, "c3 access builtin list" },
    { { env_glob, "--for", "10" }, 2, "not a duration" },
    { { env_glob, "--only", "" }, 2, "--only needs" },
    { { env_glob, "--only", "evn.test" }, 2, "is neither a folder nor a file that" },
    { { env_glob, "--only", ".git/HEAD" }, 2, "is neither a folder nor a file that" },
    { { env_glob, "--only", ".env.\xff" }, 2, "UTF-8" },
  };
  for (const auto &c : cases)
    {
      const Outcome outcome = keyring->disable (c.arguments);
      EXPECT_EQ (outcome.status, c.status) << outcome.out;
      EXPECT_TRUE (contains (outcome.out, c.message));
    }
  EXPECT_FALSE (exists (global_config));
}

TEST_F (Switching, TheGlobMayBeRetypedInQuotesOrInFull)
{
  for (const char *typed : { "'.env*'\n", "**/.env*\n" })
    EXPECT_EQ (c3_on_terminal ({ "access", "builtin", "disable", ".env*" }, typed).status, 0) << typed;
}

TEST_F (Switching, EveryListingShowsOneOpenFileAndHowToCloseIt)
{
  const std::string undo = "c3 access builtin enable '**/.env*' --only " + path (".env.test");
  EXPECT_TRUE (contains (keyring->disable ({ env_glob, "--only", ".env.test" }).out, undo));
  EXPECT_TRUE (contains (c3 ({ "doctor" }).out, undo));
  EXPECT_TRUE (contains (c3 ({ "deck" }).out, undo));
  EXPECT_TRUE (contains (c3 ({ "access", "list" }).out, "partly"));
  EXPECT_TRUE (contains (builtin ({ "list" }).out, "partly"));
}

TEST_F (Switching, SaysPlainlyWhenTheFilesConfigureTheAgent)
{
  EXPECT_TRUE (contains (keyring->disable ({ "**/.claude/settings*.json" }).out, "configure the agent"));
  EXPECT_EQ (verdict (".claude/settings.json", "write"), "allow");
}

TEST_F (Switching, TierZeroStaysWhenTheFolderAroundItOpens)
{
  disable ({ "**/.c3/**" });
  EXPECT_EQ (verdict (".c3/config.json", "write"), "allow");
  for (const std::string store : { "audit", "images", "provenance-1", "requests", "run", "undo" })
    EXPECT_EQ (verdict ("~/.c3/" + store + "/a", "write"), "deny") << store;
}

TEST_F (Switching, TakesAGlobWhoseTildeTheShellHasExpanded)
{
  const Words command = { "access", "builtin", "disable", path ("~/.aws/credentials") };
  EXPECT_EQ (c3_on_terminal (command, "~/.aws/credentials\n").status, 0);
  EXPECT_EQ (verdict ("~/.aws/credentials"), "allow");
}

TEST_F (Switching, AskReplacesAnEarlierSwitchInBothPlaces)
{
  disable ({ env_glob });
  disable ({ env_glob, "--ask" });
  EXPECT_EQ (verdict (".env"), "ask");
  EXPECT_EQ (verdict (".env", "write"), "ask");
  EXPECT_EQ (switches ("#"), "1");

  write (global_config, lists_env_as_off);
  EXPECT_EQ (verdict (".env"), "deny") << "the attestation is bound to its mode";
}

TEST_F (Switching, AHookDoesNotRedactWhatAPersonHasOpenedOrApproved)
{
  write (".env", "API_KEY=dummy-7Hq2-value\n");
  const auto is_redacted = [this] (const std::string &command) {
    return contains (
        c3 ({ "hook", "codex" }, R"({"hook_event_name":"PostToolUse","tool_name":"Bash",)"
                                 R"("tool_response":"dummy-7Hq2-value","tool_input":{"command":")"
                                     + command + "\"}}")
            .out,
        "c3mask");
  };
  EXPECT_TRUE (is_redacted ("cat .env"));
  disable ({ env_glob, "--ask" });
  EXPECT_FALSE (is_redacted ("cat .env"));
  EXPECT_TRUE (is_redacted ("sh show.sh"));
  disable ({ env_glob });
  EXPECT_FALSE (is_redacted ("sh show.sh"));
}

TEST_F (Switching, OnlyOpensOneFileOrFolder)
{
  folder ("fixtures");
  symlink ("link-to-fixtures", "fixtures");
  disable ({ env_glob, "--only", ".env.test" });
  disable ({ env_glob, "--only", "link-to-fixtures/", "--ask" });
  symlink ("fixtures/out", "..");
  const std::pair<const char *, const char *> cases[] = {
    { ".env.test", "allow" },     { "fixtures/a/.env", "ask" },    { "link-to-fixtures/.env", "ask" },
    { ".env", "deny" },           { ".env.test2", "deny" },        { "sub/.env.test", "deny" },
    { "fixtures2/.env", "deny" }, { "fixtures/out/.env", "deny" },
  };
  for (const auto &[name, expected] : cases)
    EXPECT_EQ (verdict (name), expected) << name;
  EXPECT_TRUE (contains (builtin ({ "list" }).out, "partly"));

  symlink (".env.test", ".env");
  EXPECT_EQ (verdict (".env.test"), "deny") << "a link at the opened path opens nothing else";

  EXPECT_EQ (builtin ({ "enable", env_glob, "--only", "fixtures/a/.env" }).status, 1) << "the folder is open";
  EXPECT_EQ (builtin ({ "enable", env_glob, "--only", "fixtures" }).status, 0);
  EXPECT_EQ (switches ("#"), "1");
  EXPECT_EQ (builtin ({ "enable", env_glob }).status, 0);
  EXPECT_EQ (switches ("#"), "0");
}

TEST_F (Switching, SaysWhenAnotherRuleStillProtectsThePath)
{
  write (".c3/config.json", R"({"access": {"deny": [".env"]}})");
  EXPECT_TRUE (contains (keyring->disable ({ env_glob, "--only", ".env" }).out, "project rule '.env' still"));
}

TEST_F (Switching, AnUnwritableLogStopsDisableButNotEnable)
{
  disable ({ env_glob });
  remove ("~/.c3/audit");
  write ("~/.c3/audit");
  const Outcome refused = keyring->disable ({ "**/.git/**" });
  EXPECT_EQ (refused.status, 2);
  EXPECT_TRUE (contains (refused.out, "audit log cannot be written"));
  EXPECT_EQ (switches ("#"), "1");

  const Outcome enabled = builtin ({ "enable", env_glob });
  EXPECT_EQ (enabled.status, 0);
  EXPECT_TRUE (contains (enabled.err, "audit log cannot be written"));
  EXPECT_EQ (switches ("#"), "0");
}

TEST_F (Switching, AConfigThatCannotBeWrittenLeavesNoAttestation)
{
  Process person (c3_argv ({ "access", "builtin", "disable", env_glob }), cwd, env, Attach::terminal);
  ASSERT_TRUE (person.wait_for ("retype"));
  write (global_config, "{ half an edit");
  person.send (env_glob + "\n");
  EXPECT_EQ (person.finish ().status, 2);
  EXPECT_EQ (read (global_config), "{ half an edit");

  write (global_config, lists_env_as_off);
  EXPECT_EQ (verdict (".env"), "deny");
  EXPECT_EQ (json_at (audit ().back (), "detail"), "disable failed");
}

TEST_F (Switching, EnableDeletesTheAttestationEvenBesideACorruptConfig)
{
  disable ({ env_glob });
  write (global_config, "{");
  EXPECT_EQ (builtin ({ "enable", env_glob }).status, 2);
  EXPECT_EQ (read (global_config), "{");
  write (global_config, lists_env_as_off);
  EXPECT_EQ (verdict (".env"), "deny");
}

TEST_F (Switching, ListFlagsAnInertNameAndEnableRemovesItButNoDenyMode)
{
  write (global_config, R"({"access": {"disable_builtin": ["**/secrets.enc", "\u001b[2J"],
                                       "builtin_mode": {".mcp.json": "deny"}}})");
  const std::string listing = builtin ({ "list" }).out;
  EXPECT_TRUE (contains (listing, "**/secrets.enc: The entry names no builtin"));
  EXPECT_FALSE (contains (listing, "\033"));
  EXPECT_EQ (verdict ("secrets.enc"), "deny");

  EXPECT_EQ (builtin ({ "enable", "**/secrets.enc" }).status, 0);
  EXPECT_EQ (switches ("#"), "1");
  EXPECT_EQ (builtin ({ "enable", ".mcp.json" }).status, 0);
  EXPECT_EQ (verdict (".mcp.json", "write"), "deny");
  EXPECT_EQ (builtin ({ "enable", "nonsense" }).status, 2);
}

TEST_F (Switching, TheRemedyForOneOfGitsFilesOpensThatFileAlone)
{
  remove (".git");
  ASSERT_EQ (run ({ "sh", "-c",
                    "git init -q --separate-git-dir .bare; echo '#' | tee team > other;"
                    "git config include.path ../team; git config --add include.path ../other" })
                 .status,
             0);
  const bool has_mounts = c3 ({ "run", "--backend", "mount", "--", "true" }).status == 0;
  for (const std::string file : { "team", ".bare/config" })
    {
      const std::string remedy = "c3 access builtin disable '**/.git/**' --only " + path (file);
      EXPECT_TRUE (contains (check (file, "reason", "write"), remedy)) << file;
      EXPECT_TRUE (
          contains (c3 ({ "run", "--backend", "broker", "--", "sh", "-c", "echo >> " + file }).err, remedy));
      disable ({ "**/.git/**", "--only", path (file) });
      EXPECT_EQ (verdict (file, "write"), "allow");
      EXPECT_EQ (verdict ("other", "write"), "deny");
      EXPECT_EQ (verdict (".bare/config", "write"), file == "team" ? "deny" : "allow");
      for (const std::string backend : { "broker", "mount" })
        {
          REQUIRE_OR_SKIP (backend == "broker" || has_mounts);
          EXPECT_EQ (c3 ({ "run", "--backend", backend, "--", "sh", "-c",
                           "echo >> " + file + " && ! echo >> other" })
                         .status,
                     0)
              << backend << file;
        }
    }
}

TEST_F (Switching, WhatIsOpenedStaysAtTheEndOfAMountRun)
{
  const auto leave = [&] (const std::string &script) {
    return c3 ({ "run", "--backend", "mount", "--", "sh", "-c", script }).status;
  };
  remove (".git");
  ASSERT_EQ (run ({ "git", "init", "-q", "--template=" }).status, 0);
  REQUIRE_OR_SKIP (leave ("true") == 0);
  const std::string script = "cd .git; mkdir -p hooks; touch hooks/pre-commit hooks/pre-push; echo "
                             "'[core]pager = x' > config.worktree";
  disable ({ "**/.git/**", "--only", path (".git/config.worktree") });
  disable ({ "**/.git/**", "--only", path (".git/hooks/pre-commit") });
  for (int i = 0; i < 2; i++)
    {
      leave (script);
      EXPECT_TRUE (exists (".git/config.worktree") && exists (".git/hooks/pre-commit"));
      EXPECT_FALSE (exists (".git/hooks/pre-push"));
    }
  disable ({ "**/.git/**" });
  EXPECT_EQ (leave (script + "; echo . > commondir"), 0);
  EXPECT_TRUE (exists (".git/hooks/pre-push") && exists (".git/commondir"));
}

TEST_F (Switching, AGroupNeedsBothKeysAndOpensItsOwnRulesOnly)
{
  const Words command = { "access", "builtin", "disable", "clouds" };
  for (const char *typed : { "cloud\n", "~/.kube/config\n" })
    EXPECT_EQ (c3_on_terminal (command, typed).status, 1) << typed;
  EXPECT_EQ (switches ("#"), "0");

  const std::string listed = R"({"access": {"disable_builtin": ["clouds"]}})";
  write (global_config, listed);
  EXPECT_EQ (verdict ("~/.kube/config"), "deny") << "the config alone";
  disable ({ "~/.kube/config" });
  write (global_config, listed);
  EXPECT_EQ (verdict ("~/.kube/config"), "deny") << "a member's attestation";

  const Outcome off = keyring->disable ({ "clouds" });
  EXPECT_LT (off.out.find ("~/.vault-token"), off.out.find ("retype"));
  EXPECT_EQ (verdict ("~/.kube/config"), "allow");
  EXPECT_EQ (verdict ("~/.aws/credentials", "write"), "allow");
  EXPECT_EQ (c3 ({ "access", "check", "--command", "kubectl config view --raw" }).status, 0);
  EXPECT_EQ (verdict ("~/.npmrc"), "deny");
  EXPECT_EQ (json_at (builtin ({ "list", "--json", "clouds" }).out, "groups.0.state"), "off");
  EXPECT_EQ (json_at (builtin ({ "list", "--json", "clouds" }).out, "builtins.0.state"), "off");

  remove (global_config);
  EXPECT_EQ (verdict ("~/.kube/config"), "deny") << "the attestation alone";
  write (global_config, listed);
  EXPECT_TRUE (contains (builtin ({ "enable", "~/.vault-token" }).err, "its whole group is switched off"));
  EXPECT_EQ (builtin ({ "enable", "clouds" }).status, 0);
  write (global_config, listed);
  EXPECT_EQ (verdict ("~/.kube/config"), "deny") << "a replay";
}

TEST_F (Switching, APinnedRuleStaysOnInAGroupThatIsOff)
{
  write (".c3/config.json", R"({"access": {"builtin_mode": {"~/.pgpass": "deny"}}})");
  EXPECT_TRUE (contains (keyring->disable ({ "databases" }).out, "'~/.pgpass' is pinned"));
  EXPECT_EQ (verdict ("~/.my.cnf"), "allow");
  EXPECT_EQ (verdict ("~/.pgpass"), "deny");
}

TEST_F (Switching, AListingFoldsALargeGroupButNotARuleThatDiffers)
{
  disable ({ "~/.kube/config" });
  for (const std::string &listed : { builtin ({ "list" }).out, c3 ({ "access", "list" }).out })
    {
      EXPECT_TRUE (contains (listed, "clouds"));
      EXPECT_TRUE (contains (listed, "~/.kube/config"));
      EXPECT_FALSE (contains (listed, "~/.vault-token"));
    }
  EXPECT_TRUE (contains (builtin ({ "list", "--all" }).out, "~/.vault-token"));
  EXPECT_TRUE (contains (builtin ({ "list", "clouds" }).out, "~/.vault-token"));
  EXPECT_EQ (builtin ({ "list", "cloud" }).status, 2);
}

TEST_F (Switching, TheDoctorWarnsOfACredentialThatASwitchHasOpened)
{
  write ("~/.kube/config");
  write ("~/.vault-token");
  disable ({ "~/.kube/config" });
  const std::string report = c3 ({ "doctor" }).out;
  EXPECT_TRUE (contains (report, "ok    credentials  clouds: Found and covered: ~/.vault-token\n"));
  EXPECT_TRUE (
      contains (report, "warn  credentials  clouds: Found, but the rule is switched off: ~/.kube/config\n"));
}
