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
  outside ("printf '[broken\\n[include]path = ../team' >> .git/config");
  EXPECT_EQ (verdict ("team"), "ask");
  EXPECT_EQ (c3 ({ "access", "check", "plain" }).status, 0);
  EXPECT_EQ (under ("broker", "true").status, 125);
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
