// Random ignore files against git, and random configs against their absence.
#include "teams/fixture.hpp"

#include <random>
#include <set>

class Seeded : public TeamsTest
{
protected:
  void SetUp () override
  {
    remove (".git");
    ASSERT_EQ (run ({ "git", "init", "-q" }).status, 0);
    // A name is a folder in one place and a file in another.
    for (int i = 0; i < 120; i++)
      {
        std::string file;
        for (size_t depth = draw () % 4; depth > 0; depth--)
          file += pick (folders) + "/";
        file += pick (files);
        const auto clashes = [&] (const std::string &other) { return file.rfind (other + "/", 0) == 0; };
        if (exists (file) || std::any_of (paths.begin (), paths.end (), clashes))
          continue;
        write (file);
        paths.push_back (file);
      }
  }

  const std::string &pick (const Words &choices) { return choices[draw () % choices.size ()]; }

  std::string ignore_file (const Words &names)
  {
    std::string text;
    for (size_t n_lines = 1 + draw () % 6; n_lines > 0; n_lines--)
      {
        std::string line = pick (names);
        while (draw () % 3 == 0)
          line.insert (0, pick (draw () % 2 == 0 ? folders : Words{ "*", "**", "?" }) + "/");
        text +=
            pick ({ "", "", "!" }) + pick ({ "", "", "/" }) + line + pick ({ "", "", "", "/", " " }) + "\n";
      }
    return text;
  }

  std::set<std::string> ignored_by_git (const std::string &text) const
  {
    write (".git/info/exclude", text);
    std::string input;
    for (const std::string &file : paths)
      input += "./" + file + '\0';
    const Outcome outcome =
        run ({ "sh", "-c", "git check-ignore -z --stdin | tr '\\0' '\\n' | cut -c3-" }, input);
    EXPECT_EQ (outcome.err, "");
    const Words lines = lines_of (outcome.out);
    return { lines.begin (), lines.end () };
  }

  // Returns how many git ignores.
  size_t expect_as_git (const std::string &text) const
  {
    const std::set<std::string> ignored = ignored_by_git (text);
    const Words answers = check (paths);
    EXPECT_EQ (answers.size (), paths.size ());
    for (size_t i = 0; i < answers.size (); i++)
      EXPECT_EQ (json_at (answers[i], "verdict"), ignored.count (paths[i]) != 0 ? "deny" : "allow")
          << paths[i] << " with\n"
          << text;
    return ignored.size ();
  }

  // Ordered from strictest.
  std::vector<int> openness () const
  {
    std::vector<int> all;
    for (const char *op : { "read", "write" })
      for (const std::string &answer :
           check (paths + Words{ ".env", "~/.ssh/id_rsa", "~/.bashrc", ".git/config" }, op))
        {
          const std::string verdict = json_at (answer, "verdict");
          EXPECT_FALSE (contains (answer, "until the user fixes")) << answer;
          all.push_back (verdict == "allow"                     ? 3
                         : verdict == "ask"                     ? 2
                         : json_at (answer, "masked") == "true" ? 1
                                                                : 0);
        }
    return all;
  }

  std::string config ()
  {
    const auto glob = [this] {
      return json_quote (pick ({ "a", "b/**", "*.log", "**/c/*", ".env", "*", "~/.ssh/*", "a/*.txt" }));
    };
    std::string text =
        R"({"access": {")" + pick ({ "deny", "read_only", "confirm" }) + R"(": [{"glob": )" + glob ();
    text += R"(, "except": [)" + glob ();
    text += R"(]}], "mask": [{"glob": )" + glob ();
    return text + R"(, "preset": ")" + pick ({ "redact_secrets", "sample_rows" })
           + R"(", "params": {"count": 5}}])";
  }

  std::mt19937 draw{ 19 }; // NOLINT(cert-msc32-c,cert-msc51-cpp): a failure must repeat.
  const Words folders = { "a", "b", "c", "ab", "d e" };
  const Words files = { "a",  "b",  "x.log", "y.log", "x.txt", "1",  "é",
                        "!n", "#h", "{a,b}", "[a]",   "*",     "t ", "~" };
  Words paths;
};

TEST_F (Seeded, AnExtendedIgnoreFileDeniesWhatGitIgnores)
{
  const Words names =
      folders + files + Words{ "*",     "**",   "***",  "*.log",  "x.*",         "?",    "??",      "a*",
                               "*b",    "[ab]", "[!a]", "[a-c]*", "[[:digit:]]", "\\!n", "\\#h",    "\\*",
                               "\\[a]", "t\\ ", "[a",   "x\\",    "*.**",        ".",    "x.[lt]??" };
  extend ({ "../.aiignore" });
  size_t n_ignored = 0;
  for (int round = 0; round < 150 && !HasFailure (); round++)
    {
      const std::string text = ignore_file (names);
      write (".aiignore", text);
      n_ignored += expect_as_git (text);
    }
  EXPECT_GT (n_ignored, 1000U);
}

TEST_F (Seeded, AnImportedIgnoreFileDeniesWhatGitIgnores)
{
  int n_copied = 0; // Of the files with a negation.
  for (int round = 0; round < 60 && !HasFailure (); round++)
    {
      const std::string text =
          ignore_file ({ "c", "ab", "*", "*.log", "x.log", "x.*", "[xy].txt", "{a,b}", "\\*" });
      remove (".c3");
      write (".aiignore", text);
      ASSERT_EQ (c3 ({ "access", "import" }).status, 0) << text;
      n_copied += exists (".c3/config.json") && !contains (read (".c3/config.json"), "extends")
                          && contains (text, "\n!")
                      ? 1
                      : 0;
      expect_as_git (text);
    }
  EXPECT_GT (n_copied, 5);
}

TEST_F (Seeded, AnExtendedFileNeverAllowsMore)
{
  write (".env", "A=1\n");
  int n_tightened = 0;
  for (int round = 0; round < 30 && !HasFailure (); round++)
    {
      const std::string own = config ();
      const char *file = round % 2 == 0 ? ".c3/config.json" : "~/.c3/config.json";
      write (file, own + "}}");
      const std::vector<int> before = openness ();

      write ("team.json", config () + R"(, "disable_builtin": ["env-files"], "builtin_mode": {"startup": ")"
                              + pick ({ "allow", "confirm", "deny" })
                              + R"("}, "extends": ["team.ignore"]}})");
      write ("team.ignore", ignore_file (folders + Words{ "*", "*.log", ".env" }) + "!.env\n");
      write (file, own + R"(, "extends": [)" + json_quote (path ("team.json")) + "]}}");
      const std::vector<int> after = openness ();
      ASSERT_EQ (after.size (), before.size ());
      for (size_t i = 0; i < after.size (); i++)
        EXPECT_LE (after[i], before[i])
            << i << " with " << read (file) << read ("team.json") << read ("team.ignore");
      n_tightened += after != before ? 1 : 0;
      remove (file);
    }
  EXPECT_GT (n_tightened, 10);
}
