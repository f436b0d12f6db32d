#include "sandbox/broker/noter.h"

#include "sandbox/broker/trap/threads.h"

#define INTERVAL_US 50000

struct C3Noter
{
  C3Saver *saver;
  pthread_rwlock_t *tree_lock;
  GAsyncQueue *stop;
  pthread_t thread;
};

static void *
serve (void *data)
{
  C3Noter *self = data;
  while (g_async_queue_timeout_pop (self->stop, INTERVAL_US) == NULL)
    /* Waiting for the lock would hold up all calls behind a slow one. */
    if (c3_saver_is_waiting (self->saver) && pthread_rwlock_trywrlock (self->tree_lock) == 0)
      {
        const guint64 mark = c3_saver_mark (self->saver);
        pthread_rwlock_unlock (self->tree_lock);
        c3_saver_note_idle (self->saver, mark);
      }
  return NULL;
}

C3Noter *
c3_noter_start (C3Broker *broker)
{
  C3Saver *saver = broker->context->caller->saver;
  if (saver == NULL)
    return NULL;
  c3_saver_mark (saver);
  C3Noter *self = g_memdup2 (&(C3Noter){ saver, &broker->tree_lock, g_async_queue_new () }, sizeof *self);
  if (c3_worker_start (&self->thread, serve, self) == 0)
    return self;
  g_async_queue_unref (self->stop);
  g_free (self);
  return NULL;
}

void
c3_noter_stop (C3Noter *self)
{
  if (self == NULL)
    return;
  g_async_queue_push (self->stop, self);
  pthread_join (self->thread, NULL);
  g_async_queue_unref (self->stop);
  g_free (self);
}
