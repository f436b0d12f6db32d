// Child processes with a given environment, on pipes or on a real pseudo-terminal.
#pragma once

#include <map>
#include <string>
#include <sys/types.h>
#include <vector>

using Words = std::vector<std::string>;
using Environment = std::map<std::string, std::string>;

inline Words
operator+ (Words words, const Words &more)
{
  words.insert (words.end (), more.begin (), more.end ());
  return words;
}

struct Outcome
{
  int status = -1; // 128 + N after signal N.
  std::string out; // On a terminal, all that it showed.
  std::string err;
};

enum class Attach
{
  pipes,
  terminal
};

// Killed, with its process group, if it is still running at the end of its scope.
class Process
{
public:
  Process (const Words &argv, const std::string &cwd, const Environment &env, Attach attach = Attach::pipes);
  Process (const Process &) = delete;
  Process &operator= (const Process &) = delete;
  ~Process ();

  void send (const std::string &text);
  // Whether the text has appeared in the output or the errors before the end or the deadline.
  bool wait_for (const std::string &text, int seconds = 30);
  // Closes a piped input and waits for the end. Past the deadline the process is killed.
  Outcome finish (int seconds = 60);

  pid_t pid = -1;
  Outcome seen;

private:
  bool pump (int timeout_ms);

  Attach attach;
  int input = -1;
  int output = -1;
  int errors = -1;
  std::string unsent;
  bool closing = false;
};
