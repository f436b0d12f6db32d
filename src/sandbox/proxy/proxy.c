#include "sandbox/proxy/proxy.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/os/program.h"
#include "policy/network.h"
#include "sandbox/launch/listener.h"
#include "sandbox/launch/packet.h"
#include "sandbox/proxy/protocol.h"
#include "sandbox/proxy/trust.h"
#include "sandbox/proxy/variables.h"

#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define START_MS (30 * 1000)

struct C3Proxy
{
  const C3RunContext *context;
  pid_t pid;
  C3Fd channel;
  C3Fd socket;
  GArray *forwarded; /* C3Fd, until they are served. */
  int is_stopping;   /* Atomic. */
  GThread *thread;
  /* Only that thread touches these while it runs. */
  guint64 *uses; /* For each binding. */
  gboolean was_lost;
  C3Listener *apology;
};

static guint
count_bindings (const C3Plan *plan)
{
  return plan->network != C3_NETWORK_NONE && plan->temporary != NULL ? plan->bindings->len : 0;
}

gboolean
c3_proxy_is_needed (const C3Plan *plan)
{
  return plan->network == C3_NETWORK_HOSTS || count_bindings (plan) > 0 || plan->npm.has_proxy_login;
}

static GVariant *
make_orders (const C3Plan *plan)
{
  GVariantBuilder bindings = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE (C3_PROXY_BINDINGS));
  for (guint i = 0; i < count_bindings (plan); i++)
    {
      const C3Binding *binding = C3_BINDING_AT (plan, i);
      g_variant_builder_add (&bindings, "(^ayb^ayuu^ay)", binding->host, binding->takes_any_port,
                             binding->file != NULL ? binding->file : "", binding->format, binding->binder,
                             binding->key);
    }
  const gboolean is_open = plan->network == C3_NETWORK_OPEN;
  g_autofree char *folder = c3_proxy_folder (plan);
  g_auto (GStrv) variables = c3_proxy_list_variables (plan);
  g_auto (GStrv) roots = count_bindings (plan) > 0 ? c3_proxy_list_roots (plan) : g_new0 (char *, 1);
  return g_variant_ref_sink (g_variant_new (
      "(bb@aay" C3_PROXY_BINDINGS "^ay^aay^aay^ay)", is_open, !is_open && plan->backend->own_proxy_port != 0,
      g_variant_new_bytestring_array ((const char *const *) plan->hosts->pdata, plan->hosts->len), &bindings,
      folder != NULL ? folder : "", variables, roots, plan->npm.file != NULL ? plan->npm.file : ""));
}

static gboolean
send_orders (const C3Proxy *self)
{
  g_autoptr (GVariant) orders = make_orders (self->context->plan);
  g_auto (C3Fd) file = c3_memfd_new ("orders", g_variant_get_data (orders), g_variant_get_size (orders));
  return file >= 0 && c3_packet_send (self->channel, "", 1, file);
}

/* In a session of its own, so that the terminal's signals pass it by. The loader and the libraries take code
 * from the environment, so it gets only the language of its messages. Sets errno. */
static gboolean
spawn (C3Proxy *self, char *program, int channel)
{
  g_autofree char *locale = g_strconcat ("LC_ALL=", setlocale (LC_MESSAGES, NULL), NULL);
  g_autofree char *language = g_strconcat ("LANGUAGE=", g_getenv ("LANGUAGE"), NULL);
  posix_spawn_file_actions_t actions;
  posix_spawnattr_t attributes;
  posix_spawn_file_actions_init (&actions);
  posix_spawn_file_actions_adddup2 (&actions, channel, C3_PROXY_CHANNEL);
  posix_spawn_file_actions_addopen (&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_adddup2 (&actions, STDOUT_FILENO, STDERR_FILENO);
  posix_spawnattr_init (&attributes);
  posix_spawnattr_setflags (&attributes, POSIX_SPAWN_SETSID);
  const int failure = posix_spawn (&self->pid, program, &actions, &attributes, (char *[]){ program, NULL },
                                   (char *[]){ locale, language, NULL });
  posix_spawnattr_destroy (&attributes);
  posix_spawn_file_actions_destroy (&actions);
  errno = failure;
  return failure == 0;
}

C3Proxy *
c3_proxy_start (const C3RunContext *context, GError **error)
{
  g_autofree char *program = c3_sibling_path (C3_PROXY_NAME, error);
  if (program == NULL)
    return NULL;
  int ends[2] = { -1, -1 };
  const gboolean has_channel = socketpair (AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0;
  g_auto (C3Fd) its_end = ends[1];
  C3Proxy *self = g_new (C3Proxy, 1);
  *self = (C3Proxy){ context, .channel = ends[0], .socket = -1,
                     .forwarded = g_array_new (FALSE, FALSE, sizeof (C3Fd)),
                     .uses = g_new0 (guint64, count_bindings (context->plan)) };
  g_array_set_clear_func (self->forwarded, (GDestroyNotify) c3_fd_clear);
  if (has_channel && send_orders (self) && spawn (self, program, its_end))
    return self;
  c3_fail_errno (error, _ ("Cannot start %s, which this run needs and which is installed with c3"), program);
  c3_proxy_free (self);
  return NULL;
}

static gboolean
fail_silent (GError **error)
{
  return c3_fail (error, C3_ERROR_FAILED, _ ("%s has stopped or does not answer. Try installing c3 again."),
                  C3_PROXY_NAME);
}

gboolean
c3_proxy_await (C3Proxy *self, GError **error)
{
  if (count_bindings (self->context->plan) == 0)
    return TRUE;
  C3ProxyReport report;
  if (TEMP_FAILURE_RETRY (poll (&(struct pollfd){ self->channel, POLLIN }, 1, START_MS)) <= 0
      || !c3_packet_receive (self->channel, &report, sizeof report, NULL))
    return fail_silent (error);
  return report.kind == C3_PROXY_READY
         || c3_fail (error, C3_ERROR_FAILED, "%.*s", (int) sizeof report.problem, report.problem);
}

static void
note_refusal (const C3RunContext *context, C3ProxyReport *report)
{
  report->host.name[C3_HOST_MAX_LENGTH] = '\0';
  g_autoptr (C3Decision) decision =
      c3_decide_host (context->plan->hosts, &report->host, report->has_address ? &report->address : NULL);
  if (!c3_refusals_add (context->refusals, decision, C3_ASKER_PROGRAM))
    return;
  g_autoptr (C3Gate) gate = c3_gate_new (context->caller);
  /* A log that cannot be written is reported with the run's summary. */
  c3_gate_record_decision (gate, decision, NULL);
}

static gssize
take_anything (const guint8 *bytes G_GNUC_UNUSED, gsize length)
{
  return (gssize) length;
}

static void
apologize (const C3Connection *connection, gpointer data G_GNUC_UNUSED)
{
  static const char answer[] = "HTTP/1.1 502 c3-proxy has stopped\r\nConnection: close\r\n\r\n"
                               "c3: the egress proxy has stopped, so this run reaches no host through it.\n";
  c3_connection_send (connection, answer, strlen (answer));
}

static gpointer
hear_reports (gpointer data)
{
  C3Proxy *self = data;
  for (C3ProxyReport report; c3_packet_receive (self->channel, &report, sizeof report, NULL);)
    if (report.kind == C3_PROXY_REFUSED)
      note_refusal (self->context, &report);
    else if (report.kind == C3_PROXY_USED && report.binding < count_bindings (self->context->plan))
      self->uses[report.binding]++;

  /* The port stays taken, as the run would follow it to whoever took it next. */
  self->was_lost = !g_atomic_int_get (&self->is_stopping);
  if (self->was_lost)
    self->apology = c3_listener_new (g_steal_fd (&self->socket),
                                     &(C3Service){ NULL, take_anything, apologize, NULL, 1 }, NULL);
  return NULL;
}

void
c3_proxy_forward (C3Proxy *self, C3Fd socket)
{
  g_array_append_val (self->forwarded, socket);
}

gboolean
c3_proxy_serve (C3Proxy *self, C3Fd socket, pid_t reaper, GError **error)
{
  self->socket = socket;
  /* If the program is gone, the thread finds that out. */
  c3_packet_send (self->channel, &reaper, sizeof reaper, socket);
  for (guint i = 0; i < self->forwarded->len; i++)
    c3_packet_send (self->channel, "", 1, g_array_index (self->forwarded, C3Fd, i));
  g_array_set_size (self->forwarded, 0);
  self->thread = c3_thread_start ("proxy", hear_reports, self, error);
  return self->thread != NULL;
}

void
c3_proxy_stop (C3Proxy *self)
{
  if (self == NULL || !g_atomic_int_compare_and_exchange (&self->is_stopping, FALSE, TRUE))
    return;
  if (self->pid > 0)
    kill (self->pid, SIGKILL);
  /* The reports that have been sent can still be read. */
  shutdown (self->channel, SHUT_RDWR);
  g_clear_pointer (&self->thread, g_thread_join);
  g_clear_pointer (&self->apology, c3_listener_free);
  c3_fd_clear (&self->socket);
}

gboolean
c3_proxy_was_lost (const C3Proxy *self)
{
  return self != NULL && self->was_lost;
}

gboolean
c3_proxy_record (const C3Proxy *self, C3Gate *gate, GError **error)
{
  for (guint i = 0; self != NULL && i < count_bindings (self->context->plan); i++)
    {
      const C3Binding *binding = C3_BINDING_AT (self->context->plan, i);
      g_autofree char *detail =
          g_strdup_printf ("%s@%s, %" G_GUINT64_FORMAT " %s", binding->key, binding->host, self->uses[i],
                           self->uses[i] == 1 ? "use" : "uses");
      const C3AuditRecord record = { .event = c3_event_name (C3_EVENT_ACCESS),
                                     .verdict = c3_verdict_name (C3_VERDICT_ALLOW),
                                     .op = "inject",
                                     .path = binding->file,
                                     .detail = detail };
      if (self->uses[i] > 0 && !c3_gate_record (gate, &record, error))
        return FALSE;
    }
  return TRUE;
}

void
c3_proxy_free (C3Proxy *self)
{
  if (self == NULL)
    return;
  c3_proxy_stop (self);
  if (self->pid > 0)
    TEMP_FAILURE_RETRY (waitpid (self->pid, NULL, 0));
  c3_fd_clear (&self->channel);
  g_array_unref (self->forwarded);
  g_free (self->uses);
  g_free (self);
}
