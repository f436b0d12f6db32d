#include "sandbox/broker/pool.h"

#include "base/error.h"
#include "base/i18n.h"
#include "sandbox/broker/trap/threads.h"

#include <errno.h>
#include <poll.h>
#include <sched.h>

#define MAX_WORKERS 16
/* The kernel wakes every listening worker for each call, so the others rest until they are needed. */
#define MAX_LISTENING 2
/* After this many calls in a row from one thread, one listener is enough. A second looks in again soon, in
 * case the first is held up. */
#define LONG_STREAK 16
#define NAP_US ((gint64) 20 * 1000)
#define NUDGE_INTERVAL_US 200

typedef struct
{
  C3Pool *pool;
  pthread_t thread;
  guint64 n_calls;
  C3Job job;
} Worker;

struct C3Pool
{
  C3Broker *broker;
  C3Trap line;
  guint limit;

  GMutex mutex;
  GCond needed;
  gboolean is_closing;
  pid_t last_caller;
  guint64 streak;
  guint n_listening;
  guint n_resting;
  guint n_workers;
  Worker *workers[MAX_WORKERS];
};

static void *work (void *data);

/* Under the mutex. */
static int
hire (C3Pool *self)
{
  Worker *worker = g_new0 (Worker, 1);
  worker->pool = self;
  worker->job.broker = self->broker;
  worker->job.trap = self->line;
  const int status = c3_worker_start (&worker->thread, work, worker);
  if (status == 0)
    self->workers[self->n_workers++] = worker;
  else
    g_free (worker);
  return status;
}

static gboolean
start_listening (C3Pool *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = c3_lock_eagerly (&self->mutex);
  self->n_resting++;
  if (!self->is_closing && self->streak >= LONG_STREAK && self->n_listening > 0)
    g_cond_wait_until (&self->needed, &self->mutex, g_get_monotonic_time () + NAP_US);
  while (!self->is_closing && self->n_listening >= MAX_LISTENING)
    g_cond_wait (&self->needed, &self->mutex);
  self->n_resting--;
  self->n_listening++;
  return !self->is_closing;
}

/* @caller is 0 when no call came. */
static void
stop_listening (C3Pool *self, pid_t caller)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = c3_lock_eagerly (&self->mutex);
  self->streak = caller == self->last_caller ? self->streak + 1 : 0;
  self->last_caller = caller;
  /* Someone has to be there to look in. */
  const gboolean is_covered = self->streak >= LONG_STREAK && self->n_workers > 1;
  if (--self->n_listening > 0 || caller == 0 || is_covered || self->is_closing)
    return;
  if (self->n_resting > 0)
    g_cond_signal (&self->needed);
  else if (self->n_workers < self->limit)
    hire (self);
}

static gboolean
has_no_callers (int listener)
{
  struct pollfd state = { listener };
  return poll (&state, 1, 0) > 0 && (state.revents & POLLHUP) != 0;
}

/* Handing a descriptor over wakes the worker once more. If it then took the processor from its caller, each
 * open would cost four switches. A batch thread waits its turn, which comes with the caller's next call. */
static void
yield_to_callers (void)
{
  if (sched_getscheduler (0) == SCHED_OTHER)
    sched_setscheduler (0, SCHED_BATCH, &(struct sched_param){ 0 });
}

static void *
work (void *data)
{
  Worker *self = data;
  C3Trap *trap = &self->job.trap;
  self->job.has_own_fs = unshare (CLONE_FS) == 0;
  yield_to_callers ();
  while (start_listening (self->pool))
    {
      const gboolean has_call = c3_trap_receive (trap) == 0;
      stop_listening (self->pool, has_call ? trap->thread : 0);
      self->n_calls += has_call;
      if (has_call)
        c3_job_run (&self->job);
      else if (has_no_callers (trap->listener))
        break;
    }
  c3_trap_close_cwd_links (trap);
  return NULL;
}

static guint
count_workers (void)
{
  cpu_set_t usable;
  const int n_usable = sched_getaffinity (0, sizeof usable, &usable) == 0 ? CPU_COUNT (&usable) : MAX_WORKERS;
  return CLAMP (n_usable, 2, MAX_WORKERS);
}

C3Pool *
c3_pool_new (C3Broker *broker, const C3Trap *line, GError **error)
{
  C3Pool *self = g_new (C3Pool, 1);
  *self = (C3Pool){ broker, *line, count_workers () };
  g_mutex_lock (&self->mutex);
  const int status = hire (self);
  g_mutex_unlock (&self->mutex);
  if (status == 0)
    return self;
  g_free (self);
  errno = -status;
  c3_fail_errno (error, _ ("Cannot start a thread"));
  return NULL;
}

static void
end_worker (const Worker *self)
{
  /* A signal that comes just before the worker blocks is lost. */
  struct timespec limit;
  do
    {
      c3_worker_interrupt (self->thread);
      const gint64 then = g_get_real_time () + NUDGE_INTERVAL_US;
      limit = (struct timespec){ then / G_USEC_PER_SEC, then % G_USEC_PER_SEC * 1000 };
    }
  while (pthread_timedjoin_np (self->thread, NULL, &limit) == ETIMEDOUT);
}

C3Tally
c3_pool_finish (C3Pool *self)
{
  g_mutex_lock (&self->mutex);
  self->is_closing = TRUE;
  g_cond_broadcast (&self->needed);
  g_mutex_unlock (&self->mutex);

  C3Tally tally = { 0 };
  for (guint i = 0; i < self->n_workers; i++)
    {
      g_autofree Worker *worker = self->workers[i];
      end_worker (worker);
      tally.n_calls += worker->n_calls;
      tally.n_reads += worker->job.n_reads;
      tally.n_changes += worker->job.n_changes;
    }
  g_free (self);
  return tally;
}
