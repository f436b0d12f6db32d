// A git command completes or changes nothing, and the history outlasts the run.
#include "broker/fixture.hpp"

class Checkout : public BrokerTest
{
protected:
  // The branch `other` adds, changes and deletes protected files. So can a teammate, in ~/mate.
  void SetUp () override
  {
    BrokerTest::SetUp ();
    write ("~/.gitconfig", "[user]\nname = Test\nemail = test@example.test\n[init]\ndefaultBranch = main\n");
    write (".c3/config.json", R"({"access": {"read_only": ["migrations/**"], "deny": ["vault/**"]}})");
    write (".gitignore", ".env\n/vault/key\n");
    remove (".git");
    outside (R"(git init -q; git commit -q --allow-empty -m root
      mkdir -p migrations vault old; echo one > migrations/1.sql; echo gone > migrations/0.sql; echo a > old/a
      echo A=1 > .env.test; echo sealed > vault/sealed; echo DUMMY > vault/key; git add -A; git commit -qm first
      git switch -qc other; git rm -qr migrations/0.sql old; mkdir -p .claude new; echo {} > .claude/settings.json
      echo uno > migrations/1.sql; echo two > migrations/2.sql; ln -s 2.sql migrations/latest; echo b > new/b
      echo A=2 > .env.test; echo resealed > vault/sealed; git add -A; git commit -qm other
      git switch -q main; git clone -q . ~/mate)");
  }

  void mate (const std::string &command)
  {
    outside ("cd ~/mate;" + command + "; git add -A; git commit -qm mate");
  }

  std::string state () const
  {
    return run (
               { "sh", "-c",
                 R"(git rev-parse HEAD; git symbolic-ref HEAD; git for-each-ref refs/heads refs/stash; git reflog
                     git ls-files -s; ls .git | grep -v 'FETCH_HEAD\|ORIG_HEAD'
                     find . -name .git -prune -o -printf '%p %y %m %l\n' -type f -exec cksum {} \; | sort)" })
        .out;
  }

  void expect_no_change (const Words &commands)
  {
    const std::string before = state ();
    for (const std::string &command : commands)
      {
        const Outcome outcome = inside (command);
        EXPECT_NE (outcome.status, 0) << command << "\n" << outcome.out;
        EXPECT_EQ (state (), before) << command << "\n" << outcome.out;
      }
  }

  const std::string clean = "; test -z \"$(git status --porcelain)\"";
  // It commits content that it cannot write, on a branch of its own.
  const std::string forge = R"sh(export GIT_INDEX_FILE=$TMPDIR/index; git read-tree main
    git update-index --add --cacheinfo 100644,$(echo forged | git hash-object -w --stdin),$FILE
    git update-index --cacheinfo 100644,$(echo forged | git hash-object -w --stdin),plain
    git branch -f forged $(git commit-tree -p main -m forged $(git write-tree)))sh";
};

TEST_F (Checkout, ProtectedFilesFollowCommitsFromOutside)
{
  const std::string arrived = clean
                              + "; grep uno migrations/1.sql; grep two migrations/latest; grep A=2 .env.test;"
                                "test ! -e migrations/0.sql; test ! -e old; test -f .claude/settings.json";
  const std::string back = clean + "; grep one migrations/1.sql; grep A=1 .env.test; test ! -e .claude";
  expect ({
      { true, "git switch -q other" + arrived },
      { false, "cat vault/sealed" },
      { false, "echo x > migrations/2.sql" },
      { false, "git rm -q migrations/2.sql" },
      { true, "git checkout -q main" + back },
      { true, "git -c checkout.workers=3 -c checkout.thresholdForParallelism=1 merge -q other" + arrived },
      { true, "git reset -q --hard HEAD^" + back },
      { true, "echo y >> plain; git commit -qam y; git cherry-pick other" + arrived },
      { true, "git revert --no-edit HEAD" + back },
      { true, "git reset -q --hard HEAD~2; git merge -q --no-edit other" + arrived },
      { true, "git reset -q --hard HEAD^; git rebase -q other" + arrived },
      { true, "git restore -s other^ migrations/1.sql; grep one migrations/1.sql; git restore ." + arrived },
  });
  const std::string said = finish ();
  EXPECT_TRUE (contains (said, "git has checked out the protected file migrations/2.sql")) << said;
  EXPECT_TRUE (contains (said, "git has deleted the protected file migrations/0.sql")) << said;
  EXPECT_TRUE (contains (c3 ({ "audit", "--json" }).out, "a protected file that git has checked out"));
  EXPECT_EQ (read ("vault/sealed"), "resealed\n");
  expect ({ { true, "true" + clean } });
}

TEST_F (Checkout, APersonsEditOfAProtectedFileSurvivesAStash)
{
  outside ("echo mine >> migrations/1.sql; echo new > migrations/9.sql; git add migrations/9.sql");
  expect ({ { true, "echo y >> plain; git stash -q" + clean },
            { true, "git switch -q other; git switch -q -" } });
  finish ();
  expect (
      { { true, "git stash pop -q; grep mine migrations/1.sql; grep new migrations/9.sql; grep y plain" } });
}

TEST_F (Checkout, ATrackedEnvFileFollowsAnyCommit)
{
  mate ("echo A=3 > .env.test; echo B=1 > .env.ci");
  expect ({ { true, "git pull -q ~/mate main" + clean + "; grep A=3 .env.test; grep B=1 .env.ci" },
            { false, "echo x > .env.ci" } });
  outside ("echo DUMMY > saved; mv saved .env.ci");
  expect ({ { false, "cat .env.ci" } });
}

TEST_F (Checkout, NoSecretIsOverwritten)
{
  mate ("echo A=3 > .env; git add -f .env; echo x > plain");
  expect_no_change ({ "git pull -q ~/mate main" });
  for (const std::string file : { ".env.test", "vault/sealed" })
    {
      outside ("git checkout -q .; echo DUMMY > " + file + "; echo dirty > plain");
      expect_no_change ({ "git reset -q --hard", "git checkout -qf other" });
    }
  EXPECT_FALSE (contains (finish (), "requests approve"));
}

TEST_F (Checkout, WhatNeedsApprovalChangesNothing)
{
  mate ("echo b > old/b; rm old/a; mkdir -p deep/er; echo > deep/er/c; chmod +x plain; echo A=3 > .env.test");
  mate ("echo new > migrations/1.sql; mkdir migrations/sub; echo > migrations/sub/3.sql; echo z > z");
  outside ("git switch -qc topic; echo t > topic; git add topic; git commit -qm topic; echo dirty >> topic;"
           "echo > untracked");
  inside ("git fetch -q ~/mate main:refs/remotes/mate");
  expect_no_change ({ "git pull -q --no-rebase --no-edit ~/mate main",
                      "git pull -q --rebase --autostash ~/mate main", "git merge -q --no-edit mate",
                      "git rebase --autostash mate", "git reset -q --hard mate",
                      "git checkout -qf -b new mate", "git switch -q --discard-changes --detach mate",
                      "git checkout mate -- .", "git restore -s mate .", "git cherry-pick mate^ mate",
                      "git read-tree --reset -u mate" });
  // An edit that comes within a moment of the run's own would count as the run's.
  finish ();
  outside ("git checkout -q topic -- topic");
  expect_no_change (
      { "git rebase -q --onto other^ main mate --no-ff", "git format-patch --stdout main..mate | git am" });
  finish ();
  EXPECT_EQ (json_at (c3 ({ "changes", "--json" }).out, "changes"), "[]");
  outside ("git pull -q --rebase ~/mate main");
}

TEST_F (Checkout, ADeletionFromElsewhereNeedsApproval)
{
  mate ("git rm -q migrations/1.sql; echo x > plain");
  expect_no_change ({ "git pull -q ~/mate main" });
  outside ("echo mine > migrations/9.sql; echo dirty > plain");
  expect_no_change ({ "git stash -qu" });
}

TEST_F (Checkout, StagingAFileDoesNotLetGitDeleteIt)
{
  outside (R"(echo mine > migrations/9.sql; mkdir -p .claude sub/.c3; echo {} > .claude/settings.local.json
              echo {} > sub/.c3/config.json; ln -s .env .env.link)");
  expect ({ { true, "git add migrations/9.sql" } });
  expect_no_change ({ "git reset -q --hard" });
  expect ({ { true, "git reset -q" } });
  for (const std::string file : { ".claude/settings.local.json", "sub/.c3/config.json" })
    {
      expect ({ { true, "git add -f " + file + "; git commit -qm add" } });
      expect_no_change ({ "git reset -q --hard HEAD^" });
    }
  expect ({ { true, "FILE=.env.link;" + forge } });
  expect_no_change ({ "git checkout forged -- .env.link" });
}

TEST_F (Checkout, ARunCanLeaveAndRejoinWhatAPersonCommitsBesideIt)
{
  expect ({ { true, "true" } });
  outside (
      "git switch -qc beside; echo 3 | tee migrations/1.sql migrations/3.sql; git add -A; git commit -qm 3");
  expect ({ { true, "git switch -q main; test ! -e migrations/3.sql; git switch -q beside" + clean } });
}

TEST_F (Checkout, ARollbackKeepsWhatAnotherProgramHasWritten)
{
  mate ("echo new > migrations/1.sql; echo x | tee plain added old/a");
  Process watcher (c3_argv ({ "requests", "watch" }), cwd, env, Attach::terminal);
  ASSERT_TRUE (watcher.wait_for ("Watching"));
  Process pull (c3_argv (brokered ({ "sh", "-c", "git pull -q ~/mate main" })), cwd, env);
  ASSERT_TRUE (watcher.wait_for ("[s]kip:"));
  outside ("echo mine | tee plain added");
  watcher.send ("n\n");
  EXPECT_NE (pull.finish ().status, 0);
  EXPECT_EQ (read ("plain"), "mine\n");
  EXPECT_EQ (read ("added"), "mine\n");
  EXPECT_EQ (read ("old/a"), "a\n");
}

TEST_F (Checkout, GitReadsNoFileOfADeniedRepository)
{
  outside ("git init -q vault/store; cd vault/store; echo DUMMY > key; git add key; git commit -qm key");
  EXPECT_FALSE (contains (inside ("git diff --no-index /dev/null vault/store/key").out, "DUMMY"));
}

TEST_F (Checkout, AnApprovalIsForOneContent)
{
  mate ("echo new > migrations/1.sql");
  expect_no_change ({ "git pull -q ~/mate main" });
  // The answer counts in the next run.
  finish ();
  const std::string listed = c3 ({ "requests", "list", "--json" }).out;
  EXPECT_TRUE (contains (listed, "migrations/1.sql"));
  ASSERT_EQ (c3_on_terminal ({ "requests", "approve", json_at (listed, "requests.0.id") }, "y\n").status, 0);
  inside ("FILE=migrations/1.sql;" + forge);
  expect_no_change ({ "git switch -q forged" });
  expect ({ { true, "git pull -q ~/mate main; grep new migrations/1.sql" + clean } });
}

TEST_F (Checkout, GitWaitsForAPersonWhoWatches)
{
  mate ("echo new > migrations/1.sql; echo x > plain");
  Process watcher (c3_argv ({ "requests", "watch" }), cwd, env, Attach::terminal);
  ASSERT_TRUE (watcher.wait_for ("Watching"));
  Process pull (c3_argv (brokered ({ "sh", "-ec", "git pull -q ~/mate main" + clean })), cwd, env);
  ASSERT_TRUE (watcher.wait_for ("[s]kip:"));
  EXPECT_EQ (read ("migrations/1.sql"), "one\n");
  watcher.send ("y\n");
  EXPECT_EQ (pull.finish ().status, 0) << watcher.seen.out;
  EXPECT_EQ (read ("migrations/1.sql"), "new\n");
}

TEST_F (Checkout, ARunsOwnCommitsOpenNothing)
{
  for (const std::string file :
       { "migrations/3.sql", ".claude/settings.json", "vault/sealed", "migrations/1.sql" })
    {
      expect ({ { true, "FILE=" + file + ";" + forge } });
      expect_no_change ({ "git switch -q forged" });
    }
  finish ();
  // Nor once a person has built on them.
  outside ("git branch on-top $(git commit-tree -p forged -m top forged^{tree})");
  inside ("git replace other forged");
  expect_no_change ({ "git merge -q forged", "git switch -q on-top", "git checkout other -- migrations" });
  finish ();
  // Nor if its own commit has gone since.
  outside ("git replace -d $(git replace); id=$(git rev-parse forged); git branch -qD forged;"
           "rm -f .git/objects/$(echo $id | sed 's,..,&/,')");
  expect_no_change ({ "git checkout on-top -- migrations" });
}

TEST_F (Checkout, NorThoseInARepositoryThatARunHasMade)
{
  outside ("rm -rf .git");
  expect ({ { true, "git init -q; git add migrations plain; git commit -qm first; FILE=migrations/1.sql;"
                        + forge } });
  finish ();
  expect_no_change ({ "git checkout forged -- migrations" });
}

TEST_F (Checkout, NorThoseOfARunThatWasKilled)
{
  start ({}, { "sh", "-c", "echo $$ > ../pid; exec \"$@\"", "sh" });
  expect ({ { true, "FILE=migrations/1.sql;" + forge } });
  outside ("kill -9 $(cat ../pid)");
  shell->finish ();
  shell.reset ();
  expect_no_change ({ "git switch -q forged" });
  finish ();
  outside (
      "git switch -qc later; echo 3 > migrations/3.sql; git add -A; git commit -qm 3; git switch -q main");
  expect ({ { true, "git switch -q later" + clean } });
}

TEST_F (Checkout, AConflictStopsGitAsEver)
{
  outside ("git switch -q other; echo theirs > plain; git commit -qam theirs; git switch -q main");
  expect (
      { { true,
          "echo ours > plain; git commit -qam ours; if git rebase other; then false; fi; grep '<<<' plain" },
        { true, "git rebase --abort; grep one migrations/1.sql" + clean },
        { true,
          "if git merge other; then false; fi; grep uno migrations/1.sql; git commit -qam both" + clean } });
}

TEST_F (Checkout, ALeaseStopsAllOfIt)
{
  ASSERT_EQ (c3 ({ "locks", "acquire", "new/b", "--session", "another" }).status, 0);
  expect_no_change ({ "git switch -q other" });
}

TEST_F (Checkout, TheRunKeepsItsRules)
{
  outside (R"(git switch -qc empty; echo {} > .c3/config.json; git commit -qam empty
              git switch -qc broken; echo { > .c3/config.json; git commit -qam broken
              git switch -qc none; git rm -q .c3/config.json; git commit -qm none
              git switch -qc stricter; mkdir -p .c3; echo '{"access": {"deny": ["old/**"]}}' > .c3/config.json
              git add .c3; git commit -qm stricter; git switch -q main)");
  for (const std::string branch : { "empty", "broken", "none", "stricter" })
    expect ({ { true, "git switch -q " + branch + clean },
              { false, "cat vault/key" },
              { false, "echo x > migrations/1.sql" },
              { branch != "stricter", "cat old/a" } });
  EXPECT_TRUE (contains (finish (), "git has changed the rules in .c3/config.json"));
}

TEST_F (Checkout, InAWorktreeAndWithOtherLineEnds)
{
  outside ("git config core.autocrlf true; git worktree add -q --detach work/tree");
  expect (
      { { true, "cd work/tree; git switch -q other" + clean }, { true, "FILE=migrations/1.sql;" + forge } });
  EXPECT_EQ (read ("work/tree/migrations/1.sql"), "uno\r\n");
  expect_no_change ({ "git -C work/tree switch -q forged" });
}

TEST_F (Checkout, TheHistoryCannotBeDeleted)
{
  outside ("git gc -q; git commit -q --allow-empty -m loose; git worktree add -q --detach ~/tree");
  const std::string list = "find .git -type f -exec cksum {} + | sort";
  const std::string before = run ({ "sh", "-c", list }).out;
  expect ({
      { false, "rm -rf .git" },
      { false, "rm -rf .git/objects/?? .git/objects/pack/*.pack .git/refs .git/logs .git/packed-refs" },
      { false, "mv .git/objects objects" },
      { false, "mv .git/refs/heads heads" },
      { false, "echo > .git/HEAD" },
      { false, "truncate -s 0 .git/objects/pack/*.pack" },
      { false, "cp plain copy; mv copy .git/refs/heads/main" },
      { false, "ln .git/packed-refs linked" },
  });
  EXPECT_EQ (run ({ "sh", "-c", list }).out, before);
}

TEST_F (Checkout, WhatLiesBehindACutIsNotPruned)
{
  const std::string first = run ({ "git", "rev-parse", "main" }).out.substr (0, 40);
  outside ("git switch -q other; git branch -qD main");
  for (const std::string file : { "shallow", "info/grafts" })
    {
      expect ({ { true, "git rev-parse HEAD > .git/" + file
                            + "; git reflog expire --expire=now --all; git gc -q --prune=now" } });
      outside ("rm .git/" + file + "; git fsck; git show " + first + ":migrations/0.sql");
    }
}

TEST_F (Checkout, GitTidiesUpButKeepsWhatCameFromOutside)
{
  const std::string other = run ({ "git", "rev-parse", "other" }).out.substr (0, 40);
  expect ({
      { true, "git clone -q . $TMPDIR/clone; touch .git/index.lock; rm .git/index.lock" },
      // As a library does it.
      { true, "cd .git; cp refs/heads/main refs/heads/main.lock; mv refs/heads/main.lock refs/heads/main;"
              "true >> logs/HEAD" },
      { true,
        "own=$(git commit-tree -m own main^{tree}); git branch own $own; git gc -q; git branch -qD other own;"
        "git reflog expire --expire=now --all; git gc -q --prune=now; git repack -qad; git prune; git fsck;"
        "if git cat-file -e $own; then false; fi; git show "
            + other + ":migrations/2.sql" },
  });
  EXPECT_FALSE (contains (finish (), "refused"));
  outside ("git gc -q --prune=now; ! git cat-file -e " + other);
}
