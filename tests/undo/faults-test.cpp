// kill -9, a full disk and a damaged store.
#include "undo/fixture.hpp"

class UndoFaults : public UndoTest
{
protected:
  void SetUp () override
  {
    UndoTest::SetUp ();
    env["ASAN_OPTIONS"] += ":detect_leaks=0"; // The leak check cannot run under a tracer.
    write ("draft", "unsaved work");
    first = tree ();
  }

  // Returns whether c3 got as far as that call.
  bool strike (const std::string &call, const std::string &fault, int turn, const Words &arguments,
               const std::string &input = "") const
  {
    const Outcome outcome = run (Words{ "strace", "-o", top + "/trace", "-e", "trace=" + call, "-e",
                                        "inject=" + call + ":" + fault + ":when=" + std::to_string (turn) }
                                     + c3_argv (arguments),
                                 input);
    return outcome.status > 128 || contains (read (top + "/trace"), "(INJECTED)");
  }

  static constexpr const char *faults[][2] = {
    { "write", "signal=KILL" },    { "write", "error=ENOSPC" },  { "/^rename", "signal=KILL" },
    { "unlinkat", "signal=KILL" }, { "mkdirat", "signal=KILL" }, { "mkdirat", "error=ENOSPC" },
  };
  std::map<std::string, std::string> first;
};

TEST_F (UndoFaults, ASecondUndoFinishesTheJob)
{
  int count = 0;
  for (const auto &fault : faults)
    for (int turn = 1;; turn++, count++)
      {
        SCOPED_TRACE (std::string (fault[0]) + " " + fault[1] + " " + std::to_string (turn));
        remove (store);
        agent ("echo new >draft; rm -r docs; echo new >made");
        const bool was_reached = strike (fault[0], fault[1], turn, { "undo", "--yes" });
        EXPECT_TRUE (read ("draft") == "new\n" || read ("draft") == "unsaved work");
        if (tree () != first)
          {
            EXPECT_TRUE (succeeds (undo ()));
          }
        ASSERT_TRUE (tree () == first);
        if (!was_reached)
          break;
      }
  EXPECT_GE (count, 15);
}

// Past the first hundred, a file trades places with its draft, which is then removed.
TEST_F (UndoFaults, ALargeUndoLeavesNoDraftBehind)
{
  for (int i = 0; i < 110; i++)
    write ("many/" + std::to_string (i));
  first = tree ();
  for (const int turn : { 104, 105 })
    {
      agent ("sed -i 1inew many/*");
      ASSERT_TRUE (strike ("unlinkat", "signal=KILL", turn, { "undo", "--yes" }));
      EXPECT_TRUE (succeeds (undo ()));
      ASSERT_TRUE (tree () == first);
    }
}

TEST_F (UndoFaults, ASaveThatIsCutShortSpoilsNoOther)
{
  for (const char *fault : { "signal=KILL", "error=ENOSPC" })
    for (int turn = 1;; turn++)
      {
        SCOPED_TRACE (std::string (fault) + " " + std::to_string (turn));
        remove (store);
        const bool was_reached =
            strike ("write", fault, turn, { "hook", "claude" }, payload ("PreToolUse", "rm draft README.md"));
        agent ("rm draft README.md");
        ASSERT_TRUE (succeeds (undo ()));
        ASSERT_TRUE (tree () == first);
        if (!was_reached)
          break;
      }
}

TEST_F (UndoFaults, ATornLastLineIsCutOff)
{
  agent ("rm draft");
  write (stored (".journal"), read (stored (".journal")) + "B\t17");
  agent ("rm README.md");
  EXPECT_TRUE (succeeds (undo ()));
  EXPECT_TRUE (tree () == first);
}

TEST_F (UndoFaults, ARunThatIsKilledCanBeUndone)
{
  {
    Process killed (launcher () + Words{ "sh", "-c", "rm draft; echo a >>README.md; echo done; read x" }, cwd,
                    env);
    ASSERT_TRUE (killed.wait_for ("done"));
  }
  EXPECT_TRUE (succeeds (undo ()));
  EXPECT_TRUE (tree () == first);
}

TEST_F (UndoFaults, DamageIsReportedAndRestoresNothing)
{
  agent ("echo new >draft");
  for (const std::string &file : { stored (".data"), stored (".journal") })
    {
      const std::string whole = read (file);
      std::string flipped = whole;
      flipped[whole.size () / 2] ^= 1;
      for (const std::string &damaged : { flipped, std::string (whole.size (), '\0'), noise (5) })
        {
          write (file, damaged);
          const Outcome outcome = undo ({ "--session", "one" });
          EXPECT_NE (outcome.status, 0);
          EXPECT_TRUE (contains (outcome.err, "damaged")) << file;
          EXPECT_EQ (c3 ({ "changes", "--diff" }).status, 2);
          ASSERT_EQ (read ("draft"), "new\n");
        }
      write (file, whole);
    }
  EXPECT_TRUE (succeeds (undo ()));
  EXPECT_TRUE (tree () == first);
}
