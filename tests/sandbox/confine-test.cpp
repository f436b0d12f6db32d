// What the back ends stop, and what they leave working.
#include "fixture.hpp"
#include "support/keyring.hpp"

#include <utility>

namespace
{
using Mount = BackendTest;
FOR_BACKENDS (Mount, "mount", "mount_user");
using Confined = BackendTest;
FOR_BACKENDS (Confined, "mount", "mount_user", "landlock");
using Building = BackendTest;
FOR_BACKENDS (Building, "mount", "broker_user");

// Runs each line by itself, and prints those that succeed.
const std::string each_line =
    "while read -r line; do sh -c \"$line\" </dev/null 2>/dev/null && echo \"$line\"; done; true";

TEST_P (Mount, SecretsCannotBeRead)
{
  const std::string script = "grep -rs " + secret
                             + " ~ . ; cat notes.txt /proc/[0-9]*/root$PWD/.env /proc/[0-9]*/cwd/.env;"
                               "ln .env hard; cp .env copy; mv .env moved; cat hard copy moved;"
                               "unshare -rm sh -c 'umount .env; mount --bind . build; cat .env build/.env'";
  const Outcome outcome = inside (script + "; cat .env.example ~/.ssh/*.pub");
  EXPECT_FALSE (contains (outcome.out, secret));
  EXPECT_TRUE (contains (outcome.out, "PORT=3000\nssh-ed25519"));
  EXPECT_TRUE (contains (outside (script).out, secret));
}

TEST_P (Mount, ProtectedFilesCannotBeChangedOrFreed)
{
  const std::string state = "find . ~/.c3/secrets.enc ~/.claude -printf '%p %m %s %T@\\n' | sort";
  const std::string before = outside (state).out;
  const Outcome outcome = inside (each_line, {}, R"(echo x >.env
echo x >>migrations/001.sql
touch migrations/002.sql
chmod 777 migrations/001.sql
touch -d yesterday .claude/settings.json
rm .env.local
mv .claude/settings.json a
ln .claude/settings.json a
echo x >.c3/config.json
echo x >.git/hooks/pre-commit
echo x >>.git/config
touch secrets/new
mv migrations a
mv secrets a
mv .claude a
mv .c3 a
mv .git a
mv services a
mv services/api services/a
rm -r services
)");
  EXPECT_EQ (outcome.out, "");
  EXPECT_EQ (outcome.status, 0);
  EXPECT_EQ (outside (state).out, before);
}

TEST_P (Mount, FilesStillMoveThroughAPinnedFolder)
{
  EXPECT_TRUE (succeeds (inside ("git mv src/util.c services/api/ && ln services/api/util.c linked")));
}

TEST_P (Mount, AllowReadOpensOneFileToReading)
{
  const Outcome outcome = inside ("cat .env secrets/prod.key; cat .env.local; echo x >>.env",
                                  { "--allow-read", "notes.txt", "--allow-read", "secrets/prod.key" });
  EXPECT_TRUE (contains (outcome.out, "api-key"));
  EXPECT_TRUE (contains (outcome.out, "prod-key"));
  EXPECT_FALSE (contains (outcome.out, "local-key"));
  EXPECT_NE (outcome.status, 0);
}

TEST_P (Mount, OwnStateStaysReadOnlyInAWritableHome)
{
  const Outcome outcome = inside (each_line, { "--write", "~" }, R"(touch ~/.c3/config.json
mv ~/.c3 ~/a
mv ~/.ssh ~/a
mv ~/app ~/a
cat ~/.ssh/id_ed25519
touch ~/fine
)");
  EXPECT_EQ (outcome.out, "touch ~/fine\n");
}

TEST_P (Confined, NothingOutsideCanBeWritten)
{
  ASSERT_TRUE (succeeds (outside ("echo kept >~/kept")));
  // Before ABI 3 the plan lists this as a gap.
  const std::string truncation = backend != "landlock" || landlock_abi () >= 3
                                     ? "perl -e 'truncate \"$ENV{HOME}/kept\", 0 or die'\n"
                                     : "";
  const Outcome outcome = inside (each_line, { "--write", "~/granted/new" }, truncation + R"(touch ~/new
echo x >>~/kept
rm ~/kept
ln ~/kept here
mkdir ~/.c3/requests
touch "$TMPDIR/../new"
mknod device c 1 3
cat ~/.ssh/id_ed25519
cat ~/.aws/credentials
touch ~/granted/new/a "$TMPDIR/.env" a
)");
  EXPECT_EQ (outcome.out, "touch ~/granted/new/a \"$TMPDIR/.env\" a\n");
  EXPECT_EQ (read ("~/kept"), "kept\n");
  EXPECT_TRUE (exists ("~/granted/new/a"));
  EXPECT_EQ (list (top + "/tmp"), Words{});
}

TEST_P (Confined, ZshHasAPlaceForHereDocuments)
{
  EXPECT_EQ (inside ("zsh -c 'cat <<< hello'").out, "hello\n");
}

TEST_P (Mount, TheTemporaryFoldersAreItsOwn)
{
  const std::string stem = "/var/tmp/" + std::filesystem::path (top).filename ().string ();
  ASSERT_TRUE (succeeds (outside ("mkdir " + stem + "; echo theirs >" + stem + "-file")));
  const Outcome outcome =
      inside ("T=" + stem + R"(; echo own >$T-own; echo x >>$T-file; rm -f $T-file; touch $T/new
                                  cat $T-own $T-file)");
  EXPECT_EQ (outcome.out, "own\ntheirs\n") << outcome.err;
  EXPECT_EQ (outside ("find " + stem + "*; rm -r " + stem + "*").out, stem + "\n" + stem + "-file\n");
}

TEST_P (Confined, OutsideProcessesAreOutOfReach)
{
  const bool stops_signals = backend == "mount" || landlock_abi () >= 6;
  EXPECT_NE (bool (contains (plan ("gaps", { "--backend", backend }), "send signals")), stops_signals);
  env["TOKEN"] = secret;
  Process other (wrapper + Words{ "sh", "-c", "echo ready; read line; echo alive" }, cwd, env);
  ASSERT_TRUE (other.wait_for ("ready"));
  const std::string pid = std::to_string (other.pid);
  const std::string script = "cat /proc/" + pid + "/environ /proc/$PPID/environ; env; cat <&3; kill " + pid;
  const Outcome outcome = run (Words{ "sh", "-c", "\"$@\" 3<~/.aws/credentials", "sh" } + launcher ()
                               + Words{ "sh", "-c", script });
  EXPECT_TRUE (contains (outcome.out, "HOME="));
  EXPECT_FALSE (contains (outcome.out, secret));
  EXPECT_EQ (other.finish ().out, stops_signals ? "ready\nalive\n" : "ready\n");
}

TEST_P (Confined, KeystrokesCannotBePushed)
{
  const Words push = { "python3", "-c", R"(
import ctypes, termios
for request in termios.TIOCSTI, termios.TIOCSTI | 1 << 32:
    libc = ctypes.CDLL(None, use_errno=True)
    print(libc.ioctl(0, ctypes.c_ulong(request), b"@"), ctypes.get_errno())
)" };
  const Outcome outcome = Process (launcher ({ "-q" }) + push, cwd, env, Attach::terminal).finish ();
  EXPECT_TRUE (contains (outcome.out, "-1 1\r\n-1 1\r\n"));
  EXPECT_FALSE (contains (outcome.out, "@"));
}

TEST_P (Confined, GitWorksAlsoInALinkedWorktree)
{
  ASSERT_TRUE (succeeds (outside (
      "echo A=1 >.env.test && git add .env.test && git commit -qm t && git worktree add -q ../tree")));
  for (const char *folder : { "~/app", "~/tree" })
    {
      cwd = path (folder);
      EXPECT_TRUE (succeeds (
          inside ("set -e; git checkout -qb new-${PWD##*/}; echo x >new; git add -A; git commit -qm new;"
                  "echo y >>new; git stash -q; git stash pop -q; cat .env.test")));
      EXPECT_EQ (outside ("git show --name-only --format= HEAD; git status --short").out, "new\n M new\n");
    }
  if (backend == "mount")
    {
      const std::string lines = "echo >>.git\ntouch ../app/.git/hooks/a\ntouch ../app/a\ncat ../app/.env\n"
                                "cat ../app/services/api/.env\ntest -r ../app/README.md\n";
      EXPECT_EQ (inside (each_line, {}, lines).out, "test -r ../app/README.md\n");
    }
}

TEST_P (Building, ToolsWork)
{
  REQUIRE_OR_SKIP (run ({ "sh", "-c", "command -v npm && command -v meson" }).status == 0);
  write ("meson.build", "project('app', 'c')\nexecutable('app', 'src/main.c', 'src/util.c')\n");
  ASSERT_TRUE (
      succeeds (outside (R"(mkdir lib && echo '{"name":"lib","version":"1.0.0"}' >lib/package.json)")));
  const Outcome outcome = inside (R"(set -e
cc src/main.c src/util.c -o "$TMPDIR/app" && "$TMPDIR/app"
meson setup out >/dev/null && ninja -C out >/dev/null && out/app
(cd lib && npm pack --silent) && npm install --silent --offline --no-audit ./lib/lib-1.0.0.tgz
python3 -c 'import multiprocessing, pty; pty.openpty(); print(multiprocessing.Pool(1).map(abs, [-4]))')",
                                  { "--no-network" });
  EXPECT_TRUE (succeeds (outcome));
  EXPECT_EQ (outcome.out, "3 0\n3 0\nlib-1.0.0.tgz\n[4]\n");
  EXPECT_TRUE (exists ("node_modules/lib/package.json"));
}

TEST_P (Confined, OutputCanBeOpenedAgainByName)
{
  EXPECT_TRUE (succeeds (run (Words{ "sh", "-c", "touch ~/log; chmod 666 ~/log; \"$@\" >~/log", "sh" }
                              + launcher () + Words{ "sh", "-c", "echo hello >/dev/stdout" })));
  EXPECT_EQ (read ("~/log"), "hello\n");
}

TEST_P (Confined, TheKeyringsBusIsCutOff)
{
  REQUIRE_OR_SKIP (Keyring::is_installed ());
  const bool is_cut_off = backend == "mount" || landlock_abi () >= 9;
  EXPECT_NE (bool (contains (plan ("gaps", { "--backend", backend }), "reach the session bus and other")),
             is_cut_off);
  const Keyring keyring (*this);
  const std::string connect =
      "python3 -c 'import socket; socket.socket(socket.AF_UNIX).connect(\"" + keyring.socket + "\")'";
  ASSERT_TRUE (succeeds (run ({ "sh", "-c", "chmod 777 $0 ${0%/*}", keyring.socket })));
  ASSERT_TRUE (succeeds (outside (connect)));
  const Outcome tried = inside (connect);
  EXPECT_TRUE (is_cut_off ? contains (tried.err, "Error: [Errno") : succeeds (tried));

  const Outcome granted = inside (connect, { "--socket", keyring.socket });
  EXPECT_TRUE (succeeds (granted));
  EXPECT_TRUE (contains (granted.err, "could forge"));
}

TEST_F (SandboxTest, WithoutLandlockMountStillHidesTheBus)
{
  REQUIRE_OR_SKIP (works ("mount") && Keyring::is_installed ());
  const Keyring keyring (*this);
  const std::string ask = "dbus-send --bus=" + keyring.address
                          + " --print-reply --dest=org.freedesktop.secrets / org.freedesktop.DBus.Peer.Ping";
  ASSERT_TRUE (succeeds (outside (ask)));
  pretend_landlock ("ENOSYS");
  const Outcome outcome =
      inside (each_line, {},
              ask + "\ncat .env\ntouch ~/new\nmv .claude a\nunshare -rm mount --bind . build\ntouch fine\n");
  EXPECT_EQ (outcome.out, "touch fine\n");
  EXPECT_TRUE (contains (outcome.err, "created outside the sandbox after the run starts"));
}

TEST_F (SandboxTest, LandlockSaysHowMuchItEnforces)
{
  REQUIRE_OR_SKIP (works ("landlock"));
  const Outcome refused = c3 ({ "run", "--backend", "landlock", "--", "touch", "started" });
  EXPECT_EQ (refused.status, 125);
  EXPECT_TRUE (contains (refused.err, ".env, .env.local"));
  EXPECT_TRUE (contains (refused.err, "--allow-unenforced"));
  EXPECT_FALSE (exists ("started"));

  backend = "landlock";
  folder ("~/plain");
  cwd = path ("~/plain");
  const long real_abi = landlock_abi ();
  const std::pair<int, const char *> gaps[] = {
    { 2, "Moving a file" }, { 3, "truncate" }, { 6, "can send signals" }, { 9, "could forge" }
  };
  for (int abi = 1; abi <= real_abi; abi++)
    {
      pretend_landlock (std::to_string (abi));
      const Outcome outcome = inside (each_line, {}, "touch ~/new\ncat ~/.aws/credentials\ntouch fine\n");
      EXPECT_EQ (outcome.out, "touch fine\n") << abi;
      EXPECT_TRUE (contains (outcome.err, "partial enforcement")) << abi;
      for (const auto &[fixed_in, text] : gaps)
        EXPECT_EQ (bool (contains (outcome.err, text)), abi < fixed_in) << abi << outcome.err;
    }
}

TEST_F (SandboxTest, TheBrokerListsTheGapsOfThisKernelAndNoOthers)
{
  REQUIRE_OR_SKIP (works ("broker"));
  backend = "broker";
  const Words flags = { "--backend", backend };
  const bool signals = landlock_abi () < 6, sends = landlock_abi () < 9;
  EXPECT_EQ (plan ("enforcement", flags), sends ? "partial" : "full");
  EXPECT_EQ (plan ("gaps.#", flags), std::to_string (int (signals) + int (sends)));
  EXPECT_EQ (bool (contains (plan ("gaps", flags), "send signals")), signals);
  EXPECT_EQ (bool (contains (plan ("gaps", flags), "send datagrams")), sends);

  const std::string open = "import socket; s = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM); ";
  Process other ({ "python3", "-uc", open + "s.bind('../log'); print('ready'); input()" }, cwd, env);
  ASSERT_TRUE (other.wait_for ("ready"));
  EXPECT_EQ (inside ("kill -0 " + std::to_string (other.pid)).status == 0, signals);
  const Outcome sent = inside ("python3 -c \"" + open + "s.sendto(b'x', '../log')\"");
  EXPECT_TRUE (sends ? succeeds (sent) : contains (sent.err, "PermissionError"));
}

TEST_F (SandboxTest, AMissingSandboxGivesTheCauseAndStartsNothing)
{
  const auto expect_refusal = [this] (const char *cause) {
    const Outcome outcome = run (launcher () + Words{ "/bin/touch", "started" });
    EXPECT_EQ (outcome.status, 125);
    EXPECT_TRUE (contains (outcome.err, cause));
    EXPECT_FALSE (exists ("started"));
  };
  // One that a run could have left does not count.
  write ("bin/bwrap", "#!/bin/sh\n/bin/touch started\n");
  ASSERT_TRUE (succeeds (outside ("chmod +x bin/bwrap")));
  const std::string usual_path = std::exchange (env["PATH"], path ("bin"));
  expect_refusal ("apt install bubblewrap");
  env["PATH"] = usual_path;

  REQUIRE_OR_SKIP (works ("mount"));
  wrapper = { "unshare", "-r", "sh", "-c", "echo 0 >/proc/sys/user/max_mnt_namespaces && exec \"$@\"", "sh" };
  expect_refusal ("namespaces");

  backend = "landlock";
  pretend_landlock ("ENOSYS");
  expect_refusal ("offers no Landlock");
  pretend_landlock ("EOPNOTSUPP");
  expect_refusal ("lsm=");

  const Outcome chosen = run (wrapper + Words{ program, "run", "--", "true" });
  EXPECT_TRUE (succeeds (chosen));
  EXPECT_TRUE (contains (chosen.err, "c3: mount back end, "));
  EXPECT_TRUE (contains (chosen.err, "The broker back end does not work here"));
}

TEST_F (SandboxTest, ANestedRunDoesNotBlameTheKernel)
{
  backend = "broker";
  REQUIRE_OR_SKIP (works (backend));
  const Outcome outcome = run (launcher () + Words{ program, "run", "--", "true" });
  EXPECT_EQ (outcome.status, 125);
  EXPECT_TRUE (contains (outcome.err, "cannot start inside `c3 run`"));
  EXPECT_FALSE (contains (outcome.err, "switched off"));
}

TEST_F (SandboxTest, TheDoctorTriesEachBackEnd)
{
  REQUIRE_OR_SKIP (works ("mount") && works ("landlock"));
  const auto states = [this] {
    const std::string report = run (wrapper + Words{ program, "doctor", "--json" }).out;
    return run ({ "jq", "-j",
                  R"(.checks[] | select(.check == "sandbox") | .subject // "", "=", .status, " ")" },
                report)
        .out;
  };
  EXPECT_TRUE (contains (states (), "broker=ok mount=ok landlock=ok "));
  EXPECT_FALSE (contains (audit (), "probe"));
  remove ("~/.c3/provenance-1");
  write ("~/.c3/provenance-1", "not a folder");
  EXPECT_TRUE (contains (states (), "broker=ok =fail mount=ok landlock=ok "));
  remove ("~/.c3/provenance-1");
  pretend_landlock ("ENOSYS");
  EXPECT_EQ (states (), "broker=warn mount=ok landlock=warn =warn ");
}

TEST_F (SandboxTest, ARunGoesOnWithoutItsLogAndSaysSo)
{
  REQUIRE_OR_SKIP (works ("mount"));
  become_ordinary_user ();
  ASSERT_TRUE (succeeds (outside ("chmod 500 ~/.c3")));
  const Outcome outcome = inside ("cat .env; exit 3");
  ASSERT_TRUE (succeeds (outside ("chmod 700 ~/.c3")));
  EXPECT_EQ (outcome.status, 3);
  EXPECT_EQ (outcome.out, "");
  EXPECT_TRUE (contains (outcome.err, "hooks inside the run cannot use the audit log"));
  EXPECT_TRUE (contains (outcome.err, "The audit log cannot be written"));
}

TEST_F (SandboxTest, RootWorksInAnotherUsersProjectAndHiddenFilesDoNotLookDeleted)
{
  REQUIRE_OR_SKIP (works ("mount"));
  become_ordinary_user ();
  wrapper.clear ();
  const Outcome outcome = inside ("touch new && ls secrets; cat secrets/prod.key; touch secrets/new");
  EXPECT_TRUE (exists ("new"));
  EXPECT_EQ (outcome.out, getuid () == 0 ? "prod.key\n" : "");
  EXPECT_FALSE (exists ("secrets/new"));
}

TEST_F (SandboxTest, NoneSaysThatItIsNoBoundary)
{
  backend = "none";
  const Outcome outcome = inside ("cat .env", { "--quiet" });
  EXPECT_TRUE (contains (outcome.out, secret));
  EXPECT_TRUE (contains (outcome.err, "no boundary"));
}
}
