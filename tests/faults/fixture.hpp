// Traces a command once, and then runs it again for each of its calls of interest, with that call failing.
#pragma once

#include "sandbox/fixture.hpp"

#include <algorithm>
#include <functional>
#include <glib.h>
#include <set>

class EachCallFails : public SandboxTest
{
protected:
  void SetUp () override
  {
    SandboxTest::SetUp ();
    env["ASAN_OPTIONS"] += ":detect_leaks=0"; // The leak check cannot run under a tracer.
    backend = "broker";
    trace = top + "/trace";
  }

  // `attempt` starts the command behind the words that it is given, and checks what comes of it. A call is of
  // interest if its line in the trace matches `pattern`.
  void fail_each (const std::string &pattern, size_t least_faults,
                  const std::function<void (const Words &)> &attempt)
  {
    const Words tracer = { "strace", "-y", "-o", trace };
    // A first run makes calls that no later one does.
    attempt (tracer);
    attempt (tracer);
    size_t n_hits = 0;
    for (const auto &[call, turn] : list_calls (pattern))
      {
        const std::string fault = "--inject=" + call + ":error=EIO:when=" + std::to_string (turn);
        SCOPED_TRACE (fault);
        attempt (tracer + Words{ fault, "--trace=" + call });
        n_hits += has_hit (pattern) ? 1 : 0;
      }
    EXPECT_GE (n_hits, least_faults);
  }

  // Whether the call that failed matches `pattern`.
  bool has_hit (const std::string &pattern) const
  {
    const Words lines = lines_of (read (trace));
    return std::any_of (lines.begin (), lines.end (), [&] (const std::string &line) {
      return line.find ("(INJECTED)") != std::string::npos && matches (line, pattern);
    });
  }

  // No signal and no sanitizer has ended it, and if it has failed, it has said so.
  static void expect_orderly (const Outcome &outcome)
  {
    EXPECT_TRUE (outcome.status <= 3 || outcome.status == 125) << outcome.status << outcome.err;
    EXPECT_TRUE (outcome.status == 0 || !(outcome.out + outcome.err).empty ());
  }

  std::string trace;

private:
  static bool matches (const std::string &line, const std::string &pattern)
  {
    return g_regex_match_simple (pattern.c_str (), line.c_str (), G_REGEX_RAW, GRegexMatchFlags ()) != 0;
  }

  // Each by its name and its turn among the calls of that name. strace counts those for each thread apart,
  // and starts a line with the thread's id if it follows several.
  std::set<std::pair<std::string, int>> list_calls (const std::string &pattern) const
  {
    std::map<std::string, int> turns;
    std::set<std::pair<std::string, int>> calls;
    for (const std::string &line : lines_of (read (trace)))
      {
        const std::string start = line.substr (0, line.find ('('));
        const std::string call = start.substr (start.rfind (' ') + 1);
        const int turn = ++turns[start];
        if (start.find_first_of ("<-+") == std::string::npos && call != "close" && call != "execve"
            && matches (line, pattern))
          calls.emplace (call, turn);
      }
    return calls;
  }
};
