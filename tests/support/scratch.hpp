// A scratch home with one project, and c3 run inside it. No test sees the real home or the real bus.
#pragma once

#include "support/process.hpp"

#include <gtest/gtest.h>

#ifdef __SANITIZE_ADDRESS__
constexpr bool is_sanitized = true;
#else
constexpr bool is_sanitized = false;
#endif

// Both are absolute.
std::string build_path (const std::string &relative);
std::string source_path (const std::string &relative);

// Copies and frees a text from a C harness.
std::string take (char *text);
// See c3_harness_json_at().
std::string json_at (const std::string &text, const std::string &path);
// Bytes past ASCII stay as they are, so that invalid UTF-8 reaches c3.
std::string json_quote (const std::string &text);
Words lines_of (const std::string &text);
testing::AssertionResult contains (const std::string &text, const std::string &part);

// Runs scripts/install-clients, and returns their folder. Empty when that fails.
std::string install_clients (const Words &names);

// For what a machine may lack, such as a keyring: a skip on a developer's machine, a failure in CI.
#define REQUIRE_OR_SKIP(condition)                                                                           \
  if (!(condition))                                                                                          \
    {                                                                                                        \
      ASSERT_EQ (getenv ("CI"), nullptr) << "CI needs " #condition;                                          \
      GTEST_SKIP () << "needs " #condition;                                                                  \
    }

class Scratch
{
public:
  Scratch ();
  Scratch (const Scratch &) = delete;
  Scratch &operator= (const Scratch &) = delete;
  ~Scratch ();

  // A name is relative to the project, starts with "~/", or is absolute. Missing folders are made.
  std::string path (const std::string &name) const;
  void write (const std::string &name, const std::string &content = "x\n") const;
  void folder (const std::string &name) const;
  void symlink (const std::string &name, const std::string &target) const;
  void hard_link (const std::string &name, const std::string &existing) const;
  void remove (const std::string &name) const;
  std::string read (const std::string &name) const; // "(missing)" if there is none.
  bool exists (const std::string &name) const;
  Words list (const std::string &name) const; // Sorted.

  // Each runs in `cwd` with `env`, and nothing of the caller's environment.
  Outcome run (const Words &argv, const std::string &input = "") const;
  Outcome c3 (const Words &arguments, const std::string &input = "") const;
  Outcome c3_on_terminal (const Words &arguments, const std::string &typed = "") const;
  static Words c3_argv (Words arguments);

  std::string top;     // Holds the home.
  std::string home;    // top/home
  std::string project; // home/app, which holds .git/HEAD
  std::string cwd;
  Environment env;
};

class ScratchTest : public testing::Test, public Scratch
{
};
