#include "stores/keyring/spawn.h"

#include "base/error.h"
#include "base/file.h"
#include "base/i18n.h"
#include "base/os/program.h"
#include "stores/keyring/protocol.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_REPLY_SIZE (4 * C3_MIB)

/* Sockets of this machine only: the other transports start a program or reach the network. */
static char *
find_bus_address (void)
{
  const char *given = g_getenv ("DBUS_SESSION_BUS_ADDRESS");
  if (given == NULL || given[0] == '\0')
    return g_strdup_printf ("unix:path=/run/user/%lu/bus", (gulong) getuid ());

  g_auto (GStrv) addresses = g_strsplit (given, ";", -1);
  for (char **address = addresses; *address != NULL; address++)
    if (g_str_has_prefix (*address, "unix:"))
      return g_strdup (*address);
  return NULL;
}

static gboolean
read_reply (int fd, gint64 deadline, GString *reply, GError **error)
{
  while (reply->len <= MAX_REPLY_SIZE)
    {
      const gint64 left_ms = (deadline - g_get_monotonic_time ()) / 1000;
      const int ready = poll (&(struct pollfd){ fd, POLLIN }, 1, (int) MAX (left_ms, 0));
      if (ready == 0)
        return c3_fail (error, C3_ERROR_TIMED_OUT, _ ("%s did not answer in time, and was stopped"),
                        C3_HELPER_NAME);

      char block[4096];
      const ssize_t got = ready > 0 ? read (fd, block, sizeof block) : -1;
      if (got == 0)
        return TRUE;
      if (got > 0)
        g_string_append_len (reply, block, got);
      else if (errno != EINTR)
        return c3_fail_errno (error, _ ("Cannot read %s"), C3_HELPER_NAME);
    }
  return c3_fail (error, C3_ERROR_LIMIT, _ ("The keyring holds too many of c3's items"));
}

GString *
c3_keyring_spawn (const char *action, const char *const *arguments, GError **error)
{
  g_autofree char *address = find_bus_address ();
  g_autofree char *helper = c3_helper_path ();
  if (address == NULL || helper == NULL)
    {
      if (address == NULL)
        c3_fail (error, C3_ERROR_NOT_FOUND, _ ("DBUS_SESSION_BUS_ADDRESS names no unix: socket"));
      else
        c3_fail (error, C3_ERROR_FAILED, _ ("c3 cannot find the folder of its own executable"));
      return NULL;
    }

  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_strv_builder_add_many (builder, helper, action, NULL);
  g_strv_builder_addv (builder, (const char **) arguments);
  g_auto (GStrv) argv = g_strv_builder_end (builder);

  /* An agent may have set ours, and GIO, libsecret and the loader all take code or answers from theirs. */
  g_autofree char *bus = g_strconcat ("DBUS_SESSION_BUS_ADDRESS=", address, NULL);
  const char *const environment[] = { bus, "GIO_USE_VFS=local", NULL };
  const GSpawnFlags flags = G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDERR_TO_DEV_NULL | G_SPAWN_CLOEXEC_PIPES
                            | (strcmp (action, C3_KEYRING_STORE) == 0 ? G_SPAWN_CHILD_INHERITS_STDIN : 0);
  GPid pid = 0;
  g_auto (C3Fd) output = -1;
  if (!g_spawn_async_with_pipes ("/", argv, (char **) environment, flags, NULL, NULL, &pid, NULL, &output,
                                 NULL, error))
    return NULL;

  const gint64 seconds =
      strcmp (action, C3_KEYRING_LIST) == 0 ? C3_KEYRING_READ_DEADLINE_S : C3_KEYRING_CHANGE_DEADLINE_S;
  g_autoptr (GString) reply = g_string_new (NULL);
  const gboolean answered =
      read_reply (output, g_get_monotonic_time () + seconds * G_USEC_PER_SEC, reply, error);
  if (!answered)
    kill (pid, SIGKILL);
  TEMP_FAILURE_RETRY (waitpid (pid, NULL, 0));
  return answered ? g_steal_pointer (&reply) : NULL;
}
