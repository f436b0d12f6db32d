#include "sandbox/broker/perform/teller.h"

#include "base/file.h"
#include "base/identity.h"
#include "sandbox/plan/explanation.h"
#include "sandbox/plan/narrowest.h"

#include <limits.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_ANCESTORS 64
/* A command is told of each refusal once, and of a few in all, until it has had none for a while. */
#define MAX_LINES 8
#define MEMORY_US ((gint64) 5 * G_USEC_PER_SEC)
#define N_MEMORIES 128

typedef struct
{
  pid_t command; /* Or a thread, negated. */
  guint refusal; /* A hash. */
  gint64 forgotten_at;
} Memory;

struct C3Teller
{
  const C3Plan *plan;
  GMutex mutex;
  Memory memories[N_MEMORIES];
  guint next;
};

C3Teller *
c3_teller_new (const C3Plan *plan)
{
  C3Teller *self = g_new0 (C3Teller, 1);
  self->plan = plan;
  return self;
}

void
c3_teller_free (C3Teller *self)
{
  g_free (self);
}

static gboolean
is_open_as (const struct stat *info, int fd)
{
  struct stat other;
  return fstat (fd, &other) == 0 && c3_is_same_file (&other, info);
}

/* The run's own output and terminal are the person's, who gets a list at the end. A client draws there. */
static gboolean
may_reach_agent (int fd)
{
  struct stat info;
  return fstat (fd, &info) == 0 && !is_open_as (&info, STDOUT_FILENO) && !is_open_as (&info, STDERR_FILENO)
         && (!S_ISCHR (info.st_mode) || (isatty (fd) && tcgetpgrp (fd) < 0));
}

static C3Fd
take_stream (const C3Trap *trap, pid_t *command)
{
  g_auto (C3Fd) found = -1;
  C3Trap ancestor = *trap;
  ancestor.thread = c3_trap_get_process (trap);
  C3ProcessInfo info;
  for (guint i = 0; i < MAX_ANCESTORS && ancestor.thread != trap->reaper
                    && !c3_identity_is_client (ancestor.thread) && c3_process_read (ancestor.thread, &info);
       i++, ancestor.thread = info.parent)
    {
      const int fd = c3_trap_take_fd (&ancestor, STDERR_FILENO);
      g_auto (C3Fd) stream = MAX (fd, -1);
      if (stream < 0 || !may_reach_agent (stream) || !c3_trap_has_standard_error (&ancestor))
        continue;
      c3_fd_clear (&found);
      found = g_steal_fd (&stream);
      *command = ancestor.thread;
    }
  return g_steal_fd (&found);
}

static gboolean
is_news (C3Teller *self, pid_t command, const C3Decision *refusal)
{
  const gint64 now = g_get_monotonic_time ();
  const Memory memory = { command, g_str_hash (c3_decision_get_resource (refusal)) + refusal->op,
                          now + MEMORY_US };
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  guint n_told = 0;
  gboolean is_known = FALSE;
  for (Memory *other = self->memories; other < self->memories + N_MEMORIES; other++)
    if (other->command == command && other->forgotten_at > now)
      {
        other->forgotten_at = memory.forgotten_at;
        is_known |= other->refusal == memory.refusal;
        n_told++;
      }
  if (is_known || n_told >= MAX_LINES)
    return FALSE;
  self->memories[self->next++ % N_MEMORIES] = memory;
  return TRUE;
}

/* ssh tries the file of each key, even if the SSH agent that the run has been granted holds that key. */
static gboolean
is_try_of_key (const C3Plan *plan, const C3Trap *trap, const C3Decision *refusal)
{
  const C3Kit *kit = c3_remedy_find_kit (plan, refusal);
  C3ProcessInfo info;
  return kit != NULL && c3_plan_has_kit (plan, kit) && c3_process_read (trap->thread, &info)
         && g_strv_contains (kit->programs, info.name);
}

void
c3_teller_tell (C3Teller *self, const C3Trap *trap, const C3Decision *refusal)
{
  /* A thread that tries again and again is spared the walk through its ancestors. */
  if (c3_plan_is_housekeeping (self->plan, refusal) || !is_news (self, -trap->thread, refusal))
    return;
  pid_t command = 0;
  g_auto (C3Fd) stream = take_stream (trap, &command);
  if (stream < 0 || is_try_of_key (self->plan, trap, refusal) || !is_news (self, command, refusal))
    return;
  g_autofree char *explanation = c3_plan_word_refusal (self->plan, refusal, C3_GRANTOR_RUN);
  g_autofree char *line = g_strdup_printf ("%.*s\n", PIPE_BUF - 1, explanation);
  /* A stream that nobody reads must not hold the worker up. */
  if (poll (&(struct pollfd){ stream, POLLOUT }, 1, 0) == 1)
    c3_fd_write (stream, line, strlen (line));
}
