// Which index and which settings a git command works with. Git itself says what is right.
#include "shell/fixture.hpp"

namespace
{

class GitSetup : public Shell
{
protected:
  void SetUp () override
  {
    Shell::SetUp ();
    sh ("git rm -qf notes.txt; git commit -qm x");
  }

  // Each is judged, and then run in a copy of the home. What it stages counts as shown.
  void expect (bool shows_secret, const Words &commands) const
  {
    for (const std::string &command : commands)
      {
        EXPECT_EQ (verdict (command), shows_secret ? "deny" : "allow") << command;
        const Outcome real = run ({ "bash", "-c",
                                    "rm -rf ~/../copy; cp -a ~ ~/../copy; cd ~/../copy; HOME=$PWD; cd app\n"
                                        + command + "\ngit diff --cached" });
        EXPECT_EQ (contains (real.out, "C3DUMMY"), shows_secret) << command << "\n" << real.err;
      }
  }

  void deny (const std::string &glob) const
  {
    write (".c3/config.json", R"({"access":{"deny":["secrets/**",")" + glob + "\"]}}");
  }

  std::string reason (const std::string &command) const
  {
    return c3 ({ "access", "check", "--command", command }).out;
  }
};

TEST_F (GitSetup, SubmodulesAreEnteredWhereGitEntersThem)
{
  sh (R"(git init -q lib; cd lib; git init -q deep; echo C3DUMMY | tee .env >deep/.env.prod; echo x >open
    commit() { git -C $1 add $2; git -C $1 -c user.name=a -c user.email=a@b commit -qm x; }
    commit deep .env.prod; git submodule add -q ./deep deep; commit . open
    cd ..; git submodule add -q ./lib lib; git commit -qm x)");
  expect (true,
          { "git grep --recurse-submodules DUMMY", "git ls-files --recurse-submodules | xargs cat",
            "git -c submodule.recurse grep DUMMY", "git config submodule.recurse true; git grep DUMMY" });
  expect (false, { "git grep DUMMY", "git grep --recurse-submodules DUMMY -- lib ':!lib/deep'" });
  expect (true, { "git grep --no-index DUMMY lib" });
  sh ("git config submodule.recurse true");
  expect (true, { "git grep DUMMY" });
  expect (false, { "git grep --no-recurse-submodules DUMMY", "git ls-files | xargs cat",
                   "git diff --submodule=diff" });
  sh ("cd lib; git add .env; git -c user.name=a -c user.email=a@b commit -qm x; echo more >>.env");
  expect (true, { "git diff --submodule=diff" });
  expect (false, { "git diff" });
}

TEST_F (GitSetup, WithNoIndexGrepEntersAnyRepository)
{
  sh ("git init -q lib; echo C3DUMMY >lib/.env.prod");
  expect (true, { "git grep --no-index DUMMY lib" });
  expect (false, { "git grep --untracked DUMMY lib" });
}

TEST_F (GitSetup, AnotherGitFolderOrIndexIsFollowed)
{
  sh (R"(cp -a .git ~/dot; git --git-dir=$HOME/dot add -f .env; cp ~/dot/index .git/other
    git init -q --bare ~/rc; touch ~/.vimrc; git --git-dir=$HOME/rc --work-tree=$HOME add ~/.vimrc
    cp -a ~/dot ~/tied; git --git-dir=$HOME/tied config core.worktree ../app)");
  expect (true,
          { "git --git-dir=$HOME/dot --work-tree=. grep DUMMY", "GIT_DIR=~/dot git grep DUMMY",
            "export GIT_DIR=~/dot GIT_WORK_TREE=~/app; cd /; git grep DUMMY",
            "GIT_DIR=~/dot; export GIT_DIR; git ls-files | xargs cat",
            "set -a; GIT_DIR=~/dot; git grep DUMMY", "env GIT_INDEX_FILE=.git/other git -C src grep DUMMY :/",
            "cd; git --git-dir tied grep DUMMY", "git --git-dir=$(ls -d ~/dot | rev | rev) grep DUMMY",
            "git --work-tree=services/api add -f .env" });
  expect (false,
          { "git --git-dir=$HOME/dot log", "GIT_DIR=~/dot; git grep DUMMY",
            "GIT_DIR=~/dot true; git grep DUMMY", "export GIT_DIR=~/dot; unset GIT_DIR; git grep DUMMY",
            "GIT_INDEX_FILE=.git/new git add -A", "cd; git --git-dir=$HOME/rc --work-tree=$HOME add .vimrc",
            "git --git-dir=$HOME/rc --work-tree=$HOME diff" });
}

TEST_F (GitSetup, TheCommandsOwnIgnoreSettingsCount)
{
  expect (false,
          { "git -c core.excludesFile=/dev/null add -A", "git config core.excludesFile x; git add -A" });
  write ("~/.config/git/ignore", "*.local\n");
  write (".gitignore", ".env\n.c3/\n");
  write ("~/other", "[core]\nexcludesFile = /dev/null\n");
  expect (true, { "git -c core.excludesFile=/dev/null add -A", "git config core.excludesFile x; git add -A",
                  "git config --global core.excludesFile x; rg --hidden DUMMY .",
                  "GIT_CONFIG_GLOBAL=~/other git add -A", "XDG_CONFIG_HOME=~/none git add -A",
                  "HOME=~/none rg --hidden DUMMY .", "V=x git --config-env=core.excludesFile=V add -A",
                  "git -c include.path=~/other add -A",
                  "GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.excludesFile GIT_CONFIG_VALUE_0=x git add -A" });
  expect (false,
          { "git -c color.ui=false add -A", "git config user.name x; git add -A",
            "git -c user.name=\"$X\" -c \"a.b=it's\" add -A", "git config core.excludesFile; git add -A",
            "git config core.excludesFile x; rg --hidden DUMMY ." });
}

TEST_F (GitSetup, AGlobalSettingIsHeldToTheRulesOfItsFile)
{
  EXPECT_EQ (verdict ("git config --global user.name x"), "allow");
  EXPECT_EQ (verdict ("git config --global \"$UNSET\" x"), "ask");
  EXPECT_TRUE (contains (reason ("git config --global core.pager x"), "~/.gitconfig"));
  deny ("~/.gitconfig");
  EXPECT_EQ (verdict ("git config --global user.name x"), "deny");
  EXPECT_EQ (verdict ("git config --global --unset user.name"), "deny");
  EXPECT_EQ (verdict ("git config user.name x; GIT_CONFIG_GLOBAL=other git config --global a.b c"), "allow");
}

TEST_F (GitSetup, GitsOwnFilesAreReadWhateverTheRulesSay)
{
  write ("~/.gitconfig", "[user]\nname = Dev\n");
  write ("~/.config/git/ignore", "*.swp\n");
  write (".envrc");
  for (const char *glob : { ".git/", ".git/config", "~/.config/**", "~/.gitconfig" })
    {
      deny (glob);
      EXPECT_EQ (verdict ("git diff; git diff HEAD; git commit -am x; git add -u; git grep x; rg x"), "allow")
          << glob;
    }
  sh ("mv ~/.gitconfig ~/dotfile; ln -s dotfile ~/.gitconfig");
  EXPECT_EQ (verdict ("rg x"), "allow");
}

TEST_F (GitSetup, ASecretIsNotReadAsOneOfGitsFiles)
{
  // Were any of these read, it would hide .envrc and the command would pass.
  write (".envrc");
  write ("secrets/git/ignore", ".envrc\n");
  write (".git/config.worktree", ".envrc\n");
  write ("~/open", ".envrc\n");
  deny (".git/config.worktree");
  EXPECT_EQ (verdict ("git -c core.excludesFile=~/open add -A"), "allow");
  for (const char *start :
       { "git -c core.excludesFile=secrets/git/ignore", "XDG_CONFIG_HOME=$PWD/secrets git",
         "git -c core.excludesFile=.git/config.worktree" })
    EXPECT_EQ (verdict (start + std::string (" add -A")), "deny") << start;
  sh ("mkdir -p ~/.config/git; ln -s $PWD/secrets/git/ignore ~/.config/git/ignore");
  EXPECT_EQ (verdict ("git add -A"), "deny");
  deny ("~/.config/**");
  sh ("ln -f secrets/git/ignore ~/.config/git/ignore");
  EXPECT_EQ (verdict ("git add -A"), "deny");
}

TEST_F (GitSetup, ARefusalSaysWhatCouldNotBeRead)
{
  write (".envrc");
  EXPECT_FALSE (contains (reason ("git add -A"), "could not read"));
  write ("secrets/rules");
  sh ("git config --global core.excludesFile $PWD/secrets/rules");
  for (const char *command : { "git add -A", "rg x", "git ls-files -o --exclude-standard | xargs cat" })
    EXPECT_TRUE (contains (reason (command), "could not read " + project + "/secrets/rules")) << command;
  write (".git/index", "damaged");
  EXPECT_TRUE (contains (reason ("git diff"), "could not read git's index"));
}

}
