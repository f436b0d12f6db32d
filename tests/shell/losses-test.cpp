// Commands that destroy work: what they would lose, what is saved, and what asks.
#include "shell/fixture.hpp"

namespace
{

class Losses : public Shell
{
protected:
  void expect (const char *expected, const Words &commands) const
  {
    for (const std::string &command : commands)
      EXPECT_EQ (verdict (command), expected) << command << "\n" << judge (command);
  }

  Outcome hook (const std::string &command, const char *client = "claude") const
  {
    return c3 ({ "hook", client },
               R"({"hook_event_name":"PreToolUse","session_id":"one","tool_name":"Bash","cwd":)"
                   + json_quote (project) + R"(,"tool_input":{"command":)" + json_quote (command) + "}}");
  }

  bool asks (const std::string &command) const { return contains (hook (command).out, "\"ask\""); }
};

TEST_F (Losses, EachIsForeseenSavedAndUndone)
{
  const Outcome outcome =
      Process ({ "python3", source_path ("tests/shell/losses.py"), build_path ("c3"), "1", "31" }, top, env)
          .finish (300);
  EXPECT_EQ (outcome.status, 0) << outcome.out << outcome.err;
}

TEST_F (Losses, ALeaseStopsOnlyACommandThatWouldChangeItsFile)
{
  sh ("echo work | tee -a README.md src/util.c >draft");
  ASSERT_EQ (c3 ({ "locks", "acquire", "README.md", "draft", "src/main.c", "--session", "other" }).status, 0);
  for (const char *command : { "git reset --hard", "git checkout -f", "git switch -f main",
                               "git checkout -- .", "git restore README.md", "git stash", "git clean -f",
                               "git stash -u -- draft", "git -C src reset --hard HEAD" })
    EXPECT_EQ (hook (command).status, 2) << command;
  for (const char *command : { "git restore src", "git reset", "git stash -- src", "git clean -n",
                               "git clean -f -e draft", "git restore --staged .", "git stash list" })
    EXPECT_EQ (hook (command).status, 0) << command;
  // Throwing a change away starts no work on the file.
  EXPECT_EQ (c3 ({ "locks", "acquire", "src/util.c", "--session", "other" }).status, 0);
}

TEST_F (Losses, ARuleCountsOnlyWhereUncommittedWorkWouldGo)
{
  expect ("allow", { "git reset --hard", "git reset --hard HEAD~", "git checkout -f HEAD~", "git stash" });
  expect ("deny", { "git restore -s HEAD~ .", "git clean -fx" });
  sh ("echo mine >>migrations/001.sql");
  expect ("deny", { "git reset --hard", "git checkout -f", "git checkout .", "git stash" });
  expect ("allow", { "git reset --keep", "git checkout src", "git stash -- src" });
}

TEST_F (Losses, APathThatIsUnknownMayBeAnyChangedFile)
{
  sh ("echo mine | tee -a README.md >>migrations/001.sql");
  for (const char *command : { "git checkout -- $(./changed.sh)", "./changed.sh | xargs git restore" })
    EXPECT_EQ (judge (command), "allow\nallow write README.md") << command;
}

TEST_F (Losses, AMergeCanBeGivenUpWhateverItChanged)
{
  sh (R"(git switch -qc other; echo a >>migrations/001.sql; git commit -qam a
    git switch -q main; echo b >>migrations/001.sql; git commit -qam b; ! git merge other)");
  expect ("allow", { "git merge --abort", "git reset --hard" });
}

TEST_F (Losses, SubmodulesLoseWorkOnlyWhereGitEntersThem)
{
  sh (R"(make() { git init -q $1; echo x >$1/file; }
    commit() { git -C $1 add .; git -C $1 -c user.name=a -c user.email=a@b commit -qm x; }
    make lib; make lib/deep; commit lib/deep; commit lib; commit .; echo work | tee -a lib/file >>lib/deep/file)");
  const std::string one = "allow\nallow write lib/file";
  const std::string both = one + "\nallow write lib/deep/file";
  const Case cases[] = {
    { "allow", "git reset --hard" },
    { "allow", "git submodule update --init" },
    { "allow", "git submodule update -f docs" },
    { "allow", "git -c submodule.recurse reset --hard --no-recurse-submodules" },
    { one, "git submodule update --force" },
    { one, "git submodule foreach git reset --hard" },
    { both, "git submodule foreach --recursive 'git checkout . || true'" },
    { both, "git reset --hard --recurse-submodules" },
    { both, "git restore --recurse-submodules lib" },
    { both, "git -c submodule.recurse checkout -f" },
  };
  for (const Case &each : cases)
    EXPECT_EQ (judge (each.command), each.verdict) << each.command;
  sh ("git config -f .gitmodules submodule.lib.path lib; rm -rf lib/deep; git submodule absorbgitdirs");
  EXPECT_TRUE (contains (judge ("git rm -f lib"), "allow write lib/file"));
}

TEST_F (Losses, AForcedPushAsksUnlessItHasALeaseOnAnotherBranch)
{
  sh ("git init -q --bare ~/remote; git remote add origin ~/remote; git push -qu origin main; git config "
      "alias.p push");
  expect ("ask", { "git push -f", "git push -uf origin topic", "git push origin +topic", "git p --force",
                   "git push --mirror", "git push origin :main", "git push --force-with-lease",
                   "git push --force-with-lease origin topic:refs/heads/main",
                   "git push --force-with-lease --all", "git push --force-with-lease origin \"$BRANCH\"",
                   "git push --force-with-lease -f origin topic", "git -c remote.origin.push=+main push" });
  expect ("allow",
          { "git push", "git push -fn", "git push -d origin topic",
            "git push --force-with-lease origin topic", "git push --force-with-lease origin main:topic",
            "git switch -c topic && git push --force-with-lease -u origin HEAD" });

  sh ("git switch -qc topic");
  expect ("allow", { "git push --force-with-lease",
                     "git push --force-with-lease origin $(git branch --show-current)" });
  expect ("ask", { "git switch main && git push --force-with-lease" });
  sh ("git push -q origin topic; git remote set-head origin topic");
  expect ("ask", { "git push --force-with-lease" });
  expect ("allow", { "git push --force-with-lease origin main" });
}

TEST_F (Losses, ARecursiveDeleteOutsideAsks)
{
  sh ("cd; mkdir -p papers empty .cache/pip site/node_modules; touch papers/a .cache/pip/a "
      "site/node_modules/a ../a");
  expect ("ask", { "rm -rf ~/papers", "cd .. && rm -r papers/*", "find ~/papers -delete",
                   "find ~/papers -type f | xargs rm", "rsync -a --delete docs/ ~/papers/",
                   "python3 -c 'import shutil; shutil.rmtree(\"../papers\")'", "ln -s ~/papers p; rm -rf p/",
                   "mv ~/papers old && rm -rf old", "rm -rf ~/papers/$NAME", "rm -rf ~/pap$REST" });
  expect ("allow", { "rm ~/papers/a", "rm -rf ~/empty ~/missing", "rm -rf ~/.cache/pip", "rm -rf src build",
                     "rm -rf ~/site/node_modules", "ln -s ~/papers p; rm -rf p", "trash ~/papers",
                     "rm -rf \"$DIR\" \"$DIR/papers\" src/$NAME ~/.cache/$NAME ~/old-$NAME" });
  setenv ("XDG_CACHE_HOME", (home + "/papers").c_str (), 1);
  expect ("allow", { "rm -rf ~/papers" });
  unsetenv ("XDG_CACHE_HOME");
}

TEST_F (Losses, ABuildFolderOutsideGoesWithoutAQuestion)
{
  sh (R"(cd; mkdir -p debug/sub build site/dist site/out source .m2/repository; git init -q site; echo dist >site/.gitignore
    touch debug/{CMakeCache.txt,sub/a.o} build/a.c site/{dist,out}/a source/CMake{Cache,Lists}.txt .m2/repository/a)");
  expect ("allow", { "rm -rf ../debug", "rm -rf ../debug/*", "rm -rf ~/site/dist", "rm -rf ~/.m2/repository",
                     "cp -r src ~/copy && rm -rf ~/copy" });
  expect ("ask", { "rm -rf ~/build", "rm -rf ~/site/out", "rm -rf ~/source", "rm -rf ~/.m2" });
}

TEST_F (Losses, ARequestSaysAllThatWouldBeLost)
{
  sh ("cd; mkdir junk papers; touch junk/a papers/{1..9}");
  const auto request = [this] (const std::string &command) {
    EXPECT_EQ (hook (command, "codex").status, 2);
    return c3 ({ "requests", "list" }).out;
  };
  EXPECT_TRUE (contains (request ("git push -f origin main"), "would overwrite main on the remote"));
  EXPECT_TRUE (contains (request ("rm -rf ~/junk ~/papers"), "would delete ~/papers with its 9 files"));
  EXPECT_TRUE (contains (request ("find ~/papers -delete"), "still more"));
}

TEST_F (Losses, DiscardingAsksWhereNoProjectHoldsTheFile)
{
  sh (R"(git clone -q . ~/other; cd; git init -q --bare dot; echo a >.vimrc; git --git-dir dot --work-tree . add .vimrc
    echo work | tee -a .vimrc >>other/README.md)");
  expect ("allow", { "git -C ~/other reset --hard" });
  expect ("ask", { "cd; git --git-dir dot --work-tree . checkout -- .vimrc" });
}

TEST_F (Losses, TheOnlyCopyOfACommitAsks)
{
  sh ("git clone -q . ../seed; git -C ../seed switch -qc fresh HEAD~; git clone -q ../seed lib");
  expect ("allow", { "rm -rf lib", "git stash clear" });
  sh ("git -C lib -c user.name=a -c user.email=a@b commit -qm x --allow-empty; echo >>README.md; git stash "
      "-q");
  expect ("ask",
          { "rm -rf lib", "git clean -ffd", "git stash clear", "git reflog expire --expire=now --all" });
  expect ("allow", { "git clean -fd", "git stash drop" });
  sh ("git -C lib pack-refs --all");
  expect ("ask", { "rm -rf lib" });
  sh ("git -C lib push -q origin HEAD:kept");
  expect ("allow", { "rm -rf lib" });
}

TEST_F (Losses, StagedFilesCountBeforeTheFirstCommit)
{
  sh ("for hash in sha1 sha256; do git init -q --object-format $hash $hash; echo work >$hash/a; git -C $hash "
      "add a; done");
  EXPECT_EQ (judge ("git -C sha1 reset --hard"), "allow\nallow delete sha1/a");
  EXPECT_EQ (judge ("git -C sha256 reset --hard"), "allow\nallow delete sha256/a");
}

TEST_F (Losses, WorkCountsWhateverAFetchMayBring)
{
  sh ("git remote add origin .; git fetch -q; echo work >>README.md");
  for (const std::string target : { "origin/main", "origin/new", "FETCH_HEAD", "\"$TARGET\"" })
    EXPECT_EQ (judge ("git fetch && git reset --hard " + target), "allow\nallow write README.md") << target;
}

TEST_F (Losses, ADamagedRepositoryAsks)
{
  sh (R"(echo work >>README.md; git add README.md; rm .git/objects/$(git rev-parse HEAD: | sed 's|..|&/|'))");
  expect ("ask", { "git reset --hard" });
  expect ("allow", { "git checkout .", "git init -q new && git -C new reset --hard" });
  sh ("truncate -s 100 .git/index");
  expect ("ask", { "git checkout .", "git clean -fd docs" });
  expect ("deny", { "git clean -fd" });
}

TEST_F (Losses, ARepositoryThatStopsGitAsksInTime)
{
  sh ("mkdir -p .git/objects/info; mkfifo .git/objects/info/alternates; echo work >>README.md");
  expect ("ask", { "git checkout -f main; git reset --hard HEAD~" });
}

TEST_F (Losses, JudgingStartsNoProgramOfTheRepository)
{
  sh ("git config core.fsmonitor \": >$HOME/ran; false\"");
  judge ("git restore -s :README.md .");
  sh ("test ! -e ~/ran; echo :README.md | git cat-file --batch; test -e ~/ran");
}

TEST_F (Losses, WhatCannotBeSavedAsks)
{
  sh ("echo work >>README.md");
  EXPECT_FALSE (asks ("git reset --hard"));
  write ("~/.c3/config.json", R"({"undo":{"enabled":false}})");
  EXPECT_TRUE (asks ("git reset --hard"));
  EXPECT_FALSE (asks ("git stash"));
  sh ("git commit -qam work");
  EXPECT_FALSE (asks ("git reset --hard HEAD~"));
}

} // namespace
