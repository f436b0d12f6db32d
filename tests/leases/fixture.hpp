// A project with .c3/, and agents that work in it through `c3 locks` and Claude Code's hook.
#pragma once

#include "support/scratch.hpp"

#include <ctime>

inline const std::string state_file = ".c3/locks.json";
inline const std::string held = "[c3-lock:held]";
inline const std::string stale = "[c3-lock:stale]";
inline const std::string unavailable = "[c3-lock:unavailable]";
inline const std::string allowed = "allowed";

class LeaseTest : public ScratchTest
{
protected:
  LeaseTest ()
  {
    folder (".c3");
    write ("src/a.c");
    write ("src/b.c");
    env["C3"] = build_path ("c3");
  }

  Outcome locks (const std::string &session, Words arguments) const
  {
    arguments.insert (arguments.begin (), "locks");
    arguments.insert (arguments.end (), { "--session", session });
    return c3 (arguments);
  }

  // Returns the first lease's token.
  std::string acquire (const std::string &session, Words arguments) const
  {
    arguments.insert (arguments.begin (), { "acquire", "--json" });
    const Outcome outcome = locks (session, arguments);
    EXPECT_EQ (outcome.status, 0) << outcome.out << outcome.err;
    return json_at (outcome.out, "locks.0.fencing_token");
  }

  std::string listed (const std::string &member) const
  {
    return json_at (c3 ({ "locks", "list", "--json" }).out, "locks." + member);
  }

  Outcome force (const std::string &name) const
  {
    return c3_on_terminal ({ "locks", "force-release", name }, name + "\n");
  }

  std::string event (const std::string &session, const std::string &members) const
  {
    return "{" + (session.empty () ? "" : "\"session_id\":" + json_quote (session) + ",")
           + "\"cwd\":" + json_quote (cwd) + "," + members + "}";
  }

  std::string call (const std::string &session, const std::string &tool, const std::string &argument) const
  {
    return event (session, R"("hook_event_name":"PreToolUse","tool_name":")" + tool + R"(","tool_input":{")"
                               + (tool == "Bash" ? "command" : "file_path") + "\":" + json_quote (argument)
                               + "}");
  }

  Outcome hook (const std::string &payload) const { return c3 ({ "hook", "claude" }, payload); }

  // `allowed`, or the tag of the refusal.
  static std::string tag_of (const Outcome &outcome)
  {
    const size_t start = outcome.err.find ("[c3-");
    if (start == std::string::npos)
      return outcome.status == 0 ? allowed : "status " + std::to_string (outcome.status) + ": " + outcome.err;
    return outcome.err.substr (start, outcome.err.find (']', start) + 1 - start);
  }

  std::string edit (const std::string &session, const std::string &name) const
  {
    return tag_of (hook (call (session, "Write", name)));
  }

  std::string shell (const std::string &session, const std::string &command) const
  {
    return tag_of (hook (call (session, "Bash", command)));
  }

  void end_turn (const std::string &session) const
  {
    EXPECT_EQ (hook (event (session, R"("hook_event_name":"Stop")")).status, 0);
  }

  // Gives a member of the stored leases on `key` another value, as time or another machine would.
  void rewrite (const std::string &key, const std::string &member, const std::string &value) const
  {
    std::string text;
    for (std::string line : lines_of (read (state_file)))
      {
        const size_t start = line.find ("\"" + member + "\":");
        if (line.find (R"("relpath":")" + key + "\"") != std::string::npos
            && line.find ("\"fate\"") == std::string::npos && start != std::string::npos)
          line.replace (start, line.find_first_of (",}", start) - start, "\"" + member + "\":" + value);
        text += line + "\n";
      }
    write (state_file, text);
  }

  static std::string from_now (long seconds) { return std::to_string (time (nullptr) + seconds); }
  void expire (const std::string &key) const { rewrite (key, "expires_at", from_now (-1)); }

  // LeakSanitizer cannot work under a tracer.
  Outcome traced (Words options, const Words &arguments, const std::string &input = "") const
  {
    options.insert (options.begin (), { "strace", "-qq", "-o", top + "/trace", "-E",
                                        "ASAN_OPTIONS=detect_leaks=0:exitcode=99" });
    for (const auto &word : c3_argv (arguments))
      options.push_back (word);
    return run (options, input);
  }

  // Every system call of the command that could change a file or take a lock.
  std::string writes_of (const Words &arguments) const
  {
    const Outcome outcome = traced ({ "-fy", "-e", "trace=%file,flock,ftruncate,fchmod,fchown" }, arguments);
    EXPECT_EQ (outcome.status, 0) << outcome.err;
    EXPECT_TRUE (contains (read (top + "/trace"), state_file));
    std::string writes;
    for (const auto &line : lines_of (read (top + "/trace")))
      {
        const std::string name = line.substr (0, line.find ('('));
        const auto has = [] (const std::string &text, const char *part) {
          return text.find (part) != std::string::npos;
        };
        const bool reads = has (name, "stat") || has (name, "access") || has (name, "readlink")
                           || has (name, "execve") || has (name, "getcwd")
                           || (has (line, "O_RDONLY") && !has (line, "O_CREAT") && !has (line, "O_TRUNC"));
        writes += reads ? "" : line + "\n";
      }
    return writes;
  }
};
