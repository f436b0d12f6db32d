#include "sandbox/launch/reaper.h"

#include "base/error.h"
#include "base/i18n.h"
#include "sandbox/launch/listener.h"
#include "sandbox/launch/packet.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* From SIGTERM to SIGKILL at the deadline, so that a program can put the terminal back. */
#define GRACE_US (G_USEC_PER_SEC / 2)
#define FIRST_OWN_FD 3

pid_t
c3_fork (void (*in_child) (gpointer data), gpointer data, GError **error)
{
  sigset_t all;
  sigset_t before;
  sigfillset (&all);
  pthread_sigmask (SIG_SETMASK, &all, &before);
  const pid_t pid = fork ();
  if (pid == 0)
    in_child (data);
  if (pid < 0)
    c3_fail_errno (error, _ ("Cannot start a process"));
  pthread_sigmask (SIG_SETMASK, &before, NULL);
  return pid;
}

/* @channel is a socket or a pipe. */
static void
send_report (int channel, C3Report report)
{
  c3_fd_write (channel, &report, sizeof report);
}

gboolean
c3_report_receive (int control, C3Report *report, C3Fd *passed)
{
  const gboolean has_come = c3_packet_receive (control, report, sizeof *report, passed);
  report->step[sizeof report->step - 1] = '\0';
  return has_come;
}

static G_GNUC_NORETURN void
fail (int socket, const char *step)
{
  C3Report report = { C3_REPORT_FAILED, { .value = errno } };
  g_strlcpy (report.step, step, sizeof report.step);
  send_report (socket, report);
  _exit (1);
}

/* One of them may stand where another is to go. */
static gboolean
take_stdio (const int stdio[3])
{
  int copies[3];
  for (int fd = 0; fd < 3; fd++)
    if ((copies[fd] = fcntl (stdio[fd], F_DUPFD_CLOEXEC, FIRST_OWN_FD)) < 0)
      return FALSE;
  for (int fd = 0; fd < 3; fd++)
    if (dup2 (copies[fd], fd) < 0)
      return FALSE;
  return TRUE;
}

static void
reset_signals (const sigset_t *mask)
{
  for (int number = 1; number < NSIG; number++)
    {
      struct sigaction action;
      if (sigaction (number, NULL, &action) == 0 && action.sa_handler != SIG_DFL
          && (action.sa_handler != SIG_IGN || mask == NULL))
        signal (number, SIG_DFL);
    }
  sigset_t none;
  sigemptyset (&none);
  sigprocmask (SIG_SETMASK, mask != NULL ? mask : &none, NULL);
}

/* @progress closes when the command starts. */
static G_GNUC_NORETURN void
become_command (const C3Reaper *self, int progress)
{
  const C3Launch *launch = &self->launch;
  if (!launch->is_foreground)
    setsid ();
  if (!take_stdio (launch->stdio))
    fail (progress, "dup2");
  if (chdir (self->cwd) != 0)
    fail (progress, "chdir");
  prctl (PR_SET_PDEATHSIG, SIGKILL);
  const char *failed = self->confine != NULL ? self->confine (self->state) : NULL;
  if (failed != NULL)
    fail (progress, failed);

  c3_close_descriptors (FIRST_OWN_FD, NULL, 0, launch->function == NULL);
  reset_signals (launch->signal_mask);
  if (launch->function != NULL)
    _exit (launch->function (launch->function_data));
  environ = (char **) self->environment;
  execvp (launch->argv[0], (char *const *) launch->argv);
  send_report (progress, (C3Report){ C3_REPORT_EVENT, { C3_RUN_NOT_STARTED, errno } });
  _exit (1);
}

typedef struct
{
  const C3Reaper *reaper;
  pid_t command;
  C3Fd progress;
  C3Fd proxy;
  gint64 deadline;
  gboolean is_decided; /* @last holds whatever the command's status will be. */
  C3Report last;
} Watch;

static void
decide (Watch *self, C3Report last)
{
  if (!self->is_decided)
    self->last = last;
  self->is_decided = TRUE;
}

static void
read_progress (Watch *self)
{
  C3Report report = { C3_REPORT_STARTED };
  if (read (self->progress, &report, sizeof report) == sizeof report)
    decide (self, report);
  if (report.kind != C3_REPORT_FAILED)
    c3_packet_send (self->reaper->control, &(C3Report){ C3_REPORT_STARTED }, sizeof report, self->proxy);
  c3_fd_clear (&self->progress);
  c3_fd_clear (&self->proxy);
}

/* Returns whether the command still lives. */
static gboolean
reap (Watch *self)
{
  const int options = WNOHANG | __WALL | (self->reaper->launch.is_foreground ? WUNTRACED | WCONTINUED : 0);
  int status = 0;
  for (pid_t pid = 0; (pid = waitpid (-1, &status, options)) > 0;)
    {
      if (pid != self->command)
        continue;
      const C3RunEvent event = WIFEXITED (status)     ? (C3RunEvent){ C3_RUN_EXITED, WEXITSTATUS (status) }
                               : WIFSIGNALED (status) ? (C3RunEvent){ C3_RUN_SIGNALLED, WTERMSIG (status) }
                               : WIFSTOPPED (status)  ? (C3RunEvent){ C3_RUN_STOPPED, WSTOPSIG (status) }
                                                      : (C3RunEvent){ C3_RUN_CONTINUED };
      if (event.state < C3_RUN_STOPPED)
        {
          if (self->progress >= 0)
            read_progress (self);
          decide (self, (C3Report){ C3_REPORT_EVENT, event });
          return FALSE;
        }
      /* The reaper must never wait for a supervisor that is itself stopped. */
      const C3Report report = { C3_REPORT_EVENT, event };
      send (self->reaper->control, &report, sizeof report, MSG_DONTWAIT | MSG_NOSIGNAL);
    }
  return TRUE;
}

/* Returns whether the supervisor still wants the run. */
static gboolean
obey (Watch *self)
{
  int number = 0;
  if (read (self->reaper->control, &number, sizeof number) == sizeof number)
    {
      kill (self->command, number);
      return TRUE;
    }
  decide (self, (C3Report){ C3_REPORT_EVENT, { C3_RUN_CANCELLED } });
  return FALSE;
}

/* Returns whether the command gets a moment more. */
static gboolean
expire (Watch *self)
{
  const gboolean is_first = !self->is_decided;
  decide (self, (C3Report){ C3_REPORT_EVENT, { C3_RUN_TIMED_OUT } });
  kill (self->command, SIGTERM);
  kill (self->command, SIGCONT);
  self->deadline += GRACE_US;
  return is_first;
}

static void
watch (Watch *self, int children)
{
  for (gboolean goes_on = TRUE; goes_on;)
    {
      struct pollfd polled[] = { { self->progress, POLLIN },
                                 { children, POLLIN },
                                 { self->reaper->control, POLLIN } };
      struct signalfd_siginfo info;
      const int n_ready = poll (polled, G_N_ELEMENTS (polled), c3_milliseconds_until (self->deadline));
      if (polled[0].revents != 0)
        read_progress (self);
      else if (self->deadline != 0 && c3_milliseconds_until (self->deadline) == 0)
        goes_on = expire (self);
      else if (polled[2].revents != 0)
        goes_on = obey (self);
      else if (n_ready > 0 && read (children, &info, sizeof info) > 0)
        goes_on = reap (self);
    }
}

void
c3_reaper_run (const C3Reaper *self)
{
  sigset_t child_signal;
  sigemptyset (&child_signal);
  sigaddset (&child_signal, SIGCHLD);
  /* bubblewrap unblocks it. */
  sigprocmask (SIG_BLOCK, &child_signal, NULL);
  signal (SIGCHLD, SIG_DFL);

  guint16 port = self->proxy_port;
  int progress[2];
  int hold[2];
  const int children = signalfd (-1, &child_signal, SFD_CLOEXEC);
  if (children < 0 || prctl (PR_SET_CHILD_SUBREAPER, 1) != 0 || pipe2 (progress, O_CLOEXEC) != 0
      || pipe2 (hold, O_CLOEXEC) != 0)
    fail (self->control, "pipe");
  Watch state = { self, 0, progress[0], port != 0 ? c3_listen_on_loopback (&port) : -1,
                  self->launch.deadline };
  if (port != 0 && state.proxy < 0)
    fail (self->control, "listen");
  if ((state.command = fork ()) < 0)
    fail (self->control, "fork");
  if (state.command == 0)
    {
      /* It starts only once the reaper has left the process group, and has closed its end. */
      close (hold[1]);
      if (read (hold[0], &(char){ 0 }, 1) != 0)
        fail (progress[1], "read");
      become_command (self, progress[1]);
    }

  /* It must outlive whatever ends c3 by its name or its process group, and the command may not trace it. */
  prctl (PR_SET_NAME, "run-reaper");
  setsid ();
  prctl (PR_SET_DUMPABLE, 0);
  const int kept[] = { self->control, children, state.progress, state.proxy };
  c3_close_descriptors (0, kept, G_N_ELEMENTS (kept), FALSE);

  watch (&state, children);
  c3_end_descendants ();
  send_report (self->control, state.last);
  /* A supervisor that is being killed can still take the report, so that proves nothing. */
  if (self->tidy_up == NULL || poll (&(struct pollfd){ self->control }, 1, -1) <= 0)
    _exit (0);
  for (int number = 0; recv (self->control, &number, sizeof number, MSG_DONTWAIT) == sizeof number;)
    if (number == 0)
      _exit (0);
  self->tidy_up (self->tidy_data);
  _exit (0);
}
