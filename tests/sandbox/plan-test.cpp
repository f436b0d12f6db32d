// The plan, which needs no sandbox.
#include "fixture.hpp"
#include "harness.h"

#include <random>

namespace
{
class Plan : public SandboxTest
{
protected:
  // The paths of one list, between spaces, spelled from the project or from home.
  std::string places (const std::string &list, const Words &flags = {}) const
  {
    const Outcome outcome = c3 (Words{ "plan", "--json", "--backend", "mount" } + flags);
    EXPECT_TRUE (succeeds (outcome));
    const std::string filter =
        "[." + list + "[].path | ltrimstr($app) | sub(\"^\" + $home; \"~\")] | join(\" \")";
    return " "
           + run ({ "jq", "-j", "--arg", "app", project + "/", "--arg", "home", home, filter }, outcome.out)
                 .out
           + " ";
  }

  std::string joined (const std::string &list, const Words &flags = {}) const
  {
    const Outcome outcome = c3 (Words{ "plan", "--json", "--backend", "mount" } + flags);
    return run ({ "jq", "-j", "." + list + " | join(\" \")" }, outcome.out).out;
  }
};

TEST_F (Plan, ListsWhatIsProtectedWithTheReason)
{
  EXPECT_EQ (places ("hidden"),
             " ~/.aws/credentials ~/.c3/secrets.enc ~/.ssh/id_ed25519 .env .env.local secrets "
             "services/api/.env ");
  EXPECT_EQ (places ("read_only"), " .c3 .claude/settings.json .git/config .git/hooks migrations ");
  EXPECT_EQ (places ("frozen"), " .claude/settings.json migrations/001.sql ");
  EXPECT_EQ (plan ("hidden.5.reason"), "deny secrets/** (project)");
  EXPECT_EQ (plan ("enforcement"), works ("mount") ? "partial" : "none");
  EXPECT_TRUE (contains (c3 ({ "plan", "--backend", "mount" }).out, "read_only migrations/** (project)"));
}

TEST_F (Plan, SaysNoMergeOnlyWhereGitCannotUpdateAFile)
{
  const std::string mount = c3 ({ "plan", "--backend", "mount" }).out;
  EXPECT_TRUE (contains (mount, "\nno merge "));
  EXPECT_TRUE (contains (mount, "Git cannot update"));
  const std::string broker = c3 ({ "plan", "--backend", "broker" }).out;
  EXPECT_TRUE (contains (broker, "\ntracked "));
  EXPECT_TRUE (contains (broker, "Git can update"));
  EXPECT_FALSE (contains (broker, "no merge"));
}

TEST_F (Plan, NamesTheKindOfEachPlace)
{
  const std::string json = c3 ({ "plan", "--json", "--write", "~/more", "--", "claude" }).out;
  const std::pair<std::string, const char *> kinds[] = {
    { project, "project" },    { path ("~/more"), "grant" }, { path ("~/.claude"), "client" },
    { "/dev/null", "device" }, { path (".env"), "rule" },
  };
  for (const auto &[place, kind] : kinds)
    EXPECT_TRUE (contains (json, json_quote (place) + R"(,"kind":")" + kind + "\""));
}

TEST_F (Plan, ChangesNothing)
{
  const std::string before = run ({ "find", top }).out;
  EXPECT_TRUE (succeeds (c3 ({ "plan", "--backend", "mount", "--write", "~/new", "--", "opencode" })));
  EXPECT_EQ (run ({ "find", top }).out, before);
}

TEST_F (Plan, FindsWhatRulesSpellOutAndSecondNames)
{
  write ("~/.c3/config.json", R"({"access":{"deny":["~/papers/**/*.pem",")" + top + R"(/srv/*.csv"]}})");
  for (const char *name : { "~/papers/a/b/k.pem", "~/papers/open.txt", "~/dotfiles/ssh/id_rsa",
                            "~/elsewhere/real", "migrations/.env", "sub/private/a", "node_modules/x/.env" })
    write (name);
  write (top + "/srv/people.csv");
  write ("sub/.c3/config.json", R"({"access":{"deny":["private/"]}})");
  remove ("~/.ssh");
  symlink ("~/.ssh", "dotfiles/ssh");
  symlink ("services/web/.env", home + "/elsewhere/real");
  symlink ("services/quiet/.env", "/dev/null");
  symlink ("a/.env", "../secrets/prod.key");
  symlink ("z/.env", "../secrets/prod.key");
  hard_link ("docs/copy", ".env");

  const std::string hidden = places ("hidden");
  for (const char *name : { " ~/papers/a/b/k.pem ", "/srv/people.csv ", " ~/dotfiles/ssh/id_rsa ",
                            " ~/elsewhere/real ", " migrations/.env ", " sub/private ", " docs/copy " })
    EXPECT_TRUE (contains (hidden, name));
  for (const char *name : { "open.txt", "prod.key", "/dev/null", "node_modules" })
    EXPECT_FALSE (contains (hidden, name));
  EXPECT_TRUE (contains (joined ("gaps"), "can replace these symlinks"));
}

TEST_F (Plan, AFolderWithAnExceptionIsListedFileByFile)
{
  write (".c3/config.json", R"({"access":{"deny":[{"glob":"secrets/**","except":["**/README"]}]}})");
  write ("secrets/README");
  EXPECT_TRUE (contains (places ("hidden"), ".env.local secrets/prod.key services"));

  write ("~/store/key");
  write ("~/store/README");
  symlink ("src/vault", path ("~/store"));
  write (".c3/config.json", R"({"access":{"deny":[{"glob":"vault","except":["**/README"]}]}})");
  EXPECT_TRUE (contains (places ("hidden"), " ~/store/key "));
  EXPECT_FALSE (contains (places ("hidden"), "README"));

  write ("~/store/a/b/key");
  write (".c3/config.json", R"({"access":{"deny":[{"glob":"~/store","except":["**/README"]}]}})");
  EXPECT_TRUE (contains (places ("hidden"), " ~/store/a/b/key "));
}

TEST_F (Plan, ACorruptNestedProjectIsHidden)
{
  write ("sub/.c3/config.json", "{");
  write ("sub/data");
  EXPECT_TRUE (contains (places ("hidden"), " sub/data "));
}

TEST_F (Plan, OpensTrackedEnvFilesOnlyAsGitHoldsThem)
{
  write (".env.test", "A=1\n");
  write (".env.edited", "A=1\n");
  write ("secrets/.env.also", "A=1\n");
  ASSERT_TRUE (succeeds (outside ("git add -f .env.test .env.edited secrets/.env.also && git add -fN .env")));
  write (".env.edited", "A=" + secret + "\n");
  EXPECT_EQ (places ("opened"), " .env.test ");
  write (".env.test", "A=1\r\n");
  EXPECT_EQ (places ("opened"), " .env.test ");
  EXPECT_TRUE (contains (places ("hidden"), " .env .env.edited .env.local "));
  EXPECT_TRUE (contains (joined ("gaps"), ".env.edited differs"));
}

TEST_F (Plan, ReadsEachKindOfIndexAndSurvivesDamage)
{
  for (const char *format : { "sha1", "sha256" })
    for (const char *change : { "true", "git add -N later", "git update-index --index-version 4" })
      {
        const Outcome listed =
            outside (std::string ("rm -rf ../r; git init -q ../r --object-format=") + format
                     + " && cp -r src docs ../r && cd ../r && git add . && touch later && " + change
                     + " && git ls-files");
        ASSERT_TRUE (succeeds (listed));
        EXPECT_EQ (take (c3_harness_tracked (path ("~/r/.git").c_str ())), listed.out)
            << format << " " << change;
      }

  const std::string index = read ("~/r/.git/index");
  std::mt19937 random (1);
  for (int round = 0; round < 300; round++)
    {
      std::string damaged = index.substr (0, 1 + random () % index.size ());
      damaged[random () % damaged.size ()] = static_cast<char> (random ());
      write ("~/r/.git/index", damaged);
      EXPECT_LE (take (c3_harness_tracked (path ("~/r/.git").c_str ())).size (), damaged.size ());
    }
}

TEST_F (Plan, OfGitsFolderOnlyWhatRunsCodeIsReadOnly)
{
  for (const char *name : { ".git/refs/heads/config", ".git/modules/a/b/config", ".git/modules/a/b/hooks/x",
                            ".git/modules/a/b/index", "vendor/.git/config", "vendor/.git/HEAD" })
    write (name);
  EXPECT_EQ (places ("read_only"),
             " .c3 .claude/settings.json .git/config .git/hooks .git/modules/a/b/config "
             ".git/modules/a/b/hooks migrations vendor/.git/config ");
}

TEST_F (Plan, AWorktreeGetsItsGitFolderAndAForgedPointerDoesNot)
{
  ASSERT_TRUE (succeeds (outside ("git worktree add -q ../tree")));
  cwd = path ("~/tree");
  EXPECT_TRUE (contains (places ("writable"), " ~/tree .git "));
  EXPECT_TRUE (contains (places ("read_only"), " .git/config .git/hooks .git/worktrees/tree/commondir "));
  EXPECT_TRUE (contains (places ("read_only"), " ~/tree/.git "));

  cwd = path ("~/forged");
  for (const char *target : { "/.git", "/.git/worktrees/tree" })
    {
      write ("~/forged/.git", "gitdir: " + project + target + "\n");
      EXPECT_FALSE (contains (places ("writable"), ".git")) << target;
    }
}

TEST_F (Plan, TheEnvironmentCrossesByName)
{
  env.insert ({ { "AWS_SECRET", secret },
                { "AWS_REGION", "x" },
                { "ANTHROPIC_API_KEY", secret },
                { "MINE", "x" },
                { "SSH_AUTH_SOCK", "x" } });
  // An installed tool may add the variable of its cache.
  outside ("mkdir ~/tools && ln -s $(command -v bwrap) $(command -v jq) ~/tools");
  env["PATH"] = path ("~/tools");
  const std::string own = " TMPDIR TMP TEMP TMUX_TMPDIR CHROME_CONFIG_HOME TMPPREFIX CLAUDE_CODE_TMPDIR "
                          "COPILOT_PKG_CACHE_HOME GRADLE_OPTS PWD C3_RUN";
  EXPECT_EQ (joined ("env"), "GIT_CONFIG_NOSYSTEM HOME LC_ALL PATH" + own);
  write ("~/.c3/config.json", R"({"sandbox":{"env":["MINE"]}})");
  EXPECT_EQ (joined ("env", { "--env", "AWS_*" }),
             "AWS_REGION AWS_SECRET GIT_CONFIG_NOSYSTEM HOME LC_ALL MINE PATH" + own);
  EXPECT_TRUE (contains (joined ("env", { "--", "claude" }), "ANTHROPIC_API_KEY"));
  EXPECT_FALSE (contains (c3 ({ "plan", "--env", "AWS_SECRET" }).out, secret));
}

TEST_F (Plan, AProfileIsPickedByTheCommand)
{
  const std::pair<Words, const char *> cases[] = {
    { { "claude", "--backend", "nonsense" }, "claude" },
    { { "--", "/opt/bin/codex" }, "codex" },
    { { "--", "npx", "-y", "@google/gemini-cli@latest" }, "gemini" },
    { { "--", "env", "A=1", "qwen" }, "qwen" },
    { { "--", "echo", "claude" }, "null" },
  };
  for (const auto &[command, client] : cases)
    EXPECT_EQ (plan ("client", Words{ "--backend", "none" } + command), client);

  write ("~/.claude/projects/log");
  EXPECT_TRUE (contains (places ("writable", { "claude" }), " ~/.claude "));
  EXPECT_TRUE (contains (places ("read_only", { "claude" }), " ~/.claude/settings.json "));
  env["CLAUDE_CONFIG_DIR"] = home;
  EXPECT_FALSE (contains (places ("writable", { "claude" }), " ~ "));
}

TEST_F (Plan, AProjectOnlyNarrowsHosts)
{
  static const struct
  {
    const char *why, *global, *project, *network, *hosts;
  } cases[] = {
    { "nothing listed", "", "", "open", "" },
    { "the user's list", R"("A.example.","*.b.example")", "", "hosts", "a.example *.b.example" },
    { "an empty list closes", " ", "", "hosts", "" },
    { "a project narrows the open network", "", R"("a.example")", "hosts", "a.example" },
    { "and adds nothing", R"("a.example")", R"("a.example","b.example")", "hosts", "a.example" },
    { "nor to an empty list", " ", R"("a.example")", "hosts", "" },
    { "a name within a suffix", R"("*.example:443")", R"("a.example")", "hosts", "a.example:443" },
  };
  const auto config = [] (const std::string &hosts) {
    return hosts.empty () ? "{}" : R"({"sandbox":{"hosts":[)" + hosts + "]}}";
  };
  for (const auto &c : cases)
    {
      write ("~/.c3/config.json", config (c.global));
      write (".c3/config.json", config (c.project));
      EXPECT_EQ (plan ("network"), c.network) << c.why;
      EXPECT_EQ (joined ("hosts"), c.hosts) << c.why;
    }
  EXPECT_EQ (plan ("network", { "--no-network" }), "none");
  EXPECT_TRUE (contains (c3 ({ "plan", "--host", "c.example" }).err, "not among the \"hosts\""));
}

TEST_F (Plan, ABadSectionIsACorruptScope)
{
  static const struct
  {
    const char *file, *text, *message;
  } cases[] = {
    { "~/.c3/config.json", R"({"sandbox":{"host":[]}})", "did you mean \"hosts\"" },
    { "~/.c3/config.json", R"({"sandbox":{"hosts":"a.example"}})", "must be a list" },
    { "~/.c3/config.json", R"({"sandbox":{"hosts":["https://a.example"]}})", "is not a host" },
    { "~/.c3/config.json", R"({"sandbox":{"writable":["build"]}})", "must start with / or ~/" },
    { "~/.c3/config.json", "{\"sandbox\":{\"env\":[\n1]}}", "line 2" },
    { ".c3/config.json", R"({"sandbox":{"writable":["/"]}})", "unknown key \"writable\"" },
    { ".c3/config.json", R"({"labels":{"privat":[]}})", "did you mean \"private\"" },
    { ".c3/config.json", R"({"labels":{"private":["[a"]}})", "bad glob" },
  };
  for (const auto &c : cases)
    {
      write (c.file, c.text);
      const Outcome outcome = inside ("touch started");
      EXPECT_EQ (outcome.status, 125) << c.text;
      EXPECT_TRUE (contains (outcome.err, c.message));
      EXPECT_EQ (c3 ({ "plan" }).status, 2);
      remove (c.file);
    }
  EXPECT_FALSE (exists ("started"));
}

TEST_F (Plan, AGrantThatCannotBeHonouredStopsTheRun)
{
  symlink ("out", home + "/.ssh");
  const std::pair<Words, const char *> cases[] = {
    { { "--write", "~/.c3/audit" }, "keeps its own state" },
    { { "--write", "migrations" }, "read_only migrations/**" },
    { { "--write", "/" }, "the whole file system" },
    { { "--write", "out" }, "a symlink on that path leads" },
    { { "--write", "/proc/nothing/here" }, "/proc/nothing" },
    { { "--allow-read", "~/.c3/secrets.enc" }, "cannot be granted" },
    { { "--allow-read", "secrets.enc" }, "**/secrets.enc" },
    { { "--allow-read", "secrets" }, "an existing regular file" },
    { { "--socket", "README.md" }, "no socket at that path" },
    { { "--env", "KEY=" + secret }, "without a value" },
    { { "--host", "*" }, "is not a host" },
    { { "--host", "a.example", "--no-network" }, "cannot be combined" },
    { { "--timeout", "soon" }, "--timeout" },
    { { "--timeout", "" }, "'' is not" },
    { { "--backend", "docker" }, "landlock, none" },
    { { "--no-netwrk" }, "--no-network" },
    { { "--path", "/" }, "cannot be a project" },
  };
  for (const auto &[flags, message] : cases)
    {
      const Outcome outcome = inside ("touch " + path ("started"), flags);
      EXPECT_EQ (outcome.status, 125) << flags[0];
      EXPECT_TRUE (contains (outcome.err, message));
      EXPECT_FALSE (contains (outcome.err, secret));
    }
  EXPECT_FALSE (exists ("started"));
  EXPECT_EQ (c3 ({ "run" }).status, 125);
}

TEST_F (Plan, InstallSaysWhatWorks)
{
  const Outcome outcome = c3 ({ "install" });
  EXPECT_EQ (outcome.status, 1);
  EXPECT_TRUE (contains (outcome.err, "c3 run -- "));
}
}

TEST_F (Plan, NeitherACacheNorGitsObjectsEscapeTheRules)
{
  write ("~/.npm/kept/file");
  write (".git/objects/.env");
  write ("~/.c3/config.json", R"({"access": {"read_only": ["~/.npm/kept/**"]}})");
  EXPECT_TRUE (contains (places ("read_only"), " ~/.npm/kept "));
  EXPECT_TRUE (contains (places ("hidden"), " .git/objects/.env "));
}
