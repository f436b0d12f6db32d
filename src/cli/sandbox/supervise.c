#include "cli/sandbox/supervise.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/text.h"
#include "cli/cli.h"
#include "cli/signals.h"

#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <unistd.h>

/* For the terminal's replies to what the run has asked of it. */
#define SETTLE_US (G_USEC_PER_SEC / 4)
#define ANSWER_MS 60000

gboolean
c3_foreground_begin (C3Foreground *self, GError **error)
{
  sigset_t caught = C3_SIGNAL_SET (SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGTSTP,
                                   SIGTTIN, SIGTTOU, SIGCONT, SIGWINCH);
  self->signals = signalfd (-1, &caught, SFD_CLOEXEC | SFD_NONBLOCK);
  sigaddset (&caught, SIGPIPE);
  sigprocmask (SIG_BLOCK, &caught, &self->original_mask);

  self->terminal = open ("/dev/tty", O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (tcgetpgrp (self->terminal) != getpgrp () || tcgetattr (self->terminal, &self->modes) != 0)
    c3_fd_clear (&self->terminal);
  return self->signals >= 0 || c3_fail_errno (error, _ ("Cannot start a process"));
}

void
c3_foreground_clear (C3Foreground *self)
{
  c3_fd_clear (&self->signals);
  c3_fd_clear (&self->terminal);
}

/* The terminal signals the whole process group, the command included. Only its hang-up goes to the session's
 * leader alone. */
static void
pass_on_signals (const C3Foreground *self, C3Run *run)
{
  for (struct signalfd_siginfo info; read (self->signals, &info, sizeof info) == sizeof info;)
    {
      const gboolean is_from_process = info.ssi_code <= SI_USER && info.ssi_code != SI_SIGIO;
      if (is_from_process || (info.ssi_signo == SIGHUP && getsid (0) == getpid ()))
        c3_run_signal (run, (int) info.ssi_signo);
    }
}

static void
take_pending (int number)
{
  const sigset_t one = C3_SIGNAL_SET (number);
  pthread_sigmask (SIG_UNBLOCK, &one, NULL);
  pthread_sigmask (SIG_BLOCK, &one, NULL);
}

/* The reaper's next report wakes c3 too, as the command may be continued alone, or meet its deadline. SIGCONT
 * discards a stop that is still pending, so no report is slept through. */
static void
stop_with_command (C3Run *run, int number)
{
  const int fd = c3_run_get_fd (run);
  const int stop = number == SIGSTOP ? SIGTSTP : number;
  fcntl (fd, F_SETOWN, getpid ());
  fcntl (fd, F_SETSIG, SIGCONT);
  fcntl (fd, F_SETFL, O_ASYNC);
  raise (stop);
  if (poll (&(struct pollfd){ fd, POLLIN }, 1, 0) == 0)
    take_pending (stop);
  fcntl (fd, F_SETFL, 0);

  const sigset_t one = C3_SIGNAL_SET (stop);
  sigtimedwait (&one, NULL, &(struct timespec){ 0 });
}

/* A shell in the run takes the terminal, and may be unable to give it back. */
static void
reclaim_terminal (const C3Foreground *self)
{
  const pid_t owner = tcgetpgrp (self->terminal);
  if (owner > 0 && owner != getpgrp () && kill (-owner, 0) != 0)
    tcsetpgrp (self->terminal, getpgrp ());
}

C3RunEvent
c3_foreground_supervise (const C3Foreground *self, C3Run *run)
{
  for (;;)
    {
      struct pollfd polled[] = { { self->signals, POLLIN }, { c3_run_get_fd (run), POLLIN } };
      poll (polled, G_N_ELEMENTS (polled), -1);
      pass_on_signals (self, run);
      const C3RunEvent event = polled[1].revents != 0 ? c3_run_wait (run) : (C3RunEvent){ C3_RUN_CONTINUED };
      if (event.state == C3_RUN_STOPPED)
        stop_with_command (run, event.value);
      else if (event.state != C3_RUN_CONTINUED)
        {
          reclaim_terminal (self);
          return event;
        }
    }
}

gboolean
c3_foreground_has_person (const C3Foreground *self)
{
  return c3_has_terminal () && tcgetpgrp (self->terminal) == getpgrp ()
         && (self->modes.c_lflag & ICANON) != 0;
}

static gboolean
await_line (const C3Foreground *self)
{
  for (;;)
    {
      struct pollfd polled[] = { { self->signals, POLLIN }, { self->terminal, POLLIN } };
      struct signalfd_siginfo info;
      if (poll (polled, G_N_ELEMENTS (polled), ANSWER_MS) <= 0)
        return FALSE;
      if (read (self->signals, &info, sizeof info) != sizeof info)
        return TRUE;
      if (info.ssi_signo != SIGWINCH)
        return FALSE;
    }
}

/* The run may have left the terminal in any mode, and with input that nobody has read. */
char *
c3_foreground_ask (const C3Foreground *self, const char *question)
{
  g_usleep (SETTLE_US);
  if (tcsetattr (self->terminal, TCSAFLUSH, &self->modes) != 0)
    return NULL;
  g_autofree char *safe = c3_text_safe (question);
  fprintf (stderr, "%s ", safe);
  char line[PATH_MAX] = "";
  if (await_line (self) && read (self->terminal, line, sizeof line - 1) > 0 && g_str_has_suffix (line, "\n"))
    return g_strdup (g_strstrip (line));
  fputc ('\n', stderr);
  return NULL;
}

void
c3_die_by_signal (int number)
{
  /* The command has left its own core, if any. */
  prctl (PR_SET_DUMPABLE, 0);
  signal (number, SIG_DFL);
  raise (number);
  take_pending (number);
}
