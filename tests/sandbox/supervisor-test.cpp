// The supervisor: a job that behaves as without c3, a tree that ends, and the gate for hooks inside.
#include "fixture.hpp"
#include "support/keyring.hpp"

#include <csignal>
#include <cstring>

namespace
{
class Job : public BackendTest
{
protected:
  // Leaves a process in a session of its own, which holds a lock for as long as it lives.
  const std::string with_daemon =
      "touch held; setsid flock held sh -c 'touch locked; exec sleep 600' >/dev/null 2>&1 &"
      "while [ ! -e locked ]; do sleep 0.01; done; echo ready;";

  bool daemon_ends () const
  {
    return eventually ([this] { return run ({ "flock", "-n", "held", "true" }).status == 0; });
  }

  std::string typed (const std::string &script) const
  {
    std::string line;
    for (const auto &word : launcher ({ "-q" }))
      line += "'" + word + "' ";
    return line + script;
  }
};
FOR_BACKENDS (Job, "mount_user", "broker", "none");

TEST_P (Job, TheStatusIsTheCommands)
{
  const Outcome piped = inside ("cat; echo problem >&2; exit 42", {}, "typed");
  EXPECT_EQ (piped.status, 42);
  EXPECT_EQ (piped.out, "typed");
  EXPECT_TRUE (contains (piped.err, "problem"));
  EXPECT_EQ (run (launcher () + Words{ "no-such-program" }).status, 127);
  EXPECT_TRUE (contains (run (launcher () + Words{ "ls -l" }).err, "Leave out the quotes"));
  EXPECT_EQ (run (launcher () + Words{ "./README.md" }).status, 126);
  EXPECT_EQ (run (Words{ "python3", "-c", "import subprocess, sys; print(subprocess.call(sys.argv[1:]))" }
                  + launcher () + Words{ "sh", "-c", "kill -USR1 $$" })
                 .out,
             "-" + std::to_string (SIGUSR1) + "\n");
  EXPECT_TRUE (contains (audit (), "exit 42"));
  EXPECT_FALSE (contains (audit (), "problem"));
}

TEST_P (Job, BlockedAndIgnoredSignalsAreInherited)
{
  const Words nohup = { "sh", "-c", "trap '' HUP; exec \"$@\" <&-", "sh" };
  const Words show = { "grep", "-E", "^Sig(Blk|Ign)", "/proc/self/status" };
  EXPECT_EQ (run (nohup + launcher () + show).out, run (nohup + show).out);
}

TEST_P (Job, ASignalToC3ReachesTheCommand)
{
  Process job (
      launcher ()
          + Words{ "sh", "-c",
                   "trap 'echo hung up' HUP; trap 'exit 9' TERM; echo ready; while :; do sleep 0.02; done" },
      cwd, env);
  ASSERT_TRUE (job.wait_for ("ready"));
  kill (job.pid, SIGHUP);
  EXPECT_TRUE (job.wait_for ("hung up"));
  kill (job.pid, SIGTERM);
  EXPECT_EQ (job.finish ().status, 9);
}

TEST_P (Job, TheTerminalBehavesAsWithoutC3)
{
  write ("job.py", R"(import os, signal, subprocess, sys
count = 0
def interrupted(*_):
    global count
    count += 1
    os.write(1, b"interrupted\n")
signal.signal(signal.SIGINT, interrupted)
signal.signal(signal.SIGWINCH, lambda *_: os.write(1, b"columns %d\n" % os.get_terminal_size().columns))
print("ready", os.ttyname(0) != "", flush=True)
for line in sys.stdin:
    if line == "resize\n":
        subprocess.run(["stty", "cols", "77"])
    else:
        sys.exit(f"got {line.strip()} after {count}")
)");
  env["PS1"] = "";
  Process shell ({ "bash", "--norc", "--noediting", "-i" }, cwd, env, Attach::terminal);
  const std::pair<std::string, const char *> steps[] = {
    { typed ("python3 job.py\n"), "ready True" },
    { "\x03", "interrupted" },
    { "resize\n", "columns 77" },
    { "\x1a", "Stopped" },
    { "echo stopped=$?\n", "stopped=148" },
    { "fg; echo status=$?\nthis\n", "got this after 1" },
    { "", "status=1" },
    { "for i in 1 2; do " + typed ("sh -c 'echo round$0; exec sleep 60' $i; done\n"), "round1" },
    { "\x03", "round1\r\n^C" },
    { "echo loop=$?\n", "loop=130" },
  };
  for (const auto &[keys, expected] : steps)
    {
      shell.send (keys);
      ASSERT_TRUE (shell.wait_for (expected)) << expected << " in:\n" << shell.seen.out;
    }
}

TEST_P (Job, TheTreeEndsWithTheCommand)
{
  EXPECT_TRUE (succeeds (inside (with_daemon + "mkdir -p $TMPDIR/a/b; chmod 0 $TMPDIR/a")));
  EXPECT_EQ (run ({ "flock", "-n", "held", "true" }).status, 0);
  EXPECT_EQ (list (top + "/tmp"), Words{});
  EXPECT_EQ (list ("~/.c3/run"), Words{});
}

TEST_P (Job, TheTreeEndsAtTheTimeoutEvenWhenStopped)
{
  const Outcome outcome =
      inside ("trap '' TERM;" + with_daemon + "kill -STOP $$; sleep 600", { "--timeout", "1" });
  EXPECT_EQ (outcome.status, 124);
  EXPECT_EQ (run ({ "flock", "-n", "held", "true" }).status, 0);
}

TEST_P (Job, TheTreeEndsWhenTheSupervisorIsKilledAndNothingIsLeft)
{
  const std::string status = outside ("git status --short --ignored").out;
  Process job (launcher () + Words{ "sh", "-c", with_daemon + "sleep 600" }, cwd, env);
  ASSERT_TRUE (job.wait_for ("ready"));
  ASSERT_EQ (run ({ "flock", "-n", "held", "true" }).status, 1);
  kill (-job.pid, SIGKILL);
  EXPECT_TRUE (daemon_ends ());
  EXPECT_EQ (outside ("rm held locked; git status --short --ignored").out, status);

  EXPECT_TRUE (succeeds (inside ("true")));
  EXPECT_EQ (list (top + "/tmp"), Words{});
  EXPECT_EQ (list ("~/.c3/run"), Words{});
}

template <typename Base> class WithHooks : public Base
{
protected:
  std::string call (const std::string &tool, const std::string &file,
                    const std::string &session = "claimed") const
  {
    return R"({"hook_event_name":"PreToolUse","session_id":")" + session + R"(","cwd":)"
           + json_quote (this->cwd) + R"(,"tool_name":")" + tool + R"(","tool_input":{"file_path":)"
           + json_quote (file) + "}}";
  }

  // A run that answers each line with the hook's reply and its status.
  std::unique_ptr<Process> start_hooks () const
  {
    const std::string script =
        "while read -r line; do printf %s \"$line\" | \"$0\" hook claude 2>&1; echo \"status $?.\"; done";
    return std::make_unique<Process> (this->launcher () + Words{ "sh", "-c", script, this->program },
                                      this->cwd, this->env);
  }

  static std::string ask (Process &hooks, const std::string &payload)
  {
    hooks.seen.out.clear ();
    hooks.send (payload + "\n");
    EXPECT_TRUE (hooks.wait_for ("status "));
    return hooks.seen.out;
  }
};
using Socket = WithHooks<SandboxTest>;
using Hooks = WithHooks<BackendTest>;
FOR_BACKENDS (Hooks, "mount_user", "broker");

TEST_P (Hooks, ReachTheAuditLogUnderTheRunsIdentity)
{
  const auto hooks = start_hooks ();
  EXPECT_TRUE (contains (ask (*hooks, call ("Read", "notes.txt")), "[c3-access:denied]"));
  EXPECT_EQ (ask (*hooks, call ("Read", "README.md")), "status 0.\n");
  EXPECT_TRUE (
      contains (hooks->finish ().err, "refused to read .env; to allow it: c3 access builtin disable"));

  const std::string record = audit ({ "--verdict", "deny" });
  EXPECT_EQ (json_at (record, "path"), path (".env"));
  EXPECT_EQ (json_at (record, "rule"), "**/.env*");
  EXPECT_EQ (json_at (record, "tool"), "Read");
  EXPECT_TRUE (contains (json_at (record, "session"), "pid-"));
}

TEST_P (Hooks, TakeAndHonourLeasesWhateverSessionTheyName)
{
  ASSERT_TRUE (
      succeeds (run (wrapper + Words{ program, "locks", "acquire", "src/util.c", "--session", "other" })));
  const auto hooks = start_hooks ();
  EXPECT_TRUE (contains (ask (*hooks, call ("Write", "src/util.c", "other")), "[c3-lock:held]"));
  EXPECT_EQ (ask (*hooks, call ("Write", "src/main.c")), "status 0.\n");
  EXPECT_TRUE (contains (c3 ({ "locks", "list" }).out, "src/main.c"));
  EXPECT_EQ (
      ask (*hooks, R"({"hook_event_name":"Stop","session_id":"other","cwd":)" + json_quote (cwd) + "}"),
      "status 0.\n");
  EXPECT_FALSE (contains (c3 ({ "locks", "list" }).out, "src/main.c"));
  EXPECT_TRUE (contains (c3 ({ "locks", "list" }).out, "src/util.c"));

  EXPECT_TRUE (
      contains (inside ("\"" + program + "\" locks acquire README.md && \"" + program + "\" locks list").out,
                "README.md"));
}

TEST_P (Hooks, TurnAQuestionIntoARequest)
{
  const auto hooks = start_hooks ();
  const std::string refusal = ask (*hooks, call ("Write", ".mcp.json"));
  const size_t start = refusal.find ("c3 requests approve ");
  ASSERT_NE (start, std::string::npos) << refusal;
  const std::string id = refusal.substr (start + 20, refusal.find ('`', start) - start - 20);
  Process person (wrapper + Words{ program, "requests", "approve", id }, cwd, env, Attach::terminal);
  person.send ("y\n");
  ASSERT_TRUE (succeeds (person.finish ()));
  EXPECT_EQ (ask (*hooks, call ("Write", ".mcp.json")), "status 0.\n");
  EXPECT_TRUE (contains (ask (*start_hooks (), call ("Write", ".mcp.json")), "c3 requests approve"));
}

TEST_P (Hooks, AbuseCostsOnlyItsOwnConnections)
{
  write ("abuse.py", read (source_path ("tests/sandbox/abuse.py")));
  const Outcome outcome =
      inside ("python3 abuse.py supervisor \"" + program + "\" hook claude", {}, call ("Read", ".env"));
  EXPECT_TRUE (contains (outcome.err, "[c3-access:denied]"));
  EXPECT_TRUE (contains (audit (), path (".env")));
}

TEST_F (Socket, TheSupervisorDecidesForItself)
{
  backend = "none";
  // With a home of its own making, a hook lacks the user's rules and has its own, but finds the same socket.
  write ("~/.c3/config.json", R"({"access":{"read_only":["README.md"]}})");
  write ("fake/.c3/config.json", R"({"access":{"deny":["guide.md"]}})");
  symlink ("fake/.c3/run", path ("~/.c3/run"));
  const std::string hook = "HOME=$PWD/fake \"" + program + "\" hook claude";
  EXPECT_TRUE (contains (inside (hook, {}, call ("Write", "README.md")).err, "[c3-access:read_only]"));
  EXPECT_TRUE (contains (inside (hook, {}, call ("Read", "docs/guide.md")).err, "[c3-access:denied]"));
  EXPECT_TRUE (contains (audit (), "docs/guide.md"));
  EXPECT_FALSE (contains (audit (), R"("rule":"guide.md")"));
}

TEST_F (Socket, NamingARunFromOutsideGainsNothing)
{
  backend = "none";
  Process job (launcher () + Words{ "sh", "-c", "echo $C3_RUN is the id; read line" }, cwd, env);
  ASSERT_TRUE (job.wait_for (" is the id"));
  ASSERT_TRUE (succeeds (c3 ({ "locks", "acquire", "README.md", "--session", "other" })));
  for (const std::string &id :
       { job.seen.out.substr (0, 16), std::string (16, '0'), std::string ("../../app/x") })
    {
      env["C3_RUN"] = id;
      EXPECT_TRUE (contains (c3 ({ "hook", "claude" }, call ("Read", ".env")).err, "[c3-access:denied]"));
      EXPECT_TRUE (contains (c3 ({ "hook", "claude" }, call ("Write", "README.md")).err, "[c3-lock:held]"));
    }
  EXPECT_EQ (lines_of (audit ({ "--session", "claimed" })).size (), 6U);
}

TEST_F (Socket, GetTheSecondKeyFromTheSupervisor)
{
  REQUIRE_OR_SKIP (works ("mount") && Keyring::is_installed ());
  const Keyring keyring (*this);
  const std::string script = "\"" + program + "\" hook claude && cat .env";
  write ("~/.c3/config.json", R"({"access":{"disable_builtin":["**/.env*"]}})");
  EXPECT_TRUE (contains (inside (script, {}, call ("Read", ".env")).err, "holds no attestation"));
  ASSERT_TRUE (succeeds (keyring.disable ({ "**/.env*" })));
  EXPECT_TRUE (contains (inside (script, {}, call ("Read", ".env")).out, secret));
  EXPECT_TRUE (contains (audit (), "builtin switched off"));
}

TEST_F (Socket, RealClaudeCodeRunsInside)
{
  const std::string installed = install_clients ({ "claude" });
  REQUIRE_OR_SKIP (!installed.empty () && works ("broker"));
  EXPECT_TRUE (succeeds (Process ({ "python3", "-B", source_path ("tests/sandbox/clients.py"), program,
                                    installed, "broker", "claude" },
                                  cwd, env)
                             .finish (300)));
}
}
