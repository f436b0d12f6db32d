#include "sandbox/run.h"

#include "base/error.h"
#include "base/i18n.h"
#include "sandbox/launch/hook-socket.h"
#include "sandbox/launch/listener.h"
#include "sandbox/launch/reaper.h"
#include "sandbox/plan/temporary.h"
#include "sandbox/proxy/proxy.h"
#include "sandbox/proxy/variables.h"
#include "sandbox/seeds.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_COMPLAINTS_SIZE (64 * C3_KIB)
#define MAX_ATTEMPTS 20

struct C3Run
{
  C3Caller caller;
  GSList *former_configs;
  C3RunContext context;
  gpointer state; /* The back end's. */
  gboolean has_temporary;
  C3HookSocket *hook_socket;
  C3Fd proxy_socket; /* Until it is served. */
  C3Proxy *proxy;
  pid_t reaper;
  C3Fd control;
  C3Fd complaints;
  gint64 started;
  gboolean may_retry; /* Its start has failed, and the command has not run. */

  gboolean has_ended;
  C3RunEvent outcome;
  char *detail;
};

/* A tool can do without its cache. */
static gboolean
make_missing (const GArray *places, GError **error)
{
  for (guint i = 0; i < places->len; i++)
    {
      const C3Place *place = C3_PLACE_AT (places, i);
      if (place->type != C3_FILE_MISSING || place->kind == C3_PLACE_TEMPORARY)
        continue;
      if (place->kind == C3_PLACE_CACHE)
        c3_folder_make (place->path, ACCESSPERMS, NULL);
      else if (!c3_folder_make (place->path, place->kind == C3_PLACE_GRANT ? ACCESSPERMS : S_IRWXU, error))
        return FALSE;
    }
  return TRUE;
}

/* If this fails, the client says what it lacks. */
static void
make_client_file (gpointer path, gpointer text, gpointer data G_GNUC_UNUSED)
{
  g_autofree char *folder = text != NULL ? g_path_get_dirname (path) : g_strdup (path);
  if (!c3_folder_make (folder, ACCESSPERMS, NULL) || text == NULL)
    return;
  g_auto (C3Fd) fd = open (path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE);
  c3_fd_write (fd, text, strlen (text));
}

static gboolean
make_places (C3Run *self, GError **error)
{
  const C3Plan *plan = self->context.plan;
  if (!make_missing (plan->writable, error) || !make_missing (plan->read_only, error))
    return FALSE;
  g_hash_table_foreach (plan->client_files, make_client_file, NULL);
  self->has_temporary = plan->temporary != NULL && mkdir (plan->temporary, S_IRWXU) == 0;
  if (plan->temporary != NULL && !self->has_temporary)
    return c3_fail_errno (error,
                          _ ("Set TMPDIR to a folder that you can write to, because c3 cannot create %s"),
                          plan->temporary);
  c3_seeds_plant (plan);
  return plan->hook_socket == NULL
         || (self->hook_socket = c3_hook_socket_new (&self->context, error)) != NULL;
}

static gboolean
open_proxy (C3Run *self, GError **error)
{
  const C3Plan *plan = self->context.plan;
  if (!c3_proxy_is_needed (plan))
    return TRUE;
  if ((self->proxy = c3_proxy_start (&self->context, error)) == NULL)
    return FALSE;
  if (plan->network == C3_NETWORK_HOSTS && (self->context.proxy_port = plan->backend->own_proxy_port) != 0)
    return TRUE;
  self->proxy_socket = c3_listen_on_loopback (&self->context.proxy_port);
  return self->proxy_socket >= 0 || c3_fail_errno (error, _ ("The egress proxy cannot listen on 127.0.0.1"));
}

static void
run_reaper (gpointer reaper)
{
  c3_reaper_run (reaper);
}

static gboolean
start_reaper (C3Run *self, const C3Launch *launch, GError **error)
{
  const C3Plan *plan = self->context.plan;
  const C3Backend *backend = plan->backend;
  int pair[2];
  if (socketpair (AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair) != 0)
    return c3_fail_errno (error, _ ("Cannot start a process"));
  self->control = pair[0];
  g_auto (C3Fd) reapers_end = pair[1];

  g_autoptr (GPtrArray) environment =
      g_ptr_array_copy (plan->environment, (GCopyFunc) (void (*) (void)) g_strdup, NULL);
  if (self->proxy != NULL)
    c3_proxy_announce (&self->context, environment);
  g_ptr_array_add (environment, NULL);

  C3Reaper reaper = {
    .launch = *launch,
    .environment = (char *const *) environment->pdata,
    .cwd = plan->reach == C3_REACH_PROJECT ? plan->cwd : "/",
    .control = reapers_end,
    .proxy_port = plan->network == C3_NETWORK_HOSTS ? backend->own_proxy_port : 0,
    .confine = backend->confine,
    .state = self->state,
  };
  self->reaper =
      backend->spawn_reaper != NULL  ? backend->spawn_reaper (self->state, &reaper, &self->complaints, error)
      : backend->fork_reaper != NULL ? backend->fork_reaper (self->state, run_reaper, &reaper, error)
                                     : c3_fork (run_reaper, &reaper, error);
  return self->reaper > 0;
}

static gboolean
fail_silent_reaper (C3Run *self, GError **error)
{
  const C3Backend *backend = self->context.plan->backend;
  g_autoptr (GString) said =
      self->complaints >= 0 ? c3_fd_read (self->complaints, backend->name, MAX_COMPLAINTS_SIZE, NULL) : NULL;
  /* The trial knows the usual causes, and what to do about them. */
  if (backend->is_own_trial && !c3_backend_try (backend, error))
    return FALSE;
  /* bubblewrap gives up if what it is to cover has just gone, as other programs' sockets often do. */
  self->may_retry = said != NULL && said->len > 0;
  return c3_fail (error, C3_ERROR_FAILED, _ ("The sandbox could not be set up. %s"),
                  said != NULL ? g_strstrip (said->str) : "");
}

static gboolean
await_start (C3Run *self, GError **error)
{
  C3Report report = { 0 };
  do
    {
      g_auto (C3Fd) passed = -1;
      if (!c3_report_receive (self->control, &report, &passed))
        return fail_silent_reaper (self, error);
      if (report.kind == C3_REPORT_LISTENING)
        c3_proxy_forward (self->proxy, g_steal_fd (&passed));
      else if (self->proxy_socket < 0)
        self->proxy_socket = g_steal_fd (&passed);
    }
  while (report.kind == C3_REPORT_LISTENING
         || (report.kind == C3_REPORT_EVENT && report.event.state >= C3_RUN_STOPPED));

  if (report.kind == C3_REPORT_FAILED)
    return c3_fail (error, C3_ERROR_FAILED, _ ("The sandbox could not be set up: %s: %s"), report.step,
                    g_strerror (report.event.value));
  if (report.kind == C3_REPORT_EVENT)
    self->outcome = report.event;
  return self->proxy_socket < 0
         || c3_proxy_serve (self->proxy, g_steal_fd (&self->proxy_socket), self->reaper, error);
}

static gboolean
check_launch (const C3Plan *plan, const C3Launch *launch, GError **error)
{
  const C3Gap *gap = launch->allow_unenforced ? NULL : c3_plan_find_unenforced (plan);
  if (gap != NULL)
    return c3_fail (error, C3_ERROR_REFUSED,
                    _ ("The %s back end cannot enforce this plan. %s Choose another back end with --backend, "
                       "or give --allow-unenforced."),
                    plan->backend->name, gap->text);
  return launch->function == NULL || plan->backend->spawn_reaper == NULL
         || c3_fail (
             error, C3_ERROR_INVALID,
             _ ("The %s back end can only start a program, and cannot run one of c3's own functions."),
             plan->backend->name);
}

static void
clear_notice (C3Notice *self)
{
  g_free (self->path);
  g_free (self->rule);
}

static C3Run *
new_run (const C3Plan *plan, const C3Launch *launch)
{
  C3Run *self = g_new (C3Run, 1);
  *self = (C3Run){
    .caller = *launch->caller,
    .context = { plan, &self->caller, c3_refusals_new (), 0, launch->on_read, launch->on_read_data,
                 g_array_new (FALSE, FALSE, sizeof (C3Notice)), .errand_flags = launch->errand_flags,
                 .tells_agents = launch->tells_agents },
    .proxy_socket = -1,
    .control = -1,
    .complaints = -1,
    .started = g_get_monotonic_time (),
    /* What stands if the reaper is killed, which takes the command with it. */
    .outcome = { C3_RUN_SIGNALLED, SIGKILL },
  };
  self->caller.former_configs = &self->former_configs;
  g_array_set_clear_func (self->context.notices, (GDestroyNotify) clear_notice);
  return self;
}

/* The commits of a run that is not noted would later count as the user's. It goes without only where its plan
 * says that it cannot use ~/.c3 at all. */
gboolean
c3_run_open_provenance (const C3Plan *plan, C3Provenance **provenance, GError **error)
{
  if (plan->reach != C3_REACH_PROJECT)
    return TRUE;
  const gboolean is_needed = plan->hook_socket != NULL;
  g_autofree char *to_come = g_build_filename (plan->project, ".git", NULL);
  *provenance = c3_provenance_open (plan->home, plan->git_folder != NULL ? plan->git_folder : to_come,
                                    is_needed ? error : NULL);
  if (*provenance != NULL || !is_needed)
    return TRUE;
  g_prefix_error (error, "%s ",
                  _ ("c3 must record which commits a run makes. Check that ~/.c3/provenance-1 and its "
                     "files are yours to write."));
  return FALSE;
}

/* The refs must be noted before the command can move one. Where the back end has a serve(), the command waits
 * for that, so it can start sooner. */
static gboolean
start_command (C3Run *self, const C3Launch *launch, GError **error)
{
  const C3Backend *backend = self->context.plan->backend;
  if (backend->serve != NULL && !start_reaper (self, launch, error))
    return FALSE;
  c3_provenance_begin_run (self->context.provenance);
  return backend->serve != NULL ? backend->serve (self->state, error) : start_reaper (self, launch, error);
}

static gboolean
start (C3Run *self, const C3Launch *launch, GError **error)
{
  const C3Plan *plan = self->context.plan;
  const C3Backend *backend = plan->backend;
  return c3_run_open_provenance (plan, &self->context.provenance, error) && make_places (self, error)
         && open_proxy (self, error)
         && (backend->prepare == NULL || (self->state = backend->prepare (&self->context, error)) != NULL)
         && (self->proxy == NULL || c3_proxy_await (self->proxy, error))
         && start_command (self, launch, error)
         && (self->hook_socket == NULL || c3_hook_socket_serve (self->hook_socket, self->reaper, error))
         && await_start (self, error);
}

C3Run *
c3_run_start (const C3Plan *plan, const C3Launch *launch, GError **error)
{
  if (!check_launch (plan, launch, error))
    return NULL;
  for (guint n_attempts = 1;; n_attempts++)
    {
      g_autoptr (C3Run) self = new_run (plan, launch);
      if (start (self, launch, error))
        return g_steal_pointer (&self);
      if (!self->may_retry || n_attempts == MAX_ATTEMPTS)
        return NULL;
      g_clear_error (error);
    }
}

static void
reap_reaper (C3Run *self)
{
  shutdown (self->control, SHUT_RDWR);
  if (self->reaper > 0)
    TEMP_FAILURE_RETRY (waitpid (self->reaper, NULL, 0));
  self->reaper = 0;
}

static void
end (C3Run *self)
{
  const C3Plan *plan = self->context.plan;
  c3_proxy_stop (self->proxy);
  if (self->state != NULL && plan->backend->finish != NULL)
    self->detail = plan->backend->finish (g_steal_pointer (&self->state));
  g_clear_pointer (&self->context.provenance, c3_provenance_close);
  /* No signal has this number. It tells the reaper that nothing is left to tidy up. */
  c3_run_signal (self, 0);
  shutdown (self->control, SHUT_RDWR);
  if (self->has_temporary)
    c3_temporary_remove (plan->temporary);
  g_clear_pointer (&self->hook_socket, c3_hook_socket_free);
  self->has_ended = TRUE;
}

C3RunEvent
c3_run_wait (C3Run *self)
{
  if (self->has_ended)
    return self->outcome;
  C3Report report = { 0 };
  if (self->reaper <= 0 || !c3_report_receive (self->control, &report, NULL)
      || report.kind != C3_REPORT_EVENT)
    {
      c3_run_cancel (self);
      reap_reaper (self);
    }
  else if (report.event.state >= C3_RUN_STOPPED)
    return report.event;
  else
    /* The command's tree is gone by now. Taking its sandbox down is slow, and goes on meanwhile. */
    self->outcome = report.event;
  end (self);
  return self->outcome;
}

void
c3_run_free (C3Run *self)
{
  if (self == NULL)
    return;
  c3_run_cancel (self);
  while (!self->has_ended)
    c3_run_wait (self);
  reap_reaper (self);
  c3_fd_clear (&self->control);
  c3_fd_clear (&self->complaints);
  c3_fd_clear (&self->proxy_socket);
  c3_proxy_free (self->proxy);
  c3_refusals_free (self->context.refusals);
  g_array_unref (self->context.notices);
  g_slist_free_full (self->former_configs, (GDestroyNotify) c3_config_free);
  g_free (self->detail);
  g_free (self);
}

int
c3_run_get_fd (const C3Run *self)
{
  return self->control;
}

void
c3_run_signal (C3Run *self, int number)
{
  send (self->control, &number, sizeof number, MSG_NOSIGNAL | MSG_DONTWAIT);
}

void
c3_run_cancel (C3Run *self)
{
  shutdown (self->control, SHUT_WR);
}

const C3Refusals *
c3_run_get_refusals (const C3Run *self)
{
  return self->context.refusals;
}

const GArray *
c3_run_get_notices (const C3Run *self)
{
  return self->context.notices;
}

gboolean
c3_run_has_succeeded (const C3Run *self)
{
  return self->outcome.state == C3_RUN_EXITED && self->outcome.value == 0;
}

gboolean
c3_run_has_lost_proxy (const C3Run *self)
{
  return c3_proxy_was_lost (self->proxy);
}

static gboolean
record_notice (const C3Notice *notice, C3Gate *gate, GError **error)
{
  static const char *const details[] = {
    [C3_NOTICE_WRITTEN] = "a protected file in a new clone",
    [C3_NOTICE_MORE_WRITTEN] = "more protected files in new clones",
    [C3_NOTICE_CHECKED_OUT] = "a protected file that git has checked out",
    [C3_NOTICE_CHECKOUT_DELETED] = "a protected file that a checkout has deleted",
    [C3_NOTICE_SET_ASIDE] = "set aside at the end of the run",
    [C3_NOTICE_LEFT] = "could not be set aside at the end of the run",
    [C3_NOTICE_PUT_BACK] = "a link that was put back at the end of the run",
    [C3_NOTICE_CLIENT_SET_ASIDE] = "set aside at the end of the run",
    [C3_NOTICE_CLIENT_LEFT] = "could not be set aside at the end of the run",
    [C3_NOTICE_COPY_STORED] = "git has stored its masked copy",
  };
  const C3AuditRecord record = {
    .event = c3_event_name (C3_EVENT_ACCESS),
    .verdict = c3_verdict_name (notice->kind == C3_NOTICE_SET_ASIDE || notice->kind == C3_NOTICE_PUT_BACK
                                        || notice->kind == C3_NOTICE_CLIENT_SET_ASIDE
                                    ? C3_VERDICT_DENY
                                    : C3_VERDICT_ALLOW),
    .op = c3_op_name (notice->kind == C3_NOTICE_CHECKOUT_DELETED ? C3_OP_DELETE : C3_OP_WRITE),
    .path = notice->path,
    .rule = notice->rule,
    .detail = details[notice->kind],
  };
  return c3_gate_record (gate, &record, error);
}

gboolean
c3_run_record (const C3Run *self, C3Gate *gate, GError **error)
{
  static const char *const outcomes[] = {
    [C3_RUN_EXITED] = "exit",       [C3_RUN_SIGNALLED] = "signal",    [C3_RUN_NOT_STARTED] = "not started",
    [C3_RUN_TIMED_OUT] = "timeout", [C3_RUN_CANCELLED] = "cancelled",
  };
  const C3Plan *plan = self->context.plan;
  const C3Refusals *refusals = self->context.refusals;
  for (guint i = 0; i < self->context.notices->len; i++)
    if (!record_notice (&g_array_index (self->context.notices, C3Notice, i), gate, error))
      return FALSE;
  if (!c3_proxy_record (self->proxy, gate, error))
    return FALSE;
  g_autoptr (GString) detail = g_string_new (outcomes[self->outcome.state]);
  if (self->outcome.state <= C3_RUN_SIGNALLED)
    g_string_append_printf (detail, " %d", self->outcome.value);
  g_string_append_printf (
      detail, ", %" G_GINT64_FORMAT " s, network %s, enforcement %s, %" G_GUINT64_FORMAT " refused",
      (g_get_monotonic_time () - self->started) / G_USEC_PER_SEC, c3_network_name (plan->network),
      c3_enforcement_name (plan->enforcement),
      c3_refusals_list (refusals)->len + c3_refusals_count_unlisted (refusals));
  if (plan->image != NULL)
    g_string_append_printf (detail, ", image %s", plan->image->digest);
  if (c3_run_has_lost_proxy (self))
    g_string_append (detail, ", the proxy stopped early");
  if (self->detail != NULL)
    g_string_append_printf (detail, ", %s", self->detail);
  const C3AuditRecord record = { .event = c3_event_name (C3_EVENT_RUN),
                                 .op = plan->backend->name,
                                 .detail = detail->str };
  return c3_gate_record (gate, &record, error);
}
