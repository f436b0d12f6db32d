// The `c3 secrets` commands inside a run.
#include "sandbox/fixture.hpp"

class Errands : public BackendTest
{
protected:
  // Returns what the command printed, and then its status.
  std::string step (const std::string &command)
  {
    if (shell == nullptr)
      shell = std::make_unique<Process> (launcher () + Words{ "sh" }, cwd, env);
    const size_t from = shell->seen.out.size ();
    const std::string mark = "end of step " + std::to_string (++n_steps);
    shell->send ("c3 () { " + program + " \"$@\"; }; (" + command + ") </dev/null 2>&1; echo status $? "
                 + mark + "\n");
    EXPECT_TRUE (shell->wait_for (mark)) << command << shell->seen.err;
    EXPECT_FALSE (contains (shell->seen.out, secret)) << command;
    return shell->seen.out.substr (from);
  }

  std::string requests () const { return run (wrapper + Words{ program, "requests", "list", "--json" }).out; }

  void approve (const std::string &refusal) const
  {
    const std::string id = refusal.substr (refusal.find ("requests approve ") + 17);
    Process person (wrapper + Words{ program, "requests", "approve", id.substr (0, id.find ('`')) }, cwd, env,
                    Attach::terminal);
    ASSERT_TRUE (succeeds (person.finish ()));
  }

  std::unique_ptr<Process> shell;
  int n_steps = 0;
};
FOR_BACKENDS (Errands, "broker", "mount", "broker_user");

TEST_P (Errands, ReportsNeedNoApprovalAndNoMasking)
{
  EXPECT_TRUE (contains (step ("cd src; c3 secrets show"), "API_KEY=c3mask"));
  EXPECT_TRUE (contains (step ("cd services/api; c3 secrets list --json .env"), R"("key":"SERVICE_TOKEN")"));
  write ("build/log", "oops C3DUMMY-api-key\n");
  const std::string found = step ("c3 secrets scan build");
  EXPECT_TRUE (contains (found, "API_KEY") && contains (found, "status 1")) << found;
  EXPECT_TRUE (contains (step ("c3 secrets show ~/.ssh/id_ed25519"), "status 1"));
  EXPECT_EQ (json_at (requests (), "requests"), "[]");
}

TEST_P (Errands, OnlyTheApprovedCommandGetsTheValues)
{
  const std::string command =
      "c3 secrets run -- sh -c 'echo \"$API_KEY\" >build/got; echo $API_KEY$MINE; exit 7'";
  const std::string refusal = step (command);
  ASSERT_TRUE (contains (refusal, "status 125"));
  EXPECT_FALSE (exists ("build/got"));
  EXPECT_TRUE (contains (json_at (requests (), "requests.0.questions.0.command"), "exit 7'"));

  approve (refusal);
  const std::string told = step ("export MINE=planted; " + command);
  EXPECT_TRUE (contains (told, "c3mask") && contains (told, "status 7")) << told;
  EXPECT_FALSE (contains (told, "planted"));
  EXPECT_EQ (read ("build/got"), "C3DUMMY-api-key\n");
  for (const std::string &other :
       { command + " x", "cd src; " + command, std::string ("c3 secrets run env") })
    EXPECT_TRUE (contains (step (other), "requests approve")) << other;
}

TEST_P (Errands, TheCommandIsConfinedAndOutOfTheRunsReach)
{
  write (".env", "API_KEY=C3DUMMY-errand-only\n");
  const std::string command = "c3 secrets run -- sh -c 'echo x >~/outside; cat .env >build/copy; "
                              "echo $API_KEY >$TMPDIR/scratch; exec 9>build/lock; flock 9; touch build/up; "
                              "exec sh -c \"sleep 100; :\" $API_KEY'";
  approve (step (command));
  step ("(" + command + " >/dev/null 2>&1 &); until [ -e build/up ]; do sleep 0.02; done; sleep 0.2");
  // Other suites run meanwhile, and have dummy secrets in their arguments.
  EXPECT_TRUE (contains (
      step ("grep -saho -e 'C3DUMMY-errand-onl[y]' -e 'C3_RU[N]=' /proc/[0-9]*/environ /proc/[0-9]*/cmdline"),
      "C3_RUN="));
  if (backend == "broker")
    {
      EXPECT_TRUE (
          contains (step ("cat $TMPDIR/../c3-*/scratch; grep -r DUMMY $TMPDIR/.."), "Permission denied"));
    }
  EXPECT_FALSE (exists ("~/outside"));
  EXPECT_TRUE (contains (read ("build/copy"), "API_KEY=c3mask"));

  shell->finish ();
  EXPECT_TRUE (succeeds (outside ("flock -w 20 build/lock true"))) << "it outlives the run";
  EXPECT_TRUE (eventually ([&] { return list (top + "/tmp").empty (); }));
}

TEST_P (Errands, AnApprovalIsForTheFileAndNotForALinkToIt)
{
  write ("~/vault/dev", "KEY=C3DUMMY-dev\n");
  symlink (".env.dev", path ("~/vault/dev"));
  write (".env.prod", "KEY=C3DUMMY-prod\n");
  const std::string command = "c3 secrets run --file build/now -- sh -c 'echo $KEY; echo $KEY >build/got'";
  approve (step ("ln -s ../.env.dev build/now; " + command));
  EXPECT_TRUE (contains (step (command), "status 0"));
  EXPECT_TRUE (contains (step ("ln -sfn ../.env.prod build/now; " + command), "requests approve"));
  EXPECT_EQ (read ("build/got"), "C3DUMMY-dev\n");
}

TEST_P (Errands, TheCommandReadsTheRunsScratchFilesAndCleansUpAfterASignal)
{
  const std::string command = program + " secrets run -- sh $TMPDIR/job";
  approve (
      step ("echo 'trap \"sleep 0.7; echo tidy; exit 4\" TERM; touch ~/.c3/$API_KEY; touch build/up; sleep "
            "9 & wait' >$TMPDIR/job; "
            + command));
  const std::string told = step (command + " & until [ -e build/up ]; do sleep 0.02; done; kill $!; wait $!");
  EXPECT_TRUE (contains (told, "tidy") && contains (told, "status 4")) << told;
  EXPECT_EQ (contains (told, "refused to create ~/.c3/c3mask"), backend != "mount") << told;
}

TEST_P (Errands, AReferenceReachesOnlyTheRunsVariables)
{
  env["OUTSIDE_TOKEN"] = "C3DUMMY-outside";
  write ("build/vars", "GOT=${OUTSIDE_TOKEN}${HOME}\n");
  const std::string command = "c3 secrets run --file build/vars -- sh -c 'echo $GOT >build/got'";
  approve (step (command));
  step (command);
  EXPECT_EQ (read ("build/got"), env["HOME"] + "\n");
}

TEST_P (Errands, AHookLeavesTheQuestionToTheErrand)
{
  const auto hook = [this] (const std::string &command) {
    write ("build/call", R"({"hook_event_name":"PreToolUse","tool_name":"Bash","cwd":)" + json_quote (cwd)
                             + R"(,"tool_input":{"command":)" + json_quote (command) + "}}");
    return step ("c3 hook claude <build/call");
  };
  EXPECT_EQ (hook ("c3 secrets set A=1").rfind ("status 0", 0), 0U);
  EXPECT_EQ (json_at (requests (), "requests"), "[]");
  EXPECT_TRUE (contains (hook ("c3 secrets set A=1; touch .mcp.json"), "requests approve"));
}

TEST_P (Errands, SettingAKeyAsksWithoutStoringTheValue)
{
  const std::string before = read (".env");
  const std::string refusal = step ("c3 secrets set HOOK=https://hooks.example:8443/made-up-token");
  EXPECT_EQ (read (".env"), before);
  if (backend == "mount")
    {
      EXPECT_TRUE (contains (refusal, "once the run has ended"));
      return;
    }
  EXPECT_TRUE (contains (requests (), "HOOK=https://hooks.example:8443/..."));
  approve (refusal);
  EXPECT_TRUE (
      contains (step ("c3 secrets set HOOK=https://hooks.example:8443/another"), "requests approve"));
  EXPECT_TRUE (contains (step ("c3 secrets set HOOK=https://hooks.example:8443/made-up-token"), "status 0"));
  EXPECT_EQ (read (".env"), before + "HOOK=https://hooks.example:8443/made-up-token\n");
  EXPECT_NE (outside ("grep -r made-up-token ~/.c3").status, 0);

  for (const char *file : { "~/other/.env", "~/plain", ".c3/config.json" })
    EXPECT_FALSE (contains (step (std::string ("c3 secrets set A=1 --file ") + file), "status 0")) << file;
  EXPECT_TRUE (contains (step ("c3 secrets set HOOK"), "terminal outside `c3 run`"));
}
