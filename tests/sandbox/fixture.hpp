// A project with dummy secrets and a history, and `c3 run` in it.
#pragma once

#include "support/scratch.hpp"

#include <filesystem>
#include <memory>
#include <sys/syscall.h>
#include <thread>
#include <unistd.h>

inline const std::string secret = "C3DUMMY";

template <typename Condition>
bool
eventually (Condition holds)
{
  for (int i = 0; i < 2000 && !holds (); i++)
    std::this_thread::sleep_for (std::chrono::milliseconds (10));
  return holds ();
}

class SandboxTest : public ScratchTest
{
protected:
  void SetUp () override
  {
    // Copying it is quicker than running git for each test.
    static const Scratch original;
    static const int status =
        original.run ({ source_path ("tests/shell/make-tree.sh"), original.top + "/tree" }).status;
    ASSERT_EQ (status, 0);
    remove (home);
    std::filesystem::copy (original.top + "/tree/home", home,
                           std::filesystem::copy_options::recursive
                               | std::filesystem::copy_options::copy_symlinks);
    folder (top + "/tmp");
    env["TMPDIR"] = top + "/tmp";
  }

  bool works (const std::string &name) const
  {
    static const bool has_mounts =
        run ({ "sh", "-c", "bwrap --unshare-all --ro-bind / / --proc /proc true" }).status == 0;
    return name == "mount" ? has_mounts : name == "none" || landlock_abi () > 0;
  }

  static long landlock_abi () { return syscall (SYS_landlock_create_ruleset, nullptr, 0, 1); }

  std::string plan (const std::string &member, const Words &flags = { "--backend", "mount" }) const
  {
    return json_at (c3 (Words{ "plan", "--json" } + flags).out, member);
  }

  // The scratch's owner becomes a user without privileges, who runs a copy of c3.
  void become_ordinary_user ()
  {
    if (getuid () != 0)
      return;
    program = top + "/c3";
    std::filesystem::copy (build_path ("c3"), program);
    std::filesystem::copy (build_path ("c3-proxy"), top);
    ASSERT_EQ (run ({ "chown", "-hR", "54321:54321", top }).status, 0);
    wrapper = { "setpriv", "--reuid=54321", "--regid=54321", "--clear-groups" };
  }

  // Makes the kernel seem to have this Landlock ABI, or this error in its place.
  void pretend_landlock (const std::string &answer)
  {
    const std::string result =
        isdigit (answer[0]) != 0 ? "retval=" + answer + ":when=1..2" : "error=" + answer;
    wrapper = { "strace",
                "-o",
                "/dev/null",
                "-e",
                "trace=landlock_create_ruleset",
                "-e",
                "inject=landlock_create_ruleset:" + result };
    // LeakSanitizer cannot work under a tracer.
    env["ASAN_OPTIONS"] = "detect_leaks=0:exitcode=99";
  }

  Words launcher (const Words &flags = {}) const
  {
    return wrapper + Words{ program, "run", "--backend", backend }
           + Words (backend == "landlock", "--allow-unenforced") + flags + Words{ "--" };
  }

  Outcome inside (const std::string &script, const Words &flags = {}, const std::string &input = "") const
  {
    return run (launcher (flags) + Words{ "sh", "-c", script }, input);
  }

  Outcome outside (const std::string &script) const { return run (wrapper + Words{ "sh", "-c", script }); }

  std::string audit (const Words &flags = {}) const { return c3 (Words{ "audit", "--json" } + flags).out; }

  std::string backend = "mount";
  std::string program = build_path ("c3");
  Words wrapper;
};

// Its parameter is a back end, with "_user" after it for a user who is not root.
class BackendTest : public SandboxTest, public testing::WithParamInterface<std::string>
{
protected:
  void SetUp () override
  {
    SandboxTest::SetUp ();
    backend = GetParam ().substr (0, GetParam ().find ('_'));
    REQUIRE_OR_SKIP (works (backend));
    if (backend != GetParam ())
      become_ordinary_user ();
  }
};

#define FOR_BACKENDS(suite, ...)                                                                             \
  INSTANTIATE_TEST_SUITE_P (, suite, testing::Values (__VA_ARGS__),                                          \
                            [] (const auto &row) { return row.param; })

inline testing::AssertionResult
succeeds (const Outcome &outcome)
{
  return testing::AssertionResult (outcome.status == 0) << outcome.status << ":\n"
                                                        << outcome.out << outcome.err;
}
