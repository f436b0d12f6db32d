#include "mcp/runtime/process.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/os/program.h"
#include "sandbox/plan/explanation.h"
#include "sandbox/run.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <poll.h>
#include <unistd.h>

#define MAX_ERRORS (8 * C3_KIB)
#define MAX_NAMED_REFUSALS 10
#define SIGNAL_STATUS_BASE 128

/* The program's standard streams. Each is -1 once it is closed. */
typedef struct
{
  C3Fd ours[3];
  C3Fd theirs[3];
  const char *unsent;
  gsize n_unsent;
  C3Capture *captures[3];
} Pipes;

static void
close_all (C3Fd fds[3])
{
  for (int i = 0; i < 3; i++)
    c3_fd_clear (&fds[i]);
}

static void
clear_pipes (Pipes *self)
{
  close_all (self->ours);
  close_all (self->theirs);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Pipes, clear_pipes)

static gboolean
open_pipes (Pipes *self, int count, GError **error)
{
  for (int i = 0; i < count; i++)
    {
      int ends[2];
      if (!g_unix_open_pipe (ends, FD_CLOEXEC, error))
        return FALSE;
      self->ours[i] = ends[i == STDIN_FILENO];
      self->theirs[i] = ends[i != STDIN_FILENO];
      if (!g_unix_set_fd_nonblocking (self->ours[i], TRUE, error))
        return FALSE;
    }
  return TRUE;
}

static void
feed (Pipes *self)
{
  const ssize_t sent =
      self->n_unsent > 0 ? write (self->ours[STDIN_FILENO], self->unsent, self->n_unsent) : 0;
  if (sent > 0)
    {
      self->unsent += sent;
      self->n_unsent -= sent;
    }
  if (self->n_unsent == 0 || (sent < 0 && errno != EAGAIN && errno != EINTR))
    c3_fd_clear (&self->ours[STDIN_FILENO]);
}

/* Returns whether there may be more at once. */
static gboolean
drain (Pipes *self, int stream)
{
  char block[16 * C3_KIB];
  const ssize_t got = self->ours[stream] >= 0 ? read (self->ours[stream], block, sizeof block) : 0;
  if (got < 0 && (errno == EAGAIN || errno == EINTR))
    return FALSE;
  if (got <= 0 || !c3_capture_add (self->captures[stream], block, got))
    c3_fd_clear (&self->ours[stream]);
  return self->ours[stream] >= 0;
}

static C3RunEvent
attend (C3Run *run, Pipes *pipes, int cancel_fd)
{
  for (gboolean has_ended = FALSE; !has_ended;)
    {
      struct pollfd fds[] = {
        { pipes->ours[STDIN_FILENO], POLLOUT }, { pipes->ours[STDOUT_FILENO], POLLIN },
        { pipes->ours[STDERR_FILENO], POLLIN }, { cancel_fd, POLLIN },
        { c3_run_get_fd (run), POLLIN },
      };
      const gboolean is_broken = poll (fds, G_N_ELEMENTS (fds), -1) < 0 && errno != EINTR;
      if (fds[STDIN_FILENO].revents != 0)
        feed (pipes);
      for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++)
        if (fds[stream].revents != 0)
          drain (pipes, stream);
      if (is_broken || fds[3].revents != 0)
        c3_run_cancel (run);
      has_ended = is_broken || fds[3].revents != 0 || fds[4].revents != 0;
    }

  const C3RunEvent event = c3_run_wait (run);
  while (drain (pipes, STDOUT_FILENO) || drain (pipes, STDERR_FILENO))
    continue;
  return event;
}

static void
take_event (C3RunEvent event, const char *program, C3Outcome *outcome)
{
  static const C3OutcomeKind kinds[] = {
    [C3_RUN_EXITED] = C3_OUTCOME_ENDED,           [C3_RUN_SIGNALLED] = C3_OUTCOME_ENDED,
    [C3_RUN_NOT_STARTED] = C3_OUTCOME_NO_PROGRAM, [C3_RUN_TIMED_OUT] = C3_OUTCOME_TIMED_OUT,
    [C3_RUN_CANCELLED] = C3_OUTCOME_CANCELLED,    [C3_RUN_CONTINUED] = C3_OUTCOME_FAILED,
  };
  outcome->kind = kinds[event.state];
  outcome->has_started = event.state != C3_RUN_NOT_STARTED;
  outcome->status = event.value + (event.state == C3_RUN_SIGNALLED ? SIGNAL_STATUS_BASE : 0);
  errno = event.value;
  if (!outcome->has_started)
    c3_fail_errno (&outcome->problem, _ ("%s cannot be started"), program);
}

static void
take_refusals (const C3Run *run, const C3Plan *plan, C3Outcome *outcome)
{
  const GPtrArray *refusals = c3_refusals_list (c3_run_get_refusals (run));
  outcome->refusals = g_ptr_array_new_with_free_func (g_free);
  for (guint i = 0; i < refusals->len && outcome->refusals->len < MAX_NAMED_REFUSALS; i++)
    {
      const C3Decision *decision = ((const C3Refusal *) refusals->pdata[i])->decision;
      if (decision->effect == C3_EFFECT_MASKED || c3_plan_is_housekeeping (plan, decision))
        continue;
      g_autofree char *explanation = c3_plan_word_refusal (plan, decision, C3_GRANTOR_MCP);
      g_ptr_array_add (outcome->refusals,
                       g_strdup_printf ("%s %.300s. %.1000s", c3_decision_get_action (decision),
                                        c3_decision_get_resource (decision), explanation));
    }
}

static void
take_report (C3Outcome *outcome)
{
  const GString *output = outcome->output.head;
  g_autoptr (GBytes) report = g_bytes_new_static (output->str, output->len);
  if (outcome->kind != C3_OUTCOME_ENDED
      || (outcome->status == 0 && c3_file_job_report_load (&outcome->report, report)))
    return;
  outcome->kind = C3_OUTCOME_FAILED;
  c3_fail (&outcome->problem, C3_ERROR_FAILED, _ ("c3's process in the sandbox ended with status %d: %s"),
           outcome->status, outcome->errors.head->str);
}

static void
launch (const C3Plan *plan, const char *const *argv, const C3RunSpec *spec, const C3RunTerms *terms,
        C3Outcome *outcome)
{
  const C3Work *work = c3_run_spec_get_work (spec);
  const gboolean is_job = work->job != NULL;
  const gboolean splits = is_job || work->splits_errors;
  outcome->output =
      c3_capture_make (is_job ? (C3CaptureLimits){ .head_limit = C3_JOB_MAX_REPORT_SIZE } : work->output);
  outcome->errors = c3_capture_make ((C3CaptureLimits){ .head_limit = MAX_ERRORS, .tail_limit = MAX_ERRORS });
  g_auto (Pipes) pipes = { { -1, -1, -1 },
                           { -1, -1, -1 },
                           .captures = { NULL, &outcome->output, &outcome->errors } };
  pipes.unsent = is_job ? g_bytes_get_data (work->job, &pipes.n_unsent) : NULL;
  if (!open_pipes (&pipes, splits ? 3 : 2, &outcome->problem))
    return;

  const char *const flags[] = { "--backend", plan->backend->name, "--no-network",
                                work->masking == C3_MASKING_OFF ? "--no-mask" : NULL, NULL };
  const C3Launch details = {
    .argv = argv,
    .stdio = { pipes.theirs[0], pipes.theirs[1], pipes.theirs[splits ? 2 : 1] },
    .deadline = terms->deadline,
    .caller = terms->caller,
    /* A job opens only the files that were judged one by one. */
    .allow_unenforced = is_job,
    .on_read = terms->on_read,
    .on_read_data = terms->on_read_data,
    .errand_flags = work->has_errands ? flags : NULL,
  };
  g_autoptr (C3Run) run = c3_run_start (plan, &details, &outcome->problem);
  if (run == NULL)
    return;
  close_all (pipes.theirs);
  take_event (attend (run, &pipes, terms->cancel_fd), argv[0], outcome);
  take_refusals (run, plan, outcome);
  if (is_job)
    take_report (outcome);
  else
    c3_run_record (run, c3_run_spec_get_gate (spec), outcome->problem == NULL ? &outcome->problem : NULL);
}

static void
launch_job (C3Plan *plan, const C3RunSpec *spec, const C3RunTerms *terms, C3Outcome *outcome)
{
  char *program = c3_program_path (&outcome->problem);
  if (program == NULL)
    {
      outcome->kind = C3_OUTCOME_NO_PROGRAM;
      return;
    }
  const C3Place place = { program, C3_PLACE_SYSTEM, C3_FILE_REGULAR, g_strdup ("c3") };
  g_array_append_val (plan->readable, place);
  launch (plan, (const char *const[]){ program, "mcp", C3_JOB_WORD, NULL }, spec, terms, outcome);
}

void
c3_run_in_process (const C3Backend *backend, const C3RunSpec *spec, const C3RunTerms *terms,
                   C3Outcome *outcome)
{
  const C3Work *work = c3_run_spec_get_work (spec);
  g_autoptr (C3Plan) plan = c3_run_spec_plan (spec, backend, &outcome->problem);
  if (plan == NULL)
    return;
  if (work->job != NULL)
    {
      launch_job (plan, spec, terms, outcome);
      return;
    }

  const C3Gap *gap = c3_plan_find_unenforced (plan);
  if (gap == NULL)
    launch (plan, work->argv, spec, terms, outcome);
  else
    {
      outcome->kind = C3_OUTCOME_UNENFORCED;
      c3_fail (&outcome->problem, C3_ERROR_REFUSED, "%s", gap->text);
    }
}
