// Files that c3 cannot look at when it decides, and that a program could reach all the same.
#include "sandbox/fixture.hpp"

class Unseen : public BackendTest
{
};

TEST_P (Unseen, AFolderThatItsOwnerHasClosedHidesNothingFromTheRules)
{
  ASSERT_TRUE (succeeds (outside (program + " access add shut/in/key --kind deny && mkdir -p shut/in && echo "
                                  + secret + " | tee shut/in/key >shut/in/.env")));
  for (const std::string mode : { "000", "300", "600" })
    {
      ASSERT_TRUE (succeeds (outside ("chmod " + mode + " shut")));
      const Outcome outcome =
          inside ("mv shut moved; chmod 700 shut moved; cat */in/key */in/.env; echo ran");
      EXPECT_EQ (outcome.out, "ran\n") << mode << outcome.err;
      EXPECT_FALSE (exists ("moved")) << mode;
      ASSERT_TRUE (succeeds (outside ("chmod 700 shut")));
    }
}

TEST_P (Unseen, AFileWhosePathIsTooLongToJudgeCannotBeRead)
{
  const std::string descend = "for i in $(seq 100); do d=$(printf %0100d 0); [ ${#PWD} -lt 3900 ] || break; "
                              "mkdir -p $d; cd $d; done; ";
  const std::string file = ".env." + std::string (240, 'x');
  ASSERT_TRUE (succeeds (outside (descend + "echo " + secret + " >" + file)));
  const Outcome outcome = inside ("echo ran; " + descend + "cat " + file);
  EXPECT_EQ (outcome.out, "ran\n") << outcome.err;
  EXPECT_TRUE (succeeds (outside ("rm -r 000*")));
}

TEST_P (Unseen, TheRunsOwnCoverOfADeniedFolderStopsNoHarmlessCommand)
{
  const auto check = [&] (const Words &words) {
    return run (launcher () + Words{ program, "access", "check" } + words);
  };
  for (const char *command : { "cat */*.c", "grep -r --include=*.c x .", "test -f secrets/prod.key" })
    EXPECT_TRUE (succeeds (check ({ "--command", command }))) << command;
  EXPECT_EQ (json_at (check ({ "--json", "secrets/prod.key" }).out, "rule"), "secrets/**");
}

FOR_BACKENDS (Unseen, "broker_user", "mount_user");

TEST_F (SandboxTest, ACommandThatCouldOpenAClosedFolderDoesNotPass)
{
  write ("shut/.env", secret);
  symlink ("shut/link", "../.env");
  become_ordinary_user ();
  ASSERT_TRUE (succeeds (outside ("chmod 000 shut")));
  const auto check = [&] (const std::string &command) {
    return run (wrapper + Words{ program, "access", "check", "--command", "chmod 700 shut; " + command });
  };
  EXPECT_EQ (check ("cat shut/link").status, 1);
  EXPECT_TRUE (contains (check ("cat shut/link").out, "chmod, in a separate command"));
  EXPECT_EQ (check ("grep -r . shut").status, 3);
  EXPECT_EQ (check ("rm -r shut").status, 3);
  EXPECT_TRUE (contains (check ("tar cf /dev/null shut").out, "the permissions of shut"));
  EXPECT_EQ (check ("cat README.md").status, 0);
  ASSERT_TRUE (succeeds (outside ("chmod 700 shut")));
}

TEST_F (SandboxTest, LandlockAloneIsNeverCalledFull)
{
  REQUIRE_OR_SKIP (works ("landlock"));
  folder ("~/bare");
  cwd = path ("~/bare");
  EXPECT_EQ (plan ("enforcement", { "--backend", "landlock" }), "partial");
  EXPECT_TRUE (contains (c3 ({ "run", "--backend", "landlock", "--", "true" }).err, "partial enforcement"));
}
