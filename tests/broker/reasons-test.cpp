// The line that tells an agent why a program of its own was refused.
#include "broker/fixture.hpp"

namespace
{
class Reasons : public BrokerTest
{
protected:
  Reasons ()
  {
    write (".c3/config.json", R"({"access": {"read_only": ["*.sql"], "confirm": ["deploy"]}})");
    // Like a client, it hands on what its command prints. Its own errors are the run's.
    write ("agent", "bash -c \"$1; true\" 2>&1 | cat\n");
  }

  std::string told (const std::string &command, const Words &flags = { "--quiet" })
  {
    return c3 (brokered ({ "sh", "agent", command }, flags)).out;
  }
};
}

TEST_F (Reasons, EachRefusalComesWithItsRuleAndRemedy)
{
  write ("~/.ssh/id_ed25519", dummy_secret);
  ASSERT_EQ (c3 ({ "locks", "acquire", "plain", "--session", "other" }).status, 0);
  const struct
  {
    const char *command, *reason, *remedy;
  } cases[] = {
    { "cat .env", "[c3-access:denied] You may not read .env: it is protected by", "--allow-read .env" },
    { "echo > a.sql", "read-only by the project rule '*.sql'", "c3 access remove '*.sql'" },
    { "touch deploy", "[c3-access:confirm]", "c3 requests approve " },
    { "echo > plain", "[c3-lock:held]", "other" },
    { "mkdir ~/tool", "create ~/tool: it is outside this sandbox", "--write " },
    { "cat ~/.ssh/id_ed25519", "read ~/.ssh/id_ed25519", "--with ssh-agent" },
    { "git config core.pager evil", "[c3-access:read_only] You may not write .git/config",
      "builtin disable" },
    { "cat \"$(printf '.env.\\033[2J')\"", R"(.env.\x1b[2J)", "--allow-read" },
  };
  write (".env.\x1b[2J", dummy_secret);
  outside ("git init -q");
  for (const auto &c : cases)
    {
      const std::string text = told ("(" + std::string (c.command) + ") >/dev/null 2>&1");
      EXPECT_TRUE (contains (text, c.reason)) << c.command;
      EXPECT_TRUE (contains (text, c.remedy)) << c.command;
      EXPECT_FALSE (contains (text, "--only " + path ("~/.ssh"))) << c.command;
      EXPECT_EQ (text.find ('\x1b'), std::string::npos) << c.command;
    }
}

TEST_F (Reasons, WhatTheCommandCapturesIsUnchanged)
{
  EXPECT_TRUE (contains (told ("cat .env 2>log; cat .env 2>&1 | wc -l >count"), "[c3-access:denied]"));
  EXPECT_EQ (read ("log") + read ("count"), "cat: .env: Permission denied\n1\n");
}

TEST_F (Reasons, AFileThatHasTheNumberOfAClosedStandardErrorIsUnchanged)
{
  write ("save.py", "f = open('data', 'w')\ntry: open('.env')\nexcept OSError: f.write(str(f.fileno()))\n");
  c3 (brokered ({ "sh", "-c", "python3 save.py 2>&-" }));
  EXPECT_EQ (read ("data"), "2");
}

TEST_F (Reasons, TheRunsOwnOutputAndAClientsStayClear)
{
  const Outcome outcome =
      c3 (brokered ({ "sh", "-c", "cat .env; cat .env 2>&1; cat .env 2>/dev/null" }, { "--quiet" }));
  EXPECT_FALSE (contains (outcome.out + outcome.err, "[c3-"));
  EXPECT_FALSE (contains (
      c3_on_terminal (brokered ({ "sh", "-c", "cat .env 2>/dev/tty" }, { "--quiet" })).out, "[c3-"));

  symlink ("codex", "/bin/sh");
  c3 (brokered ({ "sh", "-c", "./codex -c 'cat .env 2>command; true <.env' 2>screen; true" }));
  EXPECT_TRUE (contains (read ("command"), "[c3-access:denied]"));
  EXPECT_TRUE (contains (read ("screen"), "Permission denied"));
  EXPECT_FALSE (contains (read ("screen"), "[c3-"));
}

TEST_F (Reasons, ACommandHearsOfAFewAndOfNoHousekeeping)
{
  const std::string flood = "python3 -c 'import os\nfor i in range(40):\n"
                            "  try: os.mkdir(\"%d.sql\" % (i // 2))\n  except OSError: pass'";
  const Words lines = lines_of (told (flood));
  ASSERT_EQ (lines.size (), 8U);
  EXPECT_TRUE (contains (lines.back (), "7.sql"));
  EXPECT_EQ (told ("touch ~/.python_history ~/.viminfo ~/.zcompdump.host.1 2>/dev/null"), "");
  write ("~/notes");
  EXPECT_EQ (told ("cat ~/notes 2>/dev/null", { "--hide-home" }), "");
}

TEST_F (Reasons, EveryCommandIsToldAnew)
{
  const Outcome outcome =
      c3 (brokered ({ "sh", "-c", "for i in 1 2; do sh agent 'cat .env 2>/dev/null'; done" }));
  EXPECT_EQ (lines_of (outcome.out).size (), 2U) << outcome.out;
}
