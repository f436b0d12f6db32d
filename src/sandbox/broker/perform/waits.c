#include "sandbox/broker/perform/waits.h"

#include "base/file.h"
#include "sandbox/broker/trap/threads.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>

#define MAX_WAITS 4096
#define FDS_PER_WAIT 3
/* The policy must never run out of descriptors: it passes over a folder that it cannot list. */
#define SPARE_FDS 512
#define WATCH_INTERVAL_US ((gint64) 10 * 1000)

struct C3Waits
{
  GMutex mutex;
  GCond changed;
  GQueue blocked;
  guint n_threads;
  gboolean is_closing;
  gboolean is_watched;
  pthread_t watcher;
};

typedef struct
{
  C3Waits *waits;
  GList link;
  C3Trap trap;
  C3Wait wait;
  pthread_t thread;
  int give_up_with; /* 0 while the caller is content to wait. Atomic. */
} Waiter;

C3Waits *
c3_waits_new (void)
{
  return g_new0 (C3Waits, 1);
}

static void
conclude (Waiter *self, int result)
{
  c3_fd_clear (&self->wait.fds[0]);
  c3_fd_clear (&self->wait.fds[1]);
  if (self->wait.resume != NULL)
    self->wait.resume (self->wait.data, result);
  else if (result >= 0 && self->wait.gives_fd)
    c3_trap_answer_with_fd (&self->trap, result, (self->wait.flags & O_CLOEXEC) != 0, TRUE);
  else
    c3_trap_answer (&self->trap, result);
  g_free (self);
}

static void *
wait_alone (void *data)
{
  Waiter *self = data;
  C3Waits *waits = self->waits;
  int result = self->wait.block (&self->wait);
  while (result == -EINTR && g_atomic_int_get (&self->give_up_with) == 0)
    result = self->wait.block (&self->wait);

  /* First, so that no interruption can reach the answer. */
  g_mutex_lock (&waits->mutex);
  g_queue_unlink (&waits->blocked, &self->link);
  g_mutex_unlock (&waits->mutex);
  conclude (self, result == -EINTR ? self->give_up_with : result);

  g_mutex_lock (&waits->mutex);
  waits->n_threads--;
  g_cond_signal (&waits->changed);
  g_mutex_unlock (&waits->mutex);
  return NULL;
}

static void
check_on (Waiter *self)
{
  int reason = self->give_up_with;
  if (reason == 0)
    reason = self->waits->is_closing || !c3_trap_is_waiting (&self->trap)
                 ? -ENOSYS
                 : c3_trap_check_signals (&self->trap);
  g_atomic_int_set (&self->give_up_with, reason);
  if (reason != 0)
    c3_worker_interrupt (self->thread);
}

/* The kernel tells the broker neither that a caller has died nor that it has a signal, so this looks. */
static void *
watch (void *data)
{
  C3Waits *self = data;
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  gint64 next_round = 0;
  while (!self->is_closing || self->n_threads > 0)
    {
      const gint64 now = g_get_monotonic_time ();
      if (self->n_threads == 0)
        g_cond_wait (&self->changed, &self->mutex);
      else if (now < next_round)
        g_cond_wait_until (&self->changed, &self->mutex, next_round);
      else
        {
          for (GList *link = self->blocked.head; link != NULL; link = link->next)
            check_on (link->data);
          /* At most a tenth of a processor, however many wait. */
          next_round = now + MAX (WATCH_INTERVAL_US, 10 * (g_get_monotonic_time () - now));
        }
    }
  return NULL;
}

static gboolean
has_room (const C3Waits *self)
{
  struct rlimit files = { 0 };
  const rlim_t needed = SPARE_FDS + (rlim_t) FDS_PER_WAIT * self->n_threads;
  if (self->n_threads == MAX_WAITS || getrlimit (RLIMIT_NOFILE, &files) != 0)
    return FALSE;
  return needed <= files.rlim_cur
         || setrlimit (RLIMIT_NOFILE, &(struct rlimit){ needed, files.rlim_max }) == 0;
}

static gboolean
start (C3Waits *self, Waiter *waiter)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  self->is_watched = self->is_watched || c3_worker_start (&self->watcher, watch, self) == 0;
  if (!self->is_watched || !has_room (self) || c3_worker_start (&waiter->thread, wait_alone, waiter) != 0)
    return FALSE;
  pthread_detach (waiter->thread);
  g_queue_push_tail_link (&self->blocked, &waiter->link);
  self->n_threads++;
  g_cond_signal (&self->changed);
  return TRUE;
}

void
c3_waits_add (C3Waits *self, const C3Trap *trap, const C3Wait *wait)
{
  Waiter *waiter = g_new (Waiter, 1);
  *waiter = (Waiter){ self, { .data = waiter }, *trap, *wait };
  if (!start (self, waiter))
    conclude (waiter, wait->gives_fd ? -ENFILE : -EAGAIN);
}

void
c3_waits_free (C3Waits *self)
{
  g_mutex_lock (&self->mutex);
  self->is_closing = TRUE;
  g_cond_signal (&self->changed);
  g_mutex_unlock (&self->mutex);
  if (self->is_watched)
    pthread_join (self->watcher, NULL);
  g_free (self);
}
