#include "support/scratch.hpp"

#include "support/json.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <sys/stat.h>
#include <unistd.h>

namespace fs = std::filesystem;

std::string
build_path (const std::string &relative)
{
  return fs::read_symlink ("/proc/self/exe").parent_path ().parent_path () / relative;
}

std::string
source_path (const std::string &relative)
{
  return fs::path (C3_SOURCE_FOLDER) / relative;
}

std::string
take (char *text)
{
  std::string result = text;
  free (text);
  return result;
}

std::string
json_at (const std::string &text, const std::string &path)
{
  return take (c3_harness_json_at (text.c_str (), path.c_str ()));
}

std::string
json_quote (const std::string &text)
{
  std::string result = "\"";
  for (const char c : text)
    {
      char escape[8];
      snprintf (escape, sizeof escape, "\\u%04x", c & 0xff);
      result += (c & 0xff) < ' ' || c == '"' || c == '\\' ? std::string (escape) : std::string (1, c);
    }
  return result + "\"";
}

Words
lines_of (const std::string &text)
{
  Words lines;
  std::istringstream stream (text);
  for (std::string line; std::getline (stream, line);)
    lines.push_back (line);
  return lines;
}

testing::AssertionResult
contains (const std::string &text, const std::string &part)
{
  testing::AssertionResult result (text.find (part) != std::string::npos);
  return result << "looked for \"" << part << "\" in:\n" << text.substr (0, 4000);
}

std::string
install_clients (const Words &names)
{
  // The caller's environment tells npm where its registry is.
  Environment inherited;
  for (char **pair = environ; *pair != nullptr; pair++)
    {
      const std::string text = *pair;
      inherited[text.substr (0, text.find ('='))] = text.substr (text.find ('=') + 1);
    }
  Words argv = names;
  argv.insert (argv.begin (), source_path ("scripts/install-clients"));
  const Outcome outcome = Process (argv, "/", inherited).finish (400);
  std::cerr << outcome.err;
  return outcome.status == 0 ? lines_of (outcome.out).back () : "";
}

Scratch::Scratch ()
{
  umask (022); // Whatever the caller has: some tests hand their files to another user.
  std::string pattern = fs::temp_directory_path () / "c3-test-XXXXXX";
  if (mkdtemp (pattern.data ()) == nullptr)
    throw std::runtime_error ("cannot make " + pattern);
  top = fs::canonical (pattern);
  home = top + "/home";
  cwd = project = home + "/app";
  write (".git/HEAD", "ref: refs/heads/main\n");
  env = {
    { "HOME", home },
    { "PATH", "/usr/local/bin:/usr/bin:/bin" },
    { "LC_ALL", "C.UTF-8" },
    // Named, because with no address c3 would try the user's real bus.
    { "DBUS_SESSION_BUS_ADDRESS", "unix:path=" + top + "/no-bus" },
    { "GIT_CONFIG_NOSYSTEM", "1" },
    { "G_DEBUG", "fatal-criticals" },
    { "G_SLICE", "always-malloc" },
    // A sanitizer's usual status, 1, would pass for a refusal.
    { "ASAN_OPTIONS", "exitcode=99" },
    { "UBSAN_OPTIONS", "halt_on_error=1:exitcode=99" },
  };
}

Scratch::~Scratch ()
{
  std::error_code ignored;
  // A killed run leaves its TMPDIR to the next run in the same home, and there will be none.
  for (const auto &entry : fs::directory_iterator (home + "/.c3/run", ignored))
    if (entry.path ().extension () == ".sock")
      fs::remove_all ("/tmp/c3-" + entry.path ().stem ().string (), ignored);
  fs::remove_all (top, ignored);
}

std::string
Scratch::path (const std::string &name) const
{
  return name.rfind ("~/", 0) == 0 ? home + name.substr (1) : std::string (fs::path (project) / name);
}

static fs::path
with_parents (const fs::path &path)
{
  fs::create_directories (path.parent_path ());
  return path;
}

void
Scratch::write (const std::string &name, const std::string &content) const
{
  std::ofstream file (with_parents (path (name)), std::ios::binary);
  if (!(file << content << std::flush))
    throw std::runtime_error ("cannot write " + name);
}

void
Scratch::folder (const std::string &name) const
{
  fs::create_directories (path (name));
}

void
Scratch::symlink (const std::string &name, const std::string &target) const
{
  fs::create_symlink (target, with_parents (path (name)));
}

void
Scratch::hard_link (const std::string &name, const std::string &existing) const
{
  fs::create_hard_link (path (existing), with_parents (path (name)));
}

void
Scratch::remove (const std::string &name) const
{
  fs::remove_all (path (name));
}

std::string
Scratch::read (const std::string &name) const
{
  std::ifstream file (path (name), std::ios::binary);
  std::ostringstream content;
  content << file.rdbuf ();
  return file.is_open () ? content.str () : "(missing)";
}

bool
Scratch::exists (const std::string &name) const
{
  return fs::exists (fs::symlink_status (path (name)));
}

Words
Scratch::list (const std::string &name) const
{
  Words names;
  std::error_code ignored;
  for (const auto &entry : fs::directory_iterator (path (name), ignored))
    names.push_back (entry.path ().filename ());
  std::sort (names.begin (), names.end ());
  return names;
}

Outcome
Scratch::run (const Words &argv, const std::string &input) const
{
  Process process (argv, cwd, env);
  process.send (input);
  return process.finish ();
}

Words
Scratch::c3_argv (Words arguments)
{
  arguments.insert (arguments.begin (), build_path ("c3"));
  return arguments;
}

Outcome
Scratch::c3 (const Words &arguments, const std::string &input) const
{
  return run (c3_argv (arguments), input);
}

Outcome
Scratch::c3_on_terminal (const Words &arguments, const std::string &typed) const
{
  Process process (c3_argv (arguments), cwd, env, Attach::terminal);
  process.send (typed);
  return process.finish ();
}
