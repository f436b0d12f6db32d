// Leases as agents meet them: through hooks, and from their shells.
#include "leases/fixture.hpp"

#include <fcntl.h>
#include <memory>
#include <sys/file.h>
#include <unistd.h>

using Gate = LeaseTest;

TEST_F (Gate, AnEditTakesALeaseUntilTheTurnEnds)
{
  EXPECT_EQ (edit ("one", "src/a.c"), allowed);
  EXPECT_EQ (edit ("one", "src/a.c"), allowed);
  const Outcome refused = hook (call ("two", "Edit", "src/a.c"));
  EXPECT_EQ (refused.status, 2);
  EXPECT_TRUE (contains (refused.err, "[c3-lock:held] src/a.c is held by claude (session one)"));
  EXPECT_EQ (tag_of (hook (call ("two", "Read", "src/a.c"))), allowed);
  EXPECT_EQ (json_at (c3 ({ "audit", "--json", "--verdict", "deny" }).out, "rule"), "lease:held");

  end_turn ("two");
  EXPECT_EQ (edit ("two", "src/a.c"), held);
  end_turn ("one");
  EXPECT_EQ (edit ("two", "src/a.c"), allowed);
  end_turn ("two");
  EXPECT_EQ (edit ("one", "src/a.c"), allowed) << "a lease that was given up is not stale";
}

TEST_F (Gate, ALeaseAskedForByNameOutlivesTheTurn)
{
  acquire ("one", { "src/a.c", "--intent", "why", "--ttl", "2h" });
  EXPECT_EQ (edit ("one", "src/a.c"), allowed);
  EXPECT_EQ (edit ("one", "src/b.c"), allowed);
  acquire ("one", { "src/b.c" });
  end_turn ("one");
  EXPECT_EQ (listed ("#"), "2");
  EXPECT_EQ (listed ("0.intent"), "why");
  EXPECT_GT (std::stoi (listed ("0.expires_in_s")), 7000);
}

TEST_F (Gate, TheTurnEndsInEveryProject)
{
  folder ("~/other/.c3");
  write ("module/.git/HEAD");
  for (const auto &name : { home + "/other/a.c", path ("module/a.c") })
    EXPECT_EQ (edit ("one", name), allowed);
  EXPECT_EQ (listed ("0.relpath"), "module/a.c") << "a repository without .c3/ goes with the project above";
  EXPECT_EQ (edit ("two", home + "/other/a.c"), held);
  cwd = top;
  end_turn ("one");
  for (const auto &name : { home + "/other/a.c", path ("module/a.c") })
    EXPECT_EQ (edit ("two", name), allowed);
  EXPECT_EQ (list ("~/.c3/run/turns").size (), 1U);
}

TEST_F (Gate, ShellCommandsHonourLeasesAndTakeNone)
{
  write ("vendor/lib/.git/HEAD");
  folder ("vendor/lib/.c3");
  write ("tools/.mcp.json");
  acquire ("one", { "src/a.c", "vendor/lib/z.c", "tools/run" });
  const struct
  {
    const char *command;
    std::string expected;
  } cases[] = {
    { "echo x > src/a.c", held },
    { "sed -i s/x/y/ src/*.c", held },
    { "cd src && rm a.c", held },
    { "mv src/b.c src/a.c", held },
    { "cp src/b.c SRC/A.c", held },
    { "rm -rf src", held },
    { "mv src old", held },
    { "rm -rf vendor", held },
    { "chmod -R u+w src", held },
    { "chmod u+w src", allowed },
    { "rm -rf tools", held }, // Though it also holds a file that asks.
    { "cat src/a.c > src/b.c", allowed },
    { "mkdir -p src && cp src/b.c src/c.c", allowed },
    { "c3 locks list", allowed },
    { "c3 locks release --session one", "[c3-access:denied]" },
    { "c3 locks force-release src/a.c", "[c3-access:denied]" },
  };
  for (const auto &c : cases)
    EXPECT_EQ (shell ("two", c.command), c.expected) << c.command;
  EXPECT_EQ (shell ("one", "rm -rf src; c3 locks release --session one"), allowed);
  EXPECT_EQ (listed ("#"), "2");
}

TEST_F (Gate, APatchGetsAllOfItsFilesOrNone)
{
  acquire ("one", { "src/b.c" });
  const std::string patch = event (
      "two",
      R"("hook_event_name":"PreToolUse","tool_name":"apply_patch","tool_input":{"command":)"
          + json_quote ("*** Begin Patch\n*** Add File: new.c\n+x\n*** Delete File: src/b.c\n*** End Patch\n")
          + "}");
  EXPECT_EQ (tag_of (c3 ({ "hook", "codex" }, patch)), held);
  EXPECT_EQ (listed ("#"), "1");
  locks ("one", { "release" });
  EXPECT_EQ (tag_of (c3 ({ "hook", "codex" }, patch)), allowed);
  EXPECT_EQ (listed ("#"), "2");
}

TEST_F (Gate, AHolderThatLostItsLeaseIsToldOnce)
{
  edit ("one", "src/a.c");
  ASSERT_EQ (force ("src/a.c").status, 0);
  EXPECT_EQ (edit ("one", "src/b.c"), allowed);
  EXPECT_EQ (edit ("one", "src/a.c"), stale);
  EXPECT_EQ (edit ("one", "src/a.c"), allowed);

  expire ("src/a.c");
  EXPECT_EQ (edit ("one", "src/a.c"), allowed) << "nobody took it meanwhile";
  expire ("src/a.c");
  EXPECT_EQ (edit ("two", "src/a.c"), allowed);
  EXPECT_EQ (shell ("one", "echo x > src/a.c"), stale);
  EXPECT_EQ (shell ("one", "echo x > src/a.c"), held);
}

TEST_F (Gate, ALeaseThatCannotBeSavedLetsTheWriteGoOn)
{
  acquire ("one", { "src/a.c" });
  const std::string before = read (state_file);
  const Words full_disk = { "-P", path (state_file + ".new"), "-e", "inject=write:error=ENOSPC" };
  const Outcome warned = traced (full_disk, { "hook", "claude" }, call ("two", "Write", "src/b.c"));
  EXPECT_EQ (warned.status, 0);
  EXPECT_TRUE (contains (warned.out + warned.err, "No space left"));
  EXPECT_EQ (tag_of (traced (full_disk, { "locks", "acquire", "src/b.c" })), unavailable);
  EXPECT_EQ (read (state_file), before);

  remove (".c3/locks.lock");
  folder (".c3/locks.lock");
  EXPECT_EQ (edit ("two", "src/b.c"), allowed);
  EXPECT_EQ (edit ("two", "src/a.c"), held) << "what is held still counts";
}

TEST_F (Gate, TheWaitForTheLockIsBounded)
{
  const int lock = open (path (".c3/locks.lock").c_str (), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  ASSERT_EQ (flock (lock, LOCK_EX), 0);
  EXPECT_EQ (edit ("one", "src/a.c"), unavailable);
  EXPECT_EQ (listed ("#"), "0") << "readers do not wait";
  close (lock);
}

// An agent: a shell under a client's name, which runs its script and then waits.
class Agents : public LeaseTest
{
protected:
  std::unique_ptr<Process> start (const std::string &client, const std::string &script)
  {
    if (!exists ("~/bin/" + client))
      symlink ("~/bin/" + client, "/bin/bash");
    auto agent = std::make_unique<Process> (
        Words{ path ("~/bin/" + client), "-c", script + "; echo status $?; read -r" }, cwd, env);
    EXPECT_TRUE (agent->wait_for ("status "));
    return agent;
  }

  // As clients run it: through a shell that ends with the call.
  std::string hooked (const std::string &session, const std::string &name) const
  {
    return "echo '" + call (session, "Write", name) + "' | sh -c 'timeout 60 $C3 hook claude || exit 2'";
  }
};

TEST_F (Agents, TwoWithoutASessionBlockEachOther)
{
  const auto first = start ("some-agent", hooked ("", "src/a.c") + " && " + hooked ("", "src/a.c"));
  EXPECT_TRUE (contains (first->seen.out, "status 0"));
  EXPECT_TRUE (contains (listed ("0.session_id"), "pid-" + std::to_string (first->pid) + "-"));
  EXPECT_TRUE (contains (start ("some-agent", hooked ("", "src/a.c"))->seen.out, held));
  first->finish ();
  EXPECT_TRUE (contains (start ("some-agent", hooked ("", "src/a.c"))->seen.out, "status 0"));
}

TEST_F (Agents, TheirShellSharesTheirLeasesWhichEndWhenTheyDie)
{
  const struct
  {
    const char *client;
    const char *variables;
  } cases[] = {
    { "claude", "CLAUDE_CODE_SESSION_ID=one" },
    { "codex", "CLAUDE_CODE_SESSION_ID=outer CODEX_SESSION_ID=one" },
    { "qwen", "QWEN_CODE_SESSION_ID=one" },
    { "copilot", "COPILOT_AGENT_SESSION_ID=one" },
    { "gemini", "CLAUDE_CODE_SESSION_ID=outer" },
    { "opencode", "" },
  };
  for (const auto &c : cases)
    {
      remove (state_file);
      const auto agent = start (c.client, hooked ("one", "src/a.c") + " && " + c.variables
                                              + " sh -c '$C3 locks acquire src/a.c src/b.c; exit $?' && "
                                              + hooked ("one", "src/b.c"));
      EXPECT_TRUE (contains (agent->seen.out, "status 0")) << c.client << agent->seen.err;
      EXPECT_EQ (listed ("1.agent_id"), c.client);
      EXPECT_EQ (edit ("two", "src/b.c"), held) << c.client;
      agent->finish ();
      EXPECT_EQ (listed ("#"), "0") << c.client;
    }
}

TEST_F (Agents, TwoSessionsOfOneProcessAreTwoHolders)
{
  EXPECT_TRUE (contains (
      start ("opencode", hooked ("one", "src/a.c") + "; " + hooked ("two", "src/a.c"))->seen.out, held));
}

TEST_F (Agents, TheEndOfAnUnknownProgramEndsNoSessionsLease)
{
  start ("some-wrapper", hooked ("one", "src/a.c"))->finish ();
  EXPECT_EQ (edit ("two", "src/a.c"), held);
}

// A supervisor keeps the leases of all that runs under it.
TEST_F (Gate, ARunIsOneHolder)
{
  acquire ("other", { "src/b.c" });
  write ("~/app/edit.json", call ("inner", "Write", "src/a.c"));
  write ("~/app/stop.json", event ("inner", R"("hook_event_name":"Stop")"));
  const std::string script =
      "c3=$0; $c3 hook claude <edit.json && $c3 locks acquire src/a.c src/c.c && echo own >src/a.c "
      "&& $c3 hook claude <stop.json && ! $c3 locks acquire src/b.c --session other; echo status $?; read -r "
      "go";
  Process inside (c3_argv ({ "run", "--backend", "none", "--", "sh", "-c", script, build_path ("c3") }), cwd,
                  env);
  ASSERT_TRUE (inside.wait_for ("status "));
  EXPECT_TRUE (contains (inside.seen.out, "status 0")) << inside.seen.err;
  EXPECT_EQ (edit ("two", "src/c.c"), held);
  inside.finish ();
  EXPECT_EQ (listed ("#"), "1");
}
