// What the keyring must hold for a builtin to be off, and every way in which it can fail to.
#include "keyring/fixture.hpp"

#include <ctime>
#include <filesystem>

class SecondKey : public KeyringTest
{
protected:
  // Writes an item as c3 would, with some attributes changed.
  void plant (const Environment &changes, const std::string &collection = "default")
  {
    Environment attributes = {
      { "xdg:schema", "c3.Attestation.1" },
      { "config", path (global_config) },
      { "glob", env_glob },
      { "path", "all" },
      { "mode", "allow" },
      { "made_at", "0" },
      { "expires_at", "0" },
    };
    for (const auto &[name, value] : changes)
      attributes[name] = value;
    Words argv = { "secret-tool", "store", "--label=test", "--collection=" + collection };
    for (const auto &[name, value] : attributes)
      argv.insert (argv.end (), { name, value });
    const Outcome stored = run (argv, "attested");
    ASSERT_EQ (stored.status, 0) << stored.err;
  }

  // The helper's starts, each with its environment.
  Words traced_starts (const Words &arguments)
  {
    Words argv = { "env",
                   "ASAN_OPTIONS=detect_leaks=0",
                   "strace",
                   "-fqv",
                   "-s999",
                   "-etrace=execve",
                   "-o",
                   top + "/trace",
                   build_path ("c3") };
    argv.insert (argv.end (), arguments.begin (), arguments.end ());
    EXPECT_TRUE (contains (run (argv).out, arguments.back ()));
    Words starts;
    for (const auto &line : lines_of (read (top + "/trace")))
      if (contains (line, "/c3-keyring\""))
        starts.push_back (line);
    return starts;
  }

  Outcome hook_reads_env ()
  {
    return c3 ({ "hook", "claude" }, R"({"hook_event_name": "PreToolUse", "session_id": "s", "cwd": )"
                                         + json_quote (cwd)
                                         + R"(, "tool_name": "Read", "tool_input": {"file_path": ".env"}})");
  }

  void expect_on_because (const std::string &cause)
  {
    const Outcome outcome = hook_reads_env ();
    EXPECT_TRUE (contains (outcome.out + outcome.err, "[c3-access:denied]"));
    EXPECT_TRUE (contains (outcome.out + outcome.err, cause));
  }
};

TEST_F (SecondKey, WithBothAHookAllowsAndLogsTheUse)
{
  disable ({ env_glob });
  const Outcome outcome = hook_reads_env ();
  EXPECT_EQ (outcome.status, 0);
  EXPECT_EQ (outcome.out + outcome.err, "");
  EXPECT_EQ (json_at (audit ().back (), "path"), path (".env"));
  EXPECT_EQ (json_at (audit ().back (), "detail"), "builtin switched off");
}

TEST_F (SecondKey, TheConfigAloneIsInert)
{
  write (global_config, lists_env_as_off);
  expect_on_because ("holds no attestation");
  EXPECT_EQ (switches ("0.attestation"), "missing");
  EXPECT_TRUE (contains (builtin ({ "list" }).out, "holds no attestation"));
}

TEST_F (SecondKey, TheAttestationAloneIsInert)
{
  disable ({ env_glob });
  remove (global_config);
  EXPECT_EQ (verdict (".env"), "deny");
  EXPECT_EQ (switches ("0.in_config"), "false");
  EXPECT_TRUE (contains (builtin ({ "list" }).out, "the config does not list it"));
}

TEST_F (SecondKey, AnOldConfigCannotBeReplayedAfterEnable)
{
  disable ({ env_glob });
  disable ({ env_glob, "--only", ".env" });
  const std::string old = read (global_config);
  ASSERT_EQ (builtin ({ "enable", env_glob }).status, 0);
  write (global_config, old);
  expect_on_because ("holds no attestation");
}

TEST_F (SecondKey, AnExpiryReplacesALastingSwitchAndEndsIt)
{
  disable ({ env_glob });
  const time_t before = time (nullptr);
  disable ({ env_glob, "--for", "1h" });
  EXPECT_EQ (verdict (".env"), "allow");
  EXPECT_GE (std::stoll (switches ("0.expires_at")), before + 3600);
  EXPECT_LE (std::stoll (switches ("0.expires_at")), time (nullptr) + 3600);

  disable ({ env_glob, "--for", "1s" });
  sleep (1);
  expect_on_because ("expired");
  EXPECT_EQ (switches ("0.attestation"), "expired");
}

TEST_F (SecondKey, OnlyTheMatchingAttestationCounts)
{
  const std::string tomorrow = std::to_string (time (nullptr) + 86400);
  const struct
  {
    const char *why;
    Environment changes;
  } cases[] = {
    { "another glob's", { { "glob", "**/.git/**" } } },
    { "another config's", { { "config", top + "/other/.c3/config.json" } } },
    { "another mode's", { { "mode", "confirm" } } },
    { "one path's", { { "path", path (".env") } } },
    { "another format's", { { "xdg:schema", "c3.Attestation.2" } } },
    { "an expiry that is no time", { { "expires_at", "soon" } } },
    { "the clock was set back", { { "made_at", tomorrow }, { "expires_at", tomorrow } } },
  };
  write (global_config, lists_env_as_off);
  for (const auto &c : cases)
    {
      plant (c.changes);
      EXPECT_EQ (verdict (".env"), "deny") << c.why;
    }
  plant ({}, "session");
  EXPECT_EQ (verdict (".env"), "deny") << "outside the default collection";

  // Which also shows what SECURITY.md says: any program of the user can write the keyring.
  plant ({});
  EXPECT_EQ (verdict (".env"), "allow");
}

TEST_F (SecondKey, EachHomeHasItsOwnWhateverItsName)
{
  env["HOME"] = top + "/caf\xe9";
  folder (env["HOME"]);
  disable ({ env_glob });
  EXPECT_EQ (verdict (".env"), "allow");

  env["HOME"] = home;
  write (global_config, lists_env_as_off);
  expect_on_because ("holds no attestation");
}

TEST_F (SecondKey, AnExceptionCannotBeMovedOrWidenedInTheConfig)
{
  disable ({ env_glob, "--only", ".env.test" });
  write (global_config, R"({"exceptions": [{"glob": "**/.env*", "path": )" + json_quote (project) + "}]}");
  expect_on_because ("holds no attestation");
}

TEST_F (SecondKey, LockedMeansOnAndNobodyIsPrompted)
{
  disable ({ env_glob });
  keyring->lock ();
  Process monitor ({ "dbus-monitor", "--session" }, cwd, env);
  ASSERT_TRUE (monitor.wait_for ("NameLost"));
  expect_on_because ("The keyring is locked");
  run ({ "dbus-send", "--session", "/", "test.Marker.Done" });
  ASSERT_TRUE (monitor.wait_for ("member=Done"));
  EXPECT_TRUE (contains (monitor.seen.out, "org.freedesktop.Secret"));
  EXPECT_FALSE (contains (monitor.seen.out, "member=Unlock"));
  EXPECT_FALSE (contains (monitor.seen.out, "member=Prompt"));

  EXPECT_TRUE (
      contains (keyring->disable ({ "**/.git/**" }).out, "Nothing was changed. The keyring is locked"));

  const Outcome enabled = builtin ({ "enable", env_glob });
  EXPECT_EQ (enabled.status, 2);
  EXPECT_TRUE (contains (enabled.err, "could not delete"));
  EXPECT_FALSE (contains (read (global_config), ".env"));
}

TEST_F (SecondKey, AbsentMeansOn)
{
  disable ({ env_glob });
  keyring->stop ();
  for (const auto &address :
       { keyring->address, "unix:path=" + top + "/no-bus", std::string ("autolaunch:") })
    {
      env["DBUS_SESSION_BUS_ADDRESS"] = address;
      expect_on_because ("No keyring can be reached. Over SSH");
    }
  EXPECT_EQ (json_at (builtin ({ "list", "--json" }).out, "keyring"), "absent");
  EXPECT_EQ (keyring->disable ({ "**/.git/**" }).status, 2);
  EXPECT_EQ (builtin ({ "enable", env_glob }).status, 0);
  EXPECT_EQ (switches ("#"), "0");
}

TEST_F (SecondKey, HungMeansOn)
{
  disable ({ env_glob });
  keyring->hang ();
  expect_on_because ("did not answer in time");
}

TEST_F (SecondKey, AMissingHelperMeansOnAndIsNotSoughtOnThePath)
{
  disable ({ env_glob });
  std::filesystem::copy_file (build_path ("c3"), top + "/c3");
  env["PATH"] = build_path ("");
  const Outcome outcome = run ({ top + "/c3", "access", "check", "--json", ".env" });
  EXPECT_EQ (outcome.status, 1);
  EXPECT_TRUE (contains (outcome.out, "c3-keyring is installed beside c3"));
}

TEST_F (SecondKey, TheHelperStartsOnceOnlyWhenItDecidesAndInheritsNoVariable)
{
  EXPECT_EQ (traced_starts ({ "access", "check", ".env" }).size (), 0U);
  disable ({ env_glob });
  write (".c3/config.json", R"({"access": {"deny": [".env.live"]}})");
  EXPECT_EQ (traced_starts ({ "access", "check", "README.md", ".git/HEAD", ".env.live" }).size (), 0U);

  env["SECRET_BACKEND"] = "file";
  env["SECRET_SERVICE_BUS_NAME"] = "org.example.Other";
  env["GIO_EXTRA_MODULES"] = top;
  env["G_MESSAGES_DEBUG"] = "all";
  env["DBUS_SESSION_BUS_ADDRESS"] = "autolaunch:;" + keyring->address;
  const Words starts = traced_starts ({ "access", "check", ".env", ".env.a", "b/.env" });
  ASSERT_EQ (starts.size (), 1U);
  EXPECT_TRUE (
      contains (starts[0], "[\"DBUS_SESSION_BUS_ADDRESS=" + keyring->address + "\", \"GIO_USE_VFS=local\"]"));
  EXPECT_EQ (c3 ({ "access", "check", ".env" }).status, 0);
}

TEST_F (SecondKey, TheHelperStoresNothingWithoutATerminal)
{
  write (global_config, lists_env_as_off);
  const Outcome outcome = run ({ build_path ("c3-keyring"), "store", "config=" + path (global_config),
                                 "glob=" + env_glob, "path=all", "mode=allow", "made_at=0", "expires_at=0" });
  EXPECT_EQ (json_at (outcome.out, "state"), "failed");
  EXPECT_EQ (outcome.status, 0) << outcome.err;
  EXPECT_EQ (verdict (".env"), "deny");
}

// Both run in a mount namespace, where the machine's own folder is out of sight.
class InNamespace : public KeyringTest
{
protected:
  Outcome run_inside (const std::string &setup, const Words &arguments)
  {
    Words argv = { "unshare", "--map-current-user",    "--keep-caps", "--mount",        "sh",
                   "-ec",     setup + "; exec \"$@\"", "sh",          build_path ("c3") };
    argv.insert (argv.end (), arguments.begin (), arguments.end ());
    return run (argv);
  }
};

TEST_F (InNamespace, WithNoAddressTheUsersOwnBusIsTried)
{
  REQUIRE_OR_SKIP (run_inside ("mount -t tmpfs none /run", { "--version" }).status == 0);
  disable ({ env_glob });
  env.erase ("DBUS_SESSION_BUS_ADDRESS");
  env["BUS"] = keyring->socket;
  const std::string setup = "mount -t tmpfs none /run; mkdir -p /run/user/$(id -u)";
  EXPECT_EQ (run_inside (setup, { "access", "check", ".env" }).status, 1);
  EXPECT_EQ (
      run_inside (setup + "; ln -s \"$BUS\" /run/user/$(id -u)/bus", { "access", "check", ".env" }).status,
      0);
}

TEST_F (InNamespace, TheSystemScopePinsABuiltinOn)
{
  REQUIRE_OR_SKIP (run_inside ("mount -t tmpfs none /etc", { "--version" }).status == 0);
  disable ({ env_glob });
  disable ({ env_glob, "--only", ".env" });
  env["PIN"] = R"({"access": {"builtin_mode": {".env*": "deny"}}})";
  const std::string setup = "mount -t tmpfs none /etc; mkdir /etc/c3; echo \"$PIN\" >/etc/c3/config.json";
  EXPECT_EQ (run_inside (setup, { "access", "check", ".env" }).status, 1);
  EXPECT_TRUE (contains (run_inside (setup, { "access", "builtin", "list" }).out, "pins the builtin on"));
  EXPECT_TRUE (contains (run_inside (setup, { "access", "builtin", "disable", env_glob }).err, "pins"));
}
