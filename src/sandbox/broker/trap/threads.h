/* The broker's threads. They take no signal but the one that interrupts them, which leaves the rest to the
 * supervisor. A thread starts with the Landlock domain and the capabilities of the one that made it. */
#pragma once

#include <glib.h>
#include <pthread.h>

/* Returns 0 or a negative errno. */
int c3_worker_start (pthread_t *thread, void *(*run) (void *data), void *data);
/* Makes the system call that it is blocked in, if any, fail with EINTR. */
void c3_worker_interrupt (pthread_t thread);

/* As g_mutex_locker_new(), for a mutex that each call holds for a moment. Sleeping on it would leave a
 * processor idle, and waking one takes far longer than such a wait. */
GMutexLocker *c3_lock_eagerly (GMutex *mutex);

/* A thread that does jobs for others, one at a time, with the rights that it was started with. */
typedef struct C3Executor C3Executor;

C3Executor *c3_executor_new (GError **error);
void c3_executor_free (C3Executor *self);
/* Returns when @job has. */
void c3_executor_run (C3Executor *self, void (*job) (gpointer data), gpointer data);
