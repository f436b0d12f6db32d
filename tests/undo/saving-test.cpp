// What each surface puts into the undo store, and what it leaves out.
#include "undo/fixture.hpp"

class Saving : public UndoTest
{
protected:
  void set_limits (const std::string &members) const
  {
    write ("~/.c3/config.json", R"({"undo":{)" + members + "}}");
  }
};

TEST_F (Saving, HooksSaveWhatACommandReaches)
{
  write ("ignored.log", "not in git");
  write (".gitignore", read (".gitignore") + "*.log\n");
  const auto first = tree ();
  for (const char *command :
       { "rm -rf src docs *.log", "mv src lib", "cp -r src docs", "sed -i s/a/b/ README.md",
         "chmod -R go= src", "mkdir -p a/b/c && echo x >a/b/c/d", "ln -sf src README.md",
         "mv README.md docs/guide.md" })
    {
      session = command;
      EXPECT_EQ (agent (command), "") << command;
      EXPECT_TRUE (succeeds (undo ())) << command;
      ASSERT_TRUE (tree () == first) << command;
    }
}

TEST_F (Saving, AClientWithoutAHookAfterTheCallIsServedAtTheEndOfItsTurn)
{
  hook ("PreToolUse", "echo a >a; echo b >b");
  write ("a");
  write ("b");
  EXPECT_EQ (changes (), "created a; created b; ");
  hook ("Stop", "");
  write ("b", "mine");
  EXPECT_EQ (undo ().status, 1);
  EXPECT_TRUE (!exists ("a") && exists ("b"));
}

TEST_F (Saving, AHookInsideARunSavesWhatMountCannotSee)
{
  backend = "mount";
  REQUIRE_OR_SKIP (works (backend));
  write ("call", payload ("PreToolUse", "rm README.md"));
  ASSERT_TRUE (succeeds (inside (program + " hook claude <call && rm README.md && ! cat ~/.c3/undo/*/*")));
  EXPECT_EQ (changes (), "deleted README.md; ");
  EXPECT_TRUE (succeeds (undo ()));
  EXPECT_TRUE (exists ("README.md"));
}

TEST_F (Saving, McpToolsSaveToo)
{
  const auto first = tree ();
  Process server (c3_argv ({ "mcp" }), cwd, env);
  server.send (R"({"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18",)"
               R"("capabilities":{},"clientInfo":{"name":"test","version":"1"}}})"
               "\n");
  int id = 0;
  for (const std::string call : { R"("write_file","arguments":{"path":"README.md","content":"new"})",
                                  R"("shell","arguments":{"command":"rm src/util.c"})" })
    {
      const std::string member = "\"id\":" + std::to_string (++id);
      server.send (R"({"jsonrpc":"2.0",)" + member + R"(,"method":"tools/call","params":{"name":)" + call
                   + "}}\n");
      ASSERT_TRUE (server.wait_for (member));
    }
  server.finish ();
  EXPECT_EQ (changes (), "modified README.md; deleted src/util.c; ");
  EXPECT_TRUE (succeeds (undo ()));
  EXPECT_TRUE (tree () == first);
}

TEST_F (Saving, NothingIsSavedForACallThatIsStopped)
{
  ASSERT_TRUE (succeeds (c3 ({ "locks", "acquire", "held", "--session", "other" })));
  for (const std::string stopped : { ".env", "held", "migrations/001.sql" })
    EXPECT_EQ (hook ("PreToolUse", "rm README.md; echo >" + stopped).status, 2) << stopped;
  EXPECT_EQ (whole_store (), "");
}

TEST_F (Saving, TheStoreNeverHoldsADeniedFile)
{
  write (".c3/config.json",
         R"({"access":{"deny":["secrets/**"],"mask":[{"glob":"masked.json","preset":"redact_secrets"}]}})");
  write ("masked.json", R"({"token":")" + secret + "\"}");
  hard_link ("second-name", ".env");
  for (const std::string command :
       { "echo >>second-name", "rm second-name", "echo >notes.txt", "rm masked.json", "rm -rf services",
         "mv services s", "git clean -fdx", "rm README.md" })
    {
      hook ("PreToolUse", command);
      inside (command, { "--mask", "--allow-read", ".env.local" });
    }
  inside ("rm .env.local", { "--allow-read", ".env.local" });
  EXPECT_EQ (changes (), "deleted README.md; ");
  EXPECT_FALSE (contains (whole_store (), secret));
}

TEST_F (Saving, NorOneThatWasDeniedAfterTheSession)
{
  agent ("echo " + secret + " >token.txt");
  write (".c3/config.json", R"({"access":{"deny":["token.txt"]}})");
  EXPECT_FALSE (contains (c3 ({ "changes", "--diff" }).out, secret));
  EXPECT_TRUE (contains (undo ().err, "a rule now denies the file"));
  EXPECT_FALSE (contains (whole_store (), secret));
}

TEST_F (Saving, DependencyAndBuildFoldersAreLeftOut)
{
  const auto fill = [this] {
    for (const char *name : { "node_modules/a/i.js", "src/__pycache__/a.pyc", "target/debug/a" })
      write (name);
  };
  const std::string command = "rm -rf node_modules src/__pycache__ target";
  fill ();
  agent (command);
  fill ();
  ASSERT_TRUE (succeeds (inside (command)));
  EXPECT_EQ (whole_store (), "");

  ASSERT_TRUE (succeeds (inside ("mkdir -p node_modules/a && touch node_modules/a/i.js out")));
  EXPECT_EQ (changes (), "created out; ");
  remove (store);

  write ("src/build/rules.c");
  write ("vendor/patched.c");
  ASSERT_TRUE (succeeds (outside ("git add vendor")));
  agent ("rm -r src/build vendor");
  EXPECT_EQ (changes (), "deleted src/build/rules.c; deleted vendor/patched.c; ");
}

TEST_F (Saving, ANestedRepositoryComesBackWithItsHistory)
{
  ASSERT_TRUE (succeeds (outside ("git init -q libs/one && cd libs/one && echo a >a && git add a && git -c "
                                  "user.name=A -c user.email=a@example.invalid commit -qm a")));
  ASSERT_TRUE (succeeds (inside ("git -C libs/one status; rm -rf libs")));
  EXPECT_TRUE (succeeds (undo ()));
  EXPECT_TRUE (succeeds (outside ("git -C libs/one fsck && git -C libs/one diff --exit-code HEAD")));
  EXPECT_TRUE (exists ("libs/one/.git/HEAD"));
}

TEST_F (Saving, WhatGitHoldsIsNotCopied)
{
  write ("large", noise (400000));
  ASSERT_TRUE (succeeds (outside ("git add large && git commit -qm large && git gc -q")));
  agent ("rm large");
  EXPECT_LT (whole_store ().size (), 1000U);
  ASSERT_TRUE (succeeds (outside ("git commit -qam gone")));
  EXPECT_TRUE (succeeds (undo ()));
  EXPECT_TRUE (read ("large") == noise (400000));
}

TEST_F (Saving, NorWhatTheBranchOfAWorktreeHolds)
{
  ASSERT_TRUE (succeeds (outside ("git worktree add -q ~/second")));
  project = cwd = path ("~/second");
  write ("~/second/src/large", noise (400000));
  ASSERT_TRUE (succeeds (outside ("git add src && git commit -qm large")));
  agent ("rm src/large");
  EXPECT_LT (whole_store ().size (), 1000U);
  EXPECT_TRUE (succeeds (undo ()));
  EXPECT_TRUE (read ("~/second/src/large") == noise (400000));
}

TEST_F (Saving, ARunsOwnFileIsNotCopiedButAnEditToItIs)
{
  // The files are closed long before the broker may note them, so that it can go by their times later.
  const std::string script = "exec 3<>own 4<>edited; echo run >&3; echo run >&4; sleep 0.1; exec 3>&- 4>&-;"
                             "echo made; cat; rm own edited";
  Process running (launcher () + Words{ "sh", "-c", script }, cwd, env);
  ASSERT_TRUE (running.wait_for ("made"));
  ASSERT_TRUE (eventually ([&] {
    const std::string journal = read (stored (".journal"));
    return journal.find ("\nA\t") != journal.rfind ("\nA\t");
  }));
  const auto written_at = std::filesystem::last_write_time (path ("edited"));
  write ("edited", "you\n");
  std::filesystem::last_write_time (path ("edited"), written_at);
  EXPECT_TRUE (succeeds (running.finish ()));

  EXPECT_EQ (read (stored (".data")), "you\n");
  undo ();
  EXPECT_EQ (read ("edited"), "you\n");
  EXPECT_FALSE (exists ("own"));
}

TEST_F (Saving, TheOldestSessionsMakeRoom)
{
  set_limits (R"("max_mb":1,"max_days":2)");
  for (const char *name : { "a", "b", "c" })
    {
      write (session = name, noise (400000));
      EXPECT_EQ (agent ("rm " + session), "");
    }
  EXPECT_EQ (changes (), "deleted b; deleted c; ");
  ASSERT_TRUE (succeeds (outside ("touch -d '3 days ago' " + store + "*")));
  EXPECT_EQ (changes (), "");
  EXPECT_EQ (whole_store (), "");
}

TEST_F (Saving, ASessionThatFillsTheStoreCanBeUndone)
{
  set_limits (R"("max_mb":1)");
  write ("a", noise (900000));
  EXPECT_EQ (agent ("echo more >>a"), "");
  EXPECT_TRUE (succeeds (undo ()));
  EXPECT_TRUE (read ("a") == noise (900000));
  EXPECT_TRUE (succeeds (undo ()));
  EXPECT_TRUE (read ("a") == noise (900000) + "more\n");
}

TEST_F (Saving, AFailureWarnsAndTheChangeGoesOn)
{
  set_limits (R"("max_mb":1)");
  write ("a", noise (1500000));
  write ("b", noise (1500000));
  EXPECT_TRUE (contains (agent ("echo >a"), "undo.max_mb"));
  EXPECT_TRUE (contains (undo ().err, "was not saved"));
  const Outcome outcome = inside ("rm b");
  EXPECT_TRUE (succeeds (outcome));
  EXPECT_TRUE (contains (outcome.err, "b is not saved"));
}

TEST_F (Saving, ACommandThatDiscardsWorkAsksIfThatFails)
{
  write ("README.md", "my work");
  EXPECT_EQ (agent ("git reset -q --hard"), "");
  EXPECT_TRUE (succeeds (undo ()));
  EXPECT_EQ (read ("README.md"), "my work");

  remove ("~/.c3/undo");
  write ("~/.c3/undo", "no folder");
  const Outcome reply = hook ("PreToolUse", "git reset -q --hard");
  EXPECT_EQ (json_at (reply.out, "hookSpecificOutput.permissionDecision"), "ask");
  EXPECT_TRUE (contains (reply.out, "README.md"));
}

TEST_F (Saving, CanBeSwitchedOff)
{
  set_limits (R"("enabled":false)");
  EXPECT_EQ (agent ("echo >README.md"), "");
  EXPECT_TRUE (succeeds (inside ("rm README.md")));
  EXPECT_EQ (whole_store (), "");
}
