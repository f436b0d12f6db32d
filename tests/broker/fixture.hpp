#pragma once

#include "support/scratch.hpp"

#include <memory>

inline const std::string dummy_secret = "TOKEN=DUMMY\n";

// A command, and whether it is to succeed.
struct Step
{
  bool works;
  std::string command;
};

// One run with a shell in it, so that a test can act from outside between two commands.
class BrokerTest : public ScratchTest
{
protected:
  void SetUp () override
  {
    static const bool broker_works = c3 (brokered ({ "true" })).status == 0;
    REQUIRE_OR_SKIP (broker_works);
    write ("plain");
    write (".env", dummy_secret);
  }

  static Words brokered (const Words &command, Words flags = {})
  {
    flags.insert (flags.begin (), { "run", "--backend", "broker" });
    flags.emplace_back ("--");
    flags.insert (flags.end (), command.begin (), command.end ());
    return flags;
  }

  void start (const Words &flags = {}, Words launcher = {})
  {
    for (const std::string &word : c3_argv (brokered ({ "sh" }, flags)))
      launcher.push_back (word);
    shell = std::make_unique<Process> (launcher, cwd, env);
    inside ("true");
  }

  // Its output and errors are both in `out`.
  Outcome inside (const std::string &command)
  {
    if (shell == nullptr)
      start ();
    const size_t from = shell->seen.out.size ();
    const std::string mark = " end of step " + std::to_string (++n_steps) + "\n";
    shell->send ("(set -e; " + command + "\n) </dev/null 2>&1; printf '%3d" + mark + "' $?\n");
    if (!shell->wait_for (mark, 120))
      return { -1, shell->seen.out.substr (from) + shell->seen.err, "" };
    const size_t status_at = shell->seen.out.rfind (mark) - 3;
    return { std::stoi (shell->seen.out.substr (status_at, 3)),
             shell->seen.out.substr (from, status_at - from), "" };
  }

  void expect (const std::vector<Step> &steps)
  {
    for (const Step &step : steps)
      {
        const Outcome outcome = inside (step.command);
        EXPECT_EQ (outcome.status == 0, step.works) << step.command << "\n" << outcome.out;
        // Else a slip in the test would pass for a refusal.
        EXPECT_TRUE (step.works || contains (outcome.out, "Permission denied")) << step.command << "\n"
                                                                                << outcome.out;
        EXPECT_FALSE (!step.works && contains (outcome.out, "DUMMY")) << step.command;
      }
  }

  void outside (const std::string &command)
  {
    const Outcome outcome = run ({ "sh", "-ec", command });
    ASSERT_EQ (outcome.status, 0) << command << "\n" << outcome.err;
  }

  // Returns what c3 said at the end.
  std::string finish ()
  {
    const Outcome outcome = shell->finish ();
    shell.reset ();
    EXPECT_EQ (outcome.status, 0) << outcome.err;
    return outcome.err;
  }

  std::unique_ptr<Process> shell;
  int n_steps = 0;
};

inline std::string
probe_path (const std::string &name = "probe")
{
  return build_path ("tests/broker/" + name);
}
