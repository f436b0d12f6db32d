#include "mcp/tools/labeller.h"

#include "git/names.h"

#define MAX_REMEMBERED 10000

/* on_read comes on threads that are confined with the run, so another thread saves the label for them. */
struct C3Labeller
{
  C3McpCall *call;
  GMutex mutex; /* A policy serves one thread at a time. */
  GHashTable *seen;
  GThread *saver;
  GAsyncQueue *orders; /* C3Taint, or the labeller itself at the end. */
  GAsyncQueue *receipts;
};

static gpointer
save_labels (gpointer data)
{
  C3Labeller *self = data;
  for (gpointer order; (order = g_async_queue_pop (self->orders)) != self;)
    {
      c3_mcp_call_taint (self->call, GPOINTER_TO_INT (order));
      g_async_queue_push (self->receipts, order);
    }
  return NULL;
}

typedef struct
{
  C3Policy *policy;
  C3Taint possible;
  C3Taint found;
} Survey;

static C3WalkStep
visit (const C3Entry *entry, gpointer data)
{
  Survey *self = data;
  self->found |= c3_taint_of_file (self->policy, entry->path);
  return (self->possible & ~self->found) == 0 ? C3_WALK_STOP : C3_WALK_CONTINUE;
}

/* A folder comes when it is moved, which may take its files from under their globs. */
static C3Taint
find_taint_below (C3Policy *policy, const char *folder, C3Taint possible)
{
  Survey survey = { policy, possible };
  const C3Walk walk = { visit, .data = &survey, .deadline = g_get_monotonic_time () + C3_WALK_BUDGET_US };
  return c3_walk (&walk, folder, NULL) ? survey.found : possible;
}

static void
on_read (const char *path, gpointer data)
{
  C3Labeller *self = data;
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  C3Policy *policy = self->call->policy;
  const C3Taint known = self->call->result->taint;
  if (known == C3_TAINT_BOTH || (path != NULL && g_hash_table_contains (self->seen, path)))
    return;

  C3Taint taint = path != NULL ? c3_taint_of_file (policy, path) : C3_TAINT_NONE;
  const C3Taint possible = c3_taint_of_any_file (policy) & ~(known | taint);
  if (path != NULL && possible != C3_TAINT_NONE && g_file_test (path, G_FILE_TEST_IS_DIR))
    taint |= find_taint_below (policy, path, possible);
  else if (path == NULL || c3_git_is_object (path))
    taint |= possible;
  else if (g_hash_table_size (self->seen) < MAX_REMEMBERED)
    g_hash_table_add (self->seen, g_strdup (path));
  if ((taint & ~known) == 0)
    return;
  g_async_queue_push (self->orders, GINT_TO_POINTER (taint));
  g_async_queue_pop (self->receipts);
}

static gboolean
is_blind (const C3McpCall *call)
{
  return call->setup->runtime.backend != NULL && !call->setup->runtime.backend->sees_reads;
}

C3Labeller *
c3_labeller_start (C3McpCall *call)
{
  C3Labeller *self = g_new (C3Labeller, 1);
  *self = (C3Labeller){ call, .seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
                        .orders = g_async_queue_new (), .receipts = g_async_queue_new () };
  g_mutex_init (&self->mutex);
  if (is_blind (call))
    c3_mcp_call_taint (call, c3_taint_of_any_file (call->policy));
  self->saver = g_thread_new ("labels", save_labels, self);
  call->terms.on_read = on_read;
  call->terms.on_read_data = self;
  return self;
}

void
c3_labeller_end (C3Labeller *self)
{
  g_async_queue_push (self->orders, self);
  g_thread_join (self->saver);
  /* Making the plan has found the nested projects. */
  if (is_blind (self->call))
    c3_mcp_call_taint (self->call, c3_taint_of_any_file (self->call->policy));
  self->call->terms.on_read = NULL;
  g_async_queue_unref (self->orders);
  g_async_queue_unref (self->receipts);
  g_hash_table_unref (self->seen);
  g_mutex_clear (&self->mutex);
  g_free (self);
}
