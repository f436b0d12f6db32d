// `c3 requests watch` on a terminal, and the calls that wait for it.
#include "support/scratch.hpp"

#include <csignal>
#include <memory>
#include <utility>

namespace
{
const std::string prompt = "[s]kip:";

class Watch : public ScratchTest
{
protected:
  Watch ()
  {
    write (".c3/config.json", R"({"access": {"confirm": ["deploy/**"]}, "locks": {"enabled": false}})");
    write ("deploy/a", "one\ntwo\n");
    write (".env", "TOKEN=C3DUMMY-long-enough\n");
  }

  std::unique_ptr<Process> watch (const Words &flags = {}) const
  {
    auto watcher = std::make_unique<Process> (c3_argv (Words{ "requests", "watch" } + flags), cwd, env,
                                              Attach::terminal);
    EXPECT_TRUE (watcher->wait_for ("Watching"));
    return watcher;
  }

  // Each starts a process that waits. The hook is OpenCode's, which cannot ask its user.
  std::string hook_line (const std::string &tool, const std::string &arguments,
                         const std::string &flag = "wait")
  {
    const std::string name = "payload" + std::to_string (n_payloads++);
    write (name, R"({"directory": )" + json_quote (cwd) + R"(, "input": {"tool": ")" + tool
                     + R"(", "sessionID": "one"}, "output": {"args": )" + arguments + "}}");
    return build_path ("c3") + " hook opencode " + flag + " < " + name;
  }

  Process hook (const std::string &tool, const std::string &arguments, const std::string &flag = "wait")
  {
    return { { "sh", "-c", hook_line (tool, arguments, flag) }, cwd, env };
  }

  Process put (const std::string &name, const std::string &content = "new\n")
  {
    return hook ("write",
                 R"({"filePath": )" + json_quote (name) + R"(, "content": )" + json_quote (content) + "}");
  }

  Process inside (const std::string &script) const
  {
    return { c3_argv ({ "run", "--backend", "broker", "--", "sh", "-c", script }), cwd, env };
  }

  // Returns what was shown up to the question.
  static std::string answer (Process &watcher, const std::string &keys)
  {
    EXPECT_TRUE (watcher.wait_for (prompt)) << watcher.seen.out;
    std::string shown = std::exchange (watcher.seen.out, "");
    watcher.send (keys);
    return shown;
  }

  std::string first_id () const
  {
    return json_at (c3 ({ "requests", "list", "--json" }).out, "requests.0.id");
  }

  int n_payloads = 0;
};

using WatchARun = Watch;
}

TEST_F (Watch, IsForAPerson)
{
  EXPECT_EQ (c3 ({ "requests", "watch" }, "y\n").status, 1);
  EXPECT_EQ (c3 ({ "access", "check", "--command", "c3 requests watch --wait 1m" }).status, 1);
  EXPECT_TRUE (
      contains (c3_on_terminal ({ "requests", "watch", "--wait", "1h" }).out, "at most ten minutes"));
}

TEST_F (Watch, AHookWaitsWhileThePersonSeesTheChange)
{
  const auto watcher = watch ();
  Process edit = hook ("edit", R"({"filePath": "deploy/a", "oldString": "two", "newString": "unstored"})");
  const std::string shown = answer (*watcher, "y\n");
  EXPECT_EQ (edit.finish ().status, 0);
  for (const std::string &part :
       Words{ "|  one", "| -two", "| +unstored", "write " + path ("deploy/a"), "deploy/**" })
    EXPECT_TRUE (contains (shown, part));

  Process command = hook ("bash", R"({"command": "echo unstored > deploy/b"})");
  EXPECT_TRUE (contains (answer (*watcher, "n\n"), "$ echo unstored > deploy/b"));
  EXPECT_TRUE (contains (command.finish ().err, "The user has denied this"));

  EXPECT_EQ (run ({ "grep", "-r", "unstored", path ("~/.c3") }).out, "");
  const std::string log = c3 ({ "audit", "--json" }).out;
  EXPECT_TRUE (contains (log, R"("op":"approve")"));
  EXPECT_TRUE (contains (log, R"("op":"deny")"));
  EXPECT_EQ (lines_of (c3 ({ "audit", "--json", "--verdict", "deny" }).out).size (), 1U);
  watcher->send ("\x03");
  EXPECT_EQ (watcher->finish ().status, 0);
  EXPECT_EQ (list ("~/.c3/requests"), Words{ "requests.json" });
}

TEST_F (Watch, AfterAYesTheCallIsJudgedAfresh)
{
  const auto watcher = watch ();
  Process call = put ("deploy/a");
  ASSERT_TRUE (watcher->wait_for (prompt));
  remove ("deploy/a");
  symlink ("deploy/a", "../.env");
  answer (*watcher, "y\n");
  EXPECT_TRUE (contains (call.finish ().err, "[c3-access:denied]"));
}

TEST_F (Watch, WhatWaitsAlreadyIsShownAndEarlierKeysDoNotAnswer)
{
  EXPECT_EQ (put ("deploy/a").finish ().status, 2);
  Process watcher ({ "sh", "-c", "read line; exec \"$0\" requests watch", build_path ("c3") }, cwd, env,
                   Attach::terminal);
  watcher.send ("start\ny\ny");
  EXPECT_TRUE (contains (answer (watcher, "\n"), path ("deploy/a")));
  answer (watcher, "s\n");
  EXPECT_TRUE (contains (put ("deploy/a").finish ().err, "c3 requests approve"));
}

TEST_F (Watch, AQuestionThatNoCallWaitsForSaysWhatIsBehindIt)
{
  put ("deploy/a").finish ();
  const auto watcher = watch ();
  answer (*watcher, "");
  Process call = put ("deploy/b");
  ASSERT_TRUE (watcher->wait_for ("waiting with another question"));
  EXPECT_FALSE (contains (answer (*watcher, "s\n"), "deploy/b"));
  EXPECT_TRUE (contains (answer (*watcher, "y\n"), "deploy/b"));
  EXPECT_EQ (call.finish ().status, 0);
}

TEST_F (Watch, ACallWithoutAPreviewDoesNotPassForTheOneBefore)
{
  const auto watcher = watch ();
  const Process first = put ("deploy/a", "harmless\n");
  EXPECT_TRUE (contains (answer (*watcher, ""), "| +harmless"));
  const Process second = hook ("write", R"({"filePath": "deploy/a"})");
  EXPECT_TRUE (watcher->wait_for ("replaced this request"));
}

TEST_F (Watch, AnEditOfARepetitiveFileIsShownInTime)
{
  const auto watcher = watch ();
  write ("deploy/a", std::string (1000000, 'a'));
  Process edit =
      hook ("edit", R"({"filePath": "deploy/a", "replaceAll": true, "newString": "", "oldString": ")"
                        + std::string (500000, 'a') + "\"}");
  answer (*watcher, "y\n");
  EXPECT_EQ (edit.finish ().status, 0);
}

TEST_F (Watch, AWatcherThatIsKilledLeavesTheCallRefused)
{
  const auto watcher = watch ();
  Process call = put ("deploy/a");
  ASSERT_TRUE (watcher->wait_for (prompt));
  kill (watcher->pid, SIGKILL);
  EXPECT_TRUE (contains (call.finish ().err, "c3 requests approve"));
}

TEST_F (Watch, WithoutAnAnswerTheCallIsRefusedAndTheQuestionStays)
{
  const auto watcher = watch ({ "--wait", "1s" });
  EXPECT_TRUE (contains (put ("deploy/a").finish ().err, "c3 requests approve"));
  ASSERT_TRUE (watcher->wait_for ("stopped waiting"));
  answer (*watcher, "y\n");
  ASSERT_TRUE (watcher->wait_for ("try again"));
  EXPECT_EQ (put ("deploy/a").finish ().status, 0);
}

// Each case takes seconds, so they run side by side.
TEST_F (Watch, AStoppedWatcherAndAClientThatWouldGiveUpEndTheWaitInTime)
{
  const auto watcher = watch ({ "--wait", "10m" });
  Process released = hook ("write", R"({"filePath": "deploy/a"})", "");
  write ("cursor", R"({"cursor_version": "1", "hook_event_name": "preToolUse", "tool_name": "Write", )"
                   R"("tool_input": {"file_path": "deploy/b"}})");
  Process borrowed ({ "sh", "-c", "\"$0\" hook claude wait < cursor", build_path ("c3") }, cwd, env);

  write ("~/other/.keep");
  env["HOME"] = path ("~/other");
  const auto stopped = watch ({ "--wait", "10m" });
  Process patient = put ("deploy/a");
  ASSERT_TRUE (stopped->wait_for (prompt));
  kill (stopped->pid, SIGSTOP);
  for (Process *call : { &released, &borrowed, &patient })
    {
      const Outcome outcome = call->finish ();
      EXPECT_EQ (outcome.status, 2);
      EXPECT_TRUE (contains (outcome.err, "c3 requests approve"));
    }
}

TEST_F (Watch, AnAnswerFromElsewhereCounts)
{
  const auto first = watch ();
  const auto second = watch ();
  Process call = put ("deploy/a");
  answer (*first, "");
  ASSERT_TRUE (second->wait_for (prompt));
  EXPECT_EQ (c3_on_terminal ({ "requests", "approve", first_id () }).status, 0);
  EXPECT_EQ (call.finish ().status, 0);
  EXPECT_TRUE (first->wait_for ("approved elsewhere"));
  EXPECT_TRUE (second->wait_for ("approved elsewhere"));
}

TEST_F (Watch, ANoInOneWatcherCountsForAll)
{
  const auto first = watch ();
  const auto second = watch ();
  Process next = put ("deploy/b");
  answer (*first, "");
  answer (*second, "no\n");
  EXPECT_EQ (next.finish ().status, 2);
  EXPECT_TRUE (first->wait_for ("denied elsewhere"));
}

TEST_F (Watch, WhatIsShownStaysTextAndHoldsNoSecret)
{
  const auto watcher = watch ();
  Process odd = put ("deploy/\x1b[2J\xe2\x80\xae", "\x1b]0;title\a\r" + std::string (100000, '\n'));
  const std::string shown = answer (*watcher, "s\n");
  EXPECT_TRUE (contains (shown, R"(deploy/\x1b[2J\u202e)"));
  EXPECT_TRUE (contains (shown, R"(+\x1b]0;title\x07\r)"));
  EXPECT_TRUE (contains (shown, "too long to show"));
  EXPECT_LT (lines_of (shown).size (), 220U);
  EXPECT_EQ (odd.finish ().status, 2);

  Process set = hook ("bash", R"({"command": "c3 secrets set TOKEN=C3DUMMY-new"})");
  EXPECT_FALSE (contains (answer (*watcher, "n\n"), "C3DUMMY"));
}

TEST_F (WatchARun, ItDoesNotStartInside)
{
  const Outcome outcome = c3_on_terminal (
      { "run", "--", "sh", "-c", "$0 requests watch; C3_RUN= $0 requests watch", build_path ("c3") });
  EXPECT_TRUE (contains (outcome.out, "does not work inside"));
  EXPECT_FALSE (contains (outcome.out, "Watching"));
}

TEST_F (WatchARun, ASystemCallWaitsAndHoldsUpNoOther)
{
  const auto watcher = watch ();
  write ("draft", "moved\n");
  Process job = inside ("umask 077; mv draft deploy/a && touch deploy/new & read line; "
                        "echo x > b; mv b c; echo others; wait");
  ASSERT_TRUE (watcher->wait_for ("$ mv draft deploy/a"));
  job.send ("go\n");
  ASSERT_TRUE (job.wait_for ("others"));
  EXPECT_EQ (read ("deploy/a"), "one\ntwo\n");
  answer (*watcher, "y\n");
  answer (*watcher, "y\n");
  EXPECT_FALSE (contains (job.finish ().err, "refused"));
  EXPECT_EQ (read ("deploy/a"), "moved\n");
  EXPECT_EQ (run ({ "stat", "-c", "%a", "deploy/new" }).out, "600\n");
}

TEST_F (WatchARun, AYesCoversTheDraftThroughWhichAFileIsSaved)
{
  const auto watcher = watch ();
  Process job =
      inside ("cd deploy; echo > a; for f in a.tmp.42.9f3a1c2e a.18cc56902ae9.tmp; do echo $f > $f; "
              "mv $f a; done; echo > a.tmp.cc");
  answer (*watcher, "y\n");
  EXPECT_TRUE (contains (answer (*watcher, "n\n"), "create " + path ("deploy/a.tmp.cc")));
  job.finish ();
  EXPECT_EQ (read ("deploy/a"), "a.18cc56902ae9.tmp\n");
  EXPECT_EQ (list ("deploy"), Words{ "a" });
}

TEST_F (WatchARun, ANoOrASignalEndsTheWait)
{
  const auto watcher = watch ();
  Process denied = inside ("echo x > deploy/a");
  answer (*watcher, "n\n");
  EXPECT_TRUE (contains (denied.finish ().err, "Permission denied"));

  for (const char *script : { "exec touch deploy/b", "exec python3 -c 'open(\"deploy/b\", \"w\")'" })
    {
      Process job (c3_argv ({ "run", "--backend", "broker", "--", "sh", "-c", script }), cwd, env,
                   Attach::terminal);
      ASSERT_TRUE (watcher->wait_for (prompt));
      job.send ("\x03");
      EXPECT_EQ (job.finish ().status, 128 + SIGINT) << script;
      answer (*watcher, "y\n");
    }
  EXPECT_EQ (read ("deploy/a"), "one\ntwo\n");
  EXPECT_FALSE (exists ("deploy/b"));
}

TEST_F (WatchARun, AHookAndAnErrandWaitToo)
{
  const auto watcher = watch ();
  Process job =
      inside (hook_line ("write", R"({"filePath": "deploy/a", "content": "new\n"})")
              + " && echo new > deploy/a && " + build_path ("c3") + " secrets set KEY=C3DUMMY-another-one && "
              + build_path ("c3") + " secrets run -- printenv KEY");
  EXPECT_TRUE (contains (answer (*watcher, "y\n"), "| +new"));
  EXPECT_TRUE (contains (answer (*watcher, "y\n"), "KEY=..."));
  EXPECT_TRUE (contains (answer (*watcher, "y\n"), "printenv KEY"));
  const Outcome outcome = job.finish ();
  EXPECT_EQ (outcome.status, 0) << outcome.err;
  EXPECT_TRUE (contains (outcome.out, "c3mask"));
  EXPECT_EQ (read ("deploy/a"), "new\n");
}

TEST_F (WatchARun, AnErrandGivesItsReasonsEvenInAQuietRun)
{
  const auto watcher = watch ();
  Process job (c3_argv ({ "run", "--quiet", "--backend", "broker", "--", build_path ("c3"), "secrets", "run",
                          "--", "mkdir", path ("~/tool") }),
               cwd, env);
  answer (*watcher, "y\n");
  EXPECT_TRUE (contains (job.finish ().err, "--write "));
}

TEST_F (WatchARun, AnMcpToolWaitsToo)
{
  const auto watcher = watch ();
  Process server (c3_argv ({ "mcp" }), cwd, env);
  server.send (R"({"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25"}})"
               "\n"
               R"({"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"edit_file","arguments":)"
               R"({"path":"deploy/a","old_string":"two","new_string":"2"}}})"
               "\n");
  EXPECT_TRUE (contains (answer (*watcher, "y\n"), "| +2"));
  EXPECT_TRUE (server.wait_for ("Edited deploy/a")) << server.seen.out;
  EXPECT_EQ (read ("deploy/a"), "one\n2\n");
}

TEST_F (Watch, EndsWhenCtrlCDiscardsALineThatItIsAboutToRead)
{
  const std::string slowly =
      R"sh(exec strace -I4 -P "$(tty)" -e trace=read -e inject=read:delay_enter=300000 "$@")sh";
  // LeakSanitizer cannot work under a tracer.
  env["ASAN_OPTIONS"] = "detect_leaks=0";
  Process watcher (Words{ "sh", "-c", slowly, "sh" } + c3_argv ({ "requests", "watch" }), cwd, env,
                   Attach::terminal);
  ASSERT_TRUE (watcher.wait_for ("Watching"));
  watcher.send ("\n");
  ASSERT_TRUE (watcher.wait_for ("read(0"));
  watcher.send ("\003");
  EXPECT_EQ (watcher.finish (10).status, 0) << watcher.seen.out;
}
