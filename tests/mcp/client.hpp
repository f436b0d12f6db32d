// A client of `c3 mcp`, and a web server for it to fetch from.
#pragma once

#include "support/scratch.hpp"

// Arguments by name. A value is a string unless its name ends in "=", which makes it JSON.
using Arguments = std::vector<std::pair<std::string, std::string>>;

std::string request_line (const std::string &id, const std::string &method, const std::string &params = "{}");
std::string call_line (const std::string &id, const std::string &tool, const Arguments &arguments);

struct Result
{
  explicit Result (const std::string &reply);

  std::string json;
  std::string text;  // The first block.
  std::string all;   // Every block.
  std::string label; // Such as "private untrusted" or "public".
  bool is_error;
  bool is_truncated;
};

testing::AssertionResult succeeds (const Result &result, const std::string &part);
testing::AssertionResult fails (const Result &result, const std::string &part);

class Client
{
public:
  // An empty revision leaves out the handshake.
  explicit Client (const Scratch &scratch, const Words &argv = Scratch::c3_argv ({ "mcp" }),
                   const std::string &revision = "2025-11-25");
  // Checks that the server ends cleanly, and has said nothing unasked.
  ~Client ();

  void send (const std::string &line);
  std::string receive ();
  std::string ask (const std::string &line);
  Result call (const std::string &tool, const Arguments &arguments = {});
  Result read (const std::string &path);
  Result shell (const std::string &command);
  Result fetch (const std::string &url);
  std::string project_label ();
  Outcome finish ();

  Process process;

private:
  bool has_finished = false;
};

class Web
{
public:
  explicit Web (const Scratch &scratch);
  std::string url (const std::string &path) const;
  // Stops it, and returns the paths that it was asked for.
  Words stop ();

  Process process;
  std::string host;
};

Words argv_without (const std::string &features);
// Approves, as a person, the request that a refusal names.
void approve (const Scratch &scratch, const Result &refusal);
bool eventually_exists (const Scratch &scratch, const std::string &name);
