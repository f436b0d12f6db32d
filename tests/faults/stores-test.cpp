// Fails each call that touches one store. Access must never widen, and what is stored must be whole.
#include "faults/fixture.hpp"
#include "support/keyring.hpp"

namespace
{
const std::string global_config = "~/.c3/config.json";
const std::string their_config = R"({"theirs": "kept"})";

using StoreFaults = EachCallFails;

TEST_F (StoreFaults, ARunsCommitNeverCountsAsOneFromOutside)
{
  REQUIRE_OR_SKIP (works (backend));
  const std::string store = "~/.c3/provenance-1/";
  const std::string id =
      outside ("git -c user.name=A -c user.email=a@a.test commit-tree -m a HEAD^{tree}").out.substr (0, 40);
  int n_made = 0;
  fail_each ("/provenance-1", 15, [&] (const Words &tracer) {
    remove (store);
    remove (".git/refs/heads/new");
    expect_orderly (run (tracer + launcher () + Words{ "git", "update-ref", "refs/heads/new", id }));
    if (!exists (".git/refs/heads/new"))
      return;
    n_made++;
    ASSERT_TRUE (succeeds (inside ("true")));
    const std::string notes = read (store + list (store).at (0));
    EXPECT_FALSE (contains (notes, "o" + id));
    EXPECT_TRUE (contains (notes, "r" + id));
  });
  EXPECT_GT (n_made, 0);
}

TEST_F (StoreFaults, ARunTakesItsOwnFilesFromTmpAndNoOthers)
{
  REQUIRE_OR_SKIP (works (backend));
  const std::string stem = "/tmp" + top.substr (top.rfind ('/'));
  const std::string script = "echo >" + stem + "-own; echo >" + stem + "-theirs; echo began";
  write (stem + "-theirs", "kept");
  fail_each (R"(\.made|-own")", 4, [&] (const Words &tracer) {
    const Outcome outcome = run (tracer + launcher () + Words{ "sh", "-c", script });
    EXPECT_EQ (outcome.out, "began\n");
    expect_orderly (outcome);
    EXPECT_EQ (read (stem + "-theirs"), "kept");
    // It can stay only where the failed call was about that very file.
    EXPECT_TRUE (!exists (stem + "-own") || has_hit ("-own"));
    remove (stem + "-own");
  });
  remove (stem + "-theirs");
}

class ImageFaults : public EachCallFails
{
protected:
  // Returns the digests of the image, of its manifest, and of each layer.
  Words make_image () const
  {
    return lines_of (run ({ source_path ("tests/images/make-image.py"), top + "/layout", "a",
                            "file a/gone; file b/gone; file c old; file etc/ld.so.preload",
                            "file a/.wh.gone; file b/.wh..wh..opq; file c new; link d c; hard e c" })
                         .out);
  }

  void expect_whole (const std::string &root) const
  {
    EXPECT_EQ (read (root + "/d") + read (root + "/e"), "new\nnew\n");
    EXPECT_EQ (list (root + "/a") + list (root + "/b"), Words{});
    EXPECT_FALSE (exists (root + "/etc/ld.so.preload"));
  }

  static std::string digits (const std::string &digest) { return digest.substr (digest.find (':') + 1); }
};

TEST_F (ImageFaults, WhatIsInTheCacheIsWhole)
{
  backend = "mount";
  REQUIRE_OR_SKIP (works (backend));
  const std::string root = "~/.c3/images/" + digits (make_image ().at (0));
  int n_cached = 0;
  fail_each ("^(mkdir|flock|write|syncfs|rename|openat.*O_CREAT).*/images", 8, [&] (const Words &tracer) {
    remove ("~/.c3/images");
    const Outcome outcome =
        run (tracer + launcher ({ "--image", "oci:" + top + "/layout" }) + Words{ "/missing" });
    EXPECT_EQ (outcome.status, exists (root) ? 127 : 125) << outcome.err;
    EXPECT_NE (outcome.err, "");
    if (exists (root) && ++n_cached > 0)
      expect_whole (root);
  });
  EXPECT_GT (n_cached, 0);
}

TEST_F (ImageFaults, TheUnpackerSucceedsOnlyWithTheWholeTree)
{
  const Words digests = make_image ();
  const std::string root = top + "/rootfs";
  const std::string blobs = top + "/layout/blobs/sha256/";
  int n_whole = 0;
  fail_each (R"(/blobs/|/rootfs/[ab]>|"[ab]"|gone|preload|^(symlink|linkat|write|ftruncate)|"etc")", 30,
             [&] (const Words &tracer) {
               remove (root);
               folder (root);
               const Outcome outcome =
                   run (tracer
                        + Words{ build_path ("c3-unpack"), root, blobs + digits (digests.at (2)),
                                 blobs + digits (digests.at (3)) });
               expect_orderly (outcome);
               if (outcome.status == 0 && ++n_whole > 0)
                 expect_whole (root);
             });
  EXPECT_GT (n_whole, 0);
}

TEST_F (StoreFaults, SetLosesNoSecretAndLeavesNoneOpen)
{
  const std::string before = read (".env");
  const Words names = list (".");
  fail_each (R"(/\.env|^(flock|fsync|rename))", 4, [&] (const Words &tracer) {
    write (".env", before);
    const Outcome outcome = run (tracer + c3_argv ({ "secrets", "set", "A=1" }));
    expect_orderly (outcome);
    EXPECT_EQ (read (".env"), outcome.status == 0 ? before + "A=1\n" : before) << outcome.err;
    EXPECT_FALSE (contains (outcome.out + outcome.err, secret));
    EXPECT_EQ (list ("."), names);
  });
}

TEST_F (StoreFaults, AGrantIsSavedOnlyWithARecord)
{
  REQUIRE_OR_SKIP (works (backend));
  folder ("~/data");
  int n_saved = 0;
  fail_each ("^(flock|write|fsync|rename).*/home/.c3", 7, [&] (const Words &tracer) {
    remove ("~/.c3/audit");
    write (global_config, their_config);
    Process process (tracer + launcher () + Words{ "sh", "-c", "echo >~/data/a; true" }, cwd, env,
                     Attach::terminal);
    if (process.wait_for ("[y/N]"))
      process.send ("y\n");
    const Outcome outcome = process.finish ();
    expect_orderly (outcome);
    const bool is_saved = contains (read (global_config), path ("~/data"));
    n_saved += is_saved ? 1 : 0;
    EXPECT_EQ (json_at (read (global_config), "theirs"), "kept");
    EXPECT_TRUE (is_saved || !contains (outcome.out, "Saved --write")) << outcome.out;
    EXPECT_TRUE (!is_saved || contains (audit (), R"("op":"grant")"));
  });
  EXPECT_GT (n_saved, 0);
}

TEST_F (StoreFaults, ABindingIsInForceOnlyWithARecordAndUntilItIsUnbound)
{
  REQUIRE_OR_SKIP (Keyring::is_installed ());
  const Keyring keyring (*this);
  const Words bind = c3_argv ({ "secrets", "bind", "API_KEY", "--host", "a.test" });
  const Words unbind = c3_argv ({ "secrets", "unbind", "API_KEY" });
  // Returns whether the binding is in force after it.
  const auto type = [&] (const Words &argv, Outcome &outcome) {
    Process process (argv, cwd, env, Attach::terminal);
    process.send ("a.test\n");
    expect_orderly (outcome = process.finish ());
    EXPECT_EQ (json_at (read (global_config), "theirs"), "kept");
    return json_at (c3 ({ "secrets", "bindings", "--json" }).out, "bindings.0.in_force") == "true";
  };
  write (global_config, their_config);
  Outcome outcome;
  fail_each (R"(^(write.*/home/.c3|fsync|rename|clone))", 6, [&] (const Words &tracer) {
    run (unbind);
    remove ("~/.c3/audit");
    const bool is_in_force = type (tracer + bind, outcome);
    EXPECT_EQ (is_in_force, outcome.status == 0) << outcome.out;
    EXPECT_TRUE (!is_in_force || contains (audit (), R"("op":"bind")"));
  });
  // One fault cannot keep both keys.
  fail_each ("^(fsync|rename|clone)", 3, [&] (const Words &tracer) {
    ASSERT_TRUE (type (bind, outcome));
    EXPECT_FALSE (type (tracer + unbind, outcome) && outcome.status == 0) << outcome.out;
  });
}

class WatcherFaults : public EachCallFails
{
protected:
  // A hook asks about a write, and a watcher gets `key`, each behind its own words. Returns the hook's
  // status.
  int ask (const Words &before_hook, const Words &before_watcher, const std::string &key) const
  {
    remove ("~/.c3/requests");
    remove ("~/.c3/audit");
    write (".c3/config.json", R"({"access": {"confirm": ["deploy/**"]}, "locks": {"enabled": false}})");
    write (
        "payload",
        R"({"directory": )" + json_quote (cwd)
            + R"(, "input": {"tool": "write", "sessionID": "one"}, "output": {"args": {"filePath": "deploy/a"}}})");
    // The hook shares the watcher's terminal, so that the end of either shows there.
    const std::string script =
        R"((until [ -e go ]; do sleep 0.01; done; $HOOK <payload; echo $? >status; echo "Ended [s]kip:") & "$@"; echo "Watching no more"; wait)";
    remove ("go");
    remove ("status");
    Environment own = env;
    for (const std::string &word : before_hook + c3_argv ({ "hook", "opencode", "wait" }))
      own["HOOK"] += word + " ";
    Process terminal (Words{ "sh", "-c", script, "sh" } + before_watcher + c3_argv ({ "requests", "watch" }),
                      cwd, own, Attach::terminal);
    EXPECT_TRUE (terminal.wait_for ("Watching"));
    write ("go");
    EXPECT_TRUE (terminal.wait_for ("[s]kip:"));
    terminal.send (key + "\n");
    EXPECT_TRUE (terminal.wait_for ("Ended")) << terminal.seen.out;
    return std::stoi (read ("status"));
  }
};

TEST_F (WatcherFaults, ANoIsNeverAYes)
{
  fail_each ("^(socket|connect|sendto|shutdown|poll|rename|read.*(socket:|requests.json))", 6,
             [&] (const Words &tracer) { EXPECT_EQ (ask (tracer, {}, "n"), 2); });
}

TEST_F (WatcherFaults, AYesCountsOnlyWithARecord)
{
  int n_passed = 0;
  fail_each ("^(accept|bind|listen|setsockopt|fsync|rename|write.*/home/.c3)", 7, [&] (const Words &tracer) {
    const int status = ask ({}, tracer, "y");
    n_passed += status == 0 ? 1 : 0;
    EXPECT_TRUE (status == 2 || (status == 0 && contains (audit (), R"("op":"approve")"))) << status;
  });
  EXPECT_GT (n_passed, 0);
}
}
