// What a c3 that was built with -Dsandbox=disabled says about it.
#include "support/scratch.hpp"

using NoSandbox = ScratchTest;

TEST_F (NoSandbox, ACommandThatNeedsItNamesTheCauseAndStartsNothing)
{
  const struct
  {
    Words typed;
    int status;
  } cases[] = {
    { { "run", "--", "touch", "ran" }, 125 },
    { { "run", "--backend", "none", "--allow-unenforced", "--", "touch", "ran" }, 125 },
    { { "run", "touch", "ran", "--help" }, 125 },
    { { "plan", "--no-network" }, 2 },
    { { "shell-init", "bash" }, 2 },
    { { "mcp" }, 2 },
    { { "mcp", "reset" }, 2 },
  };
  for (const auto &c : cases)
    {
      const Outcome outcome = c3 (c.typed);
      EXPECT_EQ (outcome.status, c.status) << outcome.err;
      EXPECT_TRUE (contains (outcome.err, "`c3 " + c.typed[0] + "` needs the sandbox"));
      EXPECT_EQ (outcome.out, "");
    }
  EXPECT_FALSE (exists ("ran"));
  EXPECT_TRUE (contains (json_at (c3 ({ "plan", "--json" }).out, "error"), "-Dsandbox=disabled"));
}

TEST_F (NoSandbox, InitOffersNothingThatNeedsIt)
{
  const Outcome outcome = c3_on_terminal ({ "init", "claude" }, "y\ny\n");
  EXPECT_EQ (outcome.status, 0);
  EXPECT_FALSE (contains (outcome.out + outcome.err, "c3 run"));
  EXPECT_EQ (json_at (c3 ({ "init", "--yes", "--json" }).out, "masks"), "false");
  EXPECT_FALSE (exists ("~/.c3/config.json"));
}

TEST_F (NoSandbox, TheDoctorWarns)
{
  c3 ({ "init", "claude" });
  const Outcome outcome = c3 ({ "doctor" });
  EXPECT_EQ (outcome.status, 0) << outcome.out;
  EXPECT_TRUE (contains (outcome.out, "warn  sandbox      This c3 was built without its sandbox"));
}

TEST_F (NoSandbox, TheManualAndTheCompletionsSaySo)
{
  for (const std::string name : { "c3.1", "_c3", "c3.fish" })
    EXPECT_TRUE (contains (read (build_path ("packaging/" + name)), "built without its sandbox")) << name;
}
