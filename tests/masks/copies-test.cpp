// What programs in a run read in place of a secret file.
#include "sandbox/fixture.hpp"

class Copies : public BackendTest
{
protected:
  std::string masked (const std::string &script, const Words &flags = { "--mask" }) const
  {
    const Outcome outcome = inside (script, flags);
    EXPECT_FALSE (contains (outcome.out + outcome.err, secret)) << script;
    return outcome.out + outcome.err;
  }
};
FOR_BACKENDS (Copies, "broker", "mount", "broker_user", "mount_user");

TEST_P (Copies, AProgramReadsWhatShowPrints)
{
  const std::string shown = run (wrapper + Words{ program, "secrets", "show" }).out;
  ASSERT_TRUE (contains (shown, "API_KEY=c3mask"));
  EXPECT_EQ (inside ("cat .env; cat notes.txt; cd src; cat ../.env", { "--mask" }).out,
             shown + shown + shown);
  EXPECT_TRUE (contains (masked (". ./.env; echo port $PORT; cat services/api/.env"), "port 3000"));
  EXPECT_EQ (inside ("tar cf - .env | tar xOf -", { "--mask" }).out, shown);
}

TEST_P (Copies, CpAndInstallWriteTheCopy)
{
  const std::string told = masked ("set -e; for copy in cp 'cp -p' 'cp --sparse=always' install; do "
                                   "$copy .env $TMPDIR/x; cat .env | cmp - $TMPDIR/x; rm $TMPDIR/x; done; "
                                   "cp -a services .env $TMPDIR; cd $TMPDIR; cat services/api/.env .env");
  EXPECT_TRUE (contains (told, "API_KEY=c3mask")) << told;
}

TEST_P (Copies, AProgramsOwnDescriptorIsNotTakenForCp)
{
  write ("five", "12345");
  write ("own.py", "import os\n"
                   "os.dup2(os.open('five', os.O_RDONLY), 1000)\n"
                   "print(os.fstat(1000).st_size, flush=True)\n"
                   "os.execvp('cp', ['cp', '.env', '/dev/fd/1000', os.environ['TMPDIR']])\n");
  EXPECT_EQ (inside ("python3 own.py; cat $TMPDIR/1000", { "--mask" }).out, "5\n12345");
}

TEST_P (Copies, NothingChangesTheFileOrTheCopy)
{
  const std::string before = read (".env");
  const std::string told = masked ("exec 3<.env; echo A=1 >>.env; echo B=1 >>/dev/fd/3; cat 0<>.env; "
                                   "sed -i s/PORT/P/ .env; ln .env build/x; mv .env build/y; rm -f .env; "
                                   "cat .env build/x build/y");
  EXPECT_EQ (read (".env"), before);
  EXPECT_TRUE (contains (told, "PORT=3000"));
  EXPECT_FALSE (contains (told, "A=1") || contains (told, "B=1")) << told;
}

TEST_P (Copies, GitNeverTakesACopy)
{
  ASSERT_TRUE (succeeds (outside ("echo TOKEN=old >.env.ci; git add -f .env.ci; git commit -qm ci; "
                                  "echo TOKEN=C3DUMMY-new >.env.ci; echo TOKEN=C3DUMMY-x >.env.loose")));
  masked ("git add -A; git add .env.ci; git add .env.loose; git commit -qam x; git stash -u; git checkout .");
  EXPECT_EQ (read (".env.ci"), "TOKEN=C3DUMMY-new\n");
  EXPECT_EQ (read (".env.loose"), "TOKEN=C3DUMMY-x\n");
  const Outcome objects = outside ("git cat-file --batch-all-objects --batch");
  EXPECT_TRUE (contains (objects.out, "TOKEN=old"));
  EXPECT_FALSE (contains (objects.out, "c3mask"));
}

TEST_P (Copies, GitThatStopsIgnoringTheFileIsRefusedOrReported)
{
  EXPECT_FALSE (contains (masked ("cat .env; git add -A"), "git has stored"));
  const bool is_mount = contains (backend, "mount");
  EXPECT_EQ (contains (masked ("git add -f .env", { "--mask", "--quiet" }),
                       "git has stored the masked copy of .env"),
             is_mount);
  EXPECT_EQ (contains (outside ("git show :.env").out, "c3mask"), is_mount);
}

TEST_P (Copies, TheFolderOfTheStartMayGo)
{
  ASSERT_TRUE (succeeds (outside ("mkdir gone")));
  EXPECT_TRUE (
      contains (masked ("cd ..; rmdir gone; cat .env", { "--mask", "--path", "gone" }), "PORT=3000"));
}

TEST_P (Copies, AFileThatCannotBeMaskedIsRefusedWithTheCause)
{
  write (".env", std::string ("KEY=C3DUMMY\0\1\2\n", 15));
  const std::string told = masked ("cat .env");
  EXPECT_TRUE (contains (told, "Permission denied"));
  EXPECT_TRUE (contains (told, "refused to read .env, which has no masked copy"));
  EXPECT_TRUE (contains (told, "text"));
}

TEST_P (Copies, APipeIsRefusedAndNotWaitedFor)
{
  ASSERT_TRUE (succeeds (outside ("rm .env; mkfifo .env")));
  EXPECT_TRUE (contains (masked ("cat .env"), "Permission denied"));
}

TEST_P (Copies, APresetCoversTheFilesOfAFolder)
{
  write (".gitignore", ".env*\ntables/\n");
  write ("tables/a.csv", "id,name\n1,one\n2,C3DUMMY\n");
  write (".c3/config.json",
         R"({"access": {"mask": [{"glob": "tables/**", "preset": "sample_rows", "params": {"count": 1}}]}})");
  const std::string told = masked ("cat tables/a.csv; echo x >tables/new.csv");
  EXPECT_TRUE (contains (told, "id,name\n1,one\n"));
  EXPECT_FALSE (exists ("tables/new.csv"));
}

class Masking : public SandboxTest
{
protected:
  void SetUp () override
  {
    SandboxTest::SetUp ();
    backend = "broker";
    REQUIRE_OR_SKIP (works (backend));
  }
};

TEST_F (Masking, OnlyAPersonSwitchesItOnAndAnyoneOff)
{
  static const struct
  {
    const char *why, *global, *project;
    Words flags;
    bool masks;
  } cases[] = {
    { "off by default", nullptr, nullptr, {}, false },
    { "the flag", nullptr, nullptr, { "--mask" }, true },
    { "the global config", "true", nullptr, {}, true },
    { "not a project", nullptr, "true", {}, false },
    { "a project's false", "true", "false", { "--mask" }, false },
    { "the user's false", "false", "true", { "--mask" }, false },
    { "the other flag", "true", nullptr, { "--no-mask", "--mask" }, false },
  };
  for (const auto &c : cases)
    {
      for (const auto &[file, value] :
           { std::pair{ "~/.c3/config.json", c.global }, std::pair{ ".c3/config.json", c.project } })
        write (file, value != nullptr ? std::string (R"({"secrets": {"mask": )") + value + "}}" : "{}");
      EXPECT_EQ (contains (inside ("cat .env", c.flags).out, "c3mask"), c.masks) << c.why;
      EXPECT_EQ (plan ("mask", c.flags), c.masks ? "true" : "false") << c.why;
    }
}

TEST_F (Masking, TheHintNamesTheFlagWhereItWouldHelp)
{
  EXPECT_TRUE (contains (inside ("cat .env").err, "to allow it: --mask for a copy"));
  EXPECT_FALSE (contains (inside ("cat ~/.ssh/id_*").err, "--mask"));
  write (".c3/config.json", R"({"secrets": {"mask": false}})");
  const std::string told = inside ("cat .env", { "--mask" }).err;
  EXPECT_TRUE (contains (told, "Masking stays off, because " + path (".c3/config.json")));
  EXPECT_TRUE (contains (told, "to allow it: --allow-read .env"));
}

TEST_F (Masking, ACopyFollowsEachSave)
{
  Process shell (launcher ({ "--mask" }) + Words{ "sh" }, cwd, env);
  for (const std::string key : { "FIRST", "LATER" })
    {
      write (".env.late", key + "=C3DUMMY-late\n");
      shell.send ("cat .env.late\n");
      ASSERT_TRUE (shell.wait_for (key + "=c3mask")) << shell.seen.err;
    }
  const Outcome outcome = shell.finish ();
  EXPECT_FALSE (contains (outcome.err, "refused"));
  EXPECT_EQ (json_at (lines_of (audit ()).at (0), "detail"), "masked copy");
}

TEST_F (Masking, ManyFilesAndReadersAtOnce)
{
  for (int i = 0; i < 40; i++)
    write (".env." + std::to_string (i), "N" + std::to_string (i) + "=C3DUMMY-value\n");
  const Outcome outcome =
      inside ("for i in 1 2 3; do cat .env.[0-9]* | grep -c c3mask & done; wait", { "--mask" });
  EXPECT_EQ (outcome.out, "40\n40\n40\n") << outcome.err;
}

TEST_F (Masking, TheSupervisorNeverReadsAValue)
{
  env["ASAN_OPTIONS"] += ":detect_leaks=0"; // The leak check cannot run under a tracer.
  wrapper = {
    "strace", "-f", "-b", "execve", "-s", "4096", "-e", "trace=read,pread64", "-o", top + "/trace"
  };
  ASSERT_TRUE (contains (inside ("cat .env", { "--mask" }).out, "c3mask"));
  EXPECT_TRUE (contains (read (top + "/trace"), "read("));
  EXPECT_FALSE (contains (read (top + "/trace"), secret));
}

TEST_F (Masking, ATemplateShowsNoValueThatItDoesNotHold)
{
  write (".env", "GREETING=C3DUMMY-hello\n");
  const std::string told =
      inside ("rm .env.example; ln -s .env .env.example; git add .env.example; cat .env; " + program
                  + " secrets show",
              { "--mask" })
          .out;
  EXPECT_TRUE (contains (told, "GREETING=c3mask"));
  EXPECT_FALSE (contains (told, secret));
}

TEST_F (Masking, RealClaudeCodeBuildsAndTestsAViteProject)
{
  const std::string installed = install_clients ({ "claude", "vite", "vitest" });
  REQUIRE_OR_SKIP (!installed.empty ());
  EXPECT_TRUE (succeeds (
      Process ({ "python3", "-B", source_path ("tests/masks/vite.py"), program, installed, "claude" }, cwd,
               env)
          .finish (300)));
}
