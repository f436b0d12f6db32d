// What a power cut, kill -9 or a full disk leaves of the files that c3 replaces.
#include "support/scratch.hpp"

#include <algorithm>

class Drafts : public ScratchTest
{
protected:
  void SetUp () override
  {
    env["ASAN_OPTIONS"] += ":detect_leaks=0"; // The leak check cannot run under a tracer.
    write (".c3/.gitignore", "*\n");
    write (".c3/config.json", R"({"access": {"confirm": ["deploy/**"]}})");
  }

  std::string write_call (const std::string &file) const
  {
    return R"({"session_id": "agent", "hook_event_name": "BeforeTool", "tool_name": "write_file", "cwd": )"
           + json_quote (project) + R"(, "tool_input": {"file_path": )" + json_quote (path (file)) + "}}";
  }
};

TEST_F (Drafts, AreOnTheDiskBeforeTheyReplaceAFile)
{
  const struct
  {
    Words arguments;
    std::string input, file;
  } cases[] = {
    { { "locks", "acquire", "a.c" }, "", "locks.json" },
    { { "hook", "gemini" }, write_call ("b.c"), "locks.json" },
    { { "hook", "gemini" }, write_call ("deploy/c"), "requests.json" },
    { { "access", "add", "d", "--kind", "deny" }, "", "config.json" },
  };
  for (const auto &c : cases)
    {
      run (Words{ "strace", "-y", "-o", top + "/trace", "-e", "trace=fsync,/^rename" }
               + c3_argv (c.arguments),
           c.input);
      const Words calls = lines_of (read (top + "/trace"));
      const auto rename = std::find_if (calls.begin (), calls.end (), [&] (const std::string &call) {
        return contains (call, c.file + "\"");
      });
      ASSERT_TRUE (rename != calls.begin () && rename != calls.end ()) << c.file << read (top + "/trace");
      EXPECT_TRUE (contains (rename[-1], "fsync("));
      EXPECT_TRUE (contains (rename[-1], c.file == "locks.json" ? "/locks.json.new>" : "/.c3-draft-"));
    }
}

TEST_F (Drafts, OfAKilledWriterGoWithTheNextWrite)
{
  const Words add = c3_argv ({ "access", "add", "x", "--kind", "deny" });
  const Words clean = list (".c3");
  const std::string before = read (".c3/config.json");
  for (const std::string call : { "write", "fsync", "/^rename" })
    {
      run (Words{ "strace", "-o", "/dev/null", "-e", "inject=" + call + ":signal=KILL" } + add);
      EXPECT_EQ (read (".c3/config.json"), before) << call;
      EXPECT_EQ (list (".c3").size (), clean.size () + 1) << call;
    }

  EXPECT_EQ (run (add).status, 0);
  EXPECT_EQ (list (".c3"), clean);
}

TEST_F (Drafts, OfALiveWriterAndAPersonsOwnFilesStay)
{
  const Words kept = { ".c3/.c3-draft-0123abcd", ".c3/config.json.c3-BACKUP", ".c3/.c3-draft-notes" };
  for (const auto &file : kept)
    write (file);
  EXPECT_EQ (run (Words{ "flock", kept[0] } + c3_argv ({ "access", "add", "x", "--kind", "deny" })).status,
             0);
  for (const auto &file : kept)
    EXPECT_TRUE (exists (file)) << file;
}

TEST_F (Drafts, TheDoctorFindsAFullDisk)
{
  REQUIRE_OR_SKIP (run ({ "unshare", "-rm", "true" }).status == 0);
  folder ("~/.c3");
  for (const std::string check : { "audit", "leases" })
    {
      // The first doctor makes the empty files that the log needs.
      const std::string script =
          R"(mount -t tmpfs -o size=64k full "$1" && { "$2" doctor --json; cat /dev/zero >"$1/fill"; "$2" doctor --json; })";
      const Words reports = lines_of (run ({ "unshare", "-rm", "sh", "-c", script, "sh",
                                             path (check == "audit" ? "~/.c3" : ".c3"), build_path ("c3") })
                                          .out);
      ASSERT_EQ (reports.size (), 2U);
      const std::string start = R"({"check":")" + check + R"(","subject":null,"status":)";
      EXPECT_TRUE (contains (reports[0], start + R"("ok")"));
      EXPECT_TRUE (contains (reports[1], start + R"("fail")"));
      EXPECT_TRUE (contains (reports[1], "No space left on device"));
    }
}
