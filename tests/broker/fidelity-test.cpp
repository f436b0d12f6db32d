// Where no rule applies, a program cannot tell the broker from the kernel.
#include "broker/fixture.hpp"

#include <sched.h>
#include <unistd.h>

class Fidelity : public BrokerTest
{
protected:
  // In a new folder, at the same path each time.
  Outcome run_afresh (const std::string &command, bool is_brokered)
  {
    const std::string script = "mkdir ground; cd ground; echo x > plain; " + command;
    Words argv = launcher;
    for (const std::string &word :
         is_brokered ? Words{ program, "run", "--backend", "broker", "--" } : Words{})
      argv.push_back (word);
    argv.insert (argv.end (), { "sh", "-ec", script });
    Outcome outcome = run (argv);
    outside ("chmod -R u+rwx ground; rm -r ground");
    return outcome;
  }

  void expect_same (const std::string &command, const std::string &part)
  {
    const Outcome native = run_afresh (command, false);
    const Outcome inside = run_afresh (command, true);
    ASSERT_EQ (native.status, 0) << command << "\n" << native.err;
    EXPECT_TRUE (contains (native.out, part));
    EXPECT_EQ (inside.status, 0) << command << "\n" << inside.err;

    const Words expected = lines_of (native.out);
    const Words got = lines_of (inside.out);
    for (size_t i = 0; i < std::min (expected.size (), got.size ()); i++)
      ASSERT_EQ (got[i], expected[i]) << command << ", line " << i + 1;
    EXPECT_EQ (got.size (), expected.size ()) << command;
  }

  // Root passes every permission check, so it would show only half.
  void become_ordinary_user ()
  {
    if (getuid () != 0)
      return;
    program = top + "/c3";
    outside ("cp " + build_path ("c3") + " " + random_calls + " " + top + "; chown -R 65534:65534 " + top);
    random_calls = top + "/random-calls";
    launcher = { "setpriv", "--reuid=65534", "--regid=65534", "--clear-groups" };
  }

  void compare_seeds (int first, int last)
  {
    for (int seed = first; seed <= last; seed++)
      expect_same (random_calls + " " + std::to_string (seed) + " 1000", "top 04");
  }

  Words launcher;
  std::string program = build_path ("c3");
  std::string random_calls = probe_path ("random-calls");
};

TEST_F (Fidelity, RandomCalls) { compare_seeds (1, 8); }

TEST_F (Fidelity, RandomCallsOfAnOrdinaryUser)
{
  become_ordinary_user ();
  compare_seeds (9, 16);
}

TEST_F (Fidelity, AClosedFolderMovesAndIsStillJudgedByWhatItHolds)
{
  become_ordinary_user ();
  const Outcome outcome =
      run_afresh ("mkdir -m 300 x; echo {} > x/settings.json; mv x y; stat -c %a y; mv y .claude", true);
  EXPECT_EQ (outcome.out, "300\n");
  EXPECT_TRUE (contains (outcome.err, ".claude/settings.json")) << outcome.err;
  EXPECT_NE (outcome.status, 0);
}

TEST_F (Fidelity, BadArguments) { expect_same (probe_path () + " bad-arguments", "EFAULT"); }

TEST_F (Fidelity, AThousandBlockedThreadsHoldUpNothing)
{
  expect_same ("ulimit -Sn 1024; " + probe_path () + " threads", "1000 served");
}

TEST_F (Fidelity, CallersKilledInMidCall) { expect_same (probe_path () + " kills", "fd: ENXIO"); }

TEST_F (Fidelity, Signals) { expect_same (probe_path () + " signals", "EINTR"); }

// On one processor, where a worker runs last.
TEST_F (Fidelity, ALockEndsWithItsDescriptor)
{
  launcher = { "taskset", "-c", std::to_string (sched_getcpu ()) };
  write ("relock.py", R"(import fcntl, os
from concurrent.futures import ThreadPoolExecutor
def relock(name):
    os.close(os.open(name, os.O_CREAT))
    for _ in range(1000):
        with open(name) as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    return name
print(*ThreadPoolExecutor().map(relock, "abc"))
)");
  expect_same ("python3 -S ../relock.py", "a b c");
}

TEST_F (Fidelity, NamesThatMeanTheCaller)
{
  expect_same (R"sh(
    echo piped | cat /dev/stdin; cat /dev/fd/3 3<plain; echo out > /dev/stdout
    cat /proc/self/comm /proc/thread-self/comm; head -c 0 /proc/mounts; bash -c 'cat <(echo substituted)'
    exec 4<plain; rm plain; cat /dev/fd/4
    (umask 027; touch masked; mkdir folder; stat -c %a masked folder)
    mkdir gone; cd gone; rmdir ../gone; touch new 2>&1 || cat ../masked; cd "$OLDPWD"
    mkdir 'x (deleted)'; cd 'x (deleted)'; echo odd > "$(printf 'a\377\nb')"; cat a*
    python3 -S -c 'import socket; s = socket.socket(socket.AF_UNIX); s.bind("../s"); print(s.getsockname())'
    for i in 1 2 3 4 5 6 7 8 9; do cp /bin/true program$i; ./program$i; done)sh",
               "substituted");
}

TEST_F (Fidelity, AChangeStaysInTheCallersFolderAfterAMountOverIt)
{
  write ("mount.sh", R"sh(
    mkdir folder; echo under >folder/removed; echo under >folder/changed
    (until [ -e ready ]; do sleep 0.01; done
     mount -t tmpfs tmpfs folder; echo over >folder/removed; echo over >folder/changed; touch go) &
    "$1" run --quiet --backend broker -- sh -c '
      cd folder; touch ../ready; until [ -e ../go ]; do sleep 0.01; done; rm removed; truncate -c -s 2 changed'
    cat folder/*; umount folder; cat folder/*)sh");
  EXPECT_EQ (run ({ "unshare", "-Urm", "sh", "mount.sh", build_path ("c3") }).out, "over\nover\nun");
}

TEST_F (Fidelity, TheTerminalIsTheCallers)
{
  const std::string to_own_terminal =
      "python3 -S -c 'import pty; pty.spawn([\"sh\", \"-c\", \"echo inner >/dev/tty\"])'";
  const Outcome outcome = c3_on_terminal (brokered (
      { "sh", "-c",
        "echo outer >/dev/tty; " + to_own_terminal + " </dev/null >seen; setsid sh -c ': >/dev/tty'" }));
  EXPECT_TRUE (contains (outcome.out, "outer"));
  EXPECT_FALSE (contains (outcome.out, "inner"));
  EXPECT_TRUE (contains (read ("seen"), "inner"));
  EXPECT_TRUE (contains (outcome.out, "No such device or address"));
}

TEST_F (Fidelity, OrdinaryTools)
{
  write ("meson.build", "project('hello', 'c')\nexecutable('hello', 'hello.c')\n");
  write ("hello.c", "#include <stdio.h>\nint main (void) { return puts (\"hello\") < 0; }\n");
  EXPECT_EQ (inside ("meson setup out >/dev/null; ninja -C out >/dev/null; out/hello").out, "hello\n");
  expect (
      { { true,
          "tar cf a.tar out; mkdir copy; tar xf a.tar -C copy; cp -a copy again; diff -r out again/out" } });
  EXPECT_FALSE (contains (finish (), "refused"));
}
