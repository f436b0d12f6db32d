#include "policy/harness.h"
#include "support/scratch.hpp"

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
       { "protect:\n  - *.sql\n", "protects:\n  - a\n", "protect: a\n", "protect:\n  - '!a'\n", "- a\n" })
    {
      write ("agent.lock", broken);
      expect ({ { "read", "README.md", "error by project" }, { "read", "agent.lock", "allow" } });
    }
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
      { "read", "a/.envrc", "deny by builtin" },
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
  for (const char *name : { "c3", "c3-keyring" })
    EXPECT_EQ (c3 ({ "access", "check", "--op", "write", build_path (name) }).status, 1) << name;
}

TEST_F (Decide, ARefusalTellsAModelWhatWorks)
{
  write (".env", "KEY=dummy-value\n");
  write (".env.example");
  const std::string reason = json_at (c3 ({ "access", "check", "--json", ".env" }).out, "reason");
  EXPECT_EQ (reason.rfind ("[c3-access:denied] ", 0), 0U);
  for (const char *part :
       { "read .env", "builtin rule '**/.env*'", "Do not work around", ".env.example is open" })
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
