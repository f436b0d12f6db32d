#include "sandbox/launch/hook-socket.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/lock.h"
#include "base/os/process.h"
#include "base/os/socket.h"
#include "base/path.h"
#include "gate/supervisor.h"
#include "sandbox/launch/errand.h"
#include "sandbox/launch/ledger.h"
#include "sandbox/launch/listener.h"

#include "sandbox/plan/temporary.h"

#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

/* A hook that waits for a person keeps one. */
#define MAX_THREADS 32
#define MAX_ANCESTORS 1024
#define LOCK_WAIT_MS 200

struct C3HookSocket
{
  const C3RunContext *context;
  C3Supervisor supervisor;
  C3Fd socket;
  pid_t reaper;
  C3Listener *listener;
};

/* The host's name is not in a socket's, so on a shared home another machine's looks abandoned too. Its
 * temporary folder tells them apart. */
static void
sweep (const char *folder, const C3Plan *plan)
{
  g_autoptr (C3Listing) listing = c3_listing_new (folder);
  g_autofree char *temporary_parent = g_path_get_dirname (plan->temporary);
  for (guint i = 0; listing != NULL && i < listing->children->len; i++)
    {
      const char *name = g_array_index (listing->children, C3Child, i).name;
      g_autofree char *path = c3_path_join (folder, name);
      if (!g_str_has_suffix (name, C3_RUN_SOCKET_SUFFIX) || !c3_socket_is_abandoned (path))
        continue;
      g_autofree char *id = g_strndup (name, C3_RUN_ID_LENGTH);
      g_autofree char *temporary = c3_temporary_path (temporary_parent, id);
      struct stat info;
      const gboolean is_old = lstat (path, &info) == 0
                              && g_get_real_time () - info.st_mtime * G_USEC_PER_SEC > 30 * G_TIME_SPAN_DAY;
      if (is_old || g_file_test (temporary, G_FILE_TEST_IS_DIR))
        {
          c3_ledger_close_abandoned (path);
          unlink (path);
        }
      c3_temporary_remove (temporary);
    }
}

static C3Fd
open_socket (const C3Plan *plan, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (plan->hook_socket);
  if (!c3_folder_make (folder, S_IRWXU, error))
    return -1;
  /* Between bind() and listen(), another run's socket looks abandoned. */
  g_auto (C3Fd) lock = c3_lock_folder (folder, LOCK_WAIT_MS, NULL);
  if (lock >= 0)
    sweep (folder, plan);

  const C3Fd fd = c3_socket_listen (plan->hook_socket, SOMAXCONN);
  if (fd < 0)
    c3_fail_errno (error, _ ("Cannot make a socket in %s"), folder);
  return fd;
}

static void
note_refusal (const C3Decision *decision, gpointer refusals)
{
  if (decision->file != NULL)
    c3_refusals_add (refusals, decision, C3_ASKER_HOOK);
}

C3HookSocket *
c3_hook_socket_new (const C3RunContext *context, GError **error)
{
  const C3Fd fd = open_socket (context->plan, error);
  if (fd < 0)
    return NULL;
  C3HookSocket *self = g_new (C3HookSocket, 1);
  *self = (C3HookSocket){
    .context = context,
    .supervisor = { context->caller, context->plan->lease_root, note_refusal, context->refusals,
                    context->errand_flags != NULL && context->plan->enforcement != C3_ENFORCEMENT_NONE },
    .socket = fd,
  };
  return self;
}

static gboolean
is_in_run (int fd, gpointer data)
{
  const C3HookSocket *self = data;
  struct ucred peer;
  socklen_t size = sizeof peer;
  if (getsockopt (fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0)
    return FALSE;
  /* The broker connects on behalf of the run. */
  if (peer.pid == getpid ())
    return TRUE;
  C3ProcessInfo info = { .parent = peer.pid };
  for (guint i = 0; i < MAX_ANCESTORS && info.parent > 1 && c3_process_read (info.parent, &info); i++)
    if (info.parent == self->reaper)
      return TRUE;
  return FALSE;
}

static void
answer (const C3Connection *connection, gpointer data)
{
  const C3HookSocket *self = data;
  const C3RunContext *context = self->context;
  if (context->errand_flags != NULL && c3_supervisor_wants_errand (connection->received->data))
    {
      if (context->on_read != NULL)
        context->on_read (NULL, context->on_read_data);
      /* If it fails, the caller finds the connection closed. An errand would load the rules that a checkout
       * has left on the disk. */
      if (g_atomic_pointer_get (context->caller->former_configs) == NULL)
        c3_errand_start (connection->fd, context->caller, context->plan, context->errand_flags, NULL);
      return;
    }
  C3Supervisor supervisor = self->supervisor;
  supervisor.connection = connection->fd;
  g_autoptr (GBytes) reply =
      c3_supervisor_answer (&supervisor, connection->received->data, connection->request_size);
  c3_connection_send (connection, g_bytes_get_data (reply, NULL), g_bytes_get_size (reply));
}

gboolean
c3_hook_socket_serve (C3HookSocket *self, pid_t reaper, GError **error)
{
  const C3Service service = { is_in_run, c3_supervisor_measure, answer, self, MAX_THREADS };
  self->reaper = reaper;
  self->listener = c3_listener_new (g_steal_fd (&self->socket), &service, error);
  return self->listener != NULL;
}

void
c3_hook_socket_free (C3HookSocket *self)
{
  if (self == NULL)
    return;
  unlink (self->context->plan->hook_socket);
  c3_listener_free (self->listener);
  c3_fd_clear (&self->socket);
  g_free (self);
}
