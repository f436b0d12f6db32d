#include "mcp/queue.h"

#include <fcntl.h>
#include <glib-unix.h>

#define PATIENCE_MS 1000
#define MAX_RUNNING 8
#define MAX_WAITING 256

typedef struct
{
  C3McpRequest *request;
  gsize size;
  gint64 started_at;
  C3Fd cancel[2]; /* A byte in this pipe cancels it. */
  gboolean is_cancelled;
} Entry;

struct C3CallQueue
{
  C3QueueOwner owner;
  GThreadPool *pool;
  GMutex mutex; /* For the rest, and for each entry's cancelling. */
  GQueue waiting;
  GQueue running;
  gsize waiting_size;
};

static void
free_entry (Entry *self)
{
  c3_mcp_request_free (self->request);
  c3_fd_clear (&self->cancel[0]);
  c3_fd_clear (&self->cancel[1]);
  g_free (self);
}

static gboolean
is_full (const C3CallQueue *self)
{
  return self->waiting.length >= MAX_WAITING || self->waiting_size > C3_MCP_MAX_LINE;
}

static gboolean
is_empty (const C3CallQueue *self)
{
  return self->waiting.length == 0 && self->running.length == 0;
}

/* Until the next call may start. One that waits for an end looks again after a while. */
static int
find_wait_ms (const C3CallQueue *self)
{
  const Entry *last = self->running.tail != NULL ? self->running.tail->data : NULL;
  if (last == NULL)
    return 0;
  if (self->running.length >= MAX_RUNNING || (last->request->tool->traits & C3_TRAIT_SLOW) == 0)
    return PATIENCE_MS;
  return (int) MAX (PATIENCE_MS - (g_get_monotonic_time () - last->started_at) / 1000, 0);
}

static void
start_next (C3CallQueue *self)
{
  if (self->waiting.length == 0 || find_wait_ms (self) > 0)
    return;
  Entry *entry = g_queue_pop_head (&self->waiting);
  self->waiting_size -= entry->size;
  entry->started_at = g_get_monotonic_time ();
  /* With no descriptor left, the call fails by itself. */
  g_unix_open_pipe (entry->cancel, FD_CLOEXEC, NULL);
  g_queue_push_tail (&self->running, entry);
  g_thread_pool_push (self->pool, entry, NULL);
}

static void
run_entry (gpointer data, gpointer queue)
{
  C3CallQueue *self = queue;
  Entry *entry = data;
  const C3McpRequest *request = entry->request;
  g_auto (C3McpResult) result = c3_mcp_result_make ();
  c3_tool_call (request->tool, self->owner.setup, request->client, request->arguments, entry->cancel[0],
                &result);
  if (!g_atomic_int_get (&entry->is_cancelled))
    self->owner.send (c3_mcp_format_result (request, &result), self->owner.data);

  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  const gboolean was_full = is_full (self);
  g_queue_remove (&self->running, entry);
  free_entry (entry);
  start_next (self);
  if (was_full || is_empty (self))
    self->owner.on_room (self->owner.data);
}

C3CallQueue *
c3_call_queue_new (const C3QueueOwner *owner)
{
  C3CallQueue *self = g_new0 (C3CallQueue, 1);
  self->owner = *owner;
  self->pool = g_thread_pool_new (run_entry, self, MAX_RUNNING + 1, FALSE, NULL);
  g_mutex_init (&self->mutex);
  return self;
}

void
c3_call_queue_free (C3CallQueue *self)
{
  c3_call_queue_cancel (self, NULL);
  g_thread_pool_free (self->pool, FALSE, TRUE);
  g_mutex_clear (&self->mutex);
  g_free (self);
}

void
c3_call_queue_add (C3CallQueue *self, C3McpRequest *request, gsize size)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  g_queue_push_tail (&self->waiting,
                     g_memdup2 (&(Entry){ request, size, .cancel = { -1, -1 } }, sizeof (Entry)));
  self->waiting_size += size;
  start_next (self);
}

static gboolean
has_id (const Entry *entry, const char *id)
{
  return id == NULL || strcmp (entry->request->id, id) == 0;
}

void
c3_call_queue_cancel (C3CallQueue *self, const char *id)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  for (GList *link = self->waiting.head, *next = NULL; link != NULL; link = next)
    {
      next = link->next;
      if (!has_id (link->data, id))
        continue;
      self->waiting_size -= ((Entry *) link->data)->size;
      free_entry (link->data);
      g_queue_delete_link (&self->waiting, link);
    }
  for (GList *link = self->running.head; link != NULL; link = link->next)
    {
      Entry *entry = link->data;
      if (has_id (entry, id) && !entry->is_cancelled)
        {
          g_atomic_int_set (&entry->is_cancelled, TRUE);
          c3_fd_write (entry->cancel[1], "", 1);
        }
    }
}

C3QueueState
c3_call_queue_advance (C3CallQueue *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  start_next (self);
  return (C3QueueState){ is_empty (self), is_full (self),
                         self->waiting.length > 0 ? find_wait_ms (self) : -1 };
}
