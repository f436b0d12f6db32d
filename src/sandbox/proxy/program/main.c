/* c3-proxy, the only code that links TLS and HTTP, and the only process of a run that reads bound files. It
 * is a program of its own to keep both away from the process that decodes the run's system calls. */
#include "base/i18n.h"
#include "base/os/process.h"
#include "sandbox/launch/packet.h"
#include "sandbox/launch/reaper.h"
#include "sandbox/proxy/program/context.h"
#include "sandbox/proxy/program/forward.h"
#include "sandbox/proxy/program/npm.h"
#include "sandbox/proxy/program/request.h"
#include "sandbox/proxy/program/serve.h"
#include "sandbox/proxy/protocol.h"

#include <locale.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#define MAX_ORDERS_SIZE (16 * C3_MIB)
#define MAX_CONNECTIONS 4096
#define SILENCE_S 30
#define EXIT_USAGE 2

static GVariant *
receive_orders (void)
{
  g_auto (C3Fd) file = -1;
  c3_packet_receive (C3_PROXY_CHANNEL, &(char){ 0 }, 1, &file);
  GString *text = file >= 0 ? c3_fd_read (file, "orders", MAX_ORDERS_SIZE, NULL) : NULL;
  g_autoptr (GBytes) bytes = text != NULL ? g_string_free_to_bytes (text) : NULL;
  return bytes != NULL ? g_variant_new_from_bytes (G_VARIANT_TYPE (C3_PROXY_ORDERS), bytes, FALSE) : NULL;
}

static gboolean
bind_values (C3ProxyContext *context, GVariant *bindings, const char *folder, GStrv root_files,
             const char *inline_roots)
{
  g_autoptr (GError) error = NULL;
  context->idle = c3_idle_servers_new ();
  context->bindings = c3_bindings_new (bindings, context->variables, &error);
  if (context->bindings != NULL)
    context->tls = c3_tls_new (c3_bindings_get_hosts (context->bindings),
                               &(C3OwnRoots){ root_files, inline_roots, context->variables }, folder, &error);
  C3ProxyReport report = { error == NULL ? C3_PROXY_READY : C3_PROXY_FAILED };
  g_strlcpy (report.problem, error != NULL ? error->message : "", sizeof report.problem);
  return c3_packet_send (C3_PROXY_CHANNEL, &report, sizeof report, -1) && error == NULL;
}

static void
set_up_process (void)
{
  c3_process_forbid_dumps ();
  setrlimit (RLIMIT_CORE, &(struct rlimit){ 0 });
  c3_close_descriptors (STDERR_FILENO + 1, NULL, 0, FALSE);
  struct rlimit files;
  if (getrlimit (RLIMIT_NOFILE, &files) == 0)
    setrlimit (RLIMIT_NOFILE, &(struct rlimit){ files.rlim_max, files.rlim_max });
  signal (SIGPIPE, SIG_IGN);
  signal (SIGCHLD, SIG_IGN);
  sigset_t none;
  sigemptyset (&none);
  sigprocmask (SIG_SETMASK, &none, NULL);
  setlocale (LC_MESSAGES, "");
  bindtextdomain (GETTEXT_PACKAGE, C3_LOCALE_DIR);
  bind_textdomain_codeset (GETTEXT_PACKAGE, "UTF-8");
}

/* It ends with _exit(), as threads still use all that it has made. */
int
main (void)
{
  set_up_process ();
  GVariant *orders = receive_orders ();
  if (orders == NULL)
    {
      fputs ("c3-proxy is a part of c3. See `c3 run --help`.\n", stderr);
      return EXIT_USAGE;
    }

  C3ProxyContext context = { 0 };
  gboolean is_open = FALSE;
  gboolean has_own_network = FALSE;
  GStrv hosts = NULL;
  GVariant *bindings = NULL;
  char *folder = NULL;
  GStrv root_files = NULL;
  char *npmrc = NULL;
  g_variant_get (orders, "(bb^aay@" C3_PROXY_BINDINGS "^ay^aay^aay^ay)", &is_open, &has_own_network, &hosts,
                 &bindings, &folder, &context.variables, &root_files, &npmrc);
  GString *inline_roots = g_string_new (NULL);
  context.npm_variables = c3_npm_read (npmrc, context.variables, inline_roots);
  const GPtrArray listed = { (gpointer *) hosts, g_strv_length (hosts) };
  context.hosts = is_open ? NULL : &listed;

  pid_t reaper = 0;
  C3Fd socket = -1;
  if ((g_variant_n_children (bindings) > 0
       && !bind_values (&context, bindings, folder, root_files, inline_roots->str))
      || !c3_packet_receive (C3_PROXY_CHANNEL, &reaper, sizeof reaper, &socket))
    _exit (1);
  context.own_network = has_own_network ? socket : -1;
  context.owners = c3_owners_new (reaper);
  /* A package manager may open hundreds of connections before it writes to one. The listener would shed
   * those. */
  setsockopt (socket, IPPROTO_TCP, TCP_DEFER_ACCEPT, &(int){ SILENCE_S }, sizeof (int));
  const C3Service service = { NULL, c3_proxy_measure, c3_proxy_serve_connection, &context, MAX_CONNECTIONS };
  if (c3_listener_new (socket, &service, NULL) != NULL)
    for (C3Fd port = -1; c3_packet_receive (C3_PROXY_CHANNEL, &(char){ 0 }, 1, &port); port = -1)
      c3_forward_start (port);
  _exit (0);
}
