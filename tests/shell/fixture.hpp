// The tree that make-tree.sh builds, and judgements in it.
#pragma once

#include "shell/harness.h"
#include "support/scratch.hpp"
#include "support/text.hpp"

#include <cstdlib>

struct Case
{
  std::string verdict;
  std::string command;
};

class Shell : public ScratchTest
{
protected:
  void SetUp () override
  {
    home = top + "/tree/home";
    cwd = project = home + "/app";
    env["HOME"] = home;
    // The judge runs in this process, and must not find the caller's git set-up.
    setenv ("GIT_CONFIG_NOSYSTEM", "1", 1);
    for (const char *name :
         { "GIT_CONFIG_GLOBAL", "GIT_CONFIG_COUNT", "GIT_CONFIG_PARAMETERS", "XDG_CONFIG_HOME", "GIT_DIR",
           "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR" })
      unsetenv (name);
    const Outcome made =
        Process ({ "sh", source_path ("tests/shell/make-tree.sh"), top + "/tree" }, top, env).finish ();
    ASSERT_EQ (made.status, 0) << made.err;
  }

  void sh (const std::string &script) const
  {
    const Outcome outcome = run ({ "bash", "-ec", script });
    ASSERT_EQ (outcome.status, 0) << script << "\n" << outcome.err;
  }

  std::string judge (const std::string &command, const char *from = nullptr,
                     const char *session = nullptr) const
  {
    return take (c3_harness_command (home.c_str (), from, session, command.c_str ()));
  }

  std::string verdict (const std::string &command) const { return lines_of (judge (command)).front (); }

  std::string search (const char *where, const char *glob, const char *type = nullptr,
                      bool splits = true) const
  {
    return take (c3_harness_search (home.c_str (), where, glob, type, splits));
  }

  static std::string suggestion_in (const std::string &judgement)
  {
    const std::string mark = "\nsuggestion ";
    const size_t at = judgement.find (mark);
    return at == std::string::npos ? "" : judgement.substr (at + mark.size ());
  }

  // It must pass, find what is open, and show no secret when it really runs.
  void expect_working_suggestion (const std::string &command) const
  {
    const std::string suggestion = suggestion_in (judge (command));
    ASSERT_NE (suggestion, "") << command;
    EXPECT_EQ (verdict (suggestion), "allow") << suggestion;
    EXPECT_TRUE (contains (run ({ "bash", "-c", "exec </dev/null; " + command }).out, "C3DUMMY")) << command;
    const Outcome outcome = run ({ "bash", "-c", "exec </dev/null; " + suggestion });
    EXPECT_TRUE (contains (outcome.out, "getenv")) << suggestion << outcome.err;
    EXPECT_FALSE (contains (outcome.out, "C3DUMMY")) << suggestion;
  }
};
