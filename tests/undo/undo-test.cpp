// `c3 changes` and `c3 undo`.
#include "undo/fixture.hpp"

class Undo : public UndoTest
{
};

TEST_F (Undo, RandomCallsInARunAreUndoneByteForByte)
{
  write ("calls.py", read (source_path ("tests/undo/random-calls.py")));
  const char *wanted = getenv ("C3_TEST_SEEDS");
  for (int seed = 1; seed <= (wanted != nullptr ? atoi (wanted) : 4); seed++)
    {
      SCOPED_TRACE (seed);
      if (seed == 3)
        become_ordinary_user ();
      outside ("chmod -R u+w play; rm -r play");
      ASSERT_TRUE (succeeds (outside ("python3 -S calls.py " + std::to_string (seed + 100000) + " 300")));
      const auto first = tree ();
      ASSERT_TRUE (succeeds (inside ("python3 -S calls.py " + std::to_string (seed) + " 150")));
      const auto changed = tree ();
      ASSERT_TRUE (changed != first);
      ASSERT_TRUE (succeeds (undo ()));
      ASSERT_TRUE (tree () == first) << c3 ({ "changes" }).out;
      ASSERT_TRUE (succeeds (undo ()));
      ASSERT_TRUE (tree () == changed) << "An undo can be undone.";
    }
}

TEST_F (Undo, ChangesListsWhatIsLeftOfEachSession)
{
  agent ("echo new >new.txt; echo more >>README.md; rm src/util.c; touch package.json");
  session = "two";
  agent ("echo a >gone.txt");
  agent ("rm gone.txt docs/guide.md");
  const std::string first = "modified README.md; created new.txt; deleted src/util.c; ";
  EXPECT_EQ (changes (), first + "deleted docs/guide.md; ");
  EXPECT_EQ (changes ({ "--session", "one" }), first);
  EXPECT_EQ (changes ({ "--since", "1d" }), changes ());
  EXPECT_EQ (changes ({ "--since", "2999-01-01" }), "");
  EXPECT_TRUE (contains (c3 ({ "changes", "--diff" }).out, "\n+more\n"));
  EXPECT_TRUE (contains (c3 ({ "changes", "--session", "three" }).err, "no changes for a session 'three'"));
  EXPECT_EQ (c3 ({ "changes", "--since", "soon" }).status, 2);

  folder ("~/other/.git");
  cwd = path ("~/other");
  EXPECT_EQ (c3 ({ "changes", "--json" }).out, "{\"changes\":[]}\n");
  EXPECT_EQ (undo ().status, 1);
}

TEST_F (Undo, NamesAndLinesStayTextInATerminal)
{
  ASSERT_TRUE (succeeds (inside ("printf '\\033[2Jline\\n' >\"$(printf 'a\\033[2J')\"")));
  const std::string shown = c3 ({ "changes", "--diff" }).out + undo ().out;
  EXPECT_TRUE (contains (shown, "line"));
  EXPECT_FALSE (contains (shown, "\033"));
}

TEST_F (Undo, TakesTheLatestSessionOrThePathsThatAreNamed)
{
  agent ("echo 1 >a; echo 1 >src/b");
  session = "two";
  agent ("echo 2 >c");
  EXPECT_TRUE (succeeds (undo ()));
  EXPECT_TRUE (exists ("a") && !exists ("c"));
  EXPECT_EQ (undo ({ "--session", "one", "src", "README.md" }).status, 1);
  EXPECT_TRUE (exists ("src/b"));
  EXPECT_TRUE (succeeds (undo ({ "--session", "one", "src" })));
  EXPECT_TRUE (exists ("a") && !exists ("src/b"));
  EXPECT_TRUE (contains (audit (), "\"undo\""));
}

TEST_F (Undo, ShowsTheFilesAndAsksFirst)
{
  agent ("rm README.md");
  EXPECT_TRUE (contains (c3 ({ "undo" }, "y\n").err, "--yes"));
  const Outcome declined = c3_on_terminal ({ "undo" }, "n\n");
  EXPECT_EQ (declined.status, 1);
  EXPECT_TRUE (contains (declined.out, "README.md"));
  EXPECT_FALSE (exists ("README.md"));
  EXPECT_TRUE (succeeds (c3_on_terminal ({ "undo" }, "y\n")));
  EXPECT_TRUE (exists ("README.md"));
}

TEST_F (Undo, IsForAPerson)
{
  agent ("rm README.md");
  EXPECT_EQ (hook ("PreToolUse", "c3 undo --yes").status, 2);
  EXPECT_EQ (hook ("PreToolUse", "c3 changes --diff").status, 0);
  EXPECT_EQ (hook ("PreToolUse", "cat " + stored (".data")).status, 2);
  EXPECT_TRUE (contains (inside (program + " undo --yes").err, "outside"));
  EXPECT_NE (inside ("cat " + stored (".data")).status, 0);
  EXPECT_FALSE (exists ("README.md"));
  EXPECT_EQ (outside ("find ~/.c3/undo -perm /077").out, "");
}

TEST_F (Undo, SkipsWhatSomeoneHasChangedSince)
{
  const auto first = tree ();
  ASSERT_TRUE (
      succeeds (inside ("echo a >>README.md; echo a >>src/main.c; rm src/util.c; mkdir n; echo a >n/a")));
  for (const char *name : { "README.md", "src/util.c", "n/mine" })
    write (name, "mine");
  const Outcome outcome = undo ();
  EXPECT_EQ (outcome.status, 1);
  EXPECT_TRUE (contains (outcome.err, "README.md: someone has changed it since"));
  EXPECT_EQ (read ("README.md") + read ("src/util.c") + read ("n/mine"), "mineminemine");
  EXPECT_EQ (tree ().at ("src/main.c"), first.at ("src/main.c"));
  EXPECT_FALSE (exists ("n/a"));

  EXPECT_TRUE (succeeds (undo ({ "--force" })));
  EXPECT_EQ (tree ().at ("README.md"), first.at ("README.md"));
  EXPECT_EQ (tree ().at ("src/util.c"), first.at ("src/util.c"));
  EXPECT_EQ (read ("n/mine"), "mine");
  EXPECT_TRUE (succeeds (undo ({ "README.md", "src/util.c" })));
  EXPECT_EQ (read ("README.md") + read ("src/util.c"), "minemine");
}

TEST_F (Undo, KeepsAnEditThatIsMadeWhileTheRunGoesOn)
{
  Process running (launcher () + Words{ "sh", "-c", "echo a >>README.md; echo done; cat" }, cwd, env);
  ASSERT_TRUE (running.wait_for ("done"));
  ASSERT_TRUE (eventually ([&] { return contains (read (stored (".journal")), "\nA\t"); }));
  write ("README.md", "mine");
  EXPECT_TRUE (succeeds (running.finish ()));
  EXPECT_TRUE (contains (undo ().err, "README.md: someone has changed it since"));
  EXPECT_EQ (read ("README.md"), "mine");
}

TEST_F (Undo, KeepsAnEditBetweenTwoOfTheSessions)
{
  agent ("echo first >a");
  write ("a", "mine\n");
  agent ("echo second >>a");
  EXPECT_EQ (undo ().status, 1);
  EXPECT_EQ (read ("a"), "mine\n");
}

TEST_F (Undo, TellsALaterEditFromWhatAFileToolAnnounced)
{
  const std::string whole = R"("Write","tool_input":{"file_path":"a","content":"one\ntwo \n"})";
  const std::string part = R"("Edit","tool_input":{"file_path":"a","old_string":"old","new_string":"new"})";
  const std::string other = R"("Edit","tool_input":{"file_path":"a","old_string":"text","new_string":"x"})";
  const struct
  {
    const char *why;
    Words calls;
    std::string left;
    bool is_undone;
  } cases[] = {
    { "as written", { whole }, "one\ntwo \n", true },
    { "with the client's line ends", { whole }, "one\r\ntwo\r\n", true },
    { "as edited", { part }, "new text\n", true },
    { "two edits at once", { part, other }, "new x\n", true },
    { "a person adds to a write", { whole }, "one\ntwo \nmine\n", false },
    { "a person adds to an edit", { part }, "new text\nmine\n", false },
    { "a person declines and edits", { part }, "mine\n", false },
  };
  for (const auto &c : cases)
    for (const bool ends_turn : { false, true })
      {
        SCOPED_TRACE (c.why);
        remove (store);
        write ("a", "old text\n");
        for (const std::string &call : c.calls)
          c3 ({ "hook", "claude" }, R"({"hook_event_name":"PreToolUse","session_id":"one","cwd":)"
                                        + json_quote (project) + R"(,"tool_name":)" + call + "}");
        write ("a", c.left);
        if (ends_turn)
          hook ("Stop", "");
        EXPECT_EQ (undo ().status, c.is_undone ? 0 : 1);
        EXPECT_EQ (read ("a"), c.is_undone ? "old text\n" : c.left);
      }
}

TEST_F (Undo, LeavesAFileThatTheCallDidNotChange)
{
  agent ("[ -e README.md ] || echo a >README.md; echo a >a");
  write ("README.md", "mine");
  EXPECT_TRUE (succeeds (undo ()));
  EXPECT_EQ (read ("README.md"), "mine");
}

TEST_F (Undo, HonoursTheLeaseOfAnother)
{
  agent ("echo a >a");
  hook ("Stop", "");
  ASSERT_TRUE (succeeds (c3 ({ "locks", "acquire", "a", "--session", "other" })));
  EXPECT_TRUE (contains (undo ().err, "other has a lease"));
  EXPECT_TRUE (exists ("a"));
}

TEST_F (Undo, NeverWritesThroughALink)
{
  write ("~/out/guide.md", "theirs");
  write ("~/out/file", "theirs");
  const auto first = tree ();
  ASSERT_TRUE (succeeds (inside ("rm -r docs README.md; ln -s ~/out docs; ln -s ~/out/file README.md")));
  EXPECT_TRUE (succeeds (undo ()));
  EXPECT_TRUE (tree () == first);

  // Hooks do not see what a script plants.
  agent ("rm docs/guide.md README.md; echo a >src/file");
  ASSERT_TRUE (
      succeeds (outside ("rm -r docs src; ln -s ~/out docs; ln -s ~/out src; ln ~/out/file README.md")));
  EXPECT_NE (undo ().status, 0);
  EXPECT_NE (undo ({ "--force" }).status, 0);
  EXPECT_EQ (read ("~/out/guide.md") + read ("~/out/file"), "theirstheirs");
  EXPECT_EQ (list ("~/out").size (), 2U);
}

TEST_F (Undo, TheDeckShowsEachSession)
{
  agent ("echo a >a; rm README.md");
  const std::string json = c3 ({ "deck", "--json" }).out;
  EXPECT_EQ (json_at (json, "projects.0.sessions.0.session"), "one");
  EXPECT_EQ (json_at (json, "projects.0.sessions.0.deleted"), "1");
  EXPECT_EQ (json_at (json, "projects.0.sessions.0.changes.1.path"), path ("a"));
  EXPECT_TRUE (contains (c3 ({ "deck" }).out, "1 created, 0 modified, 1 deleted"));
  write (stored (".journal"), "damage\n");
  EXPECT_TRUE (contains (json_at (c3 ({ "deck", "--json" }).out, "problems.0"), "damaged"));
}
