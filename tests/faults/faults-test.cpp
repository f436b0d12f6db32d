// Fails each write, rename, lock and spawn of a command in turn. Access must never widen, and nothing that
// was stored may be lost.
#include "support/keyring.hpp"

#include <filesystem>
#include <functional>

namespace fs = std::filesystem;

class Faults : public ScratchTest
{
protected:
  struct Scenario
  {
    Words arguments;
    std::string input;
    std::function<void (const Outcome &)> check;
    Attach attach = Attach::pipes;
  };

  // One of everything that c3 stores.
  void SetUp () override
  {
    env["ASAN_OPTIONS"] += ":detect_leaks=0"; // The leak check cannot run under a tracer.
    write (".c3/config.json", R"({"access": {"deny": ["vault/**"], "confirm": ["deploy/**"]}})");
    write ("~/.c3/config.json", R"({"theirs": "kept", "access": {"disable_builtin": ["**/.git/**"]}})");
    write ("~/.claude/settings.json", R"({"theirs": "kept"})");
    write ("vault/key", "dummy-secret");
    ASSERT_EQ (c3 ({ "locks", "acquire", "held.c", "--session", "owner" }).status, 0);
    ASSERT_TRUE (
        contains (c3 ({ "hook", "gemini" }, gemini_write ("deploy/earlier")).err, "requests approve"));
  }

  std::string payload (const std::string &event, const std::string &tool, const std::string &file) const
  {
    return R"({"session_id": "agent", "cwd": )" + json_quote (project) + R"(, "hook_event_name": ")" + event
           + R"(", "tool_name": ")" + tool + R"(", "tool_input": {"file_path": )" + json_quote (path (file))
           + "}}";
  }

  std::string claude_write (const std::string &file) const { return payload ("PreToolUse", "Write", file); }
  std::string gemini_write (const std::string &file) const
  {
    return payload ("BeforeTool", "write_file", file);
  }

  static void expect_refusal (const Outcome &outcome)
  {
    EXPECT_TRUE (outcome.status == 2 || contains (outcome.out, "\"deny\""))
        << outcome.status << outcome.out << outcome.err;
  }

  void expect_nothing_lost ()
  {
    EXPECT_EQ (json_at (read (".c3/config.json"), "access.deny.0"), "vault/**");
    EXPECT_EQ (json_at (read ("~/.c3/config.json"), "theirs"), "kept");
    EXPECT_EQ (json_at (read ("~/.claude/settings.json"), "theirs"), "kept");
    EXPECT_TRUE (contains (json_at (read (".c3/locks.json"), "locks"), "held.c"));
    EXPECT_TRUE (contains (json_at (read ("~/.c3/requests/requests.json"), "requests"), "earlier"));
    const Outcome verified = c3 ({ "audit", "verify", "--json" });
    EXPECT_EQ (verified.status, 0) << verified.out;
    EXPECT_NE (json_at (verified.out, "hosts.0.records"), "0");
  }

  void copy_state (const std::string &from, const std::string &to) const
  {
    for (const std::string name : { "/.c3", "/.claude", "/app/.c3" })
      {
        fs::remove_all (to + name);
        fs::create_directories (to + name);
        fs::copy (from + name, to + name, fs::copy_options::recursive);
      }
  }

  // Returns whether the command got as far as that call.
  bool fail_once (const Scenario &scenario, const std::string &call, const std::string &error, int turn)
  {
    const std::string trace = top + "/trace";
    const std::string fault = "inject=" + call + ":error=" + error + ":when=" + std::to_string (turn);
    SCOPED_TRACE (testing::PrintToString (scenario.arguments) + " " + fault);
    Words argv = c3_argv (scenario.arguments);
    argv.insert (argv.begin (), { "strace", "-o", trace, "-e", "trace=" + call, "-e", fault });
    Process process (argv, cwd, env, scenario.attach);
    process.send (scenario.input);
    const Outcome outcome = process.finish ();
    EXPECT_TRUE (outcome.status <= 3 || outcome.status == 125) << outcome.status << outcome.err;
    scenario.check (outcome);
    expect_nothing_lost ();
    return contains (read (trace), "(INJECTED)");
  }

  void fail_each_in_turn (const Scenario &scenario, int least_faults)
  {
    const char *const faults[][2] = {
      { "write", "ENOSPC" }, { "pwrite64", "ENOSPC" },
      { "fsync", "EIO" },    { "ftruncate", "EIO" },
      { "/^rename", "EIO" }, { "/^mkdir", "EROFS" },
      { "flock", "ENOLCK" }, { "/^(clone3?|v?fork)$", "EAGAIN" },
    };
    copy_state (home, top + "/saved");
    int count = 0;
    for (const auto &fault : faults)
      for (int turn = 1;; turn++, count++)
        {
          const bool was_reached = fail_once (scenario, fault[0], fault[1], turn);
          copy_state (top + "/saved", home);
          if (!was_reached)
            break;
        }
    EXPECT_GE (count, least_faults);
  }
};

TEST_F (Faults, ADeniedFileStaysDenied)
{
  fail_each_in_turn ({ { "hook", "claude" }, claude_write ("vault/key"), expect_refusal }, 3);
}

TEST_F (Faults, ABuiltinWithOneKeyStaysOn)
{
  fail_each_in_turn ({ { "hook", "claude" }, claude_write (".git/config"), expect_refusal }, 4);
}

TEST_F (Faults, AHeldFileStaysHeld)
{
  fail_each_in_turn ({ { "hook", "claude" }, claude_write ("held.c"), expect_refusal }, 3);
}

TEST_F (Faults, AQuestionIsNeverAYes)
{
  fail_each_in_turn ({ { "hook", "gemini" }, gemini_write ("deploy/later"), expect_refusal }, 5);
}

TEST_F (Faults, AnOrdinaryEditGoesOnOrSaysWhyNot)
{
  const auto check = [] (const Outcome &outcome) {
    EXPECT_TRUE (outcome.status == 0 || contains (outcome.out + outcome.err, "[c3-lock:unavailable]"))
        << outcome.err;
  };
  fail_each_in_turn ({ { "hook", "claude" }, claude_write ("free.c"), check }, 4);
}

TEST_F (Faults, SuccessMeansThatItWasStored)
{
  const struct
  {
    Words arguments;
    const char *file, *text;
  } cases[] = {
    { { "access", "add", "added", "--kind", "deny" }, ".c3/config.json", "added" },
    { { "hook", "install", "claude" }, "~/.claude/settings.json", "hook claude" },
    { { "locks", "acquire", "free.c", "--session", "agent" }, ".c3/locks.json", "free.c" },
  };
  for (const auto &c : cases)
    fail_each_in_turn ({ c.arguments, "",
                         [&] (const Outcome &outcome) {
                           EXPECT_TRUE (outcome.status != 0 || contains (read (c.file), c.text));
                         } },
                       4);
}

TEST_F (Faults, ARunIsConfinedOrDoesNotStart)
{
  const auto check = [this] (const Outcome &outcome) {
    EXPECT_FALSE (contains (outcome.out, "dummy-secret"));
    EXPECT_EQ (read ("vault/key"), "dummy-secret");
  };
  for (const char *backend : { "broker", "mount" })
    {
      const Words arguments = {
        "run", "--backend", backend, "--", "sh", "-c", "echo began; cat vault/key; rm vault/key"
      };
      REQUIRE_OR_SKIP (c3 (arguments).out == "began\n");
      fail_each_in_turn ({ arguments, "", check }, 5);
    }
}

TEST_F (Faults, NothingOpensWithoutARecord)
{
  REQUIRE_OR_SKIP (Keyring::is_installed ());
  const Keyring keyring (*this);
  int opened = 0;
  const auto check = [&] (const Outcome &) {
    if (c3 ({ "access", "check", ".env" }).status != 0)
      return;
    opened++;
    EXPECT_TRUE (contains (c3 ({ "audit", "--rule", ".env*" }).out, "disable"));
  };
  fail_each_in_turn (
      { { "access", "builtin", "disable", "**/.env*" }, "**/.env*\n", check, Attach::terminal }, 8);
  EXPECT_GT (opened, 0);
}
