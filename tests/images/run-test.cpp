// What a command finds inside an image.
#include "images/fixture.hpp"
#include "proxy/servers.hpp"

#include <sstream>

// Its parameter says whether the user is root, if the tests are.
class Inside : public ImageTest, public testing::WithParamInterface<std::string>
{
protected:
  Words start_with (const Words &layers)
  {
    Words made = make (layers);
    if (GetParam () == "user" && getuid () == 0)
      {
        std::filesystem::copy (build_path ("c3-unpack"), top);
        become_ordinary_user ();
      }
    return made;
  }
};
FOR_BACKENDS (Inside, "caller", "user");

TEST_P (Inside, ThePolicyHolds)
{
  write ("~/notes", "private\n");
  write ("~/data/file", "granted\n");
  start_with ({ "busybox; file marker here" });
  EXPECT_EQ (shown_by ("cat /marker; pwd; echo x >build/made"), "here\n" + project + "\n");
  EXPECT_EQ (read ("build/made"), "x\n");
  for (const std::string script :
       { "cat .env", "cat services/api/.env", "mv services moved", "echo x >>.git/config", "echo x >/marker",
         "echo x >/bin/new", "mkdir /new", "cat ~/notes", "ls ~/.ssh", "ls ~/.c3/images", "ls /usr/lib" })
    {
      const Outcome outcome = inside ("echo started; " + script, image ());
      EXPECT_TRUE (outcome.status != 0 && outcome.out == "started\n") << script << outcome.out << outcome.err;
    }
  EXPECT_TRUE (contains (shown_by ("cat .env", { "--mask" }), "API_KEY=c3mask"));
  EXPECT_EQ (shown_by ("cat ~/data/file", { "--allow-read", path ("~/data") }), "granted\n");
  EXPECT_EQ (shown_by ("echo x >~/notes && mkdir ~/.cache /tmp/a /var/tmp/a $TMPDIR/a && echo made"),
             "made\n");
  EXPECT_EQ (read ("~/notes"), "private\n");
}

TEST_P (Inside, NoRunWritesTheCache)
{
  const std::string root = "~/.c3/images/" + digits (start_with ({ "busybox; file marker here" })[0]);
  const std::string script =
      "(echo x >" + root
      + "/marker; mkdir ~/.c3/images/new; mv ~/.c3/images ~/.c3/b; mv ~/.c3 ~/b) 2>/dev/null; echo x >>~/log";
  for (const std::string &folder : { home, top })
    {
      backend = "mount";
      EXPECT_TRUE (succeeds (inside (script, image () + Words{ "--write", folder })));
      for (const char *name : { "mount", "broker" })
        {
          backend = name;
          EXPECT_TRUE (succeeds (inside (script, { "--write", folder })));
        }
    }
  EXPECT_EQ (lines_of (read ("~/log")).size (), 6U);
  EXPECT_EQ (read (root + "/marker"), "here\n");
  EXPECT_EQ (list ("~/.c3/images").size (), 1U);
}

TEST_P (Inside, TheSystemIsAsExpected)
{
  env.insert (
      { { "JAVA_HOME", "/usr/lib/jvm/mine" }, { "CC", "mine" }, { "CXX", "mine" }, { "EDITOR", "mine" } });
  start_with ({ "busybox; file etc/passwd app:x:4242:4242::/:/bin/sh", "--env=PATH=/bin", "--env=CC=its",
                "--env=CXX=its", "--env=HOME=/app", "--env=TMPDIR=/app", "--env=*=x", "--env=bare" });
  EXPECT_EQ (shown_by ("echo $PATH $CC $CXX $EDITOR $HOME ${JAVA_HOME-none}; ls $TMPDIR", { "--env", "CXX" }),
             "/bin:/.c3-runtime/bin its mine mine " + home + " none\n");
  EXPECT_EQ (shown_by ("id -u; id -u app; id -un >/dev/null"), outside ("id -u").out + "4242\n");
  for (const std::string file : { "/etc/hosts", "/etc/resolv.conf", "/etc/ssl/certs/ca-certificates.crt" })
    EXPECT_TRUE (!exists (file) || shown_by ("cat " + file) == read (file)) << file;
  EXPECT_EQ (shown_by ("cat /proc/self/comm /dev/null; grep Seccomp: /proc/self/status"),
             "cat\nSeccomp:\t2\n");

  EXPECT_EQ (shown_by ("echo ran", { "--allow-read", "/etc", "--allow-read", "/var" }), "ran\n");

  const Outcome missing = run (launcher (image ()) + Words{ "git" });
  EXPECT_EQ (missing.status, 127);
  EXPECT_TRUE (contains (missing.err, "git: The image has no such command"));
}

TEST_P (Inside, ASymlinkRedirectsNoMount)
{
  const std::string first = project.substr (1, project.find ('/', 1) - 1);
  const std::string rows[] = {
    "link tmp /trap; link var/tmp /trap; link etc/resolv.conf /trap/file; link etc/passwd " + path (".env"),
    "link etc /trap; link proc /trap; link dev trap; link .c3-runtime trap; link " + first + " trap",
    "link " + project.substr (1)
        + " /trap; link etc/ssl /trap; file etc/ld.so.preload /trap/file; file var x",
  };
  for (const std::string &row : rows)
    {
      wrapper.clear ();
      remove (top + "/c3");
      remove (top + "/c3-proxy");
      remove (top + "/c3-unpack");
      start_with ({ "busybox; file trap/file own", row });
      EXPECT_EQ (shown_by ("echo x >/tmp/a; ls -A /trap; cat /trap/file /etc/ld.so.* 2>/dev/null; grep "
                           + secret + " /etc/passwd; pwd -P"),
                 "file\nown\n" + project + "\n")
          << row;
    }
}

using Tools = ImageTest;

TEST_F (Tools, HooksAndSecretsCommandsWork)
{
  make ({ "busybox" });
  write ("call.json",
         R"({"hook_event_name":"PreToolUse","tool_name":"Read","tool_input":{"file_path":".env"}})");
  EXPECT_TRUE (contains (shown_by (program + " hook claude <call.json"), "[c3-access:denied]"));
  EXPECT_TRUE (contains (audit ({ "--verdict", "deny" }), "**/.env*"));
  EXPECT_TRUE (contains (shown_by ("c3 secrets show"), "API_KEY=c3mask"));
}

TEST_F (Tools, NoProgramTakesTheRulesAwayFromHooks)
{
  make ({ "busybox" });
  write ("call.json",
         R"({"hook_event_name":"PreToolUse","tool_name":"Read","tool_input":{"file_path":"later"}})");
  EXPECT_TRUE (contains (shown_by ("echo {} >~/.c3/config.json"), "Read-only file system"));
  write ("~/dotfiles/c3/rules.json", R"({"access":{"deny":["later"]}})");
  ASSERT_TRUE (succeeds (outside ("ln -s ../dotfiles/c3/rules.json ~/.c3/config.json")));
  for (const std::string &change : Words{ "mv ~/.c3 ~/b", "rm ~/.c3/config.json", "mv ~/dotfiles ~/b",
                                          "mv ~/dotfiles/c3 ~/dotfiles/b", "mv " + top + " " + top + "b" })
    EXPECT_TRUE (contains (shown_by (change + " || c3 hook claude <call.json"), "[c3-access:denied]"))
        << change;
}

TEST_F (Tools, C3CanStartItselfAgainInside)
{
  make ({ "busybox" });
  EXPECT_TRUE (
      contains (shown_by ("c3 run --backend broker --mask -- cat .env", { "--mask" }), "API_KEY=c3mask"));
}

TEST_F (Tools, AHookThatIsInstalledInsideNamesTheRealProgram)
{
  make ({ "busybox" });
  remove (".claude/settings.json");
  shown_by ("c3 hook install claude --project");
  EXPECT_TRUE (contains (read (".claude/settings.json"), program + " hook claude"));
}

TEST_F (Tools, TheCacheIsInTierZeroAndItsLinksProtectNothing)
{
  const std::string root = "~/.c3/images/" + digits (make ({ "busybox; link own " + path ("build") })[0]);
  ASSERT_EQ (shown_by ("echo ran"), "ran\n");
  for (const std::string &name : Words{ "~/.c3/images/new", root + "/bin/busybox" })
    EXPECT_TRUE (
        contains (c3 ({ "access", "check", "--op", "write", name }).out, "~/.c3/images/** (builtin"));
  EXPECT_EQ (c3 ({ "access", "check", "--op", "write", "build/made" }).status, 0);
}

TEST_F (Tools, AnApprovedCommandKeepsTheRunsImage)
{
  make ({ "busybox; file marker first" });
  Process shell (launcher (image (":a")) + Words{ "sh" }, cwd, env);
  const std::string command =
      "c3 secrets run -- sh -c 'cat /marker; echo $API_KEY >build/got'; echo status $? ";
  shell.send (command + "one\n");
  ASSERT_TRUE (shell.wait_for ("status 125 one")) << shell.seen.err;
  const std::string id = json_at (c3 ({ "requests", "list", "--json" }).out, "requests.0.id");
  ASSERT_TRUE (succeeds (c3_on_terminal ({ "requests", "approve", id })));
  shell.send (command + "two\n");
  ASSERT_TRUE (shell.wait_for ("first\nstatus 0 two")) << shell.seen.out << shell.seen.err;
  EXPECT_EQ (read ("build/got"), secret + "-api-key\n");

  make ({ "busybox; file marker second" });
  shell.send (command + "three\n");
  EXPECT_TRUE (shell.wait_for ("status 125 three")) << shell.seen.out;
  EXPECT_TRUE (shell.wait_for ("not the one that you pinned"));
}

TEST_F (Tools, SecretsCommandsWorkInAnIndexThatOnlyItsDigestNames)
{
  make ({ "file x" }, "other");
  const std::string index = make ({ "busybox", "--for=mips", "--for=own" })[0];
  EXPECT_TRUE (contains (inside ("c3 secrets show", image ("@" + index)).out, "API_KEY=c3mask"));
}

TEST_F (Tools, TheStateFolderMayBeASymlink)
{
  make ({ "busybox; file etc/passwd app:x:4242:4242::/:/bin/sh" });
  ASSERT_TRUE (succeeds (outside ("mkdir -p ~/.c3 && mv ~/.c3 ~/state && ln -s state ~/.c3")));
  EXPECT_TRUE (contains (shown_by ("id -u app"), "4242\n"));
  EXPECT_TRUE (contains (plan ("gaps", image ()), "~/.c3 is a symlink"));
}

TEST_F (Tools, TheProxyPutsInABoundSecret)
{
  make ({ "busybox" });
  const auto servers = launch_servers (*this, top, "IP:127.0.0.1");
  ASSERT_TRUE (servers->wait_for ("ready")) << servers->seen.err;
  std::string port;
  std::istringstream (servers->seen.out) >> port >> port >> port;
  const std::string host = "127.0.0.1:" + port;
  const std::string fetch =
      ". ./.env; wget -q -O /dev/null --header \"X-Key: $API_KEY\" http://" + host + "/";

  EXPECT_TRUE (contains (shown_by (fetch, { "--mask", "--no-network" }), "can't connect"));
  EXPECT_TRUE (contains (shown_by (fetch, { "--mask", "--host", "127.0.0.1:1" }), "403"));
  EXPECT_EQ (shown_by (fetch, { "--host", host, "--secret", "API_KEY@" + host }), "");
  EXPECT_TRUE (contains (read (top + "/plain.log"), secret + "-api-key"));
}
