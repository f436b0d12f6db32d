// The stage before a change and the stage after a call, on each surface.
#include "sandbox/fixture.hpp"

class Stages : public SandboxTest
{
protected:
  void SetUp () override
  {
    SandboxTest::SetUp ();
    REQUIRE_OR_SKIP (works ("broker"));
    write ("a", "old a");
    write ("b", "old b");
  }

  std::string staged (const Words &words) const
  {
    const Outcome outcome = run (Words{ build_path ("tests/gate/gate-staged") } + words);
    return outcome.out + outcome.err;
  }
};

TEST_F (Stages, SeeEachChangeOfACallThatGoesAhead)
{
  EXPECT_EQ (
      staged ({ "pass", "write", "a", "read", "b", "create", "c", "write", "/dev/null", "delete", "b" }),
      "before write a: old a\nbefore create c: (none)\nbefore delete b: old b\nallow -\n");
}

TEST_F (Stages, SeeNothingOfACallThatARuleAnApprovalOrALeaseStops)
{
  ASSERT_TRUE (succeeds (c3 ({ "access", "add", "asks", "--kind", "confirm" })));
  ASSERT_TRUE (succeeds (c3 ({ "locks", "acquire", "b", "--session", "other" })));
  for (const char *stopped : { ".env", "asks", "b" })
    EXPECT_EQ (staged ({ "pass", "write", "a", "write", stopped }), "deny -\n") << stopped;
}

TEST_F (Stages, AFailureWarnsAndTheChangeGoesOn)
{
  EXPECT_EQ (staged ({ "pass", "create", "unsavable", "write", "a" }),
             "before create unsavable: (none)\nbefore write a: old a\nallow Not saved.\n");
}

TEST_F (Stages, TheBrokerWaitsForTheStageBeforeItChangesAFile)
{
  EXPECT_EQ (
      staged ({ "run", "cat a >/dev/null; printf new >a; printf newer >a; rm b; (: >.env) 2>/dev/null" }),
      "before write a: old a\nbefore write a: new\nbefore delete b: old b\n");
  EXPECT_EQ (read ("a"), "newer");
}

TEST_F (Stages, AHookInsideARunReachesTheSupervisorsStage)
{
  write ("call", R"({"hook_event_name":"PreToolUse","session_id":"s","tool_name":"Write","cwd":)"
                     + json_quote (project) + R"(,"tool_input":{"file_path":"a"}})");
  EXPECT_EQ (staged ({ "run", build_path ("c3") + " hook claude <call" }), "before write a: old a\n");
}

TEST_F (Stages, AnMcpToolPassesBoth)
{
  EXPECT_TRUE (contains (staged ({ "tool", "write_file", R"({"path":"a","content":"new"})" }),
                         "before write a: old a\n"));
  EXPECT_TRUE (contains (staged ({ "tool", "read_file", R"({"path":"b"})" }), "OLD B"));
  EXPECT_TRUE (contains (staged ({ "tool", "shell", R"({"command":"cat a; echo; rm b"})" }), "NEW\n"));
  EXPECT_FALSE (exists ("b"));
}
