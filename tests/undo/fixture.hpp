// Sessions that change the project, under hooks and in a run.
#pragma once

#include "sandbox/fixture.hpp"

#include <fstream>
#include <random>
#include <sstream>

class UndoTest : public SandboxTest
{
protected:
  void SetUp () override
  {
    SandboxTest::SetUp ();
    backend = "broker";
    REQUIRE_OR_SKIP (works (backend));
  }

  std::string payload (const std::string &event, const std::string &command) const
  {
    return R"({"tool_name":"Bash","tool_use_id":"1","hook_event_name":")" + event + R"(","session_id":)"
           + json_quote (session) + R"(,"cwd":)" + json_quote (project) + R"(,"tool_input":{"command":)"
           + json_quote (command) + "}}";
  }

  Outcome hook (const std::string &event, const std::string &command) const
  {
    return c3 ({ "hook", "claude" }, payload (event, command));
  }

  // As a client runs a command. Returns what the hook before it has said.
  std::string agent (const std::string &command) const
  {
    const Outcome before = hook ("PreToolUse", command);
    EXPECT_TRUE (succeeds (before));
    EXPECT_TRUE (succeeds (outside (command)));
    hook ("PostToolUse", command);
    return before.out + before.err;
  }

  Outcome undo (const Words &arguments = {}) const
  {
    return run (wrapper + Words{ program, "undo", "--yes" } + arguments);
  }

  // Such as "created a; deleted b; ".
  std::string changes (const Words &flags = {}) const
  {
    const std::string json = c3 (Words{ "changes", "--json" } + flags).out;
    std::string all;
    for (int i = 0;; i++)
      {
        const std::string at = "changes." + std::to_string (i);
        const std::string file = json_at (json, at + ".path");
        if (file.rfind (project + "/", 0) != 0)
          return all;
        all += json_at (json, at + ".change") + " " + file.substr (project.size () + 1) + "; ";
      }
  }

  // Each name with its type, its mode, and its content or target.
  std::map<std::string, std::string> tree () const
  {
    namespace fs = std::filesystem;
    std::map<std::string, std::string> all;
    for (fs::recursive_directory_iterator at (project), end; at != end; ++at)
      {
        const std::string name = at->path ().lexically_relative (project);
        const fs::file_status status = at->symlink_status ();
        if (name == ".git" || name == ".c3")
          at.disable_recursion_pending ();
        else
          all[name] = std::to_string ((int) status.type ()) + " "
                      + std::to_string ((int) status.permissions ()) + " "
                      + (at->is_symlink ()        ? fs::read_symlink (*at).string ()
                         : at->is_regular_file () ? read (name)
                                                  : "");
      }
    return all;
  }

  // The file of the only session, by its suffix.
  std::string stored (const std::string &suffix) const
  {
    for (const auto &name : list (store))
      if (contains (name, suffix))
        return store + name;
    return store + "none";
  }

  std::string whole_store () const
  {
    std::string all;
    for (const auto &name : exists (store) ? list (store) : Words{})
      all += read (store + name);
    return all;
  }

  static std::string noise (size_t size, unsigned seed = 1)
  {
    std::mt19937 random (seed);
    std::string text (size, '\0');
    for (char &byte : text)
      byte = (char) random ();
    return text;
  }

  const std::string store = "~/.c3/undo/sessions/";
  std::string session = "one";
};
