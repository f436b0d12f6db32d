#include "audit/harness.h"
#include "support/scratch.hpp"

#include <filesystem>
#include <functional>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

namespace fs = std::filesystem;

class Audit : public ScratchTest
{
protected:
  void add (const std::string &file, const char *verdict = "deny", const char *rule = "**/.env*",
            const char *client = "claude", const char *session = "one")
  {
    ASSERT_EQ (take (c3_harness_append (log, verdict, file.c_str (), rule, client, session)), "");
  }

  void add_numbered (int first, int last)
  {
    for (int i = first; i <= last; i++)
      add (std::to_string (i));
  }

  // The paths of the listed records, joined.
  std::string listed (Words options = {})
  {
    options.insert (options.begin (), { "audit", "--json" });
    std::string paths;
    for (const auto &line : lines_of (c3 (options).out))
      if (json_at (line, "event") == "access")
        paths += (paths.empty () ? "" : " ") + json_at (line, "path");
    return paths;
  }

  Words segments ()
  {
    Words found;
    for (const auto &name : list (log_folder))
      if (fs::path (name).extension () == ".jsonl")
        found.push_back (log_folder + "/" + name);
    return found;
  }

  // The exit status, and each finding's kind and records.
  std::string verify ()
  {
    const Outcome outcome = c3 ({ "audit", "verify", "--json" });
    std::string summary = std::to_string (outcome.status);
    for (int i = 0; i < std::stoi (json_at (outcome.out, "hosts.0.findings.#")); i++)
      {
        const std::string finding = json_at (outcome.out, "hosts.0.findings." + std::to_string (i));
        summary += " " + json_at (finding, "kind") + ":" + json_at (finding, "first_seq") + "-"
                   + json_at (finding, "last_seq");
      }
    return summary;
  }

  const std::string log_folder = home + "/.c3/audit";
  C3HarnessLog log = { log_folder.c_str (), 1UL << 30, nullptr };
};

TEST_F (Audit, AnEmptyLogSaysSo)
{
  EXPECT_EQ (c3 ({ "audit" }).out, "No records.\n");
  EXPECT_EQ (c3 ({ "audit", "--json" }).out, "");
  EXPECT_EQ (c3 ({ "audit", "verify" }).status, 0);
  EXPECT_FALSE (exists ("~/.c3"));
}

TEST_F (Audit, ItIsPrivateToTheUser)
{
  add ("a");
  EXPECT_EQ (fs::status (log_folder).permissions (), fs::perms (0700));
  EXPECT_EQ (fs::status (segments ()[0]).permissions (), fs::perms (0600));
}

TEST_F (Audit, Filters)
{
  add ("a");
  add ("b", "ask", "deploy/**", "codex", "two");
  add ("c", "allow", nullptr, "codex", "one");
  add (R"(d,"verdict":"ask")", "deny", "Vault/**", "claude", "two");
  const std::string d = R"(d,"verdict":"ask")";
  EXPECT_EQ (listed (), "a b c " + d);
  EXPECT_EQ (listed ({ "--verdict", "ask" }), "b");
  EXPECT_EQ (listed ({ "--rule", ".env*" }), "a");
  EXPECT_EQ (listed ({ "--rule", "vault/**" }), d);
  EXPECT_EQ (listed ({ "--session", "one" }), "a c");
  EXPECT_EQ (listed ({ "--session", "on" }), "");
  EXPECT_EQ (listed ({ "--client", "codex", "--limit", "1" }), "c");
  EXPECT_EQ (listed ({ "--since", "1h" }), "a b c " + d);
  EXPECT_EQ (listed ({ "--since", "2999-01-01" }), "");
  for (const Words &bad : std::vector<Words>{ { "audit", "--since", "soon" },
                                              { "audit", "--verdict", "no" },
                                              { "audit", "--limit=-1" },
                                              { "audit", "verfy" } })
    EXPECT_EQ (c3 (bad).status, 2) << bad.back ();
}

TEST_F (Audit, HostsAreMergedByTime)
{
  const auto record = [] (const char *day, const char *file) {
    return std::string (R"({"time":"2020-01-)") + day + R"(T00:00:00.000Z","event":"access","path":")" + file
           + "\"}\n";
  };
  write (log_folder + "/east-000000000001.jsonl",
         record ("01", "a") + record ("03", "c") + record ("04", "d"));
  write (log_folder + "/west-000000000001.jsonl", record ("02", "b"));
  write (log_folder + "/west-000000000002.jsonl", record ("05", "e"));
  EXPECT_EQ (listed (), "a b c d e");
  EXPECT_EQ (listed ({ "--limit", "1" }), "e");
  EXPECT_EQ (listed ({ "--limit", "3" }), "c d e");
  EXPECT_EQ (listed ({ "--limit", "9" }), "a b c d e");
  EXPECT_EQ (listed ({ "--since", "2020-01-02T00:00:00Z" }), "b c d e");
}

TEST_F (Audit, ATableShowsTheLastFiftyAndSaysSo)
{
  add_numbered (1, 60);
  const Words lines = lines_of (c3 ({ "audit" }).out);
  ASSERT_EQ (lines.size (), 52U);
  EXPECT_EQ (lines[1].find ("11 ", lines[0].find ("CLIENT")), lines[0].find ("PATH"));
  EXPECT_TRUE (contains (lines.back (), "--limit 0"));
  EXPECT_EQ (lines_of (c3 ({ "audit", "--json" }).out).size (), 60U);
}

TEST_F (Audit, VerifyTellsTamperingFromAccidents)
{
  add_numbered (1, 5);
  const std::string file = segments ()[0];
  const Words original = lines_of (read (file));
  const auto edit = [] (std::string &line) { line.replace (line.find ("deny"), 4, "allow"); };
  const struct
  {
    const char *expected;
    std::function<void (Words &)> change;
  } cases[] = {
    { "0", [] (Words &) {} },
    { "1 edited:3-3", [&] (Words &lines) { edit (lines[2]); } },
    { "1 edited:5-5", [&] (Words &lines) { edit (lines[4]); } },
    { "1 edited:3-3", [] (Words &lines) { lines.insert (lines.begin () + 2, "junk"); } },
    { "1 removed:2-3", [] (Words &lines) { lines.erase (lines.begin () + 1, lines.begin () + 3); } },
    { "1 removed:1-1", [] (Words &lines) { lines.erase (lines.begin ()); } },
    { "1 reordered:2-2", [] (Words &lines) { std::swap (lines[1], lines[2]); } },
    { "1 reordered:2-2", [] (Words &lines) { lines.push_back (lines[1]); } },
    { "1 edited:2-3", // With its own hash made anew.
      [&] (Words &lines) {
        edit (lines[1]);
        lines[1].resize (lines[1].find (",\"hash\""));
        lines[1] += ",\"hash\":\"" + run ({ "sha256sum" }, lines[1]).out.substr (0, 64) + "\"}";
      } },
    { "0", // Saved by a Windows editor.
      [] (Words &lines) {
        lines[0].insert (0, "\xef\xbb\xbf");
        for (auto &line : lines)
          line += "\r";
      } },
  };
  for (const auto &c : cases)
    {
      Words lines = original;
      c.change (lines);
      std::string text;
      for (const auto &line : lines)
        text += line + "\n";
      write (file, text);
      EXPECT_EQ (verify (), c.expected);
    }
}

TEST_F (Audit, ATornLineIsMendedByTheNextRecord)
{
  add_numbered (1, 3);
  fs::resize_file (segments ()[0], fs::file_size (segments ()[0]) - 100);
  EXPECT_EQ (verify (), "0 torn:3-3");
  EXPECT_EQ (listed ({ "--limit", "1" }), "2");
  add ("4");
  EXPECT_EQ (verify (), "0");
  EXPECT_EQ (listed (), "1 2 4");
  EXPECT_TRUE (contains (c3 ({ "audit" }).out, "repair"));
}

TEST_F (Audit, SegmentsRotateUnderTheCap)
{
  log.max_bytes = 40000;
  add_numbered (1, 400);
  uintmax_t size = 0;
  for (const auto &segment : segments ())
    size += fs::file_size (segment);
  EXPECT_LE (size, log.max_bytes + 500);
  EXPECT_GT (size, log.max_bytes / 2);
  EXPECT_TRUE (contains (verify (), "0 expired:1-"));
  EXPECT_TRUE (contains (listed ({ "--limit", "40" }), "369 370 371"));

  remove (segments ()[0]);
  EXPECT_TRUE (contains (verify (), "1 removed:"));
}

TEST_F (Audit, FollowGoesOnAcrossRotation)
{
  log.max_bytes = 80000;
  Process follower (c3_argv ({ "audit", "--follow", "--json", "--limit", "0" }), cwd, env);
  add ("first");
  ASSERT_TRUE (follower.wait_for ("\"first\""));
  add_numbered (1, 100);
  ASSERT_TRUE (follower.wait_for ("\"path\":\"100\""));
  EXPECT_GT (segments ().size (), 2U);
  EXPECT_EQ (lines_of (follower.seen.out).size (), 101U);
}

TEST_F (Audit, AFullDiskLeavesNoTornLine)
{
  add ("a");
  const std::string before = read (segments ()[0]);
  const Outcome outcome = run ({ "prlimit", "--fsize=" + std::to_string (before.size () + 50),
                                 build_path ("c3"), "access", "add", "x", "--kind", "deny" });
  EXPECT_TRUE (contains (outcome.err, "audit log cannot be written"));
  EXPECT_EQ (read (segments ()[0]), before);
}

TEST_F (Audit, JournaldGetsEachRecord)
{
  const std::string socket_path = top + "/journal";
  log.journal_socket = socket_path.c_str ();
  EXPECT_TRUE (contains (take (c3_harness_append (log, "deny", "a", nullptr, nullptr, nullptr)),
                         "journald did not get it"));

  sockaddr_un address = { AF_UNIX, {} };
  socket_path.copy (address.sun_path, sizeof address.sun_path - 1);
  const int journal = socket (AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  ASSERT_EQ (bind (journal, reinterpret_cast<sockaddr *> (&address), sizeof address), 0);
  add ("b\nPRIORITY=0");
  char entry[4096] = {};
  EXPECT_GT (recv (journal, entry, sizeof entry - 1, 0), 0);
  close (journal);
  EXPECT_EQ (lines_of (entry), (Words{ "SYSLOG_IDENTIFIER=c3", "PRIORITY=5",
                                       "MESSAGE=" + lines_of (read (segments ()[0])).at (1) }));
}

TEST_F (Audit, StatsCountRefusalsByRuleAndClient)
{
  add ("a");
  add ("b", "deny", "**/.env*", "codex");
  add ("c", "ask", "deploy/**", "codex");
  add ("d", "allow", nullptr, "gemini");
  EXPECT_EQ (
      c3 ({ "access", "stats", "--json" }).out,
      R"({"denied":2,"asked":1,"rules":[{"rule":"**/.env*","denied":2,"asked":0},{"rule":"deploy/**","denied":0,"asked":1}],)"
      R"("clients":[{"client":"codex","denied":1,"asked":1},{"client":"claude","denied":1,"asked":0}]})"
      "\n");
  EXPECT_TRUE (contains (c3 ({ "access", "stats" }).out, "     2      0  **/.env*\n"));
}

TEST_F (Audit, APersonsCommandIsLoggedAsSuchAndWithoutItsText)
{
  const std::string payload = R"({"hook_event_name": "PreToolUse", "tool_name": "Bash",)"
                              R"( "tool_input": {"command": "TOKEN=dummy-token c3 hook uninstall"}})";
  EXPECT_EQ (c3 ({ "hook", "claude" }, payload).status, 2);
  const std::string record = c3 ({ "audit", "--json" }).out;
  EXPECT_EQ (json_at (record, "detail"), "for a person only");
  EXPECT_FALSE (contains (record, "dummy-token"));
}
