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
                          "Read(a/../b)", "Read(a",   "Read(./.env)", "Read(!x/public/**)" };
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
  EXPECT_TRUE (contains (import (), "no new rules"));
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

TEST_F (Import, ReadsClaudeCodesRarerForms)
{
  deny_in (".claude/settings.json", { "Read(//srv/**)", "Read(a[b)", "Grep(g/*)", "Read(./d/**)",
                                      "Read(!d/x.md)", "Read(*.key)", "Read(!x.key)" });
  deny_in ("web/.claude/settings.json", { "Read(/w)" });
  write (".claude/settings.local.json", "\n");
  const std::string said = import ({ "--json" });
  EXPECT_EQ (json_at (said, "skipped.#"), "1");
  EXPECT_EQ (json_at (said, "skipped.0.text"), "Read(!d/x.md)");
  deny_in ("Old.JSON.bak", { "Read(o)" });
  import ({ "Old.JSON.bak" });
  expect ("deny", { "/srv/a", "a[b", "g/a", "d/x.md", "d/x.key", "web/w", "o" });
  expect ("allow", { "srv/a", "w", "x.key" });
}

TEST_F (Import, NamesWhatElseTheSettingsHold)
{
  write (".claude/settings.json", R"-({"permissions": {"ask": ["Edit(./prod/**)", "Bash(git push:*)"]}})-");
  const std::string said = import ({ "--json" });
  EXPECT_EQ (json_at (said, "skipped.#"), "1");
  EXPECT_EQ (json_at (said, "skipped.0.text"), "Edit(./prod/**)");
  write ("team.json", R"({"access": {"deny": ["a"]}})");
  EXPECT_TRUE (contains (import ({ "team.json" }), "has no \"permissions.deny\""));
  write ("list.json", R"-({"permissions": ["Read(a)"]})-");
  EXPECT_EQ (c3 ({ "access", "import", "list.json" }).status, 2);
}

TEST_F (Import, AFolderNamedLikeHomeIsNotHome)
{
  write ("./~/.aiignore", "a\n");
  import ();
  expect ("deny", { "./~/a" });
  expect ("allow", { home + "/a", "a" });
}

TEST_F (Import, CopiesAFolderWithOneFileTakenBack)
{
  write (".cursorignore", "data/**\n!data/README.md\n.env*\n!.env.example\nworktrees/\n");
  write (".env", "A=1\n");
  EXPECT_EQ (json_at (import ({ "--json" }), "extends.#"), "0");
  expect ("deny", { "data/a", "data/x/README.md" });
  expect ("allow", { "data/README.md", ".git/worktrees/a/HEAD" });
  EXPECT_EQ (json_at (check ({ ".env" })[0], "masked"), "true");
}

TEST_F (Import, APatternForSubfoldersLeavesTheFilesBesideThemOpen)
{
  write (".aiignore", "one/**/\ntwo/*/**\n");
  import ();
  expect ("deny", { "one/x/a", "one/x/y/a", "two/x/a", "two/x/y/a" });
  expect ("allow", { "one/a", "two/a" });
}

TEST_F (Import, ShowsNothingOfADeniedJsonFile)
{
  write (".c3/config.json", R"({"access": {"deny": ["keys.json"]}})");
  write ("keys.json", R"({"DUMMY": 1, "DUMMY": 2})");
  const Outcome outcome = c3 ({ "access", "import", "keys.json" });
  EXPECT_EQ (outcome.status, 2);
  EXPECT_FALSE (contains (outcome.out + outcome.err, "DUMMY"));
}

TEST_F (Import, TakesThousandsOfRulesAndPrintsThemAsText)
{
  std::string lines = "a\x1b[2J]\n./\x1b[2J\n";
  for (int i = 0; i < 149; i++)
    lines += "f" + std::to_string (i) + "\n";
  for (int i = 0; i < 20; i++)
    write ("d" + std::to_string (i) + "/.aiignore", lines);
  EXPECT_FALSE (contains (import (), "\x1b"));
  EXPECT_EQ (json_at (read (".c3/config.json"), "access.deny.#"), "3000");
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

TEST_F (Init, ItsRulesLeavePackagesOpen)
{
  write (".cursorignore", "data/\n");
  write ("a.pem");
  c3 ({ "init", "--yes", "claude" });
  expect ("deny", { "a.pem", "x/data/a" });
  expect ("allow", { ".venv/lib/site-packages/certifi/cacert.pem", "web/node_modules/caniuse/data/a.js" });
  EXPECT_TRUE (contains (import (), "no new rules"));
}

TEST_F (Init, AnImportThatBreaksBuildsSaysHowToTakeTheRuleBack)
{
  const Outcome outcome = c3 ({ "access", "import" });
  EXPECT_TRUE (contains (outcome.out + outcome.err, "`c3 access remove '**/node_modules/*' --kind deny`"));
  expect ("deny", { "node_modules/a/b.js" });
  EXPECT_EQ (c3_on_terminal ({ "access", "remove", "**/node_modules/*", "--kind", "deny" }, "").status, 0);
  expect ("allow", { "node_modules/a/b.js" });
}

TEST_F (Init, ItEnforcesNoWholeFileThatWouldBreakBuilds)
{
  write (".cursorignore", "node_modules/\n.env\nprivate/\ndocs/**\n!docs/**/\n");
  write (".aiignore", "**/keys/**\n.env*\n!.env.example\n");
  std::string lines = "dist/\n";
  for (int i = 0; i < 200; i++)
    lines += "f" + std::to_string (i) + "\n";
  write (".geminiignore", lines);
  write ("web/.aiignore", "*\n!*/\n!*.md\n");
  const std::string said = c3 ({ "init", "--yes", "claude" }).out;
  for (const char *left : { ".cursorignore:4: docs/**\n", "  .geminiignore\n" })
    EXPECT_TRUE (contains (said, left)) << said;
  expect ("deny", { "web/a.c", "x/keys/a" });
  expect ("allow", { "node_modules/a/b.js", "dist/a", "web/a.md" });
  EXPECT_EQ (json_at (check ({ ".env" })[0], "masked"), "true");
}

TEST_F (Init, ItKeepsTheExceptionsOfTheProjectsRules)
{
  write (".cursorignore", "certs/*\n!certs/ca.pem\n*.key\n!public.key\n");
  for (const char *file : { "certs/ca.pem", "other.pem", "public.key" })
    write (file);
  c3 ({ "init", "--yes", "claude" });
  expect ("deny", { "other.pem", "certs/a" });
  expect ("allow", { "certs/ca.pem", "public.key" });
  EXPECT_FALSE (contains (c3 ({ "init", "claude" }).out, "seem to hold secrets"));
}

TEST_F (Init, ASecondRunDoesNotListTheLeftoversAgain)
{
  write (".cursorignore", ".env*\n!.env.example\n");
  const std::string first = c3 ({ "init", "claude" }).out;
  EXPECT_TRUE (contains (first, ": .env*\n  .cursorignore:2: !.env.example\n")) << first;
  const std::string second = c3 ({ "init", "claude" }).out;
  EXPECT_FALSE (contains (second, "!.env.example"));
  EXPECT_TRUE (contains (second, "c3 access import --dry-run"));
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
                                                         { "Add the line?", "y\n" } };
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
