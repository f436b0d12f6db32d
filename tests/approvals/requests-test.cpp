// Approvals from end to end, through the hook of OpenCode, which cannot ask its user.
#include "support/keyring.hpp"

#include <filesystem>
#include <set>

namespace
{
const std::string store = "~/.c3/requests/requests.json";
const std::string allowed;

std::string
id_in (const std::string &refusal)
{
  const std::string command = "`c3 requests approve ";
  const size_t at = refusal.find (command);
  EXPECT_NE (at, std::string::npos) << refusal;
  return at != std::string::npos ? refusal.substr (at + command.size (), 8) : "(none)";
}
}

class Requests : public ScratchTest
{
protected:
  Requests ()
  {
    write (".c3/config.json", R"({"access": {"confirm": ["deploy/**"]}, "locks": {"enabled": false}})");
    write ("deploy/a");
    write ("deploy/b");
  }

  std::string payload (const std::string &name, const std::string &tool = "write") const
  {
    return R"({"directory": )" + json_quote (cwd) + R"(, "input": {"tool": ")" + tool + R"(", "sessionID": )"
           + json_quote (session) + R"(}, "output": {"args": {"filePath": )" + json_quote (name) + "}}}";
  }

  // These give what the model is told, which is nothing when the call may go ahead.
  static std::string refusal_in (const Outcome &outcome)
  {
    EXPECT_EQ (outcome.status, outcome.err.empty () ? 0 : 2) << outcome.err;
    return outcome.err;
  }

  std::string edit (const std::string &name) const
  {
    return refusal_in (c3 ({ "hook", "opencode" }, payload (name)));
  }

  std::string look (const std::string &name) const
  {
    return refusal_in (c3 ({ "hook", "opencode" }, payload (name, "read")));
  }

  std::string shell (const std::string &command) const
  {
    return refusal_in (
        c3 ({ "hook", "codex" }, R"({"hook_event_name": "PreToolUse", "tool_name": "Bash", "cwd": )"
                                     + json_quote (cwd) + R"(, "session_id": )" + json_quote (session)
                                     + R"(, "tool_input": {"command": )" + json_quote (command) + "}}"));
  }

  // See caller.c.
  std::string pass (Words accesses, const std::string &call = "") const
  {
    accesses.insert (accesses.begin (), { build_path ("tests/approvals/approvals-caller"), session, call });
    const Outcome outcome = run (accesses);
    EXPECT_EQ (outcome.status, 0) << outcome.err;
    return outcome.out;
  }

  void approve (const std::string &id) const
  {
    const Outcome outcome = c3_on_terminal ({ "requests", "approve", id });
    ASSERT_EQ (outcome.status, 0) << outcome.out;
  }

  std::string listed (const std::string &path) const
  {
    return json_at (c3 ({ "requests", "list", "--json" }).out, "requests." + path);
  }

  // As if the clock had moved on.
  void pass_time (int seconds) const
  {
    const std::string filter = ".requests[] |= (.changed_at -= $s | .expires_at -= $s)";
    const Outcome aged = run ({ "jq", "--argjson", "s", std::to_string (seconds), filter, path (store) });
    ASSERT_EQ (aged.status, 0) << aged.err;
    write (store, aged.out);
  }

  std::string session = "one";
};

TEST_F (Requests, ARefusalCarriesAnIdThatAPersonApproves)
{
  EXPECT_EQ (c3 ({ "requests", "list" }).out, "No requests.\n");
  const std::string refusal = edit ("deploy/a");
  EXPECT_TRUE (contains (refusal, "[c3-access:confirm]"));
  const std::string id = id_in (refusal);
  EXPECT_EQ (id_in (edit ("deploy/a")), id);
  EXPECT_EQ (listed ("#"), "1");
  EXPECT_EQ (listed ("0.state"), "waiting");
  EXPECT_EQ (listed ("0.client"), "opencode");
  EXPECT_EQ (listed ("0.questions.0.path"), path ("deploy/a"));
  EXPECT_TRUE (contains (c3 ({ "requests", "list" }).out, "write " + path ("deploy/a")));

  EXPECT_EQ (c3 ({ "requests", "approve", id }, "y\n").status, 1) << "no terminal";
  EXPECT_NE (edit ("deploy/a"), allowed);
  approve (id);
  EXPECT_EQ (edit ("deploy/a"), allowed);

  const Words log = lines_of (c3 ({ "audit", "--json", "--limit", "3" }).out);
  ASSERT_EQ (log.size (), 3U);
  EXPECT_EQ (json_at (log[1], "event"), "approval");
  EXPECT_EQ (json_at (log[1], "session"), session);
  EXPECT_EQ (json_at (log[1], "path"), path ("deploy/a"));
  EXPECT_EQ (json_at (log[2], "verdict"), "allow");
  EXPECT_EQ (json_at (log[2], "rule"), "deploy/**");

  using std::filesystem::perms;
  EXPECT_EQ (std::filesystem::status (path (store)).permissions (), perms::owner_read | perms::owner_write);
  EXPECT_TRUE (contains (edit (path (store)), "[c3-access:read_only]"));
}

TEST_F (Requests, AnApprovalCoversOneSessionAndOnePath)
{
  approve (id_in (edit ("deploy/a")));
  symlink ("alias", "deploy/a");
  EXPECT_EQ (edit ("alias"), allowed);
  EXPECT_EQ (pass ({ "delete", "deploy/a" }), allowed);
  EXPECT_NE (edit ("deploy/b"), allowed);
  EXPECT_NE (edit ("deploy/a2"), allowed);
  EXPECT_NE (pass ({ "write", "deploy/a", "write", "deploy/b" }), allowed);
  EXPECT_NE (pass ({ "delete", "deploy" }), allowed);
  EXPECT_EQ (c3 ({ "access", "check", "--op", "write", "deploy/a" }).status, 3) << "a dry run is no session";

  session = "two";
  EXPECT_NE (edit ("deploy/a"), allowed);
}

TEST_F (Requests, AFileDoesNotStandForTheFolderThatHoldsIt)
{
  write ("tools/.mcp.json");
  approve (id_in (pass ({ "delete", "tools/.mcp.json" })));
  approve (id_in (pass ({ "delete", "tools" })));
  EXPECT_EQ (listed ("1.questions.0.type"), "tree");
  EXPECT_EQ (pass ({ "delete", "tools" }), allowed);
  EXPECT_EQ (edit ("tools/new/.mcp.json"), allowed);
  EXPECT_NE (edit (".mcp.json"), allowed);
}

TEST_F (Requests, LeaveToMakeAFolderIsNoLeaveToEmptyIt)
{
  approve (id_in (pass ({ "create", "deploy/new" })));
  write ("deploy/new/key");
  approve (id_in (pass ({ "delete", "deploy/new" })));
  EXPECT_EQ (pass ({ "delete", "deploy/new/key" }), allowed);
}

TEST_F (Requests, ASmallQuestionIsNotPassedOffAsAWiderOne)
{
  const std::string wide = id_in (shell ("rm -r deploy"));
  const std::string both = id_in (shell ("touch deploy/a deploy/b"));
  const std::string narrow = id_in (edit ("deploy/a"));
  EXPECT_EQ ((std::set<std::string>{ wide, both, narrow }.size ()), 3U);
  EXPECT_EQ (id_in (shell ("touch deploy/b deploy/a")), both);
  approve (narrow);
  EXPECT_NE (shell ("rm -r deploy"), allowed);
}

TEST_F (Requests, ShellCommandsAreApprovedByWhatTheyTouch)
{
  write ("tools/.mcp.json");
  write (".env.example");
  for (const char *command : { "mv tools old", "cp .env.example .env", "echo 'unclosed" })
    {
      approve (id_in (shell (command)));
      EXPECT_EQ (shell (command), allowed) << command;
    }
  EXPECT_TRUE (contains (shell ("echo x > .env"), "[c3-access:denied]"));
  EXPECT_TRUE (contains (shell ("echo 'also unclosed"), "[c3-access:confirm]"));
  write ("tools/.env");
  EXPECT_TRUE (contains (shell ("mv tools old"), "[c3-access:denied]"));
}

TEST_F (Requests, NoApprovalLiftsADeny)
{
  EXPECT_FALSE (contains (pass ({ "write", "deploy/a", "write", ".env" }), "requests approve"));
  EXPECT_EQ (listed ("#"), "0");

  approve (id_in (edit ("deploy/a")));
  write (".c3/config.json", R"({"access": {"confirm": ["deploy/**"], "read_only": ["deploy/**"]}})");
  EXPECT_TRUE (contains (edit ("deploy/a"), "[c3-access:read_only]"));
}

TEST_F (Requests, LeaveToReadIsNoLeaveToWrite)
{
  REQUIRE_OR_SKIP (Keyring::is_installed ());
  const Keyring keyring (*this);
  write (".env");
  ASSERT_EQ (keyring.disable ({ "**/.env*", "--ask" }).status, 0);
  approve (id_in (look (".env")));
  EXPECT_EQ (look (".env"), allowed);
  EXPECT_NE (edit (".env"), allowed);

  ASSERT_EQ (c3 ({ "access", "builtin", "enable", "**/.env*" }).status, 0);
  EXPECT_TRUE (contains (look (".env"), "[c3-access:denied]"));
}

TEST_F (Requests, ACallWithManyPathsIsOneRequestUpToAHundred)
{
  Words accesses;
  for (int i = 0; i < 101; i++)
    accesses.insert (accesses.end (), { "create", "deploy/f" + std::to_string (i) });
  approve (id_in (pass (accesses)));
  EXPECT_EQ (listed ("0.questions.#"), "100");
  approve (id_in (pass (accesses)));
  EXPECT_EQ (listed ("1.questions.#"), "1");
  EXPECT_EQ (pass (accesses), allowed);
}

TEST_F (Requests, ACommandNotUnderstoodIsApprovedAloneAndNeverStored)
{
  const std::string command = "login hunter2 'unclosed";
  const std::string id = id_in (pass ({}, command));
  EXPECT_EQ (id_in (pass ({}, command)), id);
  approve (id);
  EXPECT_EQ (pass ({}, command), allowed);
  const std::string record = c3 ({ "audit", "--json", "--limit", "1" }).out;
  EXPECT_EQ (json_at (record, "verdict") + " " + json_at (record, "detail"), "allow approved");
  EXPECT_NE (pass ({}, "login hunter3 'unclosed"), allowed);
  EXPECT_TRUE (contains (pass ({}), "cannot ask the user")) << "nothing tells this call from another";
  EXPECT_EQ (run ({ "grep", "-r", "hunter", path ("~/.c3") }).status, 1);

  cwd = path ("deploy");
  EXPECT_NE (pass ({}, command), allowed);
}

TEST_F (Requests, AnApprovalLastsTenMinutesAndARequestAnHour)
{
  const std::string first = id_in (edit ("deploy/a"));
  pass_time (3500);
  approve (first);
  pass_time (570);
  EXPECT_EQ (edit ("deploy/a"), allowed);
  pass_time (30);
  const std::string second = id_in (edit ("deploy/a"));
  EXPECT_NE (second, first);
  EXPECT_FALSE (contains (read (store), first));

  pass_time (3600);
  const Outcome late = c3_on_terminal ({ "requests", "approve", second });
  EXPECT_EQ (late.status, 1);
  EXPECT_TRUE (contains (late.out, "may have expired"));

  approve (id_in (edit ("deploy/a")));
  pass_time (-3600);
  EXPECT_NE (edit ("deploy/a"), allowed) << "the clock was set back";
}

TEST_F (Requests, DenyTellsTheModelAndTakesAnApprovalBack)
{
  const std::string id = id_in (edit ("deploy/a"));
  approve (id);
  EXPECT_EQ (json_at (c3 ({ "requests", "deny", id, "--json" }).out, "state"), "denied");
  EXPECT_EQ (json_at (c3 ({ "audit", "--json", "--limit", "1" }).out, "op"), "deny");
  EXPECT_TRUE (contains (edit ("deploy/a"), "The user has denied this"));
  EXPECT_EQ (listed ("#"), "1");
  EXPECT_EQ (c3 ({ "requests", "deny", "../nothing" }).status, 1);

  approve (id);
  EXPECT_EQ (edit ("deploy/a"), allowed);
}

TEST_F (Requests, AClientThatCanAskFilesNothingButHonoursAnApproval)
{
  const std::string call = R"({"hook_event_name": "PreToolUse", "session_id": "one", "cwd": )"
                           + json_quote (cwd)
                           + R"(, "tool_name": "Write", "tool_input": {"file_path": "deploy/a"}})";
  EXPECT_EQ (json_at (c3 ({ "hook", "claude" }, call).out, "hookSpecificOutput.permissionDecision"), "ask");
  EXPECT_FALSE (exists (store));
  approve (id_in (edit ("deploy/a")));
  EXPECT_EQ (c3 ({ "hook", "claude" }, call).out, "");
}

TEST_F (Requests, CallersWithoutASessionShareNothing)
{
  session = "";
  write ("call.json", payload ("deploy/a"));
  const char *agent =
      "import subprocess, sys\n"
      "for line in sys.stdin:\n"
      "    hook = subprocess.run([sys.argv[1], 'hook', 'opencode'], input=open('call.json').read(),\n"
      "                          text=True, capture_output=True)\n"
      "    print(line.strip(), 'refused' if hook.stdout + hook.stderr else 'passed', flush=True)";
  Process first ({ "python3", "-c", agent, build_path ("c3") }, cwd, env);
  first.send ("before\n");
  ASSERT_TRUE (first.wait_for ("before refused"));
  approve (listed ("0.id"));
  EXPECT_EQ (run ({ "python3", "-c", agent, build_path ("c3") }, "other\n").out, "other refused\n");
  first.send ("after\n");
  EXPECT_TRUE (contains (first.finish ().out, "after passed"));
}

TEST_F (Requests, AnyNameIsKeptExactlyAndShownSafely)
{
  approve (id_in (pass ({ "write", "deploy/\xff\033[2J%41" })));
  EXPECT_EQ (pass ({ "write", "deploy/\xff\033[2J%41" }), allowed);
  for (const char *other : { "deploy/\xfe\033[2J%41", "deploy/\xff\033[2JA", "deploy/\\xff\033[2J%41" })
    EXPECT_NE (pass ({ "write", other }), allowed);
  EXPECT_TRUE (contains (c3 ({ "requests", "list" }).out, R"(deploy/\xff\x1b[2J%41)"));
}

TEST_F (Requests, AnUnwritableLogStopsApproveButNotDeny)
{
  const std::string id = id_in (edit ("deploy/a"));
  remove ("~/.c3/audit");
  write ("~/.c3/audit");
  EXPECT_EQ (c3_on_terminal ({ "requests", "approve", id }).status, 2);
  EXPECT_EQ (listed ("0.state"), "waiting");
  EXPECT_EQ (c3 ({ "requests", "deny", id }).status, 0);
  EXPECT_EQ (listed ("0.state"), "denied");
}

TEST_F (Requests, ADamagedStoreApprovesNothingAndIsReplaced)
{
  approve (id_in (edit ("deploy/a")));
  const std::string sound = read (store);
  for (const std::string &damaged :
       { sound.substr (0, sound.size () / 2), std::string (), sound + std::string (2 << 20, ' '),
         std::string (R"({"version": 1, "requests": [{"state": "approved"}]})") })
    {
      write (store, damaged);
      EXPECT_TRUE (contains (c3 ({ "requests", "list" }).err, "requests.json is damaged"));
      const std::string id = id_in (edit ("deploy/a"));
      EXPECT_EQ (listed ("0.id"), id);
    }
}

TEST_F (Requests, ANewerOrUnwritableStoreRefusesWithTheCause)
{
  write (store, R"({"version": 2})");
  EXPECT_TRUE (contains (edit ("deploy/a"), "written by a newer c3"));
  EXPECT_EQ (read (store), R"({"version": 2})");

  remove ("~/.c3/requests");
  write ("~/.c3/requests");
  EXPECT_TRUE (contains (edit ("deploy/a"), "could not file a request for approval"));
}

TEST_F (Requests, AFloodPushesOutOnlyItsOwnWaitingRequests)
{
  const std::string patient = id_in (edit ("deploy/a"));
  session = "flood";
  approve (id_in (edit ("deploy/a")));
  edit ("deploy/b");
  const char *fill = R"(.requests += [range(197) as $i | .requests[2] | .id = "\($i)old"])";
  write (store, run ({ "jq", fill, path (store) }).out);
  ASSERT_EQ (listed ("#"), "200");

  const std::string newest = id_in (edit ("deploy/c"));
  EXPECT_EQ (listed ("#"), "200");
  EXPECT_EQ (listed ("0.id"), patient);
  EXPECT_EQ (listed ("1.state"), "approved");
  EXPECT_EQ (listed ("199.id"), newest);
}

TEST_F (Requests, HooksAtOnceLoseAndRepeatNoRequest)
{
  std::vector<std::unique_ptr<Process>> hooks;
  for (int i = 0; i < 8; i++)
    {
      write ("call" + std::to_string (i), payload ("deploy/f" + std::to_string (i / 2)));
      hooks.push_back (std::make_unique<Process> (
          Words{ "sh", "-c", "exec \"$0\" hook opencode <call" + std::to_string (i), build_path ("c3") }, cwd,
          env));
    }
  std::set<std::string> ids;
  for (const auto &hook : hooks)
    ids.insert (id_in (refusal_in (hook->finish ())));
  EXPECT_EQ (ids.size (), 4U);
  EXPECT_EQ (listed ("#"), "4");
}
