// Git itself says what is right: each test asks both, and compares.
#include "git/harness.h"
#include "support/scratch.hpp"

#include <algorithm>
#include <random>

namespace
{

class Git : public ScratchTest
{
protected:
  void SetUp () override
  {
    remove (".git");
    for (const char *role : { "AUTHOR", "COMMITTER" })
      {
        env[std::string ("GIT_") + role + "_NAME"] = "Dev";
        env[std::string ("GIT_") + role + "_EMAIL"] = "dev@example.invalid";
      }
    sh ("git init -q -b main --template= .");
  }

  std::string sh (const std::string &script) const
  {
    const Outcome outcome = run ({ "sh", "-ec", script });
    EXPECT_EQ (outcome.status, 0) << script << "\n" << outcome.err;
    return outcome.out;
  }

  // What git refuses, c3 must not claim to know.
  std::string git (const Words &arguments) const
  {
    Outcome outcome = run (Words{ "git" } + arguments);
    std::replace (outcome.out.begin (), outcome.out.end (), '\0', '|');
    return outcome.status == 0 ? outcome.out : "unknown";
  }

  // The reader takes git's variables from this process.
  const char *shared_home () const
  {
    clearenv ();
    for (const auto &[name, value] : env)
      setenv (name.c_str (), value.c_str (), 1);
    return home.c_str ();
  }

  void TearDown () override
  {
    clearenv ();
    for (const auto &variable : inherited)
      setenv (variable.substr (0, variable.find ('=')).c_str (), variable.c_str () + variable.find ('=') + 1,
              1);
  }

  std::string config () const { return take (c3_harness_config (shared_home (), cwd.c_str ())); }
  std::string index () const { return take (c3_harness_index (cwd.c_str ())); }
  std::string tracks (const char *name) const { return take (c3_harness_tracks (cwd.c_str (), name)); }
  std::string files () const { return take (c3_harness_config_files (shared_home (), cwd.c_str ())); }
  std::string ignored (const std::string &names) const
  {
    return take (c3_harness_ignored (shared_home (), cwd.c_str (), names.c_str ()));
  }

  std::string same_config (const std::string &why) const
  {
    std::string ours = config ();
    EXPECT_EQ (ours, git ({ "config", "--list", "-z" })) << why;
    return ours;
  }

  void expect_same_index (const std::string &why) const
  {
    const std::string ours = index ();
    EXPECT_EQ (ours, sh ("git ls-files --sparse --stage | sed 's/ [0-3]\t/ /'")) << why;
  }

  std::string same_ignored (const std::string &names, const std::string &why) const
  {
    std::string ours = ignored (names);
    EXPECT_EQ (ours, run ({ "git", "check-ignore", "--no-index", "--stdin" }, names).out) << why;
    return ours;
  }

  std::string mix (const Words &pieces, unsigned most)
  {
    std::string text;
    for (unsigned left = 1 + random () % most; left > 0; left--)
      text += pieces[random () % pieces.size ()];
    return text;
  }

  static Words list_environment ()
  {
    Words variables;
    for (char **at = environ; *at != nullptr; at++)
      variables.emplace_back (*at);
    return variables;
  }

  const Words inherited = list_environment ();
  std::mt19937 random{ 1 };
};

TEST_F (Git, ConfigSyntax)
{
  static const struct
  {
    const char *why, *text;
    bool is_sound;
  } cases[] = {
    { "letter case", "[Core \"Sub\"]\nNaMe = Value\n", true },
    { "old header", "[A.B]\nk = 1\n", true },
    { "old and new header", "[a.B \"C\"]k=1", true },
    { "no value, and an empty one", "[a]\nk\nl =\nm", true },
    { "quotes", "[a]k = \" x \" y \"#;\" \"\"  \n", true },
    { "comments", "# [x]\n[a] ; y\nk = 1 # z \\\nl = 2;\"\n", true },
    { "escapes", "[a \"\\\"\\x\\\\\"]k = \\n\\t\\b\\\\\\\"\n", true },
    { "continuation", "[a]k = x \\\n  y\\\r\nz\\", true },
    { "byte order mark and CRLF", "\xef\xbb\xbf[a]\r\nk = 1\r\nl\r\n", true },
    { "half a byte order mark", "\xef\xbb[a]k=1", false },
    { "unknown escape", "[a]k = \\x\n", false },
    { "open quote", "[a]k = \"x\nl = y\"\n", false },
    { "empty section", "[]k=1", false },
    { "space after a subsection", "[a \"b\" ]k=1", false },
    { "digit first", "[a]1k=1", false },
    { "comment after a bare name", "[a]k # x", false },
    { "form feed", "[a]\fk=1", false },
  };
  for (const auto &c : cases)
    {
      write ("~/.gitconfig", c.text);
      EXPECT_EQ (same_config (c.why) != "unknown", c.is_sound) << c.why;
    }
}

// No tab or lone CR is among the pieces, as versions of git differ on them inside a value.
TEST_F (Git, RandomConfigs)
{
  const Words pieces = { "\n[a]", "\n[B.c]", "\n[d \"E\"]", "\nk=", "\nk=",   "\nL-1 = ", "\nm",  "\r\n",
                         "\n",    " ",       " ",           "x",    "\"y \"", "\"",       "\\\n", "\\n",
                         "\\",    "#",       ";",           "=",    "[",      "]" };
  std::map<bool, int> sound;
  for (int round = 0; round < 300; round++)
    {
      const std::string text = "[s]k=" + mix (pieces, 12);
      write ("~/.gitconfig", text);
      sound[same_config (text) != "unknown"]++;
    }
  EXPECT_GT (sound[true], 50);
  EXPECT_GT (sound[false], 50);
}

TEST_F (Git, Booleans)
{
  for (const std::string line : { "", "k", "k=", "k=Yes", "k=on", "k=TRUE", "k=off", "k=no", "k=false", "k=0",
                                  "k=-2", "k=0x0", "k=1k", "k=maybe", "k=1x", "k=1\nk=0" })
    {
      write ("~/.gitconfig", "[a]\n" + line);
      EXPECT_EQ (take (c3_harness_boolean (shared_home (), cwd.c_str (), "a.k")),
                 git ({ "config", "--type=bool", "--default=false", "--get", "a.k" }))
          << line;
    }
}

TEST_F (Git, ScopesAndTheVariablesThatMoveThem)
{
  for (const std::string name : { "~/system", "~/.config/git/config", "~/xdg/git/config", "~/.gitconfig",
                                  "~/moved", ".git/config.worktree" })
    write (name, "[from]file = " + name);
  const Environment plain = env;
  for (const Environment &more : std::vector<Environment>{
           {},
           { { "GIT_CONFIG_NOSYSTEM", "0" }, { "GIT_CONFIG_SYSTEM", path ("~/system") } },
           { { "GIT_CONFIG_SYSTEM", path ("~/system") } },
           { { "XDG_CONFIG_HOME", path ("~/xdg") } },
           { { "XDG_CONFIG_HOME", "" } },
           { { "GIT_CONFIG_GLOBAL", path ("~/moved") } },
           { { "GIT_CONFIG_GLOBAL", "/dev/null" } },
           { { "GIT_CONFIG_GLOBAL", "" } },
           { { "GIT_CONFIG_COUNT", "2" },
             { "GIT_CONFIG_KEY_0", "A.B.C" },
             { "GIT_CONFIG_VALUE_0", "" },
             { "GIT_CONFIG_KEY_1", "include.path" },
             { "GIT_CONFIG_VALUE_1", "~/moved" } },
           { { "GIT_CONFIG_COUNT", "1" } },
           { { "GIT_CONFIG_COUNT", "x" } },
           { { "GIT_CONFIG_PARAMETERS", "'a.b'='c '\\''d' 'a.Bare'= 'a.empty'='' 'a.old=1'" } } })
    {
      env = more;
      env.insert (plain.begin (), plain.end ());
      same_config (testing::PrintToString (more));
    }

  env = plain;
  sh ("git config --global extensions.worktreeConfig true");
  EXPECT_FALSE (contains (same_config ("the extension in the wrong scope"), "config.worktree"));
  sh ("git config extensions.worktreeConfig true");
  EXPECT_TRUE (contains (same_config ("the extension"), "config.worktree"));
  sh ("git commit -q --allow-empty -m x; git worktree add -q ../tree; git -C ../tree config --worktree "
      "only.here 1");
  cwd = path ("~/tree");
  EXPECT_TRUE (contains (same_config ("a linked worktree"), "only.here"));
  cwd = home;
  EXPECT_EQ (take (c3_harness_config (shared_home (), nullptr)), git ({ "config", "--list", "-z" }));
}

TEST_F (Git, IncludesAndTheirConditions)
{
  write ("~/parts/one", "[got]one\n[include]path = two\npath = missing\n[got]after");
  write ("~/parts/two", "[got]two");
  sh ("git checkout -q -b topic/x; git config remote.origin.url https://example.invalid/team/app");
  const std::vector<std::pair<std::string, bool>> cases = {
    { "gitdir:~/app/", true },    { "gitdir:~/app", false },
    { "gitdir:app/.git", true },  { "gitdir:./app/", true },
    { "gitdir:./other/", false }, { "gitdir:" + home + "/*/.git", true },
    { "gitdir:APP/", false },     { "gitdir/i:APP/", true },
    { "gitdir:", true },          { "onbranch:topic/", true },
    { "onbranch:topic", false },  { "onbranch:*/x", true },
    { "onbranch:*", false },      { "hasconfig:remote.*.url:https://example.invalid/**", true },
    { "unheard:of", false },      { "hasconfig:remote.*.url:https://example.invalid/*", false },
  };
  for (const auto &[condition, holds] : cases)
    {
      write ("~/.gitconfig", "[includeIf \"" + condition + "\"]path = parts/one\n[got]last");
      EXPECT_EQ (bool (contains (same_config (condition), "got.two")), holds) << condition;
    }
  write ("~/parts/url", "[remote \"a\"]url = b");
  for (const char *text : { "[include]path = .gitconfig", "[include]path", "[include]path = ~no-such-user/x",
                            "[includeIf \"hasconfig:remote.*.url:b\"]path = parts/url" })
    {
      write ("~/.gitconfig", text);
      EXPECT_EQ (same_config (text), "unknown");
    }
}

TEST_F (Git, ListsEveryFileThatMayBecomeConfig)
{
  sh ("git config include.path ../team.cfg");
  write ("~/.gitconfig",
         "[includeIf \"onbranch:never\"]path = later\n[include]path = ~/missing\npath = .gitconfig");
  write ("~/later", "[include]path = deeper");
  const std::string all = "~/.config/git/config\n~/.gitconfig\n~/later\n~/deeper\n~/missing\n"
                          ".git/config\n.git/../team.cfg\n.git/config.worktree\n";
  EXPECT_EQ (files (), all);
  write ("~/deeper", "[broken");
  EXPECT_EQ (files (), all + "unknown");
}

TEST_F (Git, AConfigWithoutEndIsUnknown)
{
  sh ("mkfifo ~/.gitconfig");
  EXPECT_EQ (config (), "unknown");
  remove ("~/.gitconfig");
  write ("~/.gitconfig", std::string (5 << 20, '\n'));
  EXPECT_EQ (config (), "unknown");
  write ("~/.gitconfig", std::string ("[a \"b\0\"]k", 9));
  EXPECT_EQ (config (), "unknown");
  // Twenty to the power of nine files, with no cycle.
  sh ("for i in 0 1 2 3 4 5 6 7 8; do yes \"[include]path=$((i + 1))\" | head -20 >~/$i; done; cp ~/0 "
      "~/.gitconfig");
  EXPECT_EQ (config (), "unknown");
}

TEST_F (Git, RandomChangesToEachKindOfIndex)
{
  for (const std::string format : { "sha1", "sha256" })
    for (const std::string kind :
         { "--index-version 2", "--index-version 4", "--split-index", "--split-index --index-version 4" })
      {
        sh ("rm -rf .git d *.c; git init -q --template= --object-format=" + format
            + "; git config splitIndex.maxPercentChange 100; mkdir d; for i in $(seq 100 299); do : >d/$i; "
              "done;"
              "ln -s d l.c; git add .; git update-index "
            + kind);
        expect_same_index (format + kind);
        for (int round = 0; round < 6; round++)
          {
            const std::string n = std::to_string (10 + random () % 20);
            const Words changes = { "echo x >>d/" + n + "5; git add d;",
                                    "git rm -qf --ignore-unmatch 'd/" + n + "*';",
                                    ": >" + n + ".c; git add -N " + n + ".c;", ": >d/" + n + "; git add d;" };
            const std::string script = mix (changes, 3);
            sh (script);
            expect_same_index (format + kind + script);
          }
        sh ("for f in d/*; do echo y >>$f; done; git add d");
        expect_same_index (format + kind + " with a long run of changes");
      }
}

TEST_F (Git, AnIndexWithConflicts)
{
  sh ("echo 0 >a; git add a; git commit -qm 0; git checkout -qb other; echo 1 >a; git commit -qam 1;"
      "git checkout -q main; echo 2 >a; git commit -qam 2; git update-index --split-index; ! git merge "
      "other");
  expect_same_index ("three stages");
  EXPECT_EQ (lines_of (index ()).size (), 3U);
  EXPECT_EQ (tracks ("a"), "yes");
}

TEST_F (Git, WhatASparseFolderHoldsIsUnknown)
{
  for (const char *name : { "in/a", "out/a", "out/b/c", "out.c" })
    write (name);
  sh ("git add .; git commit -qm x; git sparse-checkout set --cone --sparse-index in");
  expect_same_index ("sparse");
  for (const auto &[name, answer] : Environment{ { "in", "yes" },
                                                 { "in/a", "yes" },
                                                 { "in/b", "no" },
                                                 { "out", "yes" },
                                                 { "out.c", "yes" },
                                                 { "out/a", "unknown" },
                                                 { "out/b", "unknown" },
                                                 { "outer", "no" } })
    EXPECT_EQ (tracks (name.c_str ()), answer) << name;
}

TEST_F (Git, ADamagedIndexIsUnknownAndAMissingOneIsEmpty)
{
  EXPECT_EQ (index (), "");
  EXPECT_EQ (tracks ("a"), "no");
  sh ("touch aaa bbb; git add .");
  const std::string sound = read (".git/index");
  const std::string listed = index ();
  for (size_t size = 0; size < sound.size (); size++)
    {
      write (".git/index", sound.substr (0, size));
      EXPECT_EQ (index (), "unknown") << size;
    }
  const auto with = [&] (size_t at, size_t size, const std::string &bytes) {
    write (".git/index", std::string (sound).replace (at, size, bytes));
    return index ();
  };
  EXPECT_EQ (with (sound.size () - 20, 0, std::string ("NEWS\0\0\0\1x", 9)), listed)
      << "an optional extension";
  EXPECT_EQ (with (sound.size () - 20, 0, std::string ("news\0\0\0\1x", 9)), "unknown") << "a mandatory one";
  EXPECT_EQ (with (7, 1, "\5"), "unknown") << "a later version";
  EXPECT_EQ (with (11, 1, "\1"), "unknown") << "too low a count";
  EXPECT_EQ (with (sound.find ("aaa"), 3, "ccc"), "unknown") << "out of order";

  sh ("rm .git/index; git add .; git update-index --split-index; rm .git/sharedindex.*");
  EXPECT_EQ (index (), "unknown");
  EXPECT_EQ (tracks ("aaa"), "unknown");
}

TEST_F (Git, EachPlaceOfTheExcludesFile)
{
  for (const std::string name : { "one", "two" })
    write ("~/" + name, name);
  write ("~/.config/git/ignore", "default");
  write ("~/xdg/git/ignore", "moved");
  write ("listed", "relative");
  const std::string names = "one\ntwo\ndefault\nmoved\nrelative\nONE\n";
  const std::vector<std::pair<std::string, std::string>> steps = {
    { "true", "default\n" },
    { "git config -f ~/.config/git/config core.excludesFile '~/two'", "two\n" },
    { "git config -f ~/.gitconfig core.excludesFile '~/one'", "one\n" },
    { "git config core.ignoreCase true", "one\nONE\n" },
    { "git config -f ~/more core.excludesFile ~/two; git config --global include.path more", "two\n" },
    { "git config core.excludesFile ''", "" },
    { "git config core.excludesFile /dev/null", "" },
    { "git config core.excludesFile listed", "relative\n" },
    { "mkdir .git/info; printf '!relative\\ntwo' >.git/info/exclude", "two\n" },
    { "echo '!two' >.gitignore", "" },
    { "ln -sf ~/one .gitignore", "two\n" },
    { "git config extensions.worktreeConfig true; git config --worktree core.excludesFile ~/one",
      "one\ntwo\nONE\n" },
  };
  env["XDG_CONFIG_HOME"] = path ("~/xdg");
  EXPECT_EQ (same_ignored (names, "XDG_CONFIG_HOME"), "moved\n");
  env.erase ("XDG_CONFIG_HOME");
  for (const auto &[script, expected] : steps)
    {
      sh (script);
      EXPECT_EQ (same_ignored (names, script), expected) << script;
    }
}

TEST_F (Git, OnlyWhatUnreadableRulesCouldDecideIsUnknown)
{
  write (".gitignore", "a\n!b\n");
  write ("~/.gitconfig", "[broken");
  EXPECT_EQ (ignored ("a\nb\nc\nA\n"), "a\n?c\n?A\n");
  remove ("~/.gitconfig");
  sh ("mkdir d; mkfifo d/.gitignore");
  EXPECT_EQ (ignored ("a\nc\nd/a\n"), "a\n?d/a\n");
}

TEST_F (Git, IgnorePatterns)
{
  std::string names = "a\na/b\nB\n";
  for (const std::string folder : { "", "a/", "a/b/", "B/" })
    for (const std::string name : { "x", "ab", "a.c", "A.C", ".a", "x ", "#x", "!x", "[a" })
      {
        write (folder + name);
        names += folder + name + "\n";
      }
  for (const char *rules : { "x  ",      "x\\ ",      "x\\  ", "x\t",         "#x",    "\\#x",
                             "\\!x",     "[a",        "\\[a",  "x\r\nab\r",   "x\rab", "\xef\xbb\xbfx",
                             "a/\n!a/x", "a/*\n!a/x", "a/**",  "a/**/",       "***/x", "a/**/x",
                             "/",        "!",         "x\\",   "[[:upper:]]*" })
    {
      write (".gitignore", rules);
      same_ignored (names, rules);
    }

  // Stars stand between slashes or alone, as versions of git differ on "a**/b".
  const Words parts = { "a",  "b",   "B",    "x",     "*",  "**", "?",
                        "a*", "*.c", "[ab]", "[!a]*", "?b", ".*", "[a-c].?" };
  const auto make_rules = [&] {
    std::string text;
    for (int line = 0; line < 3; line++)
      {
        text += mix ({ "", "", "", "!", "/", "!/" }, 1) + mix (parts, 1);
        while (random () % 3 == 0)
          text += "/" + mix (parts, 1);
        text += mix ({ "\n", "\n", "/\n", " \n" }, 1);
      }
    return text;
  };
  for (int round = 0; round < 200; round++)
    {
      std::string all;
      for (const char *file : { ".gitignore", "a/.gitignore", ".git/info/exclude" })
        {
          write (file, make_rules ());
          all += read (file) + "--\n";
        }
      if (round == 100)
        sh ("git config core.ignoreCase true");
      same_ignored (names, all);
    }
}

// What the commands make of those answers.
class GitCommand : public Git
{
protected:
  void SetUp () override
  {
    Git::SetUp ();
    for (const char *name : { "README", "vault/key" })
      write (name, "C3DUMMY\n");
    sh ("git add README; git commit -qm x");
    ASSERT_EQ (c3 ({ "access", "add", "vault/key", "--kind", "deny" }).status, 0);
    write (".git/info/exclude", ".c3\n");
  }

  std::string verdict (const std::string &command) const
  {
    const Outcome outcome = c3 ({ "access", "check", "--command", command });
    return outcome.status == 0                           ? "allow"
           : outcome.status == 1 && outcome.err.empty () ? "deny"
                                                         : outcome.out + outcome.err;
  }
};

TEST_F (GitCommand, ASplitIndexHidesNoTrackedFile)
{
  sh ("git update-index --split-index");
  EXPECT_EQ (verdict ("git grep DUMMY"), "allow");
  sh ("git add vault; git update-index --split-index");
  EXPECT_EQ (verdict ("git grep DUMMY"), "deny");
}

TEST_F (GitCommand, ASparseFolderMayHoldAnyFile)
{
  sh ("git add vault; git commit -qm x; git sparse-checkout set --cone --sparse-index other");
  EXPECT_EQ (verdict ("git grep DUMMY"), "allow");
  write ("vault/key");
  EXPECT_EQ (verdict ("git grep DUMMY"), "deny");
}

TEST_F (GitCommand, WithoutTheIndexAFileIsBothTrackedAndUntracked)
{
  const char *const as_tracked[] = { "git grep DUMMY", "git rm -r vault", "git ls-files | xargs cat" };
  for (const char *command : as_tracked)
    EXPECT_EQ (verdict (command), "allow") << command;
  sh ("git add vault");
  EXPECT_EQ (verdict ("git clean -fd"), "allow");
  write (".git/index", "damaged");
  for (const char *command : as_tracked)
    EXPECT_EQ (verdict (command), "deny") << command;
  EXPECT_EQ (verdict ("git clean -fd"), "deny");
  EXPECT_EQ (verdict ("git add README"), "allow");
}

TEST_F (GitCommand, WithoutTheIndexARunOpensNoEnvFile)
{
  write (".env.test");
  sh ("git add .env.test; git update-index --split-index");
  EXPECT_TRUE (contains (c3 ({ "plan", "--json" }).out, "git tracks the file"));
  sh ("rm .git/sharedindex.*");
  const std::string plan = c3 ({ "plan", "--json" }).out;
  EXPECT_FALSE (contains (plan, "git tracks the file"));
  EXPECT_TRUE (contains (plan, "cannot read git's index"));
}

TEST_F (GitCommand, EachToolFindsTheExcludesFileInItsOwnWay)
{
  write ("~/ignore", "vault\n");
  write ("~/empty", "");
  const auto verdicts = [&] { return verdict ("git add -A") + " " + verdict ("rg DUMMY"); };
  sh ("git config core.excludesFile ~/ignore");
  EXPECT_EQ (verdicts (), "allow deny");
  sh ("git config --global core.excludesFile ~/ignore");
  EXPECT_EQ (verdicts (), "allow allow");
  EXPECT_EQ (verdict (": >~/ignore; git add -A"), "deny");
  EXPECT_EQ (verdict ("git clean -fd"), "allow");
  sh ("git config core.excludesFile ~/empty");
  EXPECT_EQ (verdicts (), "deny allow");
  EXPECT_EQ (verdict ("git clean -fdX vault"), "allow");

  write ("~/.gitconfig", "[broken");
  EXPECT_EQ (verdicts (), "deny deny");
  EXPECT_EQ (verdict ("git clean -fdX vault"), "deny");
}

TEST_F (GitCommand, AFolderInPlaceOfATrackedFileIsUntracked)
{
  sh ("mv vault ~/; touch vault; git add vault; rm vault; mv ~/vault .");
  EXPECT_EQ (verdict ("git add -A"), "deny");
}

}

TEST_F (Git, ObjectsAreCheckedAgainstTheirIds)
{
  for (const std::string format : { "sha1", "sha256" })
    {
      const std::string ids =
          sh ("git init -q --object-format=" + format + " " + format + "; cd " + format + R"sh(
        put () { echo "$1" | git hash-object -w --stdin; }
        file () { echo .git/objects/$(echo $1 | sed 's,..,&/,'); }
        echo packed > a; git add a; git commit -qm a; git gc -q; git rev-parse HEAD:a HEAD
        seq 1000 | git hash-object -w --stdin
        a=$(put replaced); b=$(put other); git replace $a $b; echo $a
        c=$(put forged); cp -f $(file $b) $(file $c); echo $c
        echo HEAD:a; echo absent | git hash-object --stdin; echo $b)sh");
      EXPECT_EQ (take (c3_harness_blobs (path (format + "/.git").c_str (), ids.c_str ())),
                 "packed\nmissing\nlarge\nreplaced\ninvalid\ninvalid\nmissing\nother\n");
    }
}

TEST_F (Git, AMissingObjectStartsNoProgram)
{
  const std::string id = sh ("git config remote.origin.url .; git config remote.origin.promisor true;"
                             "git config remote.origin.uploadpack \": > $PWD/ran; false\";"
                             "echo absent | git hash-object --stdin");
  EXPECT_NE (take (c3_harness_blobs (path (".git").c_str (), id.c_str ())), "absent\n");
  EXPECT_FALSE (exists ("ran"));
  sh ("git cat-file -e " + id.substr (0, 40) + " || test -e ran");
}
