// `c3 locks`, and the state behind it.
#include "leases/fixture.hpp"

#include <unistd.h>

using Locks = LeaseTest;

TEST_F (Locks, ARefusalGivesTheHolderTheIntentAndTheTimeLeft)
{
  acquire ("one", { "src/a.c", "--intent", "Rework the login", "--ttl", "2h30m" });
  const Outcome refused = locks ("two", { "acquire", "src/a.c" });
  EXPECT_EQ (refused.status, 1);
  for (const char *part : { "[c3-lock:held] src/a.c", "session one", "\"Rework the login\"", "with 2h " })
    EXPECT_TRUE (contains (refused.err, part));

  const Outcome json = locks ("two", { "acquire", "src/a.c", "--json" });
  EXPECT_EQ (json.status, 1);
  EXPECT_EQ (json_at (json.out, "ok"), "false");
  EXPECT_EQ (json_at (json.out, "conflicts.0.session_id"), "one");
}

TEST_F (Locks, AcquiringIsAllOrNothingAlsoAcrossProjects)
{
  folder ("vendor/lib/.c3");
  acquire ("one", { "vendor/lib/z.c" });
  EXPECT_EQ (locks ("two", { "acquire", "src/a.c", "vendor/lib/z.c" }).status, 1);
  EXPECT_EQ (listed ("#"), "0");
  EXPECT_EQ (json_at (read ("vendor/lib/" + state_file), "locks.0.relpath"), "z.c");
}

TEST_F (Locks, OneFileHasOneKey)
{
  symlink ("link.c", "src/a.c");
  symlink ("alias", "src");
  symlink ("dangling", "new/caf\xc3\xa9.c");
  symlink ("~/shortcut", "app");
  acquire ("one", { "src/a.c", "new/caf\xc3\xa9.c", "bytes\xff.c" });
  const struct
  {
    const char *why;
    std::string spelling;
  } cases[] = {
    { "absolute", project + "/src/a.c" },
    { "dots", "./src/../src//a.c" },
    { "from home", "~/app/src/a.c" },
    { "a link to it", "link.c" },
    { "a link to its folder", "alias/a.c" },
    { "a link to its project", home + "/shortcut/src/a.c" },
    { "another case", "SRC/A.C" },
    { "from the project's top", "/src/a.c" },
    { "not yet there, in another case and form", "New/CAFE\xcc\x81.c" },
    { "not yet there, through a link", "dangling" },
  };
  for (const auto &c : cases)
    {
      EXPECT_EQ (tag_of (locks ("two", { "acquire", c.spelling })), held) << c.why;
      EXPECT_EQ (edit ("two", c.spelling), held) << c.why;
    }
  EXPECT_EQ (tag_of (locks ("two", { "acquire", "bytes\xff.c" })), held);
  cwd = path ("src");
  EXPECT_EQ (tag_of (locks ("two", { "acquire", "a.c" })), held);
  acquire ("two", { "a.cc", "b.c", "B.c", "../alias/b.c" });
  EXPECT_EQ (listed ("#"), "5");
}

TEST_F (Locks, ALeaseOnAFolderCoversWhatItHolds)
{
  const std::string token = acquire ("one", { "src" });
  EXPECT_EQ (tag_of (locks ("two", { "acquire", "src/deep/new.c" })), held);
  EXPECT_EQ (edit ("two", "src/a.c"), held);
  EXPECT_EQ (edit ("two", "src2/a.c"), allowed);
  EXPECT_EQ (tag_of (locks ("one", { "acquire", "src2" })), held);
  EXPECT_EQ (locks ("one", { "verify", "src/a.c", "--token", token }).status, 0);
}

TEST_F (Locks, TheHolderExtendsRenewsAndReleases)
{
  const std::string token = acquire ("one", { "src/a.c", "src/b.c", "--ttl", "1m", "--intent", "why" });
  EXPECT_EQ (acquire ("one", { "src/a.c" }), token);
  EXPECT_GT (std::stoi (listed ("0.expires_in_s")), 800);
  EXPECT_EQ (listed ("0.intent"), "why");
  EXPECT_EQ (locks ("one", { "renew", "--ttl", "2h" }).status, 0);
  EXPECT_EQ (locks ("one", { "renew", "src/b.c" }).status, 0);
  EXPECT_GT (std::stoi (listed ("1.expires_in_s")), 7000) << "the default term shortens nothing";

  EXPECT_EQ (tag_of (locks ("two", { "renew", "src/a.c" })), held);
  EXPECT_EQ (tag_of (locks ("two", { "release", "src/a.c" })), held);
  EXPECT_EQ (locks ("two", { "release" }).status, 0);
  EXPECT_EQ (listed ("#"), "2");
  EXPECT_EQ (locks ("one", { "release", "src/a.c" }).status, 0);
  EXPECT_EQ (locks ("one", { "release", "src/a.c" }).status, 0);
  EXPECT_EQ (tag_of (locks ("one", { "renew", "src/a.c" })), stale);
  EXPECT_EQ (listed ("0.path"), "src/b.c");
  EXPECT_EQ (locks ("one", { "release" }).status, 0);
  EXPECT_TRUE (contains (c3 ({ "locks", "list" }).out, "No leases"));
}

TEST_F (Locks, ALeaseEndsAtItsTtlAndItsTokenWithIt)
{
  write (".c3/config.json", R"({"locks": {"default_ttl_s": 1, "mode": "of another tool"}})");
  const std::string first = acquire ("one", { "src/a.c" });
  usleep (1100000);
  EXPECT_EQ (tag_of (locks ("one", { "verify", "src/a.c", "--token", first })), stale);
  EXPECT_EQ (json_at (c3 ({ "locks", "sweep", "--json" }).out, "locks.0.relpath"), "src/a.c");
  const std::string second = acquire ("two", { "src/a.c", "--ttl", "1h" });
  EXPECT_GT (std::stoll (second), std::stoll (first));
  EXPECT_EQ (locks ("one", { "verify", "src/a.c", "--token", first }).status, 1);
  EXPECT_EQ (locks ("two", { "verify", "src/a.c", "--token", second }).status, 0);
  EXPECT_EQ (edit ("one", "src/a.c"), stale) << "a sweep does not hide the loss";
}

TEST_F (Locks, SettingTheClockBackProlongsNothing)
{
  acquire ("one", { "same-boot", "other-boot", "spent", "--ttl", "1m" });
  for (const char *key : { "same-boot", "other-boot", "spent" })
    {
      rewrite (key, "acquired_at", from_now (3600));
      rewrite (key, "expires_at", from_now (3660));
    }
  rewrite ("other-boot", "boot_id", "\"another\"");
  rewrite ("spent", "expires_uptime", "0.001");
  EXPECT_EQ (listed ("#"), "1");
  EXPECT_EQ (listed ("0.relpath"), "same-boot");
  EXPECT_LE (std::stoi (listed ("0.expires_in_s")), 60);
}

TEST_F (Locks, AShellHoldsItsLeasesUntilItDies)
{
  Process holder ({ "bash", "-c",
                    "$C3 locks acquire src/a.c && x=$(timeout 60 $C3 locks acquire src/a.c | cat) && $C3 "
                    "locks renew src/a.c "
                    "&& $C3 locks acquire other-boot other-namespace; echo status $?; read -r" },
                  cwd, env);
  ASSERT_TRUE (holder.wait_for ("status"));
  EXPECT_TRUE (contains (holder.seen.out, "status 0"));
  EXPECT_EQ (listed ("#"), "3");
  EXPECT_EQ (tag_of (run ({ "bash", "-c", "$C3 locks acquire src/a.c; exit $?" })), held);

  rewrite ("other-boot", "boot_id", "\"another\"");
  rewrite ("other-namespace", "pid_ns", "1");
  holder.finish ();
  acquire ("two", { "src/a.c" });
  EXPECT_EQ (tag_of (locks ("two", { "acquire", "other-boot" })), held) << "unknown is not dead";
  EXPECT_EQ (tag_of (locks ("two", { "acquire", "other-namespace" })), held);
}

TEST_F (Locks, AProcessIdThatWasUsedAgainIsNotTheHolder)
{
  EXPECT_EQ (c3 ({ "locks", "acquire", "src/a.c" }).status, 0);
  EXPECT_EQ (listed ("#"), "1");
  rewrite ("src/a.c", "pid_start", "1");
  EXPECT_EQ (listed ("#"), "0");
}

TEST_F (Locks, PolicyComesFirst)
{
  acquire ("one", { "src/a.c" });
  write (".c3/config.json", R"({"access": {"read_only": ["src/a.c"]}})");
  for (const char *name : { "src/a.c", "/src/a.c" })
    EXPECT_EQ (tag_of (locks ("two", { "acquire", "src/b.c", name })), "[c3-access:read_only]");
  const Outcome refused = hook (call ("two", "Write", "src/a.c"));
  EXPECT_EQ (tag_of (refused), "[c3-access:read_only]");
  EXPECT_FALSE (contains (refused.err + refused.out, "held"));
  EXPECT_EQ (edit ("two", ".env"), "[c3-access:denied]");
  EXPECT_EQ (listed ("#"), "1");
}

TEST_F (Locks, ReadsThePythonToolsFile)
{
  const std::string entry = "    {\r\n      \"relpath\": \"src/caf\\u00e9.py\", \"agent_id\": "
                            "\"claude-code:ab12\", \"session_id\": \"ab12\",\r\n"
                            "      \"fencing_token\": 41, \"intent\": \"refactor\", \"acquired_at\": "
                            + from_now (-5) + ".123456, \"expires_at\": " + from_now (600)
                            + ".5, \"lock_id\": \"9f\", \"extra\": [1]\r\n    }";
  write (state_file,
         "\xef\xbb\xbf{\r\n  \"schema_version\": 1, \"fencing\": 44, \"mine\": {\"a\": 1}, \"locks\": [\r\n"
             + entry + ",\r\n{\"relpath\": \"old.py\", \"session_id\": null, \"expires_at\": 1.7e9}]}");
  EXPECT_EQ (listed ("#"), "1");
  EXPECT_TRUE (contains (locks ("two", { "acquire", "src/CAF\xc3\x89.py" }).err, "claude-code:ab12"));
  EXPECT_EQ (acquire ("two", { "old.py" }), "45");
  EXPECT_EQ (json_at (read (state_file), "locks.0.extra"), "[1]");
  EXPECT_EQ (json_at (read (state_file), "mine.a"), "1");
  for (const char *member : { "relpath", "agent_id", "session_id", "fencing_token", "intent", "acquired_at",
                              "expires_at", "lock_id" })
    EXPECT_NE (json_at (read (state_file), std::string ("locks.1.") + member), "(missing)") << member;
  EXPECT_EQ (locks ("ab12", { "release" }).status, 0);
  EXPECT_EQ (listed ("#"), "1");
}

TEST_F (Locks, AKeyThatNamesNoFileSurvivesASave)
{
  write (state_file, R"({"locks":[{"relpath":"./","expires_at":1.7e9}]})");
  acquire ("one", { "src/a.c" });
  EXPECT_EQ (listed ("#"), "1");
}

TEST_F (Locks, DamageIsReportedKeptAsideAndNeverEmpty)
{
  const struct
  {
    std::string text;
    const char *cause;
  } cases[] = {
    { "", "empty" },
    { R"({"schema_version":1,"fencing":9,"locks":[{"relp)", "cut off" },
    { std::string (9, '\0'), "NUL" },
    { "[]", "no \"locks\"" },
    { R"({"locks":{}})", "a list" },
    { R"({"locks":[7]})", "lacks" },
    { R"({"locks":[{"relpath":"a","expires_at":"soon"}]})", "expires_at" },
    { R"({"fencing":1e99,"locks":[]})", "fencing" },
    { R"({"schema_version":2,"locks":[]})", "a newer c3" },
  };
  long long token = std::stoll (acquire ("one", { "src/a.c" }));
  for (const auto &c : cases)
    {
      write (state_file, c.text);
      const Outcome list = c3 ({ "locks", "list", "--json" });
      EXPECT_EQ (list.status, 1);
      EXPECT_TRUE (contains (json_at (list.out, "reason"), c.cause));
      EXPECT_EQ (json_at (list.out, "locks"), "(missing)");
      EXPECT_EQ (edit ("two", "src/b.c"), unavailable);
      EXPECT_EQ (read (state_file), c.text);

      const std::string note = json_at (c3 ({ "locks", "sweep", "--json" }).out, "note");
      const size_t start = note.find ('/');
      ASSERT_NE (start, std::string::npos) << note;
      EXPECT_EQ (read (note.substr (start, note.find (". ") - start)), c.text);
      const long long next = std::stoll (acquire ("one", { "src/a.c" }));
      EXPECT_GT (next, token);
      token = next;
    }
  remove (state_file);
  EXPECT_GT (std::stoll (acquire ("one", { "src/a.c" })), token) << "also when the state is deleted";
}

TEST_F (Locks, StateThatIsALinkIsNotFollowed)
{
  write ("~/victim", R"({"locks":[]})");
  symlink (state_file, home + "/victim");
  symlink (state_file + ".new", home + "/victim");
  EXPECT_EQ (edit ("one", "src/a.c"), unavailable);
  EXPECT_EQ (c3 ({ "locks", "sweep" }).status, 0);
  acquire ("one", { "src/a.c" });
  remove (".c3/locks.lock");
  symlink (".c3/locks.lock", home + "/victim");
  EXPECT_EQ (tag_of (locks ("one", { "acquire", "src/b.c" })), unavailable);
  EXPECT_EQ (read ("~/victim"), R"({"locks":[]})");
}

TEST_F (Locks, BadInputIsAnErrorThatNamesTheCause)
{
  folder ("~/other/.c3");
  symlink ("out", home + "/other");
  symlink ("loop", "loop");
  const struct
  {
    Words arguments;
    const char *cause;
  } cases[] = {
    { { "acquire", "src/a.c", "/etc/hostname" }, "outside the project" },
    { { "acquire", "/etc/no-such-folder/new" }, "outside the project" },
    { { "acquire", "../other/a.c" }, "outside the project" },
    { { "acquire", home + "/other/a.c" }, "outside the project" },
    { { "acquire", "out/a.c" }, "outside the project" },
    { { "acquire", "." }, "whole project" },
    { { "acquire", "loop" }, "cannot be leased" },
    { { "acquire", "" }, "cannot be leased" },
    { { "acquire" }, "Missing PATH" },
    { { "acquire", "a", "--ttl", "0s" }, "not a duration" },
    { { "acquire", "a", "--ttl", "400d" }, "365 days" },
    { { "acquire", "a", "--intent", std::string (1001, 'x') }, "1000 bytes" },
    { { "acquire", "a", "--session", "" }, "--session is empty" },
    { { "verify", "a" }, "--token" },
    { { "verify", "a", "--token", "1x" }, "--token" },
  };
  for (auto c : cases)
    {
      c.arguments.insert (c.arguments.begin (), "locks");
      const Outcome outcome = c3 (c.arguments);
      EXPECT_EQ (outcome.status, 2) << c.cause;
      EXPECT_TRUE (contains (outcome.err, c.cause));
    }
  EXPECT_EQ (listed ("#"), "0");
}

TEST_F (Locks, EscapesStayText)
{
  const std::string nasty = "a\033[2J\nb\xe2\x80\xae";
  acquire (nasty, { nasty, "--intent", nasty });
  for (const Outcome &outcome : { c3 ({ "locks", "list" }), c3 ({ "locks", "list", "--json" }),
                                  locks ("two", { "acquire", nasty }), hook (call ("two", "Write", nasty)) })
    {
      EXPECT_TRUE (contains (outcome.out + outcome.err, "[2J\\nb\\u202e"));
      EXPECT_FALSE (contains (outcome.out + outcome.err, "\033"));
    }
  EXPECT_EQ (listed ("0.intent"), nasty);
}

TEST_F (Locks, SaysWhenLeasesAreOff)
{
  write (".c3/config.json", R"({"locks": {"enabled": false}})");
  for (const char *cause : { "\"enabled\": false", "no .c3/" })
    {
      EXPECT_TRUE (contains (c3 ({ "locks", "list" }).out, cause));
      const Outcome refused = locks ("one", { "acquire", "src/a.c" });
      EXPECT_EQ (refused.status, 2);
      EXPECT_TRUE (contains (refused.err, cause));
      EXPECT_EQ (edit ("one", "src/a.c"), allowed);
      EXPECT_EQ (edit ("two", "src/a.c"), allowed);
      EXPECT_FALSE (exists (state_file));
      remove (".c3");
    }
}

TEST_F (Locks, AForcedReleaseNeedsAPersonAndIsAudited)
{
  acquire ("one", { "src/a.c" });
  const Outcome piped = c3 ({ "locks", "force-release", "src/a.c" }, "src/a.c\n");
  EXPECT_EQ (piped.status, 1);
  EXPECT_TRUE (contains (piped.err, "terminal"));
  EXPECT_EQ (c3_on_terminal ({ "locks", "force-release", "src/a.c" }, "yes\n").status, 1);
  write ("~/.c3/audit");
  EXPECT_TRUE (contains (force ("src/a.c").out, "audit log cannot be written"));
  EXPECT_EQ (listed ("#"), "1");

  remove ("~/.c3/audit");
  const Outcome forced = force ("src/a.c");
  EXPECT_EQ (forced.status, 0);
  EXPECT_TRUE (contains (forced.out, "session one"));
  EXPECT_EQ (listed ("#"), "0");
  const std::string record = c3 ({ "audit", "--json" }).out;
  EXPECT_EQ (json_at (record, "op"), "force-release");
  EXPECT_EQ (json_at (record, "path"), path ("src/a.c"));
  EXPECT_EQ (json_at (record, "session"), "one");
}

TEST_F (Locks, AForcedReleaseSparesANewHolder)
{
  acquire ("one", { "src/a.c" });
  Process person (c3_argv ({ "locks", "force-release", "src/a.c" }), cwd, env, Attach::terminal);
  ASSERT_TRUE (person.wait_for ("type the path"));
  locks ("one", { "release" });
  acquire ("two", { "src/a.c" });
  person.send ("src/a.c\n");
  EXPECT_TRUE (contains (person.finish ().out, "taken a new lease"));
  EXPECT_EQ (listed ("0.session_id"), "two");
}

TEST_F (Locks, ListingWritesNothing)
{
  acquire ("one", { "src/a.c", "src/b.c" });
  expire ("src/b.c");
  remove (".c3/locks.lock");
  EXPECT_EQ (writes_of ({ "locks", "list" }), "");
  EXPECT_TRUE (contains (writes_of ({ "locks", "sweep" }), "rename")) << "the check sees a write";
}
