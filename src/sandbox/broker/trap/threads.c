#include "sandbox/broker/trap/threads.h"

#include "base/error.h"
#include "base/file.h"
#include "base/i18n.h"

#include <errno.h>
#include <signal.h>

#define INTERRUPT (SIGRTMAX - 1)
/* The policy recurses once for each component of a path. */
#define STACK_SIZE (2 * C3_MIB)
#define SPIN_US 50

struct C3Executor
{
  pthread_t thread;
  GMutex queue; /* Held by whoever is being served. */
  GAsyncQueue *jobs;
  GAsyncQueue *done;
};

typedef struct
{
  void (*run) (gpointer data); /* NULL ends the thread. */
  gpointer data;
} Job;

static void
do_nothing (int number G_GNUC_UNUSED)
{
}

int
c3_worker_start (pthread_t *thread, void *(*run) (void *data), void *data)
{
  sigset_t blocked;
  sigfillset (&blocked);
  sigdelset (&blocked, INTERRUPT);

  pthread_attr_t attributes;
  pthread_attr_init (&attributes);
  pthread_attr_setstacksize (&attributes, STACK_SIZE);
  pthread_attr_setsigmask_np (&attributes, &blocked);
  const int status = pthread_create (thread, &attributes, run, data);
  pthread_attr_destroy (&attributes);
  return -status;
}

void
c3_worker_interrupt (pthread_t thread)
{
  sigaction (INTERRUPT, &(struct sigaction){ .sa_handler = do_nothing }, NULL);
  pthread_kill (thread, INTERRUPT);
}

GMutexLocker *
c3_lock_eagerly (GMutex *mutex)
{
  for (gint64 deadline = 0; !g_mutex_trylock (mutex);)
    {
      const gint64 now = g_get_monotonic_time ();
      if (deadline == 0)
        deadline = now + SPIN_US;
      else if (now > deadline)
        return g_mutex_locker_new (mutex);
    }
  return mutex;
}

static void *
serve (void *data)
{
  C3Executor *self = data;
  for (Job *job; (job = g_async_queue_pop (self->jobs))->run != NULL;)
    {
      job->run (job->data);
      g_async_queue_push (self->done, job);
    }
  return NULL;
}

static void
free_unattended (C3Executor *self)
{
  g_async_queue_unref (self->jobs);
  g_async_queue_unref (self->done);
  g_free (self);
}

C3Executor *
c3_executor_new (GError **error)
{
  C3Executor *self = g_new0 (C3Executor, 1);
  self->jobs = g_async_queue_new ();
  self->done = g_async_queue_new ();
  const int status = c3_worker_start (&self->thread, serve, self);
  if (status == 0)
    return self;
  free_unattended (self);
  errno = -status;
  c3_fail_errno (error, _ ("Cannot start a thread"));
  return NULL;
}

void
c3_executor_free (C3Executor *self)
{
  if (self == NULL)
    return;
  Job last = { NULL };
  g_async_queue_push (self->jobs, &last);
  pthread_join (self->thread, NULL);
  free_unattended (self);
}

void
c3_executor_run (C3Executor *self, void (*job) (gpointer data), gpointer data)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->queue);
  Job order = { job, data };
  g_async_queue_push (self->jobs, &order);
  g_async_queue_pop (self->done);
}
