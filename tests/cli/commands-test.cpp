// What all commands have in common.
#include "support/scratch.hpp"

class Commands : public ScratchTest
{
protected:
  // Every command, found by following the help from the top.
  std::vector<Words> all (const Words &parent = {})
  {
    std::vector<Words> found = { parent };
    Words arguments = parent;
    arguments.push_back ("--help");
    bool in_commands = false;
    for (const auto &line : lines_of (c3 (arguments).out))
      {
        if (in_commands && !line.empty ())
          {
            arguments.back () = line.substr (2, line.find (' ', 2) - 2);
            for (const auto &child : all (arguments))
              found.push_back (child);
          }
        in_commands = line == "Commands:" || (in_commands && !line.empty ());
      }
    return found;
  }
};

TEST_F (Commands, EachHasHelpWithAnExample)
{
  const auto commands = all ();
  EXPECT_GT (commands.size (), 6U);
  for (Words command : commands)
    {
      command.push_back ("--help");
      const Outcome help = c3 (command);
      EXPECT_EQ (help.status, 0) << help.err;
      const size_t example = help.out.find ("Example:\n");
      ASSERT_NE (example, std::string::npos) << help.out;
      EXPECT_TRUE (contains (help.out.substr (example), " c3 " + (command.size () > 1 ? command[0] : "")));
    }
}

TEST_F (Commands, ASlipSuggestsTheRightWord)
{
  const struct
  {
    Words typed;
    const char *suggestion;
  } cases[] = {
    { { "acess", "list" }, "`c3 access`" },
    { { "access", "chekc", ".env" }, "`c3 access check`" },
    { { "check", ".env" }, "`c3 access check`" },
    { { "access", "check", "--expcet", "deny", "a" }, "--expect" },
    { { "access" }, "check, list" },
    { { "mcp", "rest" }, "`c3 mcp reset`" },
    { { "audit", "verfy" }, "`c3 audit verify`" },
    { { "-x" }, "Unknown option -x. See" },
    { { "doctor", "now" }, "'now'. See" },
    { { "access", "add", "a", "b" }, "in quotes" },
    { { "python3", "-c", "a b" }, "`c3 run -- python3 -c 'a b'`" },
    { { "secrets", "python3" }, "Choose from" },
    { { "secrets", "get" }, "Choose from" },
    { { "zzzzzz" }, "Choose from" },
  };
  for (const auto &c : cases)
    {
      const Outcome outcome = c3 (c.typed);
      EXPECT_EQ (outcome.status, 2);
      EXPECT_TRUE (contains (outcome.err, c.suggestion));
    }
}

TEST_F (Commands, TheDoctorWarnsUnlessThePathLeadsToThisProgram)
{
  const char *warning = "The name `c3` does not start this program";
  env["PATH"] = top + "/bin";
  EXPECT_TRUE (contains (c3 ({ "doctor" }).out, warning));
  symlink (top + "/bin/c3", "/bin/true");
  EXPECT_TRUE (contains (c3 ({ "doctor" }).out, warning));
  remove (top + "/bin/c3");
  symlink (top + "/bin/c3", build_path ("c3"));
  EXPECT_FALSE (contains (c3 ({ "doctor" }).out, warning));
}

TEST_F (Commands, PathStandsInForTheWorkingDirectory)
{
  write (".c3/config.json", R"({"access": {"deny": ["vault/**"]}})");
  cwd = top;
  EXPECT_EQ (c3 ({ "access", "check", "vault/k" }).status, 0);
  EXPECT_EQ (c3 ({ "access", "check", "--path", project, "vault/k" }).status, 1);
  EXPECT_EQ (c3 ({ "--path", "home/app", "access", "check", "vault/k" }).status, 1);
  EXPECT_TRUE (contains (c3 ({ "access", "list", "--path", "nowhere" }).err, "'nowhere'"));
}

TEST_F (Commands, ADeletedWorkingDirectoryIsNotTakenForTheTopFolder)
{
  const auto in_deleted = [&] (const Words &arguments) {
    folder ("gone");
    return run (Words{ "sh", "-c", "cd gone && rmdir ../gone && exec \"$@\"", "sh" } + c3_argv (arguments));
  };
  EXPECT_TRUE (contains (in_deleted ({ "access", "check", "a" }).err, "no longer exists"));
  EXPECT_TRUE (contains (in_deleted ({ "plan" }).err, "no longer exists"));
  EXPECT_EQ (in_deleted ({ "access", "check", "a", "--path", project }).status, 0);
}

TEST_F (Commands, ColourOnlyOnATerminalThatWantsIt)
{
  EXPECT_TRUE (contains (c3_on_terminal ({ "access", "check", ".env" }).out, "\033[31mdeny"));
  EXPECT_FALSE (contains (c3 ({ "access", "check", ".env" }).out, "\033"));
  env["NO_COLOR"] = "1";
  EXPECT_FALSE (contains (c3_on_terminal ({ "access", "check", ".env" }).out, "\033"));
}

TEST_F (Commands, TheVersionHasItsUsualSpellings)
{
  for (const char *word : { "--version", "-V", "version" })
    EXPECT_TRUE (contains (c3 ({ word }).out, "c3 0.")) << word;
}

TEST_F (Commands, ALostStreamEndsTheCommand)
{
  const struct
  {
    const char *script;
    int status;
  } cases[] = {
    { "\"$0\" access list >/dev/full", 2 },
    { "\"$0\" --help >/dev/full", 2 },
    { "yes a | \"$0\" access check --stdin >/dev/full", 2 },
    { "\"$0\" access add a --kind deny && \"$0\" audit --follow | grep -q policy", 0 },
    { "\"$0\" mcp <&-", 0 },
    { "\"$0\" access list >&-", 2 },
    { R"(yes '{"jsonrpc":"2.0","id":1,"method":"ping"}' | "$0" mcp >/dev/full)", 2 },
  };
  for (const auto &c : cases)
    EXPECT_EQ (run ({ "sh", "-c", c.script, build_path ("c3") }).status, c.status) << c.script;
}

TEST_F (Commands, ARuleAddedInASubfolderSaysWhereItStarts)
{
  const struct
  {
    const char *glob, *meant = nullptr;
  } cases[] = {
    { "./a.c", "'src/a.c'" },
    { "db/*.sql", "'src/db/*.sql'" },
    { "../notes", "'./notes'" },
    { "a.c" },
    { "db/" },
    { "**/db/a" },
    { "src/a.c" },
    { "~/a" },
    { "/db/a" },
  };
  folder ("src");
  cwd = path ("src");
  for (const auto &c : cases)
    {
      const Outcome added = c3 ({ "access", "add", c.glob, "--kind", "deny" });
      EXPECT_EQ (added.status, 0) << c.glob;
      EXPECT_TRUE (c.meant != nullptr ? contains (added.err, c.meant) : added.err.empty ()) << c.glob;
    }
}
