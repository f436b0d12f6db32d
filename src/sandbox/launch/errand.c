#include "sandbox/launch/errand.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/os/program.h"
#include "sandbox/launch/packet.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#define MAX_ORDER_SIZE (4 * C3_MIB)
#define N_STREAMS 3
#define READY (-2)

/* The supervisor's threads block every signal, and the terminal's are for the run alone. */
static void
detach (gpointer data G_GNUC_UNUSED)
{
  sigset_t none;
  sigemptyset (&none);
  setsid ();
  sigprocmask (SIG_SETMASK, &none, NULL);
}

gboolean
c3_errand_start (int connection, const C3Caller *caller, const C3Plan *plan, const char *const *flags,
                 GError **error)
{
  g_autofree char *option = g_strconcat (C3_ERRAND_OPTION "=", caller->session, NULL);
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_strv_builder_add_many (builder, c3_program_restart_path (), "run", option, caller->client,
                           plan->temporary != NULL ? plan->temporary : "", NULL);
  g_strv_builder_addv (builder, (const char **) flags);
  /* The run may have moved the tag since, and an errand holds real secrets. The last such flag counts. */
  if (plan->image != NULL)
    g_strv_builder_add_many (builder, "--image", plan->image->pinned, NULL);
  g_strv_builder_add_many (builder, "--path", plan->cwd, NULL);
  g_auto (GStrv) argv = g_strv_builder_end (builder);
  return g_spawn_async_with_fds ("/", argv, NULL, G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL,
                                 detach, NULL, NULL, connection, -1, -1, error);
}

static gboolean
fail_unanswered (GError **error)
{
  return c3_fail (
      error, C3_ERROR_FAILED, "%s %s", _ ("The supervisor of this run gave no answer."),
      _ ("Either the supervisor is another version of c3, or this process is not part of its run, or `c3 "
         "secrets run` started this process, or git has changed the project's rules during the run."));
}

gboolean
c3_errand_send (int connection, const C3Order *order, const int stdio[3], GError **error)
{
  g_autoptr (GBytes) bytes = c3_order_pack (order);
  g_auto (C3Fd) fd = c3_memfd_new ("c3-order", g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
  if (fd < 0)
    return c3_fail_errno (error, _ ("Cannot start a process"));

  int word = 0;
  gboolean is_sent = c3_packet_receive (connection, &word, sizeof word, NULL) && word == READY
                     && c3_packet_send (connection, &word, sizeof word, fd);
  for (int i = 0; is_sent && i < N_STREAMS; i++)
    is_sent = c3_packet_send (connection, &word, sizeof word, stdio[i]);
  return is_sent || fail_unanswered (error);
}

int
c3_errand_await (int connection, GError **error)
{
  int status = -1;
  if (c3_packet_receive (connection, &status, sizeof status, NULL))
    return status;
  fail_unanswered (error);
  return -1;
}

static C3Fd
receive_fd (int connection)
{
  int word = 0;
  C3Fd fd = -1;
  c3_packet_receive (connection, &word, sizeof word, &fd);
  return fd;
}

C3Fd
c3_errand_receive (C3Order *order)
{
  g_auto (C3Fd) connection = fcntl (STDIN_FILENO, F_DUPFD_CLOEXEC, N_STREAMS);
  if (fcntl (connection, F_SETFL, 0) != 0 || !c3_packet_send (connection, &(int){ READY }, sizeof (int), -1))
    return -1;
  g_auto (C3Fd) packed = receive_fd (connection);
  for (int i = 0; i < N_STREAMS; i++)
    {
      g_auto (C3Fd) stream = receive_fd (connection);
      if (dup2 (stream, i) < 0)
        return -1;
    }
  /* Only a file in memory has seals, and reading one cannot block. */
  GString *text = fcntl (packed, F_GET_SEALS) >= 0 ? c3_fd_read (packed, "", MAX_ORDER_SIZE, NULL) : NULL;
  g_autoptr (GBytes) bytes = text != NULL ? g_string_free_to_bytes (text) : NULL;
  return bytes != NULL && c3_order_unpack (order, bytes) ? g_steal_fd (&connection) : -1;
}

void
c3_errand_conclude (int connection, int status)
{
  c3_packet_send (connection, &status, sizeof status, -1);
}
