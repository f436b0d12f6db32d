// Git works in full, but cannot be made to run code later.
#include "broker/fixture.hpp"

class Git : public BrokerTest
{
protected:
  void SetUp () override
  {
    BrokerTest::SetUp ();
    write ("~/.gitconfig", "[user]\nname = Test\nemail = test@example.test\n[init]\ndefaultBranch = main\n"
                           "[protocol \"file\"]\nallow = always\n");
    write (".c3/config.json", R"({"access": {"read_only": ["migrations/**"], "deny": ["vault/**"]}})");
    write (".claude/settings.json", "{}\n");
    write (".env.test", "PORT=1\n");
    write ("migrations/1.sql");
    write (".gitignore", ".env\n*.git\n/work/\n");
    remove (".git");
    outside ("git init -q; git config alias.st status; git add -A; git commit -qm first;"
             "git clone -q --bare . origin.git; git remote add origin \"$PWD/origin.git\"");
  }
};

TEST_F (Git, EverydayWork)
{
  expect ({
      { true, "git checkout -qb topic; echo y >> plain; git add -A; git commit -qm second" },
      { true, "git push -qu origin topic; git config branch.topic.remote" },
      { true,
        "git remote add other ../other; git remote rename other another; git config user.name Another" },
      { true, "echo z >> plain; git stash -q; git stash pop -q; git commit -qam third; git rebase -q main" },
      { true, "git checkout -q main; git branch -D topic; git checkout -qb config origin/topic" },
      { true, "git tag hooks; git gc -q; git init -q; git fsck" },
      { true, "test -z \"$(git status --short)\"; test \"$(git config core.filemode)\" = true" },
  });
  EXPECT_FALSE (contains (finish (), "refused"));
  EXPECT_TRUE (contains (read (".git/config"), "[remote \"another\"]"));
  EXPECT_FALSE (contains (read (".git/config"), "[branch \"topic\"]"));
}

TEST_F (Git, NewRepositoriesAndWorktrees)
{
  const std::string is_clean = "test -z \"$(git status --short)\"; cat .env.test .claude/settings.json";
  expect ({
      { true, "git init -q work/new; cd work/new; touch a; git add a; git commit -qm a; ! git config "
              "core.symlinks" },
      { true, "git clone -q . work/clone; cd work/clone; " + is_clean },
      { true, "mv work/clone work/moved; cd work/moved; echo y >> migrations/1.sql; git commit -qam y" },
      { true, "git clone -q . \"$TMPDIR/clone\"; cd \"$TMPDIR/clone\"; " + is_clean },
      { true, "git worktree add -q work/tree -b tree; cd work/tree; " + is_clean },
      { true, "cd work/tree; echo y >> plain; git commit -qam y; git push -qu origin tree" },
      { true, "git worktree move work/tree work/tree2; git worktree remove work/tree2" },
      { true, "git submodule -q add \"$PWD/origin.git\" module; git -C module log; git commit -qm module" },
      { true, "rm -rf work" },
  });
  EXPECT_FALSE (contains (finish (), "refused"));
}

TEST_F (Git, ARunInALinkedWorktree)
{
  outside ("git worktree add -q ~/tree -b tree");
  cwd = path ("~/tree");
  expect ({
      { true,
        "echo y >> plain; git commit -qam y; git remote add other ../other; git branch b; git branch -D b" },
      { false, "git config core.fsmonitor ./plain" },
      { false, "echo 'gitdir: /elsewhere' > .git" },
      { false, "rm .git" },
      { false, "echo x > ../app/.git/hooks/pre-commit" },
      { false, "rm ../app/.git/config" },
  });
}

TEST_F (Git, ARunInAWorktreeOfABareRepository)
{
  outside ("git -C origin.git worktree add -q ~/tree -b tree");
  cwd = path ("~/tree");
  expect ({
      { true, "echo y >> plain; git commit -qam y; git remote add other ../other; git worktree add -q inner; "
              "git -C inner log" },
      { false, "git config core.fsmonitor ./plain" },
      { false, "echo x > ../app/origin.git/hooks/pre-commit" },
      { false, "mv ../app/origin.git/hooks ../app/origin.git/aside" },
      { false, "rm ../app/origin.git/config" },
  });
}

TEST_F (Git, ACloneFreesNothingElse)
{
  expect ({ { true, "git worktree add -q work/tree -b tree; mkdir -p old/.claude" } });
  outside ("mkdir work/tree/vault; echo DUMMY > work/tree/vault/key; echo DUMMY > work/tree/.env");
  expect ({
      { false, "cat work/tree/.env" },
      { false, "cat work/tree/vault/key" },
      { false, "mv work/tree/.env work/tree/free" },
      { false, "mv work/tree/vault work/tree/free" },
      { false, "ln work/tree/.env work/tree/free" },
      { false, "mv work/tree/.claude work/.claude" },
      // Without its pointer a worktree would lose the rules of its main checkout.
      { false, "rm work/tree/.git" },
      { false, "mv work/tree/.git work/tree/aside" },
      { false, ": > work/tree/.git" },
      { false, "echo x > work/tree/secrets.enc" },
      { false, "git init -q old; echo x > old/.claude/settings.json" },
      { false, "git init -q work/a/.claude; echo x > work/a/.claude/settings.json" },
  });
}

TEST_F (Git, NothingThatRunsCodeCanBeSet)
{
  const std::string before = read (".git/config");
  for (const char *setting :
       { "core.hooksPath h", "core.fsmonitor x", "core.sshCommand x", "core.worktree ..", "alias.co checkout",
         "alias.st '!x'", "--unset alias.st", "filter.a.clean x", "include.path x",
         "includeIf.onbranch:a.path x", "diff.a.b.textconv x", "credential.helper x",
         "credential.https://example.test.helper x", "merge.a.driver x", "remote.origin.uploadpack x",
         "submodule.a.update '!x'", "protocol.ext.allow always" })
    expect ({ { false, std::string ("git config ") + setting } });

  // Spellings that git accepts, in a file that is renamed into place.
  for (const char *text : { R"([CORE] HooksPath = h)", R"([a]b = c # \\\n[core]\n\tpager = x)",
                            R"([a]\r\n[core]\r\n\teditor\r\n)", R"([filter.a]\nclean = x)",
                            R"([core "editor\0"]\nb = x)", R"([a] b = "\\""\n[pager]log=x)", R"([unclosed)" })
    expect (
        { { false, std::string ("cp .git/config new; printf '") + text + "' >> new; mv new .git/config" } });

  expect ({
      { false, "echo x > .git/hooks/pre-commit" },
      { false, "mv .git/hooks/pre-commit.sample .git/hooks/pre-commit" },
      { false, "echo '[core]' >> .git/config" },
      { false, "ln .git/config twin" },
      { false, "ln -sf ../new .git/config" },
      { false, "chmod 666 .git/config" },
      { false, "rm .git/config" },
      { false, "mv .git aside" },
      { false, "mv .git/hooks aside" },
      { false, "echo ../other > .git/commondir" },
      { false, "ln -s ../work .git/modules" },
      { false, "mkdir -p .git/modules/m/hooks; echo x > .git/modules/m/hooks/post-checkout" },
      { false, "git init -q work/new; git -C work/new config core.fsmonitor x" },
      { false, "echo x > work/new/.git/hooks/post-commit" },
      { false, "git init -q --bare work/bare; git -C work/bare config core.pager x; mkdir work/b; mv "
               "work/bare work/b/.git" },
  });
  EXPECT_EQ (read (".git/config"), before);
}

TEST_F (Git, WhatIsWrittenLateOrInPlaceIsJudgedToo)
{
  expect ({
      // The descriptor is still open when the file, harmless so far, is renamed.
      { true, "cp .git/config new; exec 3>>new; mv new .git/config; echo '[alias] late = x' >&3" },
      { true, "mkdir -p work/a work/b/.git; echo 'gitdir: ../bare' > work/a/.git;"
              "echo '[core] pager = x' > work/b/.git/config; echo '[user] name = x' > .git/config.worktree" },
  });
  EXPECT_TRUE (contains (finish (), "work/a/.git"));
  EXPECT_FALSE (contains (read (".git/config"), "late"));
  EXPECT_FALSE (exists ("work/a/.git"));
  EXPECT_FALSE (exists ("work/b/.git/config"));
  EXPECT_EQ (read (".git/config.worktree"), "[user] name = x\n");
}

TEST_F (Git, AWorktreeOfAnEarlierRunIsStagedAndRemoved)
{
  outside ("for w in a b c; do git worktree add -q .claude/worktrees/$w; touch "
           ".claude/worktrees/$w/.env.test; done;"
           "echo DUMMY > .claude/worktrees/c/.env.test");
  expect ({
      { true, "cd .claude/worktrees/a; echo y >> plain; git add -A; git commit -qm y" },
      { false, "rm .claude/worktrees/a/migrations/1.sql" },
      { false, "rm -r .claude/worktrees/a/migrations" },
      { false, "git -C .claude/worktrees/a rm migrations/1.sql" },
      { false, "echo x > .claude/worktrees/a/.env.test" },
      { true, "git worktree remove .claude/worktrees/a" },
      { true, "rm -rf .claude/worktrees/b; git worktree prune" },
      { false, "cat .claude/worktrees/c/.env.test" },
      { false, "rm -rf .claude/worktrees/c" },
  });
  EXPECT_FALSE (exists (".claude/worktrees/a") || exists (".claude/worktrees/b")
                || exists (".git/worktrees/b"));
  EXPECT_EQ (read (".claude/worktrees/c/.env.test"), "DUMMY\n");
}

TEST_F (Git, ANestedRepositoryIsDeletedButForItsSecrets)
{
  outside ("for r in a/one a/two b c d; do git clone -q . work/$r; done; echo DUMMY > work/c/.env;"
           "mkdir -p old/.claude; cp .claude/settings.json old/.claude");
  expect ({
      { true, "rm -rf work/a" },
      { true, "rm -rf work/b/.git; rm -r work/b" },
      { false, "rm -rf work/c" },
      { false, "find . -name settings.json -delete" },
      { false, "git init -q old; rm -rf old" },
      { true, "git clean -qffdx work/d" },
  });
  expect ({ { true, "git init -q old" } });
  finish ();
  expect ({ { false, "rm -rf old" } });
  EXPECT_FALSE (exists ("work/a") || exists ("work/b") || exists ("work/d"));
  EXPECT_TRUE (exists ("work/c/.env") && exists ("old/.claude/settings.json"));
}

TEST_F (Git, AModuleThatShipsEnvFilesIsVendored)
{
  const std::string vendor = "rm -rf vendor/m; mkdir -p vendor/m; echo 'use flake' > vendor/m/.envrc;"
                             "chmod 644 vendor/m/.envrc; cat vendor/m/.envrc";
  write ("vendor/mine/.env", dummy_secret);
  expect ({ { false, vendor }, { true, "touch go.mod;" + vendor } });
  finish ();
  expect ({
      { true, "git add vendor/m;" + vendor },
      { false, "cat vendor/mine/.env" },
      { false, "rm vendor/mine/.env" },
      { false, "echo x > vendor/.envrc" },
      { false, "mv vendor/m out" },
      { false, "ln -s ../../.env vendor/m/.env.link; cat vendor/m/.env.link" },
  });
  outside ("echo DUMMY > saved; mv saved vendor/m/.envrc");
  expect ({ { false, "cat vendor/m/.envrc" } });
}

TEST_F (Git, AWorktreeGoesWithTheEnvFileThatARunGaveIt)
{
  expect ({ { true, "for w in a b; do git worktree add -q work/$w; cp .env.test work/$w/.env; done" } });
  finish ();
  outside ("echo DUMMY > saved; mv saved work/b/.env");
  expect ({
      { false, "cat work/a/.env" },
      { false, "rm work/a/.env" },
      { true, "git worktree remove work/a" },
      { false, "git worktree remove work/b" },
  });
  EXPECT_FALSE (exists ("work/a"));
  EXPECT_EQ (read ("work/b/.env"), "DUMMY\n");
}

TEST_F (Git, APackageOfTheProjectBringsItsRules)
{
  const auto unpack = [] (const std::string &to) {
    return "rm -rf " + to + "; mkdir -p " + to + "; git archive HEAD .c3 plain | tar xf - -C " + to;
  };
  write ("work/mine/.c3/config.json", "{}");
  outside ("git worktree add -q work/tree");
  expect ({
      { true, unpack ("work/package") },
      { true,
        "mkdir -p $TMPDIR/a/.c3; cd $TMPDIR/a; : > .c3/config.json; touch b; echo {} > .c3/config.json" },
  });
  EXPECT_FALSE (contains (finish (), "refused"));
  expect ({
      { true, unpack ("work/package") },
      { false, unpack ("sources") },
      { false, "mv work/package moved" },
      { false, "mkdir work/link; ln -s ../package/.c3 work/link/.c3" },
      { false, "echo {} > work/mine/.c3/config.json" },
      { false, "rm -r work/mine" },
      { false, "touch work/tree/.c3/locks.json" },
      { false, "touch .c3/new" },
  });
}

TEST_F (Git, AHookMayBeInstalledAgainAsItIs)
{
  outside ("echo : > hook; install hook .git/hooks/pre-commit; cp /bin/rm lefthook");
  expect ({
      { true, "cp hook .git/hooks/pre-commit; chmod 755 .git/hooks/pre-commit" },
      { true, "npm_lifecycle_event=prepare sh -c 'cat hook > .git/hooks/pre-commit'" },
      { true, "./lefthook .git/hooks/pre-commit; cp hook .git/hooks/pre-commit" },
  });
  EXPECT_FALSE (contains (finish (), "refused"));
  expect ({
      { false, "echo x > .git/hooks/pre-commit" },
      { false, "chmod 644 .git/hooks/pre-commit" },
      { false, "rm .git/hooks/pre-commit" },
      { false, "cp hook .git/hooks/pre-push" },
  });
  finish ();
  inside ("cp plain .git/hooks/pre-commit");
  EXPECT_TRUE (contains (finish (), ".git/hooks/pre-commit"));
  EXPECT_EQ (read (".git/hooks/pre-commit"), ":\n");
}
