#include "mcp/runtime/process.h"

#include "base/error.h"
#include "base/i18n.h"
#include "sandbox/landlock/landlock.h"
#include "sandbox/landlock/ruleset.h"
#include "sandbox/launch/confinement.h"

void
c3_outcome_clear (C3Outcome *self)
{
  g_clear_error (&self->problem);
  c3_file_job_report_clear (&self->report);
  c3_capture_clear (&self->output);
  c3_capture_clear (&self->errors);
  g_clear_pointer (&self->refusals, g_ptr_array_unref);
}

/* Counted, as a thread that hangs on a dead disk outlives its call. */
typedef struct
{
  C3Fd ruleset;
  GBytes *job;
  GAsyncQueue *reports; /* An empty one: the thread could not be confined. */
} Task;

static void
clear_task (Task *self)
{
  c3_fd_clear (&self->ruleset);
  g_bytes_unref (self->job);
  g_async_queue_unref (self->reports);
}

static void
release_task (Task *self)
{
  g_atomic_rc_box_release_full (self, (GDestroyNotify) clear_task);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Task, release_task)

static gpointer
run_task (gpointer data)
{
  g_autoptr (Task) self = data;
  g_async_queue_push (self->reports,
                      c3_apply_ruleset (self->ruleset) ? c3_file_job_run (self->job) : g_bytes_new (NULL, 0));
  return NULL;
}

/* Landlock confines one thread for the rest of its life, for far less than a process costs. */
static void
run_on_thread (const C3Backend *backend, const C3RunSpec *spec, const C3RunTerms *terms, C3Outcome *outcome)
{
  g_autoptr (C3Plan) plan = c3_run_spec_plan (spec, backend, &outcome->problem);
  const C3Fd ruleset =
      plan != NULL ? c3_ruleset_new (plan, C3_CONFINE_READS | C3_CONFINE_WRITES, 0, &outcome->problem) : -1;
  if (ruleset < 0)
    return;

  g_autoptr (Task) task = g_atomic_rc_box_new (Task);
  *task = (Task){ ruleset, g_bytes_ref (c3_run_spec_get_work (spec)->job),
                  g_async_queue_new_full ((GDestroyNotify) g_bytes_unref) };
  g_autoptr (GThread) thread =
      g_thread_try_new (NULL, run_task, g_atomic_rc_box_acquire (task), &outcome->problem);
  if (thread == NULL)
    {
      release_task (task);
      return;
    }

  g_autoptr (GBytes) report =
      g_async_queue_timeout_pop (task->reports, MAX (terms->deadline - g_get_monotonic_time (), 0));
  if (report == NULL)
    outcome->kind = C3_OUTCOME_TIMED_OUT;
  else if (c3_file_job_report_load (&outcome->report, report))
    outcome->kind = C3_OUTCOME_ENDED;
  else
    c3_fail (&outcome->problem, C3_ERROR_FAILED, _ ("Landlock cannot be set up"));
}

static void
run_in_sandbox (const C3Runtime *self, const C3RunSpec *spec, const C3RunTerms *terms, C3Outcome *outcome)
{
  const C3Work *work = c3_run_spec_get_work (spec);
  if (work->job == NULL)
    {
      c3_run_in_process (self->backend, spec, terms, outcome);
      return;
    }

  /* Landlock alone holds a job to its one path. As each file that it opens was judged, no walk need find the
   * protected ones. */
  const gboolean has_landlock = c3_landlock_abi () > 0;
  C3Backend backend = has_landlock ? c3_landlock_backend : *self->backend;
  backend.needs_names = FALSE;
  (has_landlock && !work->may_not_end ? run_on_thread : c3_run_in_process) (&backend, spec, terms, outcome);
}

static void
refuse (const C3Runtime *self G_GNUC_UNUSED, const C3RunSpec *spec G_GNUC_UNUSED,
        const C3RunTerms *terms G_GNUC_UNUSED, C3Outcome *outcome)
{
  outcome->kind = C3_OUTCOME_NO_SANDBOX;
}

C3Runtime
c3_runtime_make (const C3Backend *backend)
{
  return backend != NULL && backend != &c3_none_backend ? (C3Runtime){ backend, run_in_sandbox }
                                                        : (C3Runtime){ NULL, refuse };
}
