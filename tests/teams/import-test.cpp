// `c3 access import`, and the rules that `c3 init` offers.
#include "teams/fixture.hpp"

class Import : public TeamsTest
{
protected:
  void deny_in (const std::string &file, const Words &entries) const
  {
    std::string list;
    for (const std::string &entry : entries)
      list += (list.empty () ? "" : ",\n") + json_quote (entry);
    write (file, R"({"permissions": {"deny": [)" + list + "]}}");
  }

  std::string import (const Words &arguments = {}) const
  {
    const Outcome outcome = c3 (Words{ "access", "import" } + arguments);
    EXPECT_EQ (outcome.status, 0) << outcome.err;
    return outcome.out;
  }
};

TEST_F (Import, EachOfClaudeCodesPrefixesKeepsItsMeaning)
{
  deny_in (".claude/settings.json",
           { "Read(./a.txt)", "Read(/b/**)", "Read(//srv/c/*)", "Read(~/d.txt)", "Read(e.txt)", "Read(f/**)",
             "Read(g/h/**)", "Edit(./Finance (2024)/**)", "Read(*.pem)", "Read(!public.pem)",
             "Read(/top.pem)", "Read(!top.pem)", "Read(../other/**)", "Read({i,j})" });
  deny_in (".claude/settings.local.json", { "Write(/k)" });
  deny_in ("~/.claude/settings.json", { "Read(/l/**)", "Read(./m)" });
  import ();
  import ({ "~/.claude/settings.json" });
  expect ("deny", { "a.txt", "b/x", "/srv/c/x", "~/d.txt", "x/e.txt", "x/f/y", "g/h/x", "x/y.pem", "top.pem",
                    "~/other/x", "{i,j}", "~/.claude/l/x", "m" });
  expect ("allow", { "x/a.txt", "x/b/y", "/b/x", "d.txt", "x/g/h/y", "x/public.pem", "i", "k", "l/x",
                     "Finance (2024)/x" });
  expect ("deny", { "Finance (2024)/x", "k" }, "write");
}

TEST_F (Import, NamesEachLineThatItLeaves)
{
  const Words entries = { "Bash(curl:*)", "WebFetch", "Read",         "Read(.env:*)",
                          "Read(a[b)",    "Read(a",   "Read(./.env)", "Read(!x/public/**)" };
  const Words lines = { "secrets\\keys", "./a", "b # why", "!closed/file" };
  deny_in (".claude/settings.json", Words{ "Read(x/**)" } + entries);
  write (".aiignore", "closed/\n" + lines[0] + "\n" + lines[1] + "\n" + lines[2] + "\n" + lines[3] + "\n");
  write ("web/.aiexclude", "");
  EXPECT_EQ (json_at (import ({ "--dry-run", "--json" }), "skipped.#"), "13");
  EXPECT_FALSE (exists (".c3"));
  const std::string said = import ();
  for (const std::string &left : entries + lines)
    EXPECT_TRUE (contains (said, ": " + left + "\n"));
  EXPECT_TRUE (contains (said, ".claude/settings.json:2: Bash"));
  expect ("deny", { "closed/file", "x/public/a" });
}

TEST_F (Import, KeepsTheConfigsBytesAndAddsNothingTwice)
{
  const std::string start = "\xef\xbb\xbf{\r\n\t\"other\":  1.50,\r\n\t\"access\": {\"deny\": [\"*.KEY\"";
  write (".c3/config.json", start + "]}\r\n}");
  write (".cursorignore", as_utf16 ("*.key\r\ndata/*\r\n!data/README.md\r\nlogs/\r\n"));
  write (".geminiignore", "\xef\xbb\xbflogs/\r\n");
  write ("web/.agentignore", "/a\n");
  write ("docs/.aiexclude", "*\n!*/\n!*.md\n");
  write ("node_modules/x/.aiignore", "*\n");
  import ();
  const std::string once = read (".c3/config.json");
  EXPECT_EQ (once.substr (0, start.size ()), start);
  EXPECT_EQ (json_at (once, "access.deny.#"), "4");
  EXPECT_EQ (json_at (once, "access.extends.0"), "../docs/.aiexclude");
  EXPECT_TRUE (contains (import (), "nothing new"));
  EXPECT_EQ (read (".c3/config.json"), once);

  write ("docs/x/a.md");
  expect ("deny", { "data/a", "x/logs/a", "web/a", "docs/x/a.c" });
  expect ("allow",
          { "data/README.md", "scripts/logs", ".git/logs/HEAD", "a", "docs/x/a.md", "node_modules/x/a" });
  EXPECT_EQ (json_at (c3 ({ "access", "validate", "--json" }).out, "idle.#"), "1");
}

TEST_F (Import, ChangesNothingAndShowsNothingOfABadFile)
{
  write (".cursorignore", "a\n");
  write (".env", "TOKEN=DUMMY\n");
  symlink ("link.ignore", ".env");
  write ("broken.json", "{");
  write ("wrong.json", R"({"permissions": {"deny": "Read"}})");
  for (const char *file : { ".env", "link.ignore", "broken.json", "wrong.json", "missing" })
    {
      const Outcome outcome = c3 ({ "access", "import", ".cursorignore", file });
      EXPECT_EQ (outcome.status, 2);
      EXPECT_TRUE (contains (outcome.err, file));
      EXPECT_FALSE (contains (outcome.out + outcome.err, "DUMMY"));
      EXPECT_FALSE (exists (".c3"));
    }
}

class Init : public Import
{
protected:
  void SetUp () override
  {
    env["SHELL"] = "/bin/bash";
    write (".cursorignore", "node_modules/\nprivate/\n.env*\n!.env.example\n");
    for (const char *file : { "private/id_rsa", "prod.env", "infra/terraform.tfstate", ".env" })
      write (file, "A=1\n");
  }
};

TEST_F (Init, YesTakesAllButTheShellAndKeepsBuildsWorking)
{
  const std::string said = c3 ({ "init", "--yes", "--json", "claude" }).out;
  EXPECT_EQ (json_at (said, "uncovered.#"), "0");
  EXPECT_EQ (json_at (said, "covered.#"), "2");
  EXPECT_EQ (json_at (said, "import.skipped.0.text"), "node_modules/");
  expect ("deny", { "private/a", "prod.env", "infra/terraform.tfstate" });
  expect ("allow", { "node_modules/a/b.js", ".env.example" });
  EXPECT_EQ (json_at (check ({ ".env" })[0], "masked"), "true");
  EXPECT_FALSE (exists ("~/.bashrc"));
  remove ("prod.env");
  EXPECT_EQ (c3 ({ "access", "validate", "--strict" }).status, 0);
}

TEST_F (Init, WithoutATerminalItOnlyTells)
{
  const Outcome outcome = c3 ({ "init", "claude" }, "y\ny\ny\ny\n");
  for (const char *part : { "**/private/*", "infra/terraform.tfstate", "c3 init --yes" })
    EXPECT_TRUE (contains (outcome.out, part));
  expect ("allow", { "private/a", "prod.env" });
  EXPECT_FALSE (exists ("~/.c3/config.json") || exists ("~/.bashrc"));
}

TEST_F (Init, OnATerminalEachAnswerCounts)
{
  Process init (c3_argv ({ "init", "claude" }), cwd, env, Attach::terminal);
  const std::pair<const char *, const char *> talk[] = { { "Import them?", "n\n" },
                                                         { "Add these rules?", "\n" },
                                                         { "for all your projects?", "n\n" },
                                                         { "Add it?", "y\n" } };
  for (const auto &[question, answer] : talk)
    {
      ASSERT_TRUE (init.wait_for (question)) << init.seen.out;
      init.send (answer);
    }
  EXPECT_EQ (init.finish ().status, 0);
  expect ("allow", { "private/a" });
  expect ("deny", { "private/id_rsa", "prod.env" });
  EXPECT_FALSE (exists ("~/.c3/config.json"));
  EXPECT_TRUE (contains (read ("~/.bashrc"), "shell-init"));

  const std::string again = c3_on_terminal ({ "init", "claude" }, "y\ny\n").out;
  EXPECT_FALSE (contains (again, "Add these rules?"));
  expect ("deny", { "private/a" });
  EXPECT_TRUE (exists ("~/.c3/config.json"));
}
