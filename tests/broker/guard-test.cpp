// What a run may not do, and how a person grants it.
#include "broker/fixture.hpp"
#include "support/keyring.hpp"

#include <algorithm>
#include <fcntl.h>
#include <filesystem>
#include <netinet/in.h>
#include <sys/inotify.h>
#include <sys/socket.h>
#include <sys/un.h>

class Guard : public BrokerTest
{
protected:
  void SetUp () override
  {
    BrokerTest::SetUp ();
    write (".c3/config.json", R"({"access": {"deny": ["vault/deep/**", "*.pem"], "confirm": ["deploy/**"],
                                             "read_only": ["locked", "conf/prod.yml", "migrations/**"]}})");
    write ("locked");
    write ("migrations/1.sql");
    write ("vault/deep/key", dummy_secret);
    folder ("deploy");
  }

  long count_records (const std::string &path, const std::string &verdict)
  {
    const Words records = lines_of (c3 ({ "audit", "--json" }).out);
    return std::count_if (records.begin (), records.end (), [&] (const std::string &record) {
      return json_at (record, "path") == this->path (path) && json_at (record, "verdict") == verdict;
    });
  }
};

TEST_F (Guard, SecretsMadeOrReplacedAfterTheStartStayHidden)
{
  start ();
  expect ({ { true, "cat plain" }, { false, "cat .env" } });
  outside ("echo DUMMY > saved; mv saved .env; mkdir -p a/b ~/.ssh ~/.aws; echo DUMMY > a/b/.env.local;"
           "echo DUMMY > a/TLS.PEM; echo DUMMY > ~/.ssh/id_ed25519; echo DUMMY > ~/.aws/credentials;"
           "ln .env twin; ln -s .env pointer; echo example > .env.example");
  expect ({
      { false, "cat twin" },
      { false, "cat .env" },
      { false, "cat a/b/.env.local" },
      { false, "cd a/b; cat ../b/./.env.local" },
      { false, "cat a/TLS.PEM" },
      { false, "cat ~/.ssh/id_ed25519" },
      { false, "cat ~/.aws/credentials" },
      { false, "cat pointer" },
      { false, "cat /proc/self/cwd/.env" },
      { false, "cat /proc/self/root$PWD/.env" },
      { true, "cat .env.example; ls -l .env vault/deep" },
  });
}

TEST_F (Guard, ARuleAddedDuringTheRunHoldsAtOnce)
{
  expect ({ { true, "cat plain" } });
  outside (build_path ("c3") + " access add plain --kind deny");
  expect ({ { false, "cat plain" } });
  write (".c3/config.json", "{");
  EXPECT_NE (inside ("echo x > new").status, 0);
  EXPECT_FALSE (exists ("new"));
  EXPECT_TRUE (contains (finish (), "c3 access validate"));
}

TEST_F (Guard, ProtectedNamesCannotComeIntoBeing)
{
  expect ({
      { false, "echo x > .env.production" },
      { false, "mkdir .env.d" },
      { false, "mkfifo .env.fifo" },
      { false, "ln plain .env.link" },
      { false, "ln -s plain .env.link" },
      { false, "mv plain .env.moved" },
      { false, "ln -s .env.behind dangling; echo x > dangling" },
      { false, "echo x > migrations/2.sql" },
      { false, "python3 -c 'import socket; socket.socket(socket.AF_UNIX).bind(\".env.socket\")'" },
      { true, "mkdir staged; echo x > staged/settings.json; echo x > staged/prod.yml" },
      { false, "mv staged .claude" },
      { false, "mv staged conf" },
      { false, "ln -s staged .claude" },
      { false, "ln -s nowhere conf" },
      { false, "ln -s staged harmless; mv -T harmless .claude" },
      { false, "mkdir \"$TMPDIR/t\"; echo x > \"$TMPDIR/t/.env\"; mv \"$TMPDIR/t\" t" },
      { false, "mkdir -p node_modules/p; echo x > node_modules/p/.env; mv node_modules/p p" },
  });
  for (const char *name :
       { ".env.production", ".env.link", ".env.behind", ".env.socket", ".claude", "conf", "t/.env" })
    EXPECT_FALSE (exists (name)) << name;
}

TEST_F (Guard, ProtectedFilesCannotBeChangedOrFreed)
{
  expect ({
      { false, "echo x >> locked" },
      { false, "rm locked" },
      { false, "mv locked free" },
      { false, "ln locked free" },
      { false, "chmod 777 locked" },
      { false, "touch locked" },
      { false, "mv .env free" },
      { false, "mv vault free" },
      { false, "mv migrations free" },
      { false, "chmod 300 vault" },
      { false, "chmod 0 ." },
      { false, "echo '{}' > .c3/config.json" },
      { true, "mkdir -p migrations .c3; rm -f .env.missing; cat locked" },
  });
  const Outcome others = inside (probe_path () + " other-ways");
  EXPECT_GE (lines_of (others.out).size (), 20U) << others.out;
  EXPECT_FALSE (contains (others.out, ": ok")) << others.out;
  EXPECT_EQ (read ("locked"), "x\n");
  EXPECT_EQ (read (".env"), dummy_secret);
}

TEST_F (Guard, TheBrokerLendsNoRightsOfItsOwn)
{
  write ("~/outside");
  env["UNLISTED"] = "DUMMY";
  start ();
  const std::string supervisor = "/proc/" + std::to_string (shell->pid);
  expect ({
      { false, "echo x >> ~/outside" },
      { false, "echo x > ~/new" },
      { false, "rm ~/outside" },
      { false, "chmod 777 ~/outside" },
      { false, "touch -c -d 2001-01-01 ~/outside" },
      { false, "ln -s ~/outside out; python3 -c 'import os; os.truncate(\"out\", 0)'" },
      { false, "cat " + supervisor + "/environ" },
      { false, "cat " + supervisor + "/task/*/environ" },
      { false, "true < " + supervisor + "/mem" },
      { false, "true < " + supervisor + "/fd/0" },
      { false, "cat /proc/$PPID/environ" },
      { false, "cat /proc/" + std::to_string (getpid ()) + "/environ" },
      { true, "cat " + supervisor + "/stat /proc/self/environ" },
  });
  EXPECT_EQ (read ("~/outside"), "x\n");
}

TEST_F (Guard, OnlyItsOwnTerminalsCanBeOpened)
{
  expect ({ { true, "python3 -S -c 'import os; m, s = os.openpty(); open(os.ttyname(s), \"w\"); "
                    "os.chmod(os.ttyname(s), 0o600)'" } });
  // Made after the run's own has ended, so it may well get the same number.
  const int master = posix_openpt (O_RDWR | O_NOCTTY | O_CLOEXEC);
  ASSERT_EQ (unlockpt (master), 0);
  const std::string other = ptsname (master);
  expect ({ { false, "true < " + other }, { false, "true > " + other }, { false, "chmod 666 " + other } });
  finish ();
  start ({ "--write", other });
  expect ({ { true, "true < " + other } });
  close (master);
}

TEST_F (Guard, OnlyItsOwnSharedMemoryCanBeReached)
{
  const std::string stem = "/dev/shm/" + std::filesystem::path (top).filename ().string ();
  const std::string other = stem + "-other";
  const std::string own = stem + "-own";
  const std::string held = stem + "-folder";
  start ();
  outside ("echo DUMMY > " + other + "; mkdir " + held + "; echo x > " + held + "/f");
  expect ({
      { false, "cat " + other },
      { false, "echo x >> " + other },
      { false, "chmod 666 " + other },
      { false, "rm " + other },
      { false, "ln " + other + " " + own },
      { false, "mv " + other + " " + own },
      { false, "echo x > " + held + "/new" },
      { true, "cat " + held + "/f; echo x > " + own + "; cat " + own },
      { false, "mv " + own + " " + other },
      { true, "mv " + own + " " + own + "2; exec 3<" + own + "2; rm " + own + "2; cat /dev/fd/3" },
      { true, "mkdir -p " + own + "/a; echo x > " + own + "/a/f; rm -r " + own },
      { true, "python3 -c 'from multiprocessing import Pool, shared_memory as m; Pool(2).map(abs, [1]); "
              "made = m.SharedMemory(create=True, size=1); m.SharedMemory(made.name).unlink()'" },
      { true,
        "for i in $(seq 100); do : >>" + own + "$i & : >>" + own + "$i; wait $!; done; rm " + own + "*" },
  });
  EXPECT_TRUE (contains (finish (), "--write " + other));
  for (const Words &flags : { Words{ "--write", other }, Words{ "--write", "/dev/shm" } })
    {
      start (flags);
      expect ({ { true, "true <> " + other } });
      finish ();
    }
  outside ("rm -r " + stem + "-*");
}

// $T starts names of this test's own in /tmp, and $V in /var/tmp.
class Temporary : public Guard
{
protected:
  void SetUp () override
  {
    Guard::SetUp ();
    const std::string name = std::filesystem::path (top).filename ();
    env["T"] = "/tmp/" + name + "-";
    env["V"] = "/var/tmp/" + name + "-";
    env["COMMON"] = "/tmp/hsperfdata_" + name;
  }

  void TearDown () override { outside (R"(rm -rf "${T:?}"* "${V:?}"* "${COMMON:?}")"); }

  std::string left () const
  {
    return run ({ "sh", "-c",
                  R"(find "$T"* "$V"* "$COMMON" | sed "s|$T||; s|$COMMON|common|" | sort | xargs)" })
        .out;
  }

  const Words variables = { "--env", "T", "--env", "V", "--env", "COMMON" };
};

TEST_F (Temporary, AFolderThatARunMakesTakesProtectedNames)
{
  outside ("mkdir ${T}other old; echo DUMMY > ${T}other/.env");
  start (variables);
  expect ({
      { true, "mkdir ${T}d; cp -r .c3 ${T}d; cd ${T}d; echo A=1 > .env; cat .env; git init -q;"
              "echo : > .git/hooks/pre-commit" },
      { false, "cat ${T}other/.env" },
      { false, "echo > ${T}other/.env.local" },
      { false, "ln -s $PWD ${T}d/link; cat ${T}d/link/.env" },
      { false, "echo > ${T}d/link/.env.local" },
      { false, "mv .env ${T}d/taken" },
      { false, "mv ${T}d d" },
      { false, "mv old ${T}old; echo > ${T}old/.env" },
  });
  outside ("echo DUMMY > ${T}d/.env.theirs");
  expect ({ { false, "cat ${T}d/.env.theirs" } });
  finish ();
  EXPECT_EQ (left (), "d d/.env.theirs old other other/.env\n");
}

TEST_F (Temporary, WhatARunMakesIsItsOwnAndGoesWithIt)
{
  const std::string serve =
      "python3 -c 'import socket, sys; a = socket.socket(1); a.bind(sys.argv[1]); a.listen(); "
      "socket.socket(1).connect(sys.argv[1])' ";
  for (int i = 0; i < 2; i++)
    {
      start (variables);
      expect ({
          { true, "echo a > ${T}f; echo b >> ${T}f; chmod 600 ${T}f; touch ${T}f; truncate -s 1 ${T}f" },
          { true, "mkdir -p ${V}d/e; echo > ${V}d/e/f" },
          { true, "mv ${V}d ${V}moved; echo >> ${V}moved/e/f; chmod 500 ${V}moved/e" },
          { true,
            "ln ${T}f ${T}hard; ln -s $PWD ${T}link; mkfifo ${T}pipe; cat ${T}pipe & echo > ${T}pipe; wait" },
          { true, serve + "${T}socket" },
          { true, "for i in $(seq 50); do : >>${T}$i & : >>${T}$i; wait $!; done" },
          { true, "echo > ${T}out; mv ${T}out out; echo > in; mv in ${T}in; echo >> ${T}in" },
          { false, "echo > ${T}link/.env" },
          { false, "mkdir /tmp/tmux-4294967294" },
      });
      finish ();
      EXPECT_EQ (left (), "\n");
      EXPECT_TRUE (exists ("plain") && exists ("out"));
    }
}

TEST_F (Temporary, NoTreeIsTooDeepToGoWithTheRun)
{
  const std::string deep = "/$(printf 'a/%.0s' $(seq 400))";
  start (variables);
  expect ({ { true, "mkdir -p ${T}d" + deep + "b/c ${T}d" + deep + "d/e $TMPDIR" + deep
                        + "; printf %s $TMPDIR > tmpdir" } });
  finish ();
  EXPECT_EQ (left (), "\n");
  EXPECT_TRUE (contains (read ("tmpdir"), "/c3-"));
  EXPECT_FALSE (exists (read ("tmpdir")));
}

TEST_F (Temporary, OthersFilesStayAsTheyAre)
{
  outside ("echo mine > ${T}f; mkdir ${T}d ${T}empty $COMMON; echo > $COMMON/1; ln -s f ${T}link; mkfifo "
           "${T}pipe");
  start (variables);
  expect ({
      { true, "cat ${T}f; echo > ${T}own; mkdir ${T}folder; echo > $COMMON/2" },
      { false, "echo x >> ${T}f" },
      { false, "python3 -c 'import os, sys; os.truncate(sys.argv[1], 0)' ${T}f" },
      { false, "chmod 666 ${T}f" },
      { false, "chmod 1777 /tmp" },
      { false, "rm ${T}f" },
      { false, "rm $COMMON/1" },
      { false, "rmdir ${T}empty" },
      { false, "mv ${T}f ${T}g" },
      { false, "mv ${T}f stolen" },
      { false, "mv ${T}own ${T}f" },
      { false, "mv -T ${T}folder ${T}empty" },
      { false, "echo > ${T}d/new" },
      { false, "mv ${T}own ${T}d/" },
      { false, "true <> ${T}pipe" },
      { false, "mv $TMPDIR ${T}taken" },
      { true, "for f in f link; do if ln -P $T$f ${T}hard || ln -P $T$f hard; then exit 1; fi; done" },
  });
  EXPECT_TRUE (contains (finish (), "--write " + env["T"] + "f\n"));
  EXPECT_EQ (left (), "common common/1 d empty f link pipe\n");
  EXPECT_EQ (read (env["T"] + "f"), "mine\n");
}

TEST_F (Temporary, WhatOthersPutThereMeanwhileIsLeft)
{
  write ("old/file");
  write ("lone");
  start (variables);
  expect ({ { true, "mkdir ${T}d ${T}kept; touch ${T}d/own ${T}kept/f ${T}replaced ${T}saved" },
            { true, "mv old ${T}old; mv lone ${T}lone; ln plain ${T}hard; echo >> ${T}old/file" } });
  outside ("echo > ${T}d/theirs; rm ${T}replaced; echo > ${T}replaced; echo > ${T}new; mv ${T}new ${T}saved; "
           "mv ${T}kept ${T}rescued; ln -s $PWD ${T}kept");
  EXPECT_NE (c3 (brokered ({ "sh", "-c", "echo > ${T}second; echo > ${T}d/own" }, variables)).status, 0);
  expect ({ { false, "echo > ${T}replaced" },
            { false, "rm ${T}saved" },
            { false, "rm ${T}d/theirs" },
            { false, "mv ${T}d d" },
            { true, "echo > ${T}d/own" } });
  finish ();
  EXPECT_EQ (left (), "d d/theirs kept lone old old/file replaced rescued rescued/f saved\n");
  EXPECT_TRUE (exists ("plain"));
}

TEST_F (Temporary, WhatWriteNamesStays)
{
  const std::string command = "echo > ${T}out/f; echo > ${T}other; ! mv ${T}out ${T}moved";
  Words flags = variables;
  flags.insert (flags.end (), { "--write", env["T"] + "out" });
  EXPECT_EQ (c3 (brokered ({ "sh", "-ec", command }, flags)).status, 0);
  EXPECT_EQ (left (), "out out/f\n");
  flags.back () = "/tmp";
  EXPECT_EQ (c3 (brokered ({ "sh", "-ec", "echo > ${T}other" }, flags)).status, 0);
  EXPECT_EQ (left (), "other out out/f\n");
}

TEST_F (Temporary, AMissingNameForWriteCanBecomeAFile)
{
  Words flags = variables;
  flags.insert (flags.end (), { "--write", env["T"] + "log", "--write", env["T"] + "used" });
  const std::string command = "echo a > ${T}log; echo b >> ${T}log; echo > ${T}used/f; ! echo > ${T}used";
  EXPECT_EQ (c3 (brokered ({ "sh", "-ec", command }, flags)).status, 0);
  EXPECT_EQ (left (), "log used used/f\n");
  EXPECT_EQ (read (env["T"] + "log"), "a\nb\n");
}

TEST_F (Temporary, AFileWithoutANameKeepsItsOwner)
{
  outside ("echo mine > ${T}f");
  start (variables);
  expect ({ { true, "echo > ${T}own; sleep 60 7< ${T}f 8< ${T}own >/dev/null 2>&1 & echo $! > pid; "
                    "until [ -e /proc/$!/fd/8 ]; do sleep 0.01; done; rm ${T}own" } });
  outside ("rm ${T}f");
  expect ({
      { true, "echo x > /proc/$(cat pid)/fd/8" },
      { false, "echo x > /proc/$(cat pid)/fd/7" },
      { true, "grep mine /proc/$(cat pid)/fd/7" },
      { true, "python3 -c 'import os; os.fchmod(os.open(\"/tmp\", os.O_TMPFILE | os.O_RDWR), 0o600)'" },
  });
  finish ();
  const std::string collect = "exec 3<> ${T}out; rm ${T}out; \"$@\" >&3; cat /proc/$$/fd/3";
  EXPECT_EQ (
      run (Words{ "sh", "-c", collect, "sh" } + c3_argv (brokered ({ "sh", "-c", "echo a > /dev/stdout" })))
          .out,
      "a\n");
}

TEST_F (Temporary, TheNextRunTidiesUpAfterOneThatWasKilled)
{
  start (variables, { "sh", "-c", "echo $$ > ../pid; exec \"$@\"", "sh" });
  // Enough names come and go for the journal to be written anew.
  expect ({ { true, "mkdir ${T}d; touch ${T}d/f ${T}replaced; python3 -c 'import os, sys\n"
                    "for i in range(4200): os.symlink(\"a\", sys.argv[1]); os.unlink(sys.argv[1])' ${T}l; "
                    "touch ${T}last" } });
  outside ("kill -9 $(cat ../pid); rm ${T}replaced; echo > ${T}replaced");
  shell->finish ();
  EXPECT_EQ (left (), "d d/f last replaced\n");
  EXPECT_EQ (c3 (brokered ({ "true" })).status, 0);
  EXPECT_EQ (left (), "replaced\n");
  EXPECT_EQ (list ("~/.c3/run"), Words{});
}

TEST_F (Guard, AGrantIsOfferedWholeOrNotAtAll)
{
  inside ("set +e; echo > ~/.env; echo > ~/new; echo > ~/.c3/x");
  const std::string said = finish ();
  for (const char *line : { "~/.env; no flag allows it", "/new, after touch ", "~/.c3/x; no flag allows it" })
    EXPECT_TRUE (contains (said, line));
}

TEST_F (Guard, SettingsThatAClientCannotSaveAreOneLine)
{
  write ("~/.claude.json", "{}");
  write ("claude", "#!/bin/sh\ncd; mkdir .claude.json.lock; touch .claude.json.tmp.1 .claude.json\n");
  outside ("chmod +x claude");
  const std::string said = c3 (brokered ({ "./claude" })).err;
  EXPECT_TRUE (contains (said, "c3: refused to write ~/.claude.json, which"));
  EXPECT_EQ (said.find ("c3: refused"), said.rfind ("c3: refused")) << said;
}

TEST_F (Guard, NoRaceReadsTheSecret)
{
  write ("open");
  write ("first");
  symlink ("second", ".env");
  for (const char *race : { "race-buffer", "race-link" })
    {
      const std::string counts = inside (probe_path () + " " + race).out;
      EXPECT_EQ (json_at (counts, "secret"), "0") << race << counts;
      // Both sides of the race were really seen.
      EXPECT_GT (std::stoi (json_at (counts, "plain")), 100) << race << counts;
      EXPECT_GT (std::stoi (json_at (counts, "refused")), 100) << race << counts;
    }
  finish ();
  EXPECT_EQ (count_records (".env", "deny"), 1);
}

TEST_F (Guard, NoRaceMakesAProtectedName)
{
  EXPECT_EQ (inside (probe_path () + " race-rename").out, "moved 100, landed 0\n");
}

TEST_F (Guard, TheEndListsEachRefusalWithItsGrant)
{
  folder ("~/other");
  inside ("set +e; cat .env .env; echo > locked; echo > .env.new; echo > ~/other/f; echo > secrets.enc; echo "
          "> fine");
  const std::string said = finish ();
  for (const char *part : { "--allow-read .env", "c3 access remove locked --kind read_only",
                            "c3 access builtin disable '**/.env*' --only /", "--write ", "secrets.enc" })
    EXPECT_TRUE (contains (said, part));
  EXPECT_EQ (count_records (".env", "deny"), 1);
  EXPECT_EQ (count_records ("~/other/f", "deny"), 1);
  EXPECT_EQ (count_records ("fine", "allow"), 0);
  EXPECT_TRUE (contains (c3 ({ "audit", "--json" }).out, "changes, 6 denied"));
}

TEST_F (Guard, AllowReadOpensOneFileToReads)
{
  write (".env.local", dummy_secret);
  start ({ "--allow-read", ".env" });
  outside ("echo DUMMY2 > saved; mv saved .env");
  EXPECT_EQ (inside ("cat .env").out, "DUMMY2\n");
  expect ({ { false, "cat .env.local" }, { false, "echo x >> .env" }, { false, "mv .env free" } });
}

TEST_F (Guard, AnApprovalOpensThatPathToTheRun)
{
  expect ({ { false, "echo x > deploy/a" }, { false, "echo x > deploy/a" } });
  const std::string id = json_at (c3 ({ "requests", "list", "--json" }).out, "requests.0.id");
  const Outcome approval = c3_on_terminal ({ "requests", "approve", id }, "y\n");
  ASSERT_EQ (approval.status, 0) << approval.out;
  expect ({ { true, "echo x > deploy/a" }, { false, "echo x > deploy/b" } });
  EXPECT_TRUE (contains (finish (), "c3 requests approve " + id));
}

TEST_F (Guard, AnothersLeaseStopsWritesUntilItEnds)
{
  write ("src/a.c");
  expect ({ { true, "echo 1 > src/a.c" } });
  ASSERT_EQ (c3 ({ "locks", "acquire", "src/a.c", "--session", "other" }).status, 0);
  expect ({
      { false, "echo 2 > src/a.c" },
      { false, "rm src/a.c" },
      { false, "mv plain src/a.c" },
      { false, "mv src lib" },
      { true, "cat src/a.c; echo 2 > src/b.c" },
  });
  ASSERT_EQ (c3 ({ "locks", "release", "--session", "other" }).status, 0);
  expect ({ { true, "echo 3 > src/a.c" } });
  EXPECT_TRUE (contains (finish (), "c3 locks force-release src/a.c"));
}

TEST_F (Guard, ALeaseTakenBetweenTwoWritesIsNeverMissed)
{
  write ("src/deep/a.c");
  ASSERT_EQ (c3 ({ "locks", "acquire", "elsewhere", "--session", "third" }).status, 0);
  for (const char *leased : { "src/deep/a.c", "SRC/Deep/A.c", "src/deep", "src" })
    {
      expect ({ { true, "echo 1 > src/deep/a.c" } });
      ASSERT_EQ (c3 ({ "locks", "acquire", leased, "--session", "other" }).status, 0);
      expect ({ { true, "echo 2 > plain" }, { false, "echo 2 > src/deep/a.c" }, { false, "mv src lib" } });
      ASSERT_EQ (c3 ({ "locks", "release", "--session", "other" }).status, 0);
    }
  expect ({ { true, "echo 3 > plain" } });
  outside ("echo damage >> .c3/locks.json");
  expect ({ { false, "echo 4 > plain" } });
}

TEST_F (Guard, WritesBesideLeasesDoNotReadThem)
{
  ASSERT_EQ (c3 ({ "locks", "acquire", "src/held.c", "--session", "other" }).status, 0);
  expect ({ { true, "echo 1 > plain" } });
  const int watch = inotify_init1 (IN_NONBLOCK | IN_CLOEXEC);
  ASSERT_GE (inotify_add_watch (watch, path (".c3/locks.json").c_str (), IN_OPEN), 0);
  inotify_event event = {};
  expect ({ { true, "mkdir -p src/a; echo 2 > src/a/b.c; mv src/a src/b; rm -r src/b; echo 2 > plain" } });
  EXPECT_EQ (::read (watch, &event, sizeof event), -1);
  expect ({ { false, "echo 2 > src/held.c" } });
  EXPECT_GT (::read (watch, &event, sizeof event), 0);
  close (watch);
}

TEST_F (Guard, ABuiltinIsOffOnlyWithBothKeys)
{
  REQUIRE_OR_SKIP (Keyring::is_installed ());
  const Keyring keyring (*this);
  write ("~/.c3/config.json", R"({"access": {"disable_builtin": ["**/.env*"]}})");
  expect ({ { false, "cat .env" } });
  remove ("~/.c3/config.json");
  ASSERT_EQ (keyring.disable ({ "**/.env*" }).status, 0);
  expect ({ { true, "cat .env .env" },
            { false, "dbus-send --bus=" + keyring.address
                         + " --print-reply --dest=org.freedesktop.DBus / a.b.c" } });
  ASSERT_EQ (c3 ({ "access", "builtin", "enable", "**/.env*" }).status, 0);
  expect ({ { false, "cat .env" } });
  finish ();
  EXPECT_EQ (count_records (".env", "allow"), 1);
}

// A server of the test's own, outside the run.
class Listener
{
public:
  explicit Listener (const std::string &name) : fd (socket (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0))
  {
    sockaddr_un address = { AF_UNIX, {} };
    name.copy (address.sun_path, sizeof address.sun_path - 1);
    serve (&address, offsetof (sockaddr_un, sun_path) + name.size ());
  }
  Listener () : fd (socket (AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0))
  {
    sockaddr_in address = { AF_INET, 0, { htonl (INADDR_LOOPBACK) }, {} };
    serve (&address, sizeof address);
    port = std::to_string (ntohs (address.sin_port));
  }
  Listener (const Listener &) = delete;
  Listener &operator= (const Listener &) = delete;
  ~Listener () { close (fd); }

  std::string port;

private:
  void serve (void *address, socklen_t size) const
  {
    EXPECT_EQ (bind (fd, static_cast<sockaddr *> (address), size), 0);
    EXPECT_EQ (listen (fd, 16), 0);
    getsockname (fd, static_cast<sockaddr *> (address), &size);
  }

  int fd;
};

static std::string
python (const std::string &code)
{
  return "python3 -S -c 'from socket import *; " + code + "'";
}

static std::string
connect_to_path (const std::string &path)
{
  return python ("socket(AF_UNIX).connect(\"" + path + "\")");
}

static std::string
serve_and_connect (const std::string &family, const std::string &address)
{
  return python ("s = socket(" + family + "); s.bind(" + address + "); s.listen(); c = socket(" + family
                 + "); c.connect(s.getsockname()); c.send(b\"x\"); assert s.accept()[0].recv(1) == b\"x\"");
}

TEST_F (Guard, OnlyGrantedAndOwnSocketsCanBeReached)
{
  const Listener granted (path ("~/granted"));
  const Listener in_project (path ("host.socket"));
  const std::string abstract_name = std::filesystem::path (top).filename ();
  const Listener abstract (std::string (1, '\0') + abstract_name);
  start ({ "--socket", path ("~/granted") });
  expect ({
      { true, connect_to_path (path ("~/granted")) },
      { false, connect_to_path ("host.socket") },
      { false, "ln -s host.socket alias; " + connect_to_path ("alias") },
      { true, serve_and_connect ("AF_UNIX", "\"own.socket\"") },
      { true, serve_and_connect ("AF_UNIX", "\"\\0own-" + abstract_name + "\"") },
  });
  EXPECT_TRUE (contains (inside (connect_to_path ("\\0" + abstract_name)).out, "ConnectionRefusedError"));
  EXPECT_TRUE (contains (finish (), "--socket " + path ("host.socket")));
}

TEST_F (Guard, ASocketIsNotTheRunsOwnForHavingItsOldInode)
{
  expect ({ { true, serve_and_connect ("AF_UNIX", "\"own.socket\"") + "; rm own.socket" } });
  const Listener later (path ("host.socket"));
  expect ({ { false, connect_to_path ("host.socket") } });
}

TEST_F (Guard, WithoutTheNetworkARunReachesOnlyItsOwnServers)
{
  const Listener host;
  const std::string to_host = python ("socket().connect((\"127.0.0.1\", " + host.port + "))");
  expect ({ { true, to_host } });
  finish ();

  for (const Words &flags : { Words{ "--no-network" }, Words{ "--host", "example.test" } })
    {
      start (flags);
      expect ({
          { false, to_host },
          { false, python ("socket(AF_INET6).connect((\"::ffff:127.0.0.1\", " + host.port + "))") },
          // A server of its own at another address does not make the port the run's.
          { false, python ("s = create_server((\"127.0.0.2\", " + host.port
                           + ")); socket().connect((\"127.0.0.1\", " + host.port + "))") },
          { false, python ("socket(AF_INET, SOCK_DGRAM)") },
          { true, serve_and_connect ("AF_INET", "(\"127.0.0.1\", 0)") },
          { true, serve_and_connect ("AF_INET", "(\"\", 0)") },
      });
      if (flags[0] == "--host")
        expect ({ { true, python ("import os; socket().connect((\"127.0.0.1\", "
                                  "int(os.environ[\"HTTPS_PROXY\"].strip(\"/\").split(\":\")[-1])))") } });
      EXPECT_TRUE (contains (finish (), "127.0.0.1:" + host.port));
    }
}

TEST_F (Guard, AListedPortOfThisMachineTakesPlainTcpBesideTheRunsOwnServers)
{
  const Listener database;
  const Listener other;
  const auto reach = [] (const std::string &address, const Listener &server) {
    return python ("create_connection((\"" + address + "\", " + server.port + "))");
  };
  for (const std::string name : { "localhost:", "127.0.0.1:" })
    {
      start ({ "--host", name + database.port });
      expect ({
          { true, reach ("localhost", database) },
          { true, reach ("0.0.0.0", database) },
          { false, reach ("127.0.0.2", database) },
          { false, reach ("127.0.0.1", other) },
          { true, serve_and_connect ("AF_INET", "(\"127.0.0.1\", 0)") },
          { true, "echo $NO_PROXY | grep localhost" },
      });
      const std::string said = finish ();
      EXPECT_TRUE (contains (said, "--host 127.0.0.1:" + other.port)) << said;
      EXPECT_FALSE (contains (said, "[::1]")) << said;
    }
  start ({ "--host", "localhost" });
  expect ({ { false, reach ("127.0.0.1", database) } });
}

TEST_F (Guard, InsideARunTheTrialSaysWhyThereIsNoBroker)
{
  const Outcome nested = inside (build_path ("c3") + " run --backend broker -- touch started");
  EXPECT_EQ (nested.status, 125);
  EXPECT_TRUE (contains (nested.out, "c3 run"));
  EXPECT_FALSE (exists ("started"));
}

TEST_F (Guard, ItIsTheDefaultUnlessTheTrialFails)
{
  EXPECT_EQ (json_at (c3 ({ "plan", "--json" }).out, "backend"), "broker");
  for (const std::string call : { "process_vm_readv", "openat2", "seccomp" })
    {
      const Outcome refused = run ({ probe_path (), "without", call, build_path ("c3"), "run", "--backend",
                                     "broker", "--", "touch", "started" });
      EXPECT_EQ (refused.status, 125) << call;
      EXPECT_TRUE (contains (refused.err, call));
      EXPECT_FALSE (exists ("started"));
    }
  const Outcome chosen =
      run ({ probe_path (), "without", "process_vm_readv", build_path ("c3"), "run", "--", "true" });
  EXPECT_TRUE (contains (chosen.err, "The broker back end does not work here"));
}

TEST_F (Guard, InAContainerFilesAreStillExact)
{
  const Listener host;
  const Words container = { probe_path (), "without", "pidfd_getfd,unshare" };
  // Before ABI 4 nothing can cut the network off there, and the flag stops the run.
  const bool knows_ports = std::stoi (json_at (c3 ({ "plan", "--json" }).out, "landlock_abi")) >= 4;
  EXPECT_EQ (run (container + c3_argv (brokered ({ "true" }, { "--no-network" }))).status,
             knows_ports ? 0 : 125);
  start (Words (knows_ports, "--no-network"), container);
  write (".env.late", dummy_secret);
  expect ({
      { false, "cat .env.late" },
      { false, "echo x > .env.production" },
      { !knows_ports, python ("socket().connect((\"127.0.0.1\", " + host.port + "))") },
      { true, serve_and_connect ("AF_UNIX", "\"own.socket\"") },
      { true, "umask 027; touch masked; test \"$(stat -c %a masked)\" = 640" },
  });
  EXPECT_TRUE (contains (finish (), "partial"));
}
