#include "support/process.hpp"

#include <chrono>
#include <csignal>
#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <stdexcept>
#include <sys/wait.h>
#include <unistd.h>
#include <utmp.h>

namespace
{
using Clock = std::chrono::steady_clock;

std::vector<char *>
pointers (const Words &words)
{
  std::vector<char *> result;
  for (const auto &word : words)
    result.push_back (const_cast<char *> (word.c_str ()));
  result.push_back (nullptr);
  return result;
}

void
close_fd (int &fd)
{
  if (fd >= 0)
    close (fd);
  fd = -1;
}

// A shell ignores SIGINT in what it starts in the background, and no test may depend on who started it.
void
reset_signals ()
{
  for (int number = 1; number < NSIG; number++)
    signal (number, SIG_DFL);
  sigset_t none;
  sigemptyset (&none);
  sigprocmask (SIG_SETMASK, &none, nullptr);
}

void
drain (int &fd, std::string &into)
{
  char block[65536];
  const ssize_t got = read (fd, block, sizeof block);
  if (got > 0)
    into.append (block, got);
  else if (got == 0 || (errno != EAGAIN && errno != EINTR))
    close_fd (fd);
}
}

Process::Process (const Words &argv, const std::string &cwd, const Environment &env, Attach attach)
    : attach (attach)
{
  Words pairs;
  for (const auto &[name, value] : env)
    pairs.push_back (name + "=" + value);
  const auto arguments = pointers (argv);
  auto variables = pointers (pairs);

  int in[2] = { -1, -1 }, out[2] = { -1, -1 }, err[2] = { -1, -1 };
  winsize size = { 40, 120, 0, 0 };
  if (attach == Attach::terminal
          ? openpty (&out[0], &out[1], nullptr, nullptr, &size) != 0
          : pipe2 (in, O_CLOEXEC) != 0 || pipe2 (out, O_CLOEXEC) != 0 || pipe2 (err, O_CLOEXEC) != 0)
    throw std::runtime_error ("no pipe or terminal for " + argv[0]);
  fcntl (out[0], F_SETFD, FD_CLOEXEC);
  signal (SIGPIPE, SIG_IGN);

  pid = fork ();
  if (pid == 0)
    {
      reset_signals ();
      const bool attached =
          attach == Attach::terminal
              ? login_tty (out[1]) == 0
              : setsid () > 0 && dup2 (in[0], 0) == 0 && dup2 (out[1], 1) == 1 && dup2 (err[1], 2) == 2;
      environ = variables.data ();
      if (attached && chdir (cwd.c_str ()) == 0)
        execvp (arguments[0], arguments.data ());
      _exit (127);
    }

  input = attach == Attach::terminal ? fcntl (out[0], F_DUPFD_CLOEXEC, 0) : in[1];
  output = out[0];
  errors = err[0];
  fcntl (input, F_SETFL, O_NONBLOCK);
  for (int *end : { &in[0], &out[1], &err[1] })
    close_fd (*end);
}

Process::~Process ()
{
  if (seen.status < 0 && pid > 0)
    {
      kill (-pid, SIGKILL);
      kill (pid, SIGKILL);
      waitpid (pid, nullptr, 0);
    }
  for (int *end : { &input, &output, &errors })
    close_fd (*end);
}

bool
Process::pump (int timeout_ms)
{
  if (closing && unsent.empty () && attach == Attach::pipes)
    close_fd (input);
  pollfd ends[] = { { output, POLLIN, 0 },
                    { errors, POLLIN, 0 },
                    { unsent.empty () ? -1 : input, POLLOUT, 0 } };
  const bool is_open = output >= 0 || errors >= 0;
  if (poll (ends, 3, is_open ? timeout_ms : 1) <= 0)
    return false;
  if (ends[0].revents != 0)
    drain (output, seen.out);
  if (ends[1].revents != 0)
    drain (errors, seen.err);
  if (ends[2].revents != 0)
    {
      const ssize_t written = write (input, unsent.data (), unsent.size ());
      unsent.erase (0, written >= 0 ? written : errno == EAGAIN ? 0 : unsent.size ());
    }
  return true;
}

void
Process::send (const std::string &text)
{
  unsent += text;
  pump (0);
}

bool
Process::wait_for (const std::string &text, int seconds)
{
  const auto deadline = Clock::now () + std::chrono::seconds (seconds);
  while (seen.out.find (text) == std::string::npos && seen.err.find (text) == std::string::npos)
    {
      if ((output < 0 && errors < 0) || Clock::now () > deadline)
        return false;
      pump (50);
    }
  return true;
}

Outcome
Process::finish (int seconds)
{
  const auto deadline = Clock::now () + std::chrono::seconds (seconds);
  closing = true;
  for (int status = 0; seen.status < 0; pump (seen.status < 0 ? 20 : 0))
    {
      if (Clock::now () > deadline)
        kill (-pid, SIGKILL);
      if (waitpid (pid, &status, WNOHANG) == pid)
        seen.status = WIFEXITED (status) ? WEXITSTATUS (status) : 128 + WTERMSIG (status);
    }
  while ((output >= 0 || errors >= 0) && Clock::now () < deadline && pump (0))
    ;
  return seen;
}
