#include "shell/fixture.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <random>

namespace
{

std::vector<Case>
read_cases (const std::string &name)
{
  std::ifstream file (source_path ("tests/shell/cases/" + name + ".txt"));
  std::vector<Case> cases;
  std::string verdict;
  for (std::string line; std::getline (file, line);)
    if (line == "[allow]" || line == "[deny]" || line == "[ask]")
      verdict = line.substr (1, line.size () - 2);
    else if (line[0] == '|')
      cases.back ().command += "\n" + line.substr (std::min<size_t> (2, line.size ()));
    else if (!line.empty () && line[0] != '#')
      cases.push_back ({ verdict, line });
  return cases;
}

class Labelled : public Shell, public testing::WithParamInterface<const char *>
{
};

INSTANTIATE_TEST_SUITE_P (Files, Labelled,
                          testing::Values ("control", "copies", "development", "expansion", "find", "git",
                                           "guarded", "javascript", "languages", "python-commands",
                                           "python-functions", "python-lines", "python-scripts",
                                           "python-trees", "reading", "scratch", "searches", "syntax",
                                           "writing"));

TEST_P (Labelled, EachCommandGetsItsVerdict)
{
  const std::vector<Case> cases = read_cases (GetParam ());
  ASSERT_GT (cases.size (), 10U);
  for (const Case &each : cases)
    EXPECT_EQ (verdict (each.command), each.verdict) << each.command << "\n" << judge (each.command);
}

TEST_P (Labelled, EachCommandParsesAsShfmtParsesIt)
{
  REQUIRE_OR_SKIP (run ({ "shfmt", "--version" }).status == 0);
  Words commands;
  std::string script;
  for (const Case &each : read_cases (GetParam ()))
    if (each.verdict != "ask")
      {
        commands.push_back (each.command);
        script += "{\n" + each.command + "\n}\n";
      }
  const Outcome oracle = run ({ "shfmt", "-ln", "bash", "--to-json" }, script);
  const Words expected = lines_of (take (c3_harness_shfmt_outline (oracle.out.c_str ())));
  const Words parsed = lines_of (take (c3_harness_outline (script.c_str ())));
  ASSERT_EQ (expected.size (), commands.size ()) << oracle.err;
  ASSERT_EQ (parsed.size (), commands.size ());
  for (size_t i = 0; i < commands.size (); i++)
    EXPECT_EQ (parsed[i], expected[i]) << commands[i];
}

// --gtest_random_seed picks other commands.
TEST_P (Labelled, GarbledCommandsGetAnAnswerAndHideNoRefusalBeforeThem)
{
  const std::vector<Case> cases = read_cases (GetParam ());
  std::mt19937 chance (GTEST_FLAG_GET (random_seed));
  const std::string marks = "'\"`\\$(){}[]<>|&;#*?!=:/-,.%@ \n\x01\x02\xff";
  for (int i = 0; i < 200; i++)
    {
      std::string command = cases[chance () % cases.size ()].command;
      for (size_t edits = 1 + chance () % 3; edits > 0; edits--)
        {
          const std::string &other = cases[chance () % cases.size ()].command;
          const size_t at = chance () % (command.size () + 1);
          const size_t kind = chance () % 3;
          command.replace (at, chance () % 4,
                           kind == 0   ? ""
                           : kind == 1 ? marks.substr (chance () % marks.size (), 1)
                                       : other.substr (chance () % other.size (), 12));
        }
      // A garbled path may lead out of the scratch tree, and walking the machine would be slow.
      if (command.find (" /") == std::string::npos && command.find ("/*") == std::string::npos)
        {
          EXPECT_EQ (verdict ("cat .env\n" + command), "deny") << command;
        }
    }
}

TEST_F (Shell, PredictsWhatGeneratedCommandsReallyTouch)
{
  REQUIRE_OR_SKIP (run ({ "strace", "-o", "/dev/null", "true" }).status == 0);
  const Outcome outcome =
      Process ({ "python3", source_path ("tests/shell/differential.py"), build_path ("c3"), "7", "40" }, top,
               env)
          .finish (300);
  EXPECT_EQ (outcome.status, 0) << outcome.out << outcome.err;
}

TEST_F (Shell, ListsEachAccessOnceWithAllowedWritesAndEveryQuestion)
{
  EXPECT_EQ (
      judge ("cat README.md README.md > out; sed -i s/a/b/ src/main.c; mv docs/guide.md .; echo > $X/y"),
      "allow\nallow create out\nallow read README.md\nallow read src/main.c\nallow write src/main.c\n"
      "allow delete docs/guide.md\nallow create guide.md");
  EXPECT_EQ (judge ("touch .mcp.json src/.mcp.json"), "ask\nask create .mcp.json\nask create src/.mcp.json");
  EXPECT_EQ (judge ("cat prod.key", "secrets"), "deny\ndeny read secrets/prod.key");
  write ("build/main.c");
  EXPECT_TRUE (contains (judge ("cp -r build/. src"), "allow write src/main.c"));
}

TEST_F (Shell, SuggestionsWork)
{
  for (const char *command : { "grep -rn KEY .",
                               "grep -R -e KEY --include='*' -- .",
                               "cd src && grep -r KEY .. | sort",
                               "grep -rs KEY *",
                               "rg -uu KEY",
                               "rg -uuL KEY -g '*'",
                               "ag -U --hidden KEY",
                               "git grep --no-index KEY",
                               "bash -c 'grep -r KEY .'",
                               "sh -c \"rg -uu KEY\"",
                               "grep -r KEY .; rg -u KEY",
                               "find . -type f | xargs grep KEY",
                               "find . -type f -exec grep KEY {} \\;",
                               "find . -type f -exec grep KEY {} +",
                               "find ~+ -type f -exec cat {} ';'",
                               "find src secrets -type f -execdir rg KEY {} \\;",
                               "bash -c 'find . -type f -exec grep KEY {} \\;'",
                               "grep -r -e KEY -e C3 ~",
                               "find . -type f | xargs -n1 grep KEY",
                               "find . -type f -print0 | sort -z | xargs -0 rg KEY",
                               "find . -type f | xargs -I{} cat {}" })
    expect_working_suggestion (command);
  for (const char *command : { "ag -u KEY", "grep -r KEY secrets", "grep -r KEY .; cat .env", "cat .env",
                               "find . -name .env -exec cat {} \\;", "find . -type f | xargs rm",
                               "find services src -type f -exec sed -i s/a/b/ {} \\;" })
    EXPECT_EQ (suggestion_in (judge (command)), "") << command;
}

TEST_F (Shell, SuggestionsCoverNestedProjectsAndSecondNames)
{
  write ("vendor/lib/.c3/config.json", R"({"access": {"deny": ["conf/*.{pem,crt}"]}})");
  write ("vendor/lib/conf/a.pem", "KEY C3DUMMY\n");
  hard_link ("docs/copy of key", "secrets/prod.key");
  expect_working_suggestion ("grep -r KEY .");
  expect_working_suggestion ("rg -uu KEY");
}

TEST_F (Shell, ASuggestionFindsAllThatIsOpen)
{
  for (const char *open :
       { "services/api/.env.sample", ".env.d.ts", "src/secrets/index.ts", "docs/.dev.vars.dist" })
    write (open, "KEY\n");
  for (const char *denied :
       { "secrets/it's $(a) b", "secrets/caf\xe9", "docs/.env.caf\xc3\xa9", "docs/#.env#" })
    write (denied, "KEY C3DUMMY\n");
  for (int i = 0; i < 100; i++)
    write ("packages/" + std::to_string (i) + "/.env", "KEY C3DUMMY\n");
  const auto output = [this] (const std::string &command, const char *filter) {
    return run ({ "bash", "-c", "exec </dev/null; { " + command + "; } | " + filter + " | sort" }).out;
  };
  for (const char *command :
       { "grep -ran KEY .", "grep -Ra KEY ~/app/", "grep -ras KEY * .env*", "rg -uua KEY",
         "cd docs; rg -uua KEY ..", "ag -U --hidden --noaffinity -s KEY --search-binary",
         "git grep -a --no-index KEY", "sh -c \"grep -ra KEY .\"", "find . -type f -exec grep -aH KEY {} \\;",
         "find . -type f -print0 | xargs -0 grep -a KEY" })
    {
      const std::string suggestion = suggestion_in (judge (command));
      ASSERT_NE (suggestion, "") << command;
      EXPECT_EQ (verdict (suggestion), "allow") << suggestion;
      EXPECT_TRUE (contains (output (suggestion, "cat"), ".env.example")) << suggestion;
      EXPECT_EQ (output (suggestion, "cat"), output (command, "grep -av C3DUMMY")) << suggestion;
    }
}

TEST_F (Shell, ASuggestionNamesWhatIsThereUnlessARulesGlobIsShorter)
{
  EXPECT_EQ (suggestion_in (judge ("grep -r KEY services")), "grep -r --exclude=.env KEY services");
  write ("services/.env.production");
  EXPECT_EQ (suggestion_in (judge ("grep -r KEY services")), "grep -r --exclude='.env*' KEY services");
}

TEST_F (Shell, FindsTestsAgreeWithFind)
{
  const Outcome made = run ({ "bash", "-ec", R"(mkdir old; cd old
    for age in 0 2 25 49 200; do touch -d "$age hours ago" $age; done
    touch -a -d '9 days ago' 2; touch -a -d '+3 days' 25; ln 49 twin; ln -s 200 link; head -c 1500 /dev/zero > big
    chmod 4755 0; chmod 600 2; chmod 666 25)" });
  ASSERT_EQ (made.status, 0) << made.err;
  for (const char *test : { "-mtime 0",
                            "-mtime 1",
                            "-mtime +1",
                            "-mtime -2",
                            "-mtime +0.5",
                            "-mmin +100",
                            "-mmin -130",
                            "-mmin 121",
                            "-atime +7",
                            "-cmin -5",
                            "-daystart -mtime +3",
                            "-daystart -mtime -4",
                            "-used +1",
                            "-newer old/25",
                            "-anewer old/25",
                            "-neweram old/49",
                            "-newermt '30 hours ago'",
                            "-newermt '-1 week'",
                            "-newerat 2001-02-03",
                            "-links 2",
                            "-samefile old/twin",
                            "-size 3",
                            "-size -2k",
                            "-size +1000c",
                            "-empty",
                            "-perm 600",
                            "-perm -u+s",
                            "-perm /go=w",
                            "-perm u=rw,go=r",
                            "-perm /000",
                            "-executable",
                            "-nouser",
                            "-user root",
                            "-group root",
                            "-uid +0",
                            "-follow -mtime +7" })
    {
      const std::string command = std::string ("find old ! -type d ") + test;
      Words expected = lines_of (run ({ "bash", "-c", command }).out);
      Words found;
      for (const std::string &line : lines_of (judge (command + " -delete")))
        if (line != "allow")
          found.push_back (line.substr (line.rfind (' ') + 1));
      std::sort (expected.begin (), expected.end ());
      std::sort (found.begin (), found.end ());
      EXPECT_EQ (found, expected) << test;
    }
}

TEST_F (Shell, FindSeesThatAFolderWhichTheCommandWritesInIsNew)
{
  ASSERT_EQ (run ({ "touch", "-d", "2001-01-01", "services" }).status, 0);
  const std::string sweep = "find services -maxdepth 0 -mmin -5 -exec rm -r {} +";
  EXPECT_EQ (verdict (sweep), "allow");
  EXPECT_EQ (verdict ("date > services/stamp; " + sweep), "deny");
}

TEST_F (Shell, ATemporaryFolderFromBeforeIsTheCommandsOwnOnlyOnceItIsRemoved)
{
  const std::string old = top + "/old";
  write (old + "/notes");
  EXPECT_EQ (verdict ("mkdir -p " + old + "; echo A=1 > " + old + "/.env"), "deny");
  EXPECT_EQ (verdict ("rm -rf " + old + " && mkdir " + old + " && echo A=1 > " + old + "/.env"), "allow");
  EXPECT_EQ (verdict ("rm -rf " + old + "; ln -s ~/app " + old + "; echo A=1 > " + old + "/.env"), "deny");
  write ("~/.c3/config.json", R"({"access": {"deny": ["**/.env"]}})");
  EXPECT_EQ (verdict ("cd $(mktemp -d) && echo A=1 > .env"), "deny");
}

TEST_F (Shell, ASearchThatExcludesEveryRuleIsAllowedWithoutAWalk)
{
  REQUIRE_OR_SKIP (run ({ "strace", "-o", "/dev/null", "true" }).status == 0);
  env["ASAN_OPTIONS"] = "detect_leaks=0"; // LeakSanitizer cannot run under strace.
  const auto lists_docs = [this] (const std::string &command) {
    const Outcome traced =
        run ({ "strace", "-e", "trace=openat", build_path ("c3"), "access", "check", "--command", command });
    EXPECT_EQ (traced.status, 0) << command;
    return static_cast<bool> (contains (traced.err, "/app/docs\""));
  };
  // With this many denied files, a suggestion falls back on the rules' own globs.
  for (int i = 0; i < 4100; i++)
    write ("src/.env." + std::to_string (i));
  EXPECT_FALSE (lists_docs (suggestion_in (judge ("grep -r KEY ."))));
  EXPECT_FALSE (lists_docs (suggestion_in (judge ("rg -uu KEY"))));
  EXPECT_FALSE (lists_docs ("find . | wc -l"));
  EXPECT_TRUE (lists_docs ("rg KEY"));
}

TEST_F (Shell, ALinkThatARuleLeadsThroughCannotBeReplaced)
{
  symlink ("current", "src");
  symlink ("latest", "src");
  write (".c3/config.json", R"({"access":{"read_only":["current/generated/**"]}})");
  EXPECT_TRUE (contains (judge ("ln -sfn docs current"), "deny create current"));
  EXPECT_FALSE (contains (judge ("ln -sfn docs latest"), "deny"));
}

TEST_F (Shell, NeverOpensAProtectedFileOrRunsAnything)
{
  REQUIRE_OR_SKIP (run ({ "strace", "-o", "/dev/null", "true" }).status == 0);
  env["ASAN_OPTIONS"] = "detect_leaks=0";
  symlink ("src/.ignore", "../.env");
  const std::string command = "cat $(cat .env) $(grep -Rl KEY .); xargs cat < notes.txt; rg -L x src; patch "
                              "< secrets/prod.key; $(touch made)";
  const Outcome traced = run ({ "strace", "-f", "-y", "-e", "trace=open,openat,clone,clone3,fork,vfork",
                                build_path ("c3"), "access", "check", "--command", command });
  EXPECT_EQ (traced.status, 1);
  for (const char *part : { "/.env>", "/prod.key>", "clone", "fork" })
    EXPECT_FALSE (contains (traced.err, part));
  EXPECT_TRUE (contains (traced.err, "/README.md>"));
  EXPECT_FALSE (exists ("made"));
}

// The tools start ripgrep in the project, in the folder that they search or elsewhere.
class ToolGlob : public Shell
{
protected:
  void SetUp () override
  {
    Shell::SetUp ();
    write (".gitignore", "");
    write (".c3/config.json", R"({"access": {"deny": ["vault/**", "secrets/**", "docs/guide.txt"]}})");
    for (const char *denied : { "vault/index.ts.key", "vault/a b,{c}", "docs/guide.txt" })
      write (denied, "KEY C3DUMMY\n");
    for (const char *open : { "src/vault/index.ts", "src/guide.txt", "src/prod.key" })
      write (open, "KEY\n");
  }

  void expect_to_find (const Words &open) const
  {
    for (const bool splits : { true, false })
      for (const char *call :
           { "rg $all .", "rg $all \"$PWD\"", "cd ..; rg $all app", "cd /; rg $all ~/app" })
        {
          const std::string glob = suggestion_in (search (project.c_str (), nullptr, nullptr, splits));
          const std::string start = R"-(all="--hidden $(printf -- '-g %s ' $0) KEY"; )-";
          const std::string found = run ({ "bash", "-fc", start + call, glob }).out;
          EXPECT_FALSE (contains (found, "C3DUMMY")) << glob << " in " << call;
          for (const std::string &name : open)
            EXPECT_TRUE (contains (found, name + ":")) << glob << " in " << call;
        }
  }
};

TEST_F (ToolGlob, ItHidesNoOpenFile)
{
  const Words open = { ".env.example", "src/vault/index.ts", "src/guide.txt", "src/prod.key" };
  expect_to_find (open);
  for (int i = 0; i < 70; i++)
    write ("vault/old/" + std::to_string (i), "KEY C3DUMMY\n");
  expect_to_find (open);
}

TEST_F (ToolGlob, OnlyARuleWithTooManyFilesIsGivenByItsGlob)
{
  for (int i = 0; i < 70; i++)
    write ("vault/" + std::to_string (i), "KEY C3DUMMY\n");
  expect_to_find ({ ".env.example", "src/guide.txt", "src/prod.key" });
}

TEST_F (ToolGlob, RipgrepCutsItsWorkingDirectoryOffAnAbsolutePath)
{
  for (const char *command : { "cd docs; rg -uu KEY ~/app", "cd vault; rg -uu KEY ~/app" })
    expect_working_suggestion (command);
  const std::string globs = "-g '!.env*' -g '!vault' -g '!secrets' -g '!**/docs/guide.txt'";
  EXPECT_EQ (verdict ("rg KEY ~/app " + globs), "allow");
  EXPECT_EQ (verdict ("cd docs; rg KEY ~/app " + globs), "deny");
}

TEST_F (Shell, AClientsSearchToolIsJudgedAlike)
{
  EXPECT_EQ (lines_of (search (".", nullptr)).front (), "allow");
  EXPECT_EQ (search (".env", nullptr), "deny\ndeny read .env");
  EXPECT_EQ (search ("secrets", nullptr), "deny\ndeny read secrets/prod.key");
  EXPECT_EQ (lines_of (search ("services", "*.md,.env")).front (), "deny");
  write (".gitignore", "");
  EXPECT_EQ (lines_of (search (".", nullptr, "c")).front (), "allow");
  EXPECT_EQ (lines_of (search (".", "*.{c,md}")).front (), "allow");
  for (const bool splits : { true, false })
    {
      const std::string glob = suggestion_in (search (".", nullptr, nullptr, splits));
      EXPECT_EQ (lines_of (search (".", glob.c_str (), nullptr, splits)).front (), "allow") << glob;
      const Outcome found = run ({ "bash", "-fc", R"(rg --hidden $(printf -- '-g %s ' $0) KEY .)", glob });
      EXPECT_TRUE (contains (found.out, "getenv")) << glob;
      EXPECT_FALSE (contains (found.out, "C3DUMMY")) << glob;
    }
}

TEST_F (Shell, GitIsJudgedByItsIndexInEachFormat)
{
  write (".env.test");
  ASSERT_EQ (run ({ "git", "add", ".env.test" }).status, 0);
  for (const char *version : { "2", "4" })
    {
      ASSERT_EQ (run ({ "git", "update-index", "--index-version", version }).status, 0);
      EXPECT_EQ (verdict ("git diff; git add -A; git commit -am x; git grep x src"), "allow");
      EXPECT_EQ (verdict ("git grep x"), "deny");
      EXPECT_EQ (verdict ("git rm -r services/../migrations"), "deny");
    }
  write (".env.test", "changed\n");
  write ("migrations/001.sql", "changed\n");
  for (const char *command :
       { "git diff", "git add -u", "git commit -am x", "git restore '*.sql'", "cd src && git add -A" })
    EXPECT_EQ (verdict (command), "deny") << command;
  EXPECT_EQ (verdict ("git diff --stat; git diff --cached; cd src; git add .; git restore ."), "allow");

  ASSERT_EQ (run ({ "git", "worktree", "add", "-q", "../linked" }).status, 0);
  write ("~/linked/secrets/new.key");
  EXPECT_EQ (verdict ("git -C ../linked add -A"), "allow");
  EXPECT_EQ (verdict ("git -C ../linked rm -r migrations"), "deny");
}

TEST_F (Shell, ALinkedWorktreeTakesItsHashFromTheMainCheckout)
{
  write ("~/wide/a.txt");
  write ("~/wide/b.txt");
  write ("~/wide/z/.env");
  const Outcome made = run ({ "sh", "-ec", R"(cd ../wide; git init -q --object-format=sha256; git add -A
    git -c user.name=Dev -c user.email=dev@example.invalid commit -qm Start; git worktree add -q ../linked)" });
  ASSERT_EQ (made.status, 0) << made.err;
  EXPECT_EQ (verdict ("git -C ../linked add -A"), "allow");
  EXPECT_EQ (verdict ("git -C ../linked grep x"), "deny");
}

TEST_F (Shell, ANestedRepositoryMovesWithItsOwnReadOnlyFiles)
{
  write ("vendor/lib/.git/HEAD");
  write ("vendor/lib/.claude/settings.json");
  write ("vendor/lib/settings.json");
  EXPECT_EQ (verdict ("mv vendor/lib vendor/other; cp -r vendor third-party"), "allow");
  for (const char *command :
       { "cp -r vendor/lib/. .", "cp -r vendor/lib docs/.claude", "cp -r vendor/lib/.git docs" })
    EXPECT_EQ (verdict (command), "deny") << command;
}

TEST_F (Shell, ComposeShowsTheVariablesThatItsFileTakes)
{
  write ("compose.yaml", "services: {web: {image: app}}\n");
  EXPECT_EQ (verdict ("docker compose config"), "allow");
  write ("compose.yaml", "services: {web: {env_file: .env}}\n");
  EXPECT_EQ (verdict ("docker compose config"), "deny");
  EXPECT_EQ (verdict ("docker compose config -q; docker compose up"), "allow");
}

TEST_F (Shell, AFormatterWritesTheFolderThatItIsGiven)
{
  EXPECT_EQ (judge ("prettier --write src; ruff format"), "allow\nallow write src\nallow write .");
  EXPECT_EQ (judge ("prettier --check src; black --diff ."), "allow");
  EXPECT_EQ (verdict ("sqlfluff fix migrations"), "deny");
}

TEST_F (Shell, EndlessCodeGetsAnAnswerAndHidesNothingAfterIt)
{
  for (const char *code :
       { "a = ['x']\nwhile a: a.append(a.pop())", "def f(p): f(p); f(p)\nf('x')", "getattr(os, '/parents')()",
         "p = Path('x'); a = [1, 2, 3, 4, 5, 6]\nfor i in a:\n for j in a: p = p.with_suffix(p)",
         "a = list('abc'.split('b'))\nfor x in a: a.append(x)", "s = 'x'\nfor i in [1] * 99: s = s + s" })
    {
      EXPECT_EQ (verdict (std::string ("python3 <<'E'\n") + code + "\nE"), "allow") << code;
      EXPECT_TRUE (
          contains (judge (std::string ("python3 <<'E'\n") + code + "\nopen('.env')\nE"), "deny read .env"))
          << code;
    }
}

TEST_F (Shell, CodeThatIsCutShortAsksOnlyIfItGoesOnToUseFiles)
{
  // Long texts use up the memory in few rounds.
  const std::string loops = "python3 <<'E'\na = [" + repeat ("'x', ", 200) + "]\nfor i in a:\n for j in a: '"
                            + repeat ("x", 8000) + "' + j\n";
  EXPECT_EQ (judge (loops + "print(i)\nE"), "allow");
  for (const char *use : { "for p in Path('.').glob('.e*'): p.read_text()", "for p in a: os.system(p)",
                           "while a:\n if a.pop() == 'y': shutil.copy('a', 'b')" })
    {
      const std::string judgement = judge (loops + use + "\nE");
      EXPECT_EQ (lines_of (judgement).front (), "ask") << use;
      EXPECT_TRUE (contains (judgement, "the limit of 100,000 iterations")) << use;
    }
}

TEST_F (Shell, AWalkWithAStackGetsPastManyFoldersAndEmptyOnes)
{
  for (int i = 0; i < 300; i++)
    ASSERT_TRUE (std::filesystem::create_directories (path ("tmp/" + std::to_string (i))));
  const std::string walk = "python3 <<'E'\nstack = ['services', 'tmp']\nwhile stack:\n d = stack.pop()\n"
                           " for n in os.listdir(d):\n  p = os.path.join(d, n)\n"
                           "  if os.path.isdir(p): stack.append(p)\n  elif p.endswith(";
  EXPECT_EQ (judge (walk + "'.md'): open(p)\nE"), "allow");
  EXPECT_EQ (judge (walk + "'.env'): open(p)\nE"), "deny\ndeny read services/api/.env");
}

TEST_F (Shell, APatternThatTakesTooLongMayMatchOrNot)
{
  const std::string text = repeat ("a", 60) + "c";
  for (const std::string &command :
       { "[[ " + text + " =~ (a|aa)+[bd]|c ]] && cat .env", "[[ " + text + " =~ (a|aa)+[bd] ]] || cat .env",
         "python3 -c \"if re.search('(a|aa)+[bd]|c', '" + text + "'): open('.env')\"" })
    EXPECT_EQ (verdict (command), "deny") << command;
}

TEST_F (Shell, SearchesLongLinesAndBinaryFilesToTheirEnd)
{
  write ("migrations/dump", repeat (std::string ("ab\0", 3), 10000) + "needle");
  EXPECT_EQ (verdict ("grep -rl needle migrations | xargs sed -i s/a/b/"), "deny");
  EXPECT_EQ (verdict ("grep -rlE '^b|b$|thread' migrations | xargs sed -i s/a/b/"), "allow");
}

TEST_F (Shell, PatchesNameEveryFile)
{
  const auto patch = [this] (const std::string &text) {
    return take (c3_harness_patch (home.c_str (), text.c_str ()));
  };
  EXPECT_EQ (patch ("*** Begin Patch\r\n  *** Add File: new.txt \r\n+*** Delete File: .env\n*** Update File: "
                    "src/util.c\n"
                    "*** Move to: migrations/u.c\n@@\n*** Delete File: README.md\n*** End Patch"),
             "deny\nallow create new.txt\nallow write src/util.c\nallow delete src/util.c\ndeny create "
             "migrations/u.c\n"
             "allow delete README.md");
  EXPECT_TRUE (contains (patch ("*** Begin Patch\n*** Add File: a\xef\xb7\x90/b"), "holds a NUL"));
  EXPECT_EQ (patch ("--- a/x\n+++ b/x\n"), "no patch");

  write ("fix.diff",
         "diff --git a/README.md b/migrations/r\nrename from README.md\nrename to migrations/r\n");
  EXPECT_EQ (verdict ("git apply fix.diff"), "deny");
}

TEST_F (Shell, RefusesAnotherHoldersSession)
{
  for (const char *command : { "c3 locks release --session other", "c3 locks acquire a --session=other",
                               "CLAUDE_CODE_SESSION_ID=other c3 locks release" })
    {
      EXPECT_TRUE (contains (judge (command, nullptr, "mine"), "another holder's name")) << command;
      EXPECT_EQ (judge (command), "allow") << command;
    }
  EXPECT_EQ (judge ("c3 locks release --session mine; c3 locks renew --session $MINE; c3 locks list", nullptr,
                    "mine"),
             "allow");
}

TEST_F (Shell, SaysWhereTextIsNotUnderstood)
{
  EXPECT_TRUE (contains (judge ("true\necho 'open"), "at line 2, column 6, this ' is never closed"));
  EXPECT_TRUE (contains (judge ("bash -c 'if true; then :'"), "of the script in it, 'fi' is missing"));
  EXPECT_EQ (verdict ("cat .env\necho 'open"), "deny");
}

TEST_F (Shell, EachLimitRefusesAndNamesItself)
{
  const std::pair<std::string, const char *> cases[] = {
    { repeat ("x", (1 << 20) + 1), "1 MiB" },
    { repeat ("$(", 100000), "limit of 64" },
    { repeat ("( ", 100000), "limit of 64" },
    { repeat ("$((", 100000), "limit of 64" },
    { repeat ("${a:-", 100000), "limit of 64" },
    { repeat ("a=(", 100000), "limit of 64" },
    { repeat ("f() ", 100000), "limit of 64" },
    { repeat ("env ", 1000) + "ls", "limit of 64" },
    { repeat ("eval ", 1000) + "ls", "limit of 64" },
    { "x='eval $x'; eval $x", "limit of 64" },
    { "find . " + repeat ("\\( ", 1000), "limit of 64" },
    { "python3 -c '" + repeat ("(", 1000) + "'", "limit of 64" },
    { "node -e '" + repeat ("a+", 1000) + "a'", "limit of 512" },
    { "python3 -c 's=\"exec(s)\"; exec(s)'", "limit of 512" },
    { "echo " + repeat ("{a,", 1000) + repeat ("}", 1000), "limit of 64" },
    { "echo " + repeat ("{a,b}", 40), "1,024" },
    { "echo {1..999999999}", "100,000" },
    { "a=xxxxxxxx; " + repeat ("a=$a$a; ", 40), "16 MiB" },
  };
  for (const auto &[command, limit] : cases)
    {
      const std::string judgement = judge (command);
      EXPECT_EQ (lines_of (judgement).front (), "deny") << command.substr (0, 40);
      EXPECT_TRUE (contains (judgement, limit)) << command.substr (0, 40);
    }
  // A slow machine runs out of time before it runs out of steps.
  EXPECT_TRUE (
      contains (judge (repeat ("for i in {1..999}; do ", 4) + ":" + repeat ("; done", 4)), "the limit of"));
  EXPECT_EQ (verdict (repeat ("echo $(", 60) + repeat (")", 60)), "allow");
  EXPECT_EQ (verdict ("cat > a <<'E'\n" + repeat ("it's a (long) `text`\n", 45000) + "E"), "allow");
  EXPECT_EQ (verdict (repeat ("true && ", 20000) + "cat .env"), "deny");
}

TEST_F (Shell, ARefusalSpellsOutTheWorkingDirectory)
{
  EXPECT_TRUE (contains (c3 ({ "access", "check", "--command", "grep -rn KEY ." }).out,
                         "You may not read the whole working directory: it holds "));
  EXPECT_TRUE (contains (c3 ({ "access", "check", "--command", "grep -rn KEY services" }).out,
                         "You may not read services: it holds "));
}

TEST_F (Shell, CheckSaysWhyItListsNoFileOfANewTemporaryFolder)
{
  const Outcome outcome = c3 ({ "access", "check", "--command", "cd $(mktemp -d) && echo PORT=1 > .env" });
  EXPECT_EQ (outcome.status, 0);
  EXPECT_TRUE (contains (outcome.out, "known only when the command runs"));
}

TEST_F (Shell, CheckReportsAccessesAndTheSuggestion)
{
  const Outcome refused =
      c3 ({ "access", "check", "--json", "--command", "cat README.md; grep -r KEY services" });
  EXPECT_EQ (refused.status, 1);
  EXPECT_EQ (json_at (refused.out, "rule"), "**/.env*");
  EXPECT_EQ (json_at (refused.out, "accesses.0.verdict"), "allow");
  EXPECT_EQ (json_at (refused.out, "accesses.1.file"), path ("services/api/.env"));
  EXPECT_TRUE (contains (json_at (refused.out, "suggestion"), "--exclude=.env "));
  EXPECT_TRUE (contains (json_at (refused.out, "reason"), json_at (refused.out, "suggestion")));

  EXPECT_EQ (c3 ({ "access", "check", "--command", "-" }, "cp README.md x").out,
             "allow  read   README.md\nallow  create x\n");
  EXPECT_EQ (c3 ({ "access", "check", "--command", "echo '" }).status, 3);
  EXPECT_EQ (c3 ({ "access", "check", "--expect", "deny", "--command", "cat .env" }).status, 0);
  EXPECT_EQ (c3 ({ "access", "check", "--command", "cat", ".env" }).status, 2);
  write (".c3/config.json", "{");
  EXPECT_EQ (c3 ({ "access", "check", "--command", "cat README.md" }).status, 2);
}

} // namespace
