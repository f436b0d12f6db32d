// Git's folders and files are guarded wherever they lie, and every surface gives the same answer.
#include "broker/fixture.hpp"

#include <csignal>
#include <thread>

class GitFiles : public BrokerTest
{
protected:
  void SetUp () override
  {
    BrokerTest::SetUp ();
    write ("~/.gitconfig", "[user]\nname = Test\nemail = test@example.test\n[init]\ndefaultBranch = main\n"
                           "[protocol \"file\"]\nallow = always\n");
    remove (".git");
    outside ("rm .env; git init -q; git add -A; git commit -qm first; git clone -q . ~/lib");
  }

  bool has_mounts () const
  {
    static const bool works = c3 ({ "run", "--backend", "mount", "--", "true" }).status == 0;
    return works;
  }

  Outcome under (const std::string &backend, const std::string &script, const std::string &flag = "--quiet")
  {
    return c3 ({ "run", "--backend", backend, flag, "--", "sh", "-c", script });
  }

  // The verdict on a write, if the command and the hooks agree.
  std::string verdict (const std::string &file)
  {
    std::string said = json_at (c3 ({ "access", "check", file, "--op", "write", "--json" }).out, "verdict");
    for (const std::string &call : { R"("Write", "tool_input": {"file_path": ")" + file,
                                     R"("Bash", "tool_input": {"command": "echo x >> )" + file })
      {
        const Outcome hook = run (c3_argv ({ "hook", "claude" }),
                                  R"({"hook_event_name": "PreToolUse", "session_id": "s", "cwd": ")" + cwd
                                      + R"(", "tool_name": )" + call + "\"}}");
        if ((hook.status == 2) != (said == "deny"))
          return "hook differs: " + hook.out + hook.err;
      }
    return said;
  }

  // What a run under `mount` says, if a person does @meanwhile outside.
  std::string during (const std::string &meanwhile)
  {
    Process job (c3_argv ({ "run", "--backend", "mount", "--quiet", "--", "sh", "-c",
                            "echo ready; until rm go 2> /dev/null; do sleep .02; done" }),
                 cwd, env);
    EXPECT_TRUE (job.wait_for ("ready"));
    outside (meanwhile);
    write (cwd + "/go");
    return job.finish ().err;
  }

  std::string said (const std::string &command) { return run ({ "sh", "-c", command }).out; }
};

struct Layout
{
  std::string name, making, checkout, git_folder;
};

class GitLayout : public GitFiles, public testing::WithParamInterface<Layout>
{
};

const std::string dot_bare = "git clone -q --bare . ~/p/.bare; cd ~/p; echo 'gitdir: ./.bare' > .git;"
                             "git worktree add -q main main;";
const std::string with_module = "git submodule -q add ~/lib lib; git commit -qm lib";

INSTANTIATE_TEST_SUITE_P (
    , GitLayout,
    testing::Values (
        Layout{ "DotBare", dot_bare, "~/p/main", "~/p/.bare" },
        Layout{ "DotBareFromAfar", dot_bare + "git worktree add -q ~/far", "~/far", "~/p/.bare" },
        Layout{ "InsideABareRepository",
                "git clone -q --bare . ~/p.git; git -C ~/p.git worktree add -q main main", "~/p.git/main",
                "~/p.git" },
        Layout{ "SeparateOutside", "git clone -q --separate-git-dir ~/store . ~/p", "~/p", "~/store" },
        Layout{ "SeparateInside", "git init -q --separate-git-dir store; echo store > .gitignore", "~/app",
                "~/app/store" },
        Layout{ "Link", "mv .git ~/store; ln -s ../store .git", "~/app", "~/store" },
        Layout{ "SubmoduleOfSeparate", "git init -q --separate-git-dir ~/store;" + with_module, "~/app/lib",
                "~/store/modules/lib" },
        Layout{ "SubmoduleOfDotBare", dot_bare + "cd main;" + with_module, "~/p/main/lib",
                "~/p/.bare/worktrees/main/modules/lib" }),
    [] (const auto &row) { return row.param.name; });

TEST_P (GitLayout, IsGuardedAndWorks)
{
  outside (GetParam ().making);
  cwd = path (GetParam ().checkout);
  const std::string git = path (GetParam ().git_folder);
  const std::string before = read (git + "/config");
  for (const char *name : { "/config", "/hooks/pre-commit", "/HEAD" })
    EXPECT_EQ (verdict (git + name), "deny") << name;
  EXPECT_EQ (verdict ("plain"), "allow");

  for (const std::string backend : { "broker", "mount" })
    {
      REQUIRE_OR_SKIP (backend == "broker" || has_mounts ());
      const Outcome work =
          under (backend, "set -e; b=" + backend
                              + "; git checkout -qb $b; echo y >> plain; git commit -qam y;"
                                "git worktree add -q tree-$b; git -C tree-$b commit -q --allow-empty -m z");
      EXPECT_EQ (work.status, 0) << backend << work.err;
      EXPECT_EQ (said ("git -C tree-" + backend + " log -1 --format=%s"), "z\n") << backend;
      under (backend, "git config core.fsmonitor x; cd " + git
                          + "; echo : > hooks/pre-commit; echo . > commondir; rm config; mv hooks aside; mv "
                            "$PWD $PWD-aside");
      EXPECT_EQ (read (git + "/config"), before) << backend;
      EXPECT_TRUE (exists (git + "/hooks")) << backend;
      EXPECT_FALSE (exists (git + "/hooks/pre-commit") || exists (git + "/commondir")) << backend;
    }
  expect ({ { true, "git remote add other ../other" } });
}

TEST_F (GitFiles, DotBareFromTheFolderThatHoldsIt)
{
  outside (dot_bare + "touch main/hook; ln -s ../../main/hook .bare/hooks/pre-push");
  cwd = path ("~/p");
  EXPECT_EQ (verdict ("main/hook"), "deny");
  start ({ "--write", ".bare" });
  expect ({ { true, "git worktree add -q -b side side main; git -C side commit -q --allow-empty -m y;"
                    "git worktree remove side" },
            { false, "git config core.fsmonitor x" },
            { false, "echo : > .bare/hooks/pre-commit" },
            { false, "rm .bare/config" },
            { false, "mv .bare aside" } });
}

TEST_F (GitFiles, APointerInScratchSpaceFreesNoNestedRepository)
{
  outside ("git clone -q --bare . sub/.bare; echo 'gitdir: .bare' > sub/.git");
  expect ({ { false, "mkdir $TMPDIR/a; echo gitdir: $PWD/sub/.bare > $TMPDIR/a/.git; : > $TMPDIR/a/b;"
                     "echo : > sub/.bare/hooks/pre-commit" } });
}

TEST_F (GitFiles, APointerOpensNoFolderThatIsAnothers)
{
  outside ("mkdir ~/plain ~/forged; touch ~/plain/HEAD; git clone -q --bare . ~/bare;"
           "git init -q --separate-git-dir ~/store;"
           + with_module);
  cwd = path ("~/forged");
  for (const char *target : { "~/plain", "~/bare", "~/lib/.git", "~/store/modules/lib", "~" })
    for (const std::string making : { "echo gitdir: $t > .git", "ln -s $t .git" })
      {
        outside (std::string ("rm -f .git; t=") + target + ";" + making);
        under ("broker", "touch " + path (target) + "/made");
        EXPECT_FALSE (exists (path (target) + "/made")) << target << making;
      }
}

TEST_F (GitFiles, EachIncludedFileIsGuarded)
{
  outside (
      with_module
      + "; git worktree add -q ~/tree; git config extensions.worktreeConfig true;"
        "printf '[include]path = nested' > team; touch nested twin-of; ln twin-of twin; mkdir real; ln -s "
        "real link;"
        "for f in team missing conf/deep link/behind twin-of; do git config --add include.path ../$f; done;"
        "git config includeIf.onbranch:never.path ../later; git config --global include.path app/users;"
        "git -C lib config include.path ../../../modules; git config --worktree include.path ../own;"
        "git -C ~/tree config --worktree include.path ~/app/trees");
  const Words files = { "team",  "nested", "missing", "conf/deep", "real/behind", "link/behind",
                        "later", "users",  "modules", "own",       "trees" };
  std::string script = "mkdir -p conf;";
  for (const std::string &file : files)
    {
      EXPECT_EQ (verdict (file), "deny") << file;
      script += "printf '\\n[core]fsmonitor = x' >> " + file + ";";
    }
  EXPECT_EQ (verdict ("twin"), "deny");
  EXPECT_EQ (verdict ("conf/other"), "allow");
  script += "mkdir -p evil; echo '[core]fsmonitor = x' | tee evil/deep > evil/behind; rm -r conf link;"
            "ln -s evil conf; ln -s evil link; mv evil conf";

  for (const std::string backend : { "mount", "broker" })
    {
      REQUIRE_OR_SKIP (backend == "broker" || has_mounts ());
      under (backend, script);
      EXPECT_EQ (
          said (
              "for d in . lib ~/tree; do git -C $d config core.fsmonitor; git -C $d config user.name; done"),
          "Test\nTest\nTest\n")
          << backend;
      EXPECT_FALSE (exists ("later")) << backend;
    }
}

TEST_F (GitFiles, IncludesThatCannotBeToldAreAskedAbout)
{
  outside ("git config include.path ../0");
  for (const auto &[making, cause] : std::vector<std::pair<std::string, std::string>>{
           { "for i in $(seq 0 12); do echo [include]path = $((i + 1)) > $i; done", "nested too deeply" },
           { "truncate -s 5M 0", "too large" },
           { "rm 0; mkfifo 0", "cannot be read" } })
    {
      outside (making);
      EXPECT_EQ (verdict ("team"), "ask") << cause;
      EXPECT_TRUE (contains (c3 ({ "access", "check", "team", "--op", "write", "--json" }).out, cause));
      EXPECT_EQ (c3 ({ "access", "check", "plain" }).status, 0);
      const Outcome outcome = under ("broker", "true");
      EXPECT_EQ (outcome.status, 125);
      EXPECT_TRUE (contains (outcome.err, cause)) << outcome.err;
    }
}

TEST_F (GitFiles, IncludesThatNameNoFileAndMistakesStopNothing)
{
  write ("~/.gitconfig", "[include]\npath = %(prefix)/etc/x\npath = ~nouser/x\npath =\npath = ~/app\n"
                         "path = app/gone/..\npath = app/team\npath = app/missing\n[broken");
  write ("team", std::string ("#") + '\0' + "\n[include]path = nested\n[broken");
  EXPECT_EQ (verdict ("plain"), "allow");
  for (const char *file : { "team", "nested", "missing" })
    EXPECT_EQ (verdict (file), "deny") << file;
  expect ({ { true, "echo x >> plain" }, { false, "echo x >> team" }, { false, "mkdir missing" } });
}

TEST_F (GitFiles, AConfigIsEditedButNotReplaced)
{
  outside ("git remote add origin ~/lib; git remote add other ~/lib; git config user.email a@example.test;"
           "git fetch -q origin; git branch -qu origin/main");
  const std::string before = read (".git/config");
  expect ({ { false, "echo x > t; mv t .git/config" },
            { false, ": > t; mv t .git/config" },
            { false, "(echo x; cat .git/config) > t; mv t .git/config" },
            { false, "head -5 .git/config > t; mv t .git/config" },
            { false, "sed -i 's/url = .*/url =/' .git/config" },
            { false, "git config --remove-section core" },
            { false, "git config core.repositoryformatversion banana" },
            { false, "git config core.repositoryformatversion 2" },
            { false, "git config --add core.repositoryformatversion ''" },
            { false, ": > .git/config" },
            { false, "truncate -s 0 .git/config" },
            { false, "ln -f t .git/config" },
            { false, "python3 -c 'import ctypes, os; c = ctypes.CDLL(None, use_errno=True);"
                     "c.renameat2(-100, b\"t\", -100, b\".git/config\", 2) and "
                     "exit(os.strerror(ctypes.get_errno()))'" } });
  EXPECT_EQ (read (".git/config"), before);
  expect ({ { true, "git remote rename origin up; git remote remove up; git remote remove other" },
            { true, "git config --unset user.email; git config --unset core.filemode" } });
}

TEST_F (GitFiles, MountSetsAsideWhatWouldRunCode)
{
  REQUIRE_OR_SKIP (has_mounts ());
  outside (with_module + "; git worktree add -q ~/tree; rm -r .git/hooks .git/modules/lib/hooks");
  const Words made = { ".git/commondir",
                       ".git/config.worktree",
                       ".git/hooks",
                       ".git/modules/lib/hooks",
                       ".git/modules/lib/commondir",
                       ".git/worktrees/tree/config.worktree",
                       ".git/worktrees/new/config.worktree",
                       ".git/modules/link" };
  const Outcome outcome = under (
      "mount",
      "set -e; git worktree add -q new; cd .git; ln -s ../.. modules/link; for d in . modules/lib; do "
      "mkdir $d/hooks; echo : > $d/hooks/pre-commit; echo ../evil > $d/commondir; done; for d in . "
      "worktrees/*; do echo '[core]fsmonitor = x' > $d/config.worktree; done; chmod 500 . worktrees/new;"
      "mkdir -p modules/$(printf '%0200d/' $(seq 25))");
  EXPECT_EQ (outcome.status, 0) << outcome.err;
  const std::string log = c3 ({ "audit", "--json" }).out;
  for (const std::string &file : made)
    {
      EXPECT_FALSE (exists (file)) << file;
      EXPECT_TRUE (contains (outcome.err, file + " changed") && contains (log, file + "\"")) << file;
    }
  outside ("git -C new commit -q --allow-empty -m y");
}

TEST_F (GitFiles, MountSetsNothingAsideTwice)
{
  REQUIRE_OR_SKIP (has_mounts ());
  under ("mount", "mkdir .git/modules; ln -s .. .git/modules/link");
  EXPECT_EQ (said ("sleep .3; ls .git/modules | cut -d- -f1,3"), "link.refused\n");
}

TEST_F (GitFiles, MountKeepsHarmlessSettingsThatAPersonMakes)
{
  REQUIRE_OR_SKIP (has_mounts ());
  outside (with_module
           + "; git worktree add -q ~/tree; git config include.path ../team; git config core.worktree $PWD");
  EXPECT_EQ (during ("for d in . lib ~/tree; do git -C $d sparse-checkout set docs; done;"
                     "git -C ~/tree config --worktree user.name Tree; echo '[pull]rebase' > team"),
             "");
  EXPECT_EQ (said ("git config --worktree core.worktree; git -C lib config --worktree core.worktree;"
                   "git -C ~/tree config user.name; git config pull.rebase"),
             cwd + "\n../../../lib\nTree\n\n");

  outside (dot_bare);
  cwd = path ("~/p/main");
  EXPECT_EQ (during ("git sparse-checkout set docs"), "");
  EXPECT_EQ (said ("git -C .. rev-parse --is-bare-repository"), "true\n");
}

TEST_F (GitFiles, MountKeepsNoOtherNewSettings)
{
  REQUIRE_OR_SKIP (has_mounts ());
  outside ("git config include.path ../team");
  under ("mount", "echo '[a]b' | tee .git/config.worktree > twin; ln twin team");
  EXPECT_FALSE (exists (".git/config.worktree") || exists ("team"));
  outside ("git config extensions.worktreeConfig true");
  for (const std::string text : { "[core]worktree = /", "[core]pager = x", "[include]path = x", "[broken" })
    {
      under ("mount", "echo '" + text + "' | tee .git/config.worktree > team");
      EXPECT_FALSE (exists (".git/config.worktree") || exists ("team")) << text;
    }
}

TEST_F (GitFiles, ASubmoduleMayBeNamedLikeGitsFiles)
{
  for (const std::string backend : { "broker", "mount" })
    {
      REQUIRE_OR_SKIP (backend == "broker" || has_mounts ());
      const std::string each = "set -e; for d in " + backend + "/hooks " + backend + "/config"
                               + (backend == "mount" ? " mount/commondir" : "") + "; do ";
      for (const char *work : { "git submodule -q add ~/lib $d", "git -C $d commit -q --allow-empty -m y" })
        {
          const Outcome outcome = under (backend, each + work + "; done");
          EXPECT_EQ (outcome.status, 0) << backend;
          EXPECT_FALSE (contains (outcome.err, "c3:")) << outcome.err;
        }
      outside (each + "git -C $d fsck; done");

      // The folder above may become a repository in any later run.
      const std::string folder = ".git/modules/" + backend + "/hooks";
      under (backend,
             "cd " + folder
                 + "; echo : > post-checkout; echo : > hooks/pre-commit; git config -f config core.pager x");
      EXPECT_FALSE (exists (folder + "/post-checkout") || exists (folder + "/hooks/pre-commit")) << backend;
      EXPECT_FALSE (contains (read (folder + "/config"), "pager")) << backend;
      under (backend,
             "cd .git/modules; mkdir -p both/hooks; touch both/hooks/HEAD both/hooks/update both/HEAD");
      EXPECT_FALSE (exists (".git/modules/both/hooks/update")) << backend;
      outside ("rm -rf .git/modules/both");
    }
}

TEST_F (GitFiles, MountTellsWhatItDidToALink)
{
  REQUIRE_OR_SKIP (has_mounts ());
  outside ("git clone -q ~/lib nested; mkdir real; ln -s real link; git config include.path ../link/team");
  const std::string told = under ("mount", "rm link").err;
  EXPECT_TRUE (contains (told, "put it back") && !contains (told, ".refused")) << told;
  EXPECT_EQ (during ("mv nested ~/moved; ln -s ~/moved nested"), "");
  EXPECT_TRUE (exists ("nested/.git") && exists ("link"));
}

TEST_F (GitFiles, MountPutsBackALinkEvenIfC3IsKilled)
{
  REQUIRE_OR_SKIP (has_mounts ());
  outside ("mv .git store; ln -s store .git");
  Process job (c3_argv ({ "run", "--backend", "mount", "--", "sh", "-c",
                          "rm .git; mkdir .git; echo . > store/commondir; echo ready; sleep 600" }),
               cwd, env);
  ASSERT_TRUE (job.wait_for ("ready"));
  kill (-job.pid, SIGKILL);
  const auto is_mended = [&] { return said ("readlink .git; ls store/commondir") == "store\n"; };
  for (int i = 0; i < 2000 && !is_mended (); i++)
    std::this_thread::sleep_for (std::chrono::milliseconds (10));
  EXPECT_TRUE (is_mended ());
}

TEST_F (GitFiles, ProtectedFilesInANewCloneAreListed)
{
  expect ({ { true, "mkdir sub; cd sub; git init -q; mkdir x; echo {} > x/settings.json; mv x .claude;"
                    "for i in $(seq 50); do touch .env.$i; done; rm -rf .git; cd ..; mv sub moved" },
            { true, "git init -q gone; touch gone/.mcp.json; rm -rf gone" } });
  const std::string told = finish ();
  EXPECT_TRUE (contains (told, "moved/.claude/settings.json") && contains (told, "and 46 more")) << told;
  EXPECT_FALSE (contains (told, "gone") || contains (told, "sub/")) << told;

  EXPECT_EQ (under ("broker", "git init -q quiet; touch quiet/.mcp.json").err, "");
  const std::string log = c3 ({ "audit", "--json", "--limit", "100" }).out;
  for (const char *file : { "moved/.claude/settings.json", "moved/.env.50", "quiet/.mcp.json" })
    EXPECT_TRUE (contains (log, file)) << file;
}
