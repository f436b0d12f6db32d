#include "policy/harness.h"
#include "support/scratch.hpp"

#include <sys/stat.h>

class Decide : public ScratchTest
{
protected:
  struct Row
  {
    const char *op;
    std::string path;
    const char *expected;
  };

  void expect (const std::vector<Row> &rows)
  {
    const std::string system = top + "/system.json";
    for (const auto &row : rows)
      EXPECT_EQ (take (c3_harness_check (cwd.c_str (), home.c_str (), system.c_str (), attested, row.op,
                                         row.path.c_str ())),
                 row.expected)
          << row.op << " " << row.path.substr (0, 80);
  }

  void configure (const std::string &file, const std::string &access)
  {
    write (file == "system" ? top + "/system.json" : file + "/.c3/config.json",
           R"({"access": {)" + access + "}}");
  }

  bool attested = false;
};

TEST_F (Decide, EveryLabelledCase)
{
  const Outcome outcome = run ({ "python3", source_path ("tests/policy/run-cases.py"), build_path ("c3") });
  EXPECT_EQ (outcome.out, "124 of 124\n") << outcome.err;
}

TEST_F (Decide, ScopesAddUpAndTheStrictestWins)
{
  configure ("system", R"("deny": ["*.key"], "confirm": ["infra/**"])");
  configure ("~", R"("read_only": ["infra/prod/**"])");
  configure (".",
             R"("confirm": ["*.key", "docs"], "deny": [{"glob": "*.pem", "except": ["test/**", "*.key"]}])");
  expect ({
      { "read", "a.key", "deny by system" },
      { "read", "test/a.key", "deny by system" },
      { "read", "/elsewhere/a.key", "deny by system" },
      { "write", "infra/dev/a", "ask by system" },
      { "write", "infra/prod/a", "deny by global" },
      { "read", "infra/prod/a", "allow" },
      { "delete", "docs/a", "ask by project" },
      { "read", "a.pem", "deny by project" },
      { "read", "test/a.pem", "allow" },
      { "read", "/elsewhere/a.pem", "allow" },
  });
}

TEST_F (Decide, TheSystemScopePinsABuiltinOn)
{
  attested = true;
  configure ("~", R"("disable_builtin": [".env*", "secrets.enc"])");
  expect ({ { "read", ".env", "allow" }, { "read", "secrets.enc", "deny by builtin" } });
  configure ("system", R"("builtin_mode": {".env*": "deny"})");
  expect ({ { "read", ".env", "deny by builtin" } });
  configure ("system", R"("builtin_mode": {".env*": "allow"})");
  expect ({ { "read", "README.md", "error by system" }, { "read", top + "/system.json", "allow" } });
}

TEST_F (Decide, AProjectPinsABuiltinOnForItself)
{
  attested = true;
  configure ("~", R"("disable_builtin": [".env*"])");
  configure ("lib", R"("builtin_mode": {"**/.env*": "deny", ".mcp.json": "deny"})");
  expect ({ { "read", ".env", "allow" },
            { "write", ".mcp.json", "ask by builtin" },
            { "read", "lib/deep/.env", "deny by builtin" },
            { "write", "lib/.mcp.json", "deny by builtin" },
            { "read", "lib/.mcp.json", "allow" } });
  cwd = path ("lib");
  expect ({ { "read", "~/.env", "deny by builtin" } });
  EXPECT_FALSE (contains (c3 ({ "access", "check", "--json", ".env" }).out, "builtin disable"));
  for (const std::string mode : { "allow", "confirm" })
    {
      configure ("lib", R"("builtin_mode": {".env*": ")" + mode + "\"}");
      expect ({ { "read", "README.md", "error by project" } });
    }
}

TEST_F (Decide, StarsInsideANameWidenARuleButNotItsExceptions)
{
  configure ("~", R"("deny": ["**vault/key"])");
  configure (".", R"("deny": [{"glob": "keys/**.key", "except": ["keys/**.pub.key", "keys/**/test.key"]}])");
  expect ({ { "read", "keys/old/a.key", "deny by project" },
            { "read", "keys/a.pub.key", "allow" },
            { "read", "keys/old/a.pub.key", "deny by project" },
            { "read", "keys/old/test.key", "allow" },
            { "link", "keys", "deny by project" },
            { "read", "/elsewhere/my-vault/key", "deny by global" } });
}

TEST_F (Decide, ASearchMustExcludeAllThatStarsInsideANameReach)
{
  configure (".", R"("deny": ["keys/**.key"])");
  write ("keys/old/a.key", "word dummy\n");
  write ("lib/open.key", "word\n");
  const std::string refusal =
      c3 ({ "access", "check", "--json", "--command", "rg -g '!keys/**.key' word" }).out;
  EXPECT_EQ (json_at (refusal, "verdict"), "deny");
  EXPECT_EQ (run ({ "sh", "-c", json_at (refusal, "suggestion") + " ." }).out, "./lib/open.key:word\n")
      << refusal;
}

TEST_F (Decide, StartingHigherOrLowerDropsNoRule)
{
  configure (".", R"("deny": ["lib/outer"])");
  configure ("lib", R"("deny": ["./inner"])");
  folder ("lib/deep");
  for (const std::string &start : { home, project, project + "/lib/deep", std::string ("/") })
    {
      cwd = start;
      expect ({ { "read", path ("lib/outer"), "deny by project" },
                { "read", path ("lib/inner"), "deny by project" },
                { "read", path ("inner"), "allow" } });
    }
}

TEST_F (Decide, ACountLimitsATreeInsteadOfTheClock)
{
  for (const char *name : { "large/a", "large/deep/b", "large/deep/c" })
    write (name);
  const auto told = [&] (unsigned most) {
    const std::unique_ptr<char, decltype (&free)> text (
        c3_harness_check_counted (cwd.c_str (), home.c_str (), "large", most), free);
    return std::string (text.get ());
  };
  EXPECT_EQ (told (4), "allow");
  EXPECT_TRUE (contains (told (3), "at most 3 files and folders")) << told (3);
  EXPECT_TRUE (contains (told (0), "2 seconds")) << told (0);
}

TEST_F (Decide, ALinkedWorktreeGetsItsMainCheckoutsRules)
{
  remove (".git");
  ASSERT_EQ (
      run ({ "sh", "-ec",
             "git init -q; git -c user.name=t -c user.email=t@example.invalid commit -q --allow-empty -m t;"
             "git worktree add -q ../twin" })
          .status,
      0);
  configure (".", R"("deny": ["vault/**"])");
  cwd = home + "/twin";
  expect ({ { "read", "vault/k", "deny by project" },
            { "read", "lib/vault/k", "allow" },
            { "write", ".git", "deny by builtin" } });
}

TEST_F (Decide, AgentLockIsASourceOfReadOnlyRules)
{
  write ("agent.lock",
         "\xef\xbb\xbfversion: 1\r\nprotect:\r\n  - src/auth.ts # why\r\n  - \"*.sql\"\r\n  - config/**\r\n");
  expect ({
      { "write", "src/auth.ts", "deny by project" },
      { "read", "src/auth.ts", "allow" },
      { "write", "a.sql", "deny by project" },
      { "write", "db/a.sql", "allow" },
      { "create", "config/new", "deny by project" },
      { "delete", "agent.lock", "deny by project" },
  });
  for (const char *broken :
       { "protect:\n  - *.sql\n", "protects:\n  - a\n", R"({"version": 1 "protect": ["a"]})",
         "{\n  version: 1\n  protect: [a]\n}", "protect: a\n", "protect:\n  - '!a'\n", "- a\n",
         "version: 1\nfiles:\n  - a\n", "version: 2\n", "version: 1\n\tprotect:\n", "Protect: [a]\n",
         "<<<<<<< ours\nprotect:\n  - a\n", "# caf\xe9\nprotect: [a]\n", "{\"protect\": [\"a\"",
         "protect\n- a\n", "version: 1\nprotect: [a]\n---\n4242\n" })
    {
      write ("agent.lock", broken);
      expect ({ { "read", "README.md", "error by project" }, { "read", "agent.lock", "allow" } });
    }
}

TEST_F (Decide, RalonsAgentLockCannotBeTurnedIntoAnotherTools)
{
  for (const char *text : { "version: 1", "# Why\n---\nversion: 1 # so far\n", R"({"protect": []})" })
    {
      write ("agent.lock", text);
      expect ({ { "write", "README.md", "allow" }, { "write", "agent.lock", "deny by project" } });
    }
  write ("agent.lock", "protect:\n  - a\n" + std::string (5 << 20, '#'));
  expect ({ { "write", "agent.lock", "error by project" } });

  remove ("agent.lock");
  write ("rules.yml", "protect: [a]\n");
  symlink ("agent.lock", "rules.yml");
  expect ({ { "write", "rules.yml", "deny by project" }, { "delete", "rules.yml", "deny by project" } });
  remove ("rules.yml");
  expect ({ { "write", "a", "error by project" } });
}

TEST_F (Decide, AnotherToolsAgentLockCountsAsAbsent)
{
  configure ("~", R"("deny": ["./top"])");
  const auto expect_absent = [this] {
    expect ({ { "read", "lib/README.md", "allow" },
              { "read", "lib/top", "allow" },
              { "write", "lib/agent.lock", "allow" },
              { "delete", "lib/agent.lock", "allow" } });
    remove ("lib/agent.lock");
  };
  for (const std::string &text : Words{
           "", "4242\n", "# held\n", "locked by ci: do not touch: 12:00", R"({"pid": 7, "host": "a"})",
           R"({"version": 1, "pid": 7})", "{\n  \"version\": 1,\n  \"o\": {\n    \"protect\": true\n  }\n}\n",
           "version: 1\npid: 7\n", "project:\n  name: a\n", "version: 1\nagents:\n  - name: a\n",
           "version = 1\n[[agent]]\n", "[1, 2]", std::string ("\0\xff\1", 3), std::string (5 << 20, '7'),
           std::string (1 << 20, '\n'), std::string (9999, '[') })
    {
      SCOPED_TRACE (text.substr (0, 40));
      write ("lib/agent.lock", text);
      expect_absent ();
    }
  folder ("lib/agent.lock");
  expect_absent ();
  ASSERT_EQ (mkfifo (path ("lib/agent.lock").c_str (), 0600), 0);
  expect_absent ();
  symlink ("lib/agent.lock", "host-4242");
  expect_absent ();
}

TEST_F (Decide, InARunAToolKeepsItsAgentLockAndRalonsStays)
{
  REQUIRE_OR_SKIP (c3 ({ "run", "--", "true" }).status == 0);
  configure (".", R"("deny": ["*.pem"])");
  write ("lib/a.pem");
  write ("ruled/agent.lock", "protect: [a]\n");
  const char *script =
      "for f in agent.lock lib/agent.lock; do echo 1 >$f; /bin/echo 2 >$f; cat $f; rm $f; done;"
      "cd ruled; echo 1 >pid; ! mv pid agent.lock; ! sh -c ': >agent.lock';"
      "! sh -c 'ln agent.lock twin && : >twin'";
  const Outcome outcome = c3 ({ "run", "--", "sh", "-ec", script });
  EXPECT_EQ (outcome.out, "2\n2\n") << outcome.err;
  EXPECT_EQ (read ("ruled/agent.lock"), "protect: [a]\n");
}

TEST_F (Decide, WhatTheEnvBuiltinLeavesOpen)
{
  write (".env/pyvenv.cfg");
  write ("node_modules/x/.env");
  expect ({
      { "read", ".env/bin/python", "allow" },
      { "read", ".env/lib/.env.local", "deny by builtin" },
      { "write", "a/.env.local.SAMPLE", "allow" },
      { "read", "a/.env.example.bak", "deny by builtin" },
      { "write", "a/.env.example.swp", "allow" },
      { "write", "a/.env.example~", "allow" },
      { "write", "a/.env.sample.tmp.412.1700000000", "allow" },
      { "read", "a/.env.swp", "deny by builtin" },
      { "read", "a/.env.tmp.412.1700000000", "deny by builtin" },
      { "read", "a/.envrc", "deny by builtin" },
      { "read", "a/.envrc.example", "allow" },
      { "read", "node_modules/x/.env", "allow" },
      { "read", "node_modules/x/secrets.enc", "deny by builtin" },
      { "read", "node_modules/../a/.env", "deny by builtin" },
  });
}

TEST_F (Decide, ASecondNameIsProtectedToo)
{
  write ("~/dotfiles/claude/settings.json");
  symlink ("~/.claude", "dotfiles/claude");
  write ("~/.ssh/id_ed25519");
  hard_link ("notes.txt", "~/.ssh/id_ed25519");
  write ("real.conf");
  symlink (".env", "real.conf");
  symlink (".env.test", "/dev/null");
  symlink ("loop", "loop");
  expect ({
      { "write", "~/dotfiles/claude/settings.json", "deny by builtin" },
      { "write", "~/dotfiles/claude/CLAUDE.md", "allow" },
      { "read", "notes.txt", "deny by builtin" },
      { "delete", "notes.txt", "allow" },
      { "read", "real.conf", "deny by builtin" },
      { "write", "/dev/null", "allow" },
      { "read", "/proc/self/cwd/.env.local", "deny by builtin" },
      { "read", "/proc/self/cwd/real.conf", "deny by builtin" },
      { "read", "loop", "deny" },
      { "delete", "loop", "allow" },
      { "read", std::string (5000, 'a'), "deny" },
  });
}

TEST_F (Decide, ALinkMayNotStandInForTheFolderOfAProtectedName)
{
  configure (".", R"("read_only": ["config/prod.yml", "src/**/*.pem"])");
  expect ({
      { "create", ".claude", "allow" },
      { "link", ".claude", "deny by builtin" },
      { "link", "lib/.vscode", "ask by builtin" },
      { "link", "~/.aws", "deny by builtin" },
      { "link", "node_modules/x/.claude", "allow" },
      { "link", "config", "deny by project" },
      { "link", "lib/config", "allow" },
      { "link", "src/a", "allow" },
  });
}

TEST_F (Decide, DeletingAFolderIsJudgedByAllThatItHolds)
{
  configure (".", R"("confirm": ["*.tf"], "read_only": ["kept/x"])");
  for (const char *name : { "plain/a/b", "deep/a/b/.env", "infra/main.tf", "kept/x", "clone/.git/HEAD",
                            "clone/.claude/settings.json", "leaky/.git/HEAD", "leaky/.env",
                            ".claude/.git/HEAD", ".claude/settings.json" })
    write (name);
  symlink ("plain/link", "../deep");
  expect ({
      { "delete", "plain", "allow" },
      { "delete", "deep", "deny by builtin" },
      { "delete", "infra", "ask by project" },
      { "delete", "kept", "deny by project" },
      { "delete", "clone", "allow" },
      { "delete", "clone/.git", "deny by builtin" },
      { "delete", ".claude", "deny by builtin" },
      { "delete", "leaky", "deny by builtin" },
  });
  cwd = path ("clone");
  expect ({ { "delete", "../clone", "deny by builtin" } });
}

TEST_F (Decide, TheRunningProgramIsReadOnly)
{
  for (const char *name : { "c3", "c3-keyring", "c3-proxy", "c3-unpack" })
    EXPECT_EQ (c3 ({ "access", "check", "--op", "write", build_path (name) }).status, 1) << name;
}

TEST_F (Decide, ARefusalTellsAModelWhatWorks)
{
  write (".env", "KEY=dummy-value\n");
  write (".env.example");
  const std::string reason = json_at (c3 ({ "access", "check", "--json", ".env" }).out, "reason");
  EXPECT_EQ (reason.rfind ("[c3-access:denied] ", 0), 0U);
  for (const char *part :
       { "read .env", "builtin rule '**/.env*'", "Do not work around", ".env.example is not protected" })
    EXPECT_TRUE (contains (reason, part));
  EXPECT_FALSE (contains (reason, "dummy-value"));
}

TEST_F (Decide, TheExampleBuildsAgainstThePublicHeaderAlone)
{
  env["PKG_CONFIG_PATH"] = build_path ("meson-uninstalled");
  const Outcome built = run (
      { "sh", "-c", "cc -std=c11 -Wall -Werror \"$0\" $1 $(pkg-config --cflags --libs c3guard) -o may-write",
        source_path ("examples/may-write.c"), is_sanitized ? "-fsanitize=address,undefined" : "" });
  ASSERT_EQ (built.status, 0) << built.err;
  env["LD_LIBRARY_PATH"] = build_path ("src/policy");
  const Outcome outcome = run ({ "./may-write", "README.md", ".env" });
  EXPECT_EQ (outcome.status, 1) << outcome.err;
  EXPECT_TRUE (contains (outcome.out, "yes\nno: [c3-access:denied] "));
  EXPECT_TRUE (contains (
      run ({ "sh", "-c", "mkdir gone; cd gone; rmdir ../gone; exec \"$0\" a", path ("may-write") }).out,
      "cannot resolve the working directory"));
}

TEST_F (Decide, TheLibraryExportsOnlyItsHeader)
{
  Words exported;
  for (const auto &line :
       lines_of (run ({ "nm", "-D", "--defined-only", build_path ("src/policy/libc3guard.so") }).out))
    if (line.find (" c3_") != std::string::npos)
      exported.push_back (line.substr (line.find (" c3_") + 1));
  EXPECT_EQ (exported, (Words{ "c3_decision_free", "c3_decision_get_reason", "c3_decision_get_rule",
                               "c3_decision_get_scope", "c3_decision_get_verdict", "c3_guard_check",
                               "c3_guard_close", "c3_guard_open" }));
}
