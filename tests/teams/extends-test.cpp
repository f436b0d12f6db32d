// "extends", and `c3 access validate --strict`.
#include "teams/fixture.hpp"

#include <sys/stat.h>

using Extends = TeamsTest;

TEST_F (Extends, AddsRulesInEveryScopeAndSaysWhereTheyCameFrom)
{
  write ("policy/team.json", R"({"access": {"deny": ["vault/**"], "extends": ["base.json"]}})");
  write ("policy/base.json",
         R"({"access": {"confirm": ["deploy/**"], "builtin_mode": {"startup": "deny"}}})");
  write (".cursorignore", "# private\ndata/*\n!data/README.md\n");
  write ("~/dotfiles/ai.ignore", "/notes\n");
  write ("~/.c3/config.json", extending ({ "~/dotfiles/ai.ignore" }));
  extend ({ "../policy/team.json", "../.cursorignore", "../policy/base.json" });

  expect ("deny", { "vault/a", "data/a.csv", "DATA/b", "notes/a" });
  expect ("allow", { "data/README.md", "src/notes", "policy/team.json", "~/notes/a" });
  expect ("ask", { "deploy/a" }, "write");
  expect ("deny", { "policy/base.json", ".cursorignore", "~/dotfiles/ai.ignore", "~/.bashrc" }, "write");
  expect ("deny", { "policy" }, "delete");
  EXPECT_TRUE (contains (check ({ "data/a" })[0], "rule 'data/*' in .cursorignore, line 2."));
  EXPECT_EQ (json_at (check ({ "vault/a" })[0], "from"), path ("policy/team.json"));
  EXPECT_TRUE (
      contains (check ({ "policy/base.json" }, "write")[0], "takes rules from it for policy/team.json"));

  EXPECT_TRUE (contains (c3 ({ "access", "check", "data/a" }).out, "(project, deny) from .cursorignore:2"));
  const std::string table = c3 ({ "access", "list" }).out;
  for (const char *part :
       { ".cursorignore:2", "!data/README.md", "policy/team.json, which extends this file" })
    EXPECT_TRUE (contains (table, part));
  const std::string list = c3 ({ "access", "list", "--json" }).out;
  EXPECT_TRUE (contains (list, R"("extended_by":)" + json_quote (path (".c3/config.json")) + R"(,"line":2)"));
  EXPECT_EQ (json_at (list, "negations.0.line"), "3");
  EXPECT_TRUE (contains (c3_on_terminal ({ "access", "remove", "vault/**", "--kind", "deny" }).out,
                         "in " + path ("policy/team.json")));
  EXPECT_TRUE (
      contains (c3_on_terminal ({ "access", "remove", "./.cursorignore", "--kind", "read_only" }).out,
                path (".c3/config.json") + " extends it"));
  EXPECT_EQ (c3 ({ "access", "validate", "--strict" }).status, 0);
}

TEST_F (Extends, AToolsFileSpeaksOfItsFolderAndASharedOneOfTheProject)
{
  write ("web/.aiexclude", "/a\n*.b\n");
  write ("policy/shared.ignore", "/c\n");
  write ("~/team/.aiignore", "/d\n");
  write ("~/.cursorignore", "app/e\n*.f\n");
  extend ({ "../web/.aiexclude", "../policy/shared.ignore", "../../team/.aiignore", "../../.cursorignore" });
  expect ("deny", { "web/a", "web/x/y.b", "c", "d", "e", "x/y.f" });
  expect ("allow", { "a", "y.b", "web/x/a", "policy/c", "~/team/d", "app/e" });
}

TEST_F (Extends, ANegationStaysInItsFile)
{
  write ("a.ignore", "*.key\n");
  write ("b.ignore", "*.key\n*.txt\n!*.key\n!.env\n!Notes.txt\n");
  extend ({ "../a.ignore", "../b.ignore" });
  expect ("deny", { "x.key", ".env", "notes.txt" });
  expect ("allow", { "Notes.txt" });
}

TEST_F (Extends, AnIgnoreFileWorksHoweverItWasSaved)
{
  const std::string text = "data/*\r\n!data/README.md\r\n*.key";
  extend ({ "../.aiignore" });
  for (const std::string &saved : { text, "\xef\xbb\xbf" + text, as_utf16 (text), as_utf16 (text, true),
                                    std::string ("data/*\r!data/README.md\r*.key\r") })
    {
      write (".aiignore", saved);
      expect ("deny", { "data/a", "b.key" });
      expect ("allow", { "data/README.md" });
    }
  write (".aiignore", "# caf\xe9\r\ndonn\xe9"
                      "es/\r\n");
  expect ("deny", { "données/a" });
  EXPECT_TRUE (contains (c3 ({ "access", "validate" }).out, "line 2: the line is not UTF-8"));
}

TEST_F (Extends, ValidateNamesEachLineThatIsProbablyASlip)
{
  extend ({ "../.aiignore" });
  for (const std::string line : { "secrets\\keys", "keys\\*.pem", "keys\\_old", "keys\\été", "./a", "b # why",
                                  "[c", "d\r\r", "\xef\xbb\xbfjoined" })
    {
      write (".aiignore", "fine\n\\#a\n\\!b\nc\\ d\n\\*\n\\[e\\]\n" + line + "\n");
      const std::string report = c3 ({ "access", "validate", "--json" }).out;
      EXPECT_EQ (json_at (report, "warnings.#"), "1") << line;
      EXPECT_TRUE (contains (report, "line 7: ")) << line;
    }
}

TEST_F (Extends, AnAllowListMayBeLongAndLetsFoldersBeMade)
{
  std::string text = "*\n!*/\nbuild/\n";
  for (int i = 0; i < 3000; i++)
    text += "*.c\n!*.x" + std::to_string (i) + "\n";
  write (".aiignore", text + "!*.c\n");
  write ("src/sub/a.c");
  extend ({ "../.aiignore" });
  expect ("allow", { "src/sub/a.c", "b.x7" });
  expect ("deny", { "src/missing", "build/a.c" });
  for (const char *command : { "mv src lib", "cp -r src lib", "mkdir lib" })
    EXPECT_EQ (c3 ({ "access", "check", "--command", command }).status, 0) << command;
  for (const char *command : { "mv src build", "touch lib", "mkdir build" })
    EXPECT_EQ (c3 ({ "access", "check", "--command", command }).status, 1) << command;
}

TEST_F (Extends, ASearchBelowTheAnchorOfARuleMustStillLeaveItsFilesOut)
{
  write ("src/private/a.txt");
  cwd = path ("src");
  const std::string search =
      "rg x -g '!secrets.enc' -g '!cred_state.json' -g '!**/.c3/vault_backup.json' -g '!.env*' "
      "-g '!#.env*#' -g '!.dev.vars*' -g '!**/src/private' -g '!**/../app/src/private'";
  const auto status = [this] (const std::string &command) {
    return c3 ({ "access", "check", "--command", command }).status;
  };
  write ("~/.cursorignore", "app/src/private\n");
  extend ({ "../../.cursorignore" });
  EXPECT_EQ (status (search), 1);
  EXPECT_EQ (status (search + " -g '!private'"), 0);
  extend ({});
  write ("~/.c3/config.json", R"({"access": {"deny": ["src/private"]}})");
  EXPECT_EQ (status (search), 1);
  EXPECT_EQ (status (search + " -g '!private'"), 0);
}

TEST_F (Extends, ALinkedWorktreeTakesWhatItLacksFromItsMainCheckout)
{
  write ("~/team.json", R"({"access": {"deny": ["*.pem"]}})");
  write ("untracked/ai.ignore", "/data\n");
  extend ({ "../../team.json", "../untracked/ai.ignore" });
  remove (".git");
  const Outcome made = run ({ "sh", "-ec", R"(git init -q; git add .c3/config.json
    git -c user.name=Test -c user.email=test@example.test commit -qm first; git worktree add -q trees/a)" });
  ASSERT_EQ (made.status, 0) << made.err;
  EXPECT_EQ (c3 ({ "access", "validate" }).status, 0);
  cwd = path ("trees/a");
  expect ("allow", { "README.md" });
  expect ("deny", { "a.pem", "data/a" });

  write ("trees/a/.c3/config.json", extending ({ "../only-here.json" }));
  EXPECT_TRUE (contains (check ({ "README.md" })[0], "only-here.json, which does not exist"));
  write ("trees/a/.c3/config.json", read (".c3/config.json"));
  remove ("~/team.json");
  EXPECT_TRUE (contains (check ({ "README.md" })[0], "team.json, which does not exist"));
}

TEST_F (Extends, AnotherToolsKeyOfThatNameFailsNoCheck)
{
  for (const std::string value :
       { R"("recommended")", R"(["./base.json"])", "{}", "[]", R"(["../team.json"])" })
    {
      write (".c3/config.json", R"({"extends": )" + value + "}");
      const Outcome outcome = c3 ({ "access", "validate", "--strict" });
      EXPECT_EQ (outcome.status, contains (value, "team") ? 1 : 0) << value;
      EXPECT_TRUE (contains (outcome.out, "move it inside")) << value;
      expect ("allow", { "README.md" });
    }
}

TEST_F (Extends, WhatWouldLoosenHasNoEffect)
{
  write ("~/team.json", R"({"access": {"disable_builtin": ["env-files"], "builtin_mode": {"keys": "allow"},
                                       "mask": [{"glob": ".env", "preset": "sample_rows", "params": {"count": 9}}]},
    "exceptions": [{"glob": "env-files", "path": "/"}], "undo": {"enabled": false}, "locks": {"enabled": false},
    "sandbox": {"writable": ["~/granted"], "hosts": ["granted.example"], "with": ["docker"], "env": ["GRANTED"]},
    "audit": {"max_mb": 1}, "secrets": {"mask": true, "bindings": [{"key": "GRANTED", "host": "granted.example"}]}})");
  write (".env", "TOKEN=DUMMY-VALUE\n");
  folder ("~/granted");
  env["GRANTED"] = "1";
  for (const char *config : { "~/.c3/config.json", ".c3/config.json" })
    {
      write (config, extending ({ "~/team.json" }));
      expect ("deny", { ".env", "~/.ssh/id_rsa" });
      EXPECT_FALSE (contains (c3 ({ "secrets", "show", ".env" }).out, "DUMMY"));
      const Outcome plan = c3 ({ "plan", "--json", "--backend", "none" });
      EXPECT_EQ (plan.status, 0) << plan.err;
      for (const char *grant : { "/granted", "granted.example", "GRANTED" })
        EXPECT_FALSE (contains (plan.out, grant));
      EXPECT_EQ (json_at (c3 ({ "init", "--json" }).out, "masks"), "false");

      const Outcome outcome = c3 ({ "access", "validate", "--strict" });
      EXPECT_EQ (outcome.status, 1);
      for (const std::string key : { "disable_builtin", "keys", "exceptions", "undo", "locks", "sandbox",
                                     "audit", "mask", "bindings" })
        EXPECT_TRUE (contains (outcome.out, "\"" + key + "\" has no effect here"));
      remove (config);
    }
}

TEST_F (Extends, ABadFileMakesTheConfigCorrupt)
{
  write ("a.json", extending ({ "b.json" }));
  write ("b.json", extending ({ "link.json" }));
  symlink ("link.json", "a.json");
  write ("back.json", extending ({ ".c3/config.json" }));
  write ("broken.json", "{\n\"access\": {\"denny\": []}}");
  ASSERT_EQ (mkfifo (path ("pipe").c_str (), 0600), 0);
  folder ("folder");
  symlink ("dangling", "nothing");
  write ("huge", std::string (5 << 20, '\n'));
  write ("long", "a\n" + std::string (2000, 'a'));
  write ("binary", std::string ("a\0b", 3));
  write ("~/diary.txt");
  Words many;
  for (int i = 0; i < 64; i++)
    {
      write ("deep/" + std::to_string (i) + ".json", extending ({ std::to_string (i + 1) + ".json" }));
      many.push_back ("wide/" + std::to_string (i));
      write (many.back ());
    }
  write ("wide.json", extending (many));

  const std::pair<const char *, const char *> cases[] = {
    { "../missing", "does not exist" },     { "../a.json", "makes a cycle" },
    { "../back.json", "makes a cycle" },    { "../broken.json", "broken.json, line 2: unknown key" },
    { "../pipe", "not a regular file" },    { "../folder", "not a regular file" },
    { "/dev/zero", "not a regular file" },  { "../dangling", "a link to a file that does not exist" },
    { "../huge", "limit of 4.0 MiB" },      { "../long", "line 2 is longer" },
    { "../binary", "save it as UTF-8" },    { "../deep/0.json", "at most 64 files" },
    { "../wide.json", "at most 64 files" }, { "~/diary.txt", "outside the project" },
    { "", "must be a list of files" },
  };
  for (const auto &[file, message] : cases)
    {
      extend ({ file });
      const Outcome outcome = c3 ({ "access", "check", "--json", "README.md" });
      EXPECT_EQ (outcome.status, 2) << file;
      EXPECT_TRUE (contains (outcome.out, message)) << file;
    }
  extend ({ "../missing" });
  expect ("allow", { ".c3/config.json" });
}

TEST_F (Extends, NeverShowsASecret)
{
  write (".env", "TOKEN=DUMMY\n");
  write ("~/.docker/config.json", R"({"access": {"DUMMY": 1}})");
  write ("vault/key", "DUMMY\n");
  write ("listed", "DUMMY\n");
  write ("first.ignore", "listed\n");
  symlink ("soft.ignore", "vault/key");
  hard_link ("hard.ignore", "vault/key");
  for (const std::string file : { "../.env", "~/.docker/config.json", "../vault/key", "../listed",
                                  "../soft.ignore", "../hard.ignore" })
    {
      write (".c3/config.json",
             R"({"access": {"deny": ["vault/**"], "extends": ["../first.ignore", ")" + file + "\"]}}");
      const std::string shown = everything_shown ();
      EXPECT_TRUE (contains (shown, "keeps that file from agents")) << file;
      EXPECT_FALSE (contains (shown, "DUMMY")) << file;
      EXPECT_NE (c3 ({ "access", "check", file[0] == '~' ? file : file.substr (3) }).status, 0) << file;
    }

  // A repository that an agent has cloned can name the outer project's files.
  extend ({ "../first.ignore" });
  write ("clone/.c3/config.json", extending ({ "../../listed" }));
  EXPECT_FALSE (contains (everything_shown () + check ({ "clone/DUMMY" })[0], "'DUMMY'"));
  EXPECT_TRUE (contains (check ({ "clone/a" })[0], "keeps that file from agents"));

  remove ("clone");
  write (".cursorignore", ".*\n");
  write (".aiignore", ".*\n");
  extend ({ "../.cursorignore", "../.aiignore" });
  expect ("allow", { "README.md" });
}

TEST_F (Extends, EveryNameOfTheFileIsReadOnly)
{
  write ("~/shared/team.json", R"({"access": {"extends": ["../base.json"]}})");
  write ("~/base.json", R"({"access": {"deny": ["vault/**"]}})");
  write ("real.ignore");
  symlink ("policy", path ("~/shared"));
  symlink (".aiignore", "real.ignore");
  symlink ("~/elsewhere/link", project);
  extend ({ "../policy/team.json", "../.aiignore" });
  cwd = path ("~/elsewhere/link");
  env["PWD"] = cwd;
  expect ("deny", { "vault/a" });
  expect ("deny", { "policy/team.json", "~/shared/team.json", "~/base.json", "real.ignore" }, "write");
  expect ("deny", { ".aiignore", "policy" }, "delete");
  expect ("allow", { "policy/other.json" }, "write");
  hard_link ("src/second.json", "~/shared/team.json");
  expect ("deny", { "src/second.json" }, "write");
  expect ("allow", { "src/second.json" }, "delete");
  for (const char *command : { "sed -i d real.ignore", "mv ~/shared ~/old", "ln -sfn /tmp policy" })
    EXPECT_EQ (c3 ({ "access", "check", "--command", command }).status, 1) << command;
  EXPECT_EQ (c3 ({ "hook", "claude" },
                 R"({"hook_event_name": "PreToolUse", "tool_name": "Write", "cwd": )" + json_quote (project)
                     + R"(, "tool_input": {"file_path": "real.ignore", "content": ""}})")
                 .status,
             2);
}

TEST_F (Extends, ValidateTellsOfAFileThatOnlyANestedProjectGuards)
{
  write ("team.json", R"({"access": {"deny": ["*.pem"]}})");
  write ("web/.c3/config.json", extending ({ "../../team.json" }));
  EXPECT_TRUE (contains (c3 ({ "access", "validate" }).out, "may change"));
  extend ({ "../team.json" });
  EXPECT_EQ (c3 ({ "access", "validate", "--strict" }).status, 0);
}

TEST_F (Extends, AnOptionalRuleMayMatchNothing)
{
  write (".c3/config.json",
         R"({"access": {"deny": ["*.pem"], "mask": [{"glob": "*.csv", "optional": true}]}})");
  EXPECT_EQ (c3 ({ "access", "validate", "--strict" }).status, 1);
  for (const char *changed : { "true", "false" })
    EXPECT_EQ (
        json_at (c3 ({ "access", "add", "*.pem", "--kind", "deny", "--optional", "--json" }).out, "changed"),
        changed);
  EXPECT_EQ (json_at (read (".c3/config.json"), "access.deny.#"), "1");
  EXPECT_EQ (c3 ({ "access", "validate", "--strict" }).status, 0);
  expect ("deny", { "a.pem" });
  write (".c3/config.json", R"({"access": {"deny": [{"glob": "*.pem", "optional": "yes"}]}})");
  EXPECT_EQ (c3 ({ "access", "validate" }).status, 2);
}
