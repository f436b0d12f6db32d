// The functions of `c3 shell-init` in real shells, and the offer of `c3 init`.
#include "fixture.hpp"

namespace
{
class ShellInit : public SandboxTest, public testing::WithParamInterface<std::string>
{
protected:
  void SetUp () override
  {
    SandboxTest::SetUp ();
    static const bool runs = c3 ({ "run", "--", "true" }).status == 0;
    REQUIRE_OR_SKIP (runs);
    for (const std::string name : { "claude", "codex", "gemini", "qwen", "copilot", "opencode" })
      {
        write (top + "/bin/" + name, "#!/bin/sh\nprintf '<%s>' $GEMINI_SANDBOX $QWEN_SANDBOX \"$@\"; echo\n"
                                     "cat .env 2>/dev/null; exit 7\n");
        std::filesystem::permissions (top + "/bin/" + name, std::filesystem::perms::owner_all);
      }
    env["PATH"] = top + "/bin:" + env["PATH"];
    env["SHELL"] = "/bin/" + shell;
    write (top + "/functions", c3 ({ "shell-init", shell }).out);
  }

  Words loaded (const std::string &script) const
  {
    return { shell, "-c", "source " + top + "/functions\n" + script };
  }

  const std::string shell = GetParam ();
  const std::string start_up = shell == "fish" ? "~/.config/fish/config.fish" : "~/." + shell + "rc";
};
FOR_BACKENDS (ShellInit, "bash", "zsh", "fish");

TEST_P (ShellInit, EachClientIsConfinedWithItsOwnSandboxOff)
{
  const Outcome outcome =
      run (loaded ("claude -p 'a  b' '' '*'; codex exec; gemini; qwen; copilot; opencode run"));
  EXPECT_EQ (outcome.out, "<--settings><{\"sandbox\":{\"enabled\":false}}><-p><a  b><><*>\n"
                          "<-c><sandbox_mode=danger-full-access><exec>\n"
                          "<false>\n<false>\n<--no-sandbox>\n<run>\n");
  EXPECT_EQ (outcome.status, 7) << outcome.err;
  EXPECT_EQ (run (loaded ("claude logs a; claude")).out,
             "<logs><a>\n<--settings><{\"sandbox\":{\"enabled\":false}}>\n");
  EXPECT_TRUE (contains (run (loaded ("command claude")).out, secret));
}

TEST_P (ShellInit, InsideARunNoSecondOneIsStarted)
{
  const Outcome outcome = c3 (Words{ "run", "--quiet", "--" } + loaded ("gemini 'a b'"));
  EXPECT_EQ (outcome.out, "<false><a b>\n");
  EXPECT_EQ (outcome.status, 7) << outcome.err;
}

TEST_P (ShellInit, AStaleVariableIsNotTakenForARun)
{
  if (contains (read ("/proc/self/status"), "NoNewPrivs:\t1"))
    GTEST_SKIP () << "the tests themselves look confined";
  env["C3_RUN"] = "0123456789abcdef";
  EXPECT_EQ (run (loaded ("opencode a")).out, "<a>\n");
}

TEST_P (ShellInit, AnOddPathToTheProgramStaysOneWord)
{
  const std::string odd = top + "/it's $a \\\\ (b)/c3";
  folder (std::filesystem::path (odd).parent_path ());
  std::filesystem::copy (program, odd);
  write (top + "/functions", run ({ odd, "shell-init", shell }).out);
  EXPECT_EQ (run (loaded ("opencode a")).out, "<a>\n");
}

TEST_P (ShellInit, AnAliasThatGoesAroundTheFunctionIsPointedOut)
{
  if (shell == "fish")
    return; // Its aliases are functions, which c3's replace.
  const Outcome outcome =
      run ({ shell, "-c", "alias claude=/opt/claude codex='codex -m a'; source " + top + "/functions" });
  EXPECT_EQ (outcome.err, "c3: your alias `claude` starts the client outside `c3 run`. Remove the alias.\n");
}

TEST_P (ShellInit, InitAddsTheLineOnlyWhenAPersonSaysSo)
{
  write (start_up, "# mine");
  EXPECT_TRUE (contains (c3_on_terminal ({ "init", "--yes", "claude" }, "y\n").out, "shell-init " + shell));
  EXPECT_TRUE (contains (c3 ({ "init", "claude" }).out, "shell-init " + shell));
  EXPECT_TRUE (contains (c3_on_terminal ({ "init", "claude" }, "n\n").out, "Add the line?"));
  EXPECT_EQ (read (start_up), "# mine");

  EXPECT_TRUE (succeeds (c3_on_terminal ({ "init", "claude" }, "y\n")));
  EXPECT_EQ (lines_of (read (start_up))[0], "# mine");
  const Outcome outcome = run ({ shell, "-c", "source " + path (start_up) + "; opencode a" });
  EXPECT_TRUE (contains (outcome.out, "<a>\nAPI_KEY=c3mask")) << outcome.err;
  EXPECT_FALSE (contains (c3 ({ "init", "claude" }).out, "shell-init"));
}

TEST_F (SandboxTest, ShellInitListsTheShellsThatItKnows)
{
  const Outcome outcome = c3 ({ "shell-init", "tcsh" });
  EXPECT_EQ (outcome.status, 2);
  EXPECT_EQ (outcome.out, "");
  EXPECT_TRUE (contains (outcome.err, "bash, zsh, fish"));
}
}
