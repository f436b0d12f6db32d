// Extended files inside `c3 run` and `c3 mcp`.
#include "broker/fixture.hpp"

class Runs : public BrokerTest
{
protected:
  void SetUp () override
  {
    BrokerTest::SetUp ();
    write ("~/.gitconfig", "[user]\nname = Test\nemail = test@example.test\n[init]\ndefaultBranch = main\n");
    write (".c3/config.json",
           R"({"access": {"extends": ["../policy/team.json", "../.aiignore", "~/shared/all.ignore"]}})");
    write ("~/.c3/config.json", R"({"access": {"extends": ["../app/mine.ignore"]}})");
    write ("policy/team.json", R"({"access": {"deny": ["vault/**"]}})");
    write (".aiignore", "data/*\n!data/README.md\nlogs/\n");
    write ("~/shared/all.ignore", "*.key\n");
    write ("mine.ignore", "notes\n");
    write ("data/README.md");
    remove (".git");
    outside ("git init -q; git add .c3 policy .aiignore mine.ignore; git commit -qm first");
    for (const char *file : { "vault/a", "data/a", "src/logs/a", "src/a.key", "notes" })
      write (file, dummy_secret);
  }

  const std::string secrets = "vault/a data/a src/logs/a src/a.key notes";
};

TEST_F (Runs, EachBackEndEnforcesThemOrSaysThatItCannot)
{
  const std::string script = "cat data/README.md .aiignore; cat " + secrets + R"(
    for f in policy/team.json .aiignore mine.ignore ~/shared/all.ignore; do
      (echo > $f) || rm -f $f || mv $f moved; done; mv policy moved; true)";
  const Words state = { "sh", "-c", "cksum policy/* .aiignore mine.ignore ~/shared/*" };
  const std::string before = run (state).out;
  for (const Words &flags : { Words{ "broker" }, Words{ "broker", "--hide-home" }, Words{ "mount" },
                              Words{ "mount", "--hide-home" } })
    {
      REQUIRE_OR_SKIP (c3 (Words{ "run", "--backend", flags[0], "true" }).status == 0);
      const Outcome outcome = c3 (Words{ "run", "--write", path ("~/shared"), "--backend" } + flags
                                  + Words{ "--", "sh", "-c", script });
      EXPECT_EQ (outcome.out, "x\n" + read (".aiignore")) << flags[0] << outcome.err;
      EXPECT_EQ (run (state).out, before) << flags[0];
      EXPECT_FALSE (contains (outcome.err, "c3 access remove"));
    }

  EXPECT_EQ (c3 ({ "run", "--backend", "landlock", "true" }).status, 125);
  const std::string plan = c3 ({ "plan", "--backend", "landlock", "--json" }).out;
  EXPECT_NE (json_at (plan, "enforcement"), "full");
  for (const char *file : { "data/a", "policy/team.json" })
    EXPECT_TRUE (contains (plan, path (file)));
}

TEST_F (Runs, ALinkOnTheWayIsKeptOrListedAsAGap)
{
  outside ("mv policy ~/policy; ln -s ~/policy policy");
  start ({ "--hide-home" });
  expect ({ { true, "cat plain" },
            { false, "cat vault/a" },
            { false, "rm policy" },
            { false, "ln -sfn src policy" } });
  EXPECT_TRUE (contains (c3 ({ "plan", "--backend", "mount" }).out, "their targets are protected: policy."));
}

TEST_F (Runs, APersonsEditHoldsAtOnce)
{
  start ({ "--hide-home" });
  expect ({ { true, "cat plain" } });
  write ("~/shared/all.ignore", "plain\n");
  expect ({ { false, "sleep 0.01; cat plain" }, { true, "cat src/a.key" } });
}

TEST_F (Runs, AFolderIsJudgedAsOneBeforeItExists)
{
  outside ("git switch -qc logs; mkdir logs; echo a > logs/a; git add logs; git commit -qm logs; git switch "
           "-q main");
  write ("~/shared/all.ignore", "/lib/*\n!/lib/*/\n");
  expect ({ { true, "mkdir -p lib/a; mv lib/a lib/b" },
            { false, "touch lib/c" },
            { false, "mkdir lib/logs" },
            { true, "git switch -q logs; test -f logs/a; git switch -q main" } });
}

TEST_F (Runs, ACheckoutCannotLoosenThem)
{
  outside (R"(branch() { git switch -qc $1 main; sh -c "$2"; git commit -qam $1; }
              branch empty 'echo {} > policy/team.json; echo > .aiignore; echo > mine.ignore'
              branch negated 'echo "!data/a" >> .aiignore'
              branch broken 'echo { > policy/team.json'
              branch gone 'git rm -q policy/team.json .aiignore mine.ignore'
              branch dropped 'echo {} > .c3/config.json; echo > .aiignore'
              branch stricter 'echo plain >> .aiignore'; git switch -q main)");
  for (const std::string branch : { "empty", "negated", "broken", "gone", "dropped", "stricter" })
    expect ({ { true, "git switch -q " + branch + "; git diff --quiet; cat data/README.md" },
              { false, "cat " + secrets },
              { false, "echo x > .aiignore" },
              { branch != "stricter", "cat plain" } });
  const std::string said = finish ();
  for (const std::string file : { ".aiignore", "policy/team.json", "mine.ignore" })
    EXPECT_TRUE (contains (said, "git has changed the rules in " + file));
}

TEST_F (Runs, ARunMayCloneAProjectThatExtendsItsFiles)
{
  expect (
      { { true,
          "git clone -q . copy; cd copy; git diff --quiet; test -s policy/team.json; cd ..; rm -rf copy" } });
}

TEST_F (Runs, McpGuardsThemToo)
{
  outside (R"(git switch -qc empty; echo > .aiignore; git commit -qam empty
              git switch -qc bare main; echo {} > .c3/config.json; git commit -qam bare; git switch -q main)");
  const std::string before = read (".aiignore");
  Process server (c3_argv ({ "mcp" }), cwd, env);
  const std::pair<const char *, const char *> calls[] = {
    { R"("read_file", "arguments": {"path": "data/a"})", "in .aiignore, line 1" },
    { R"("write_file", "arguments": {"path": ".aiignore", "content": ""})", "takes rules from it" },
    { R"("shell", "arguments": {"command": "git switch -q empty"})", "before you write .aiignore" },
    { R"("shell", "arguments": {"command": "git switch -q bare"})", "before you write .c3/config.json" },
  };
  for (const auto &[call, answer] : calls)
    {
      server.send (R"({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": )"
                   + std::string (call) + "}}\n");
      EXPECT_TRUE (server.wait_for (answer, 10)) << server.seen.out;
    }
  EXPECT_FALSE (contains (server.finish ().out, "DUMMY"));
  EXPECT_EQ (read (".aiignore"), before);
  EXPECT_TRUE (contains (read (".c3/config.json"), "extends"));
}
