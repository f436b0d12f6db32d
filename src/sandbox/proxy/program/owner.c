#include "sandbox/proxy/program/owner.h"

#include "base/os/folder.h"
#include "base/os/process.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_ANCESTORS 1024
#define LOOPBACK_DEVICE 1

typedef enum
{
  CLIENT,
  SERVER,
  N_ROLES,
} Role;

struct C3Owners
{
  pid_t reaper;
  pid_t last[N_ROLES]; /* Atomic. Who had the last such socket, and so is asked first. */
};

C3Owners *
c3_owners_new (pid_t reaper)
{
  return g_memdup2 (&(C3Owners){ reaper }, sizeof (C3Owners));
}

static void
copy_address (const C3Endpoint *endpoint, void *out)
{
  if (endpoint->any.sa_family == AF_INET)
    memcpy (out, &endpoint->four.sin_addr, sizeof endpoint->four.sin_addr);
  else
    memcpy (out, &endpoint->six.sin6_addr, sizeof endpoint->six.sin6_addr);
}

/* The socket at @local that is connected to @remote, or else the one that listens there. Its inode is 0 when
 * there is none, or when it has been closed or not yet accepted. */
static struct inet_diag_msg
look_up (const C3Endpoint *local, const C3Endpoint *remote)
{
  struct
  {
    struct nlmsghdr header;
    struct inet_diag_req_v2 body;
  } request = {
    { sizeof request, SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST },
    { (guint8) local->any.sa_family, IPPROTO_TCP, .idiag_states = G_MAXUINT32,
      .id = { local->four.sin_port, remote->four.sin_port, .idiag_if = LOOPBACK_DEVICE,
              .idiag_cookie = { INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE } } },
  };
  copy_address (local, request.body.id.idiag_src);
  copy_address (remote, request.body.id.idiag_dst);
  struct
  {
    struct nlmsghdr header;
    struct inet_diag_msg body;
  } reply;
  g_auto (C3Fd) kernel = socket (AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
  if (kernel < 0 || send (kernel, &request, sizeof request, 0) < 0
      || recv (kernel, &reply, sizeof reply, 0) != sizeof reply
      || reply.header.nlmsg_type != SOCK_DIAG_BY_FAMILY)
    return (struct inet_diag_msg){ 0 };
  return reply.body;
}

typedef struct
{
  char link[32];
  gboolean is_found;
} Search;

static void
compare_link (int folder, const char *name, guchar type G_GNUC_UNUSED, ino_t inode G_GNUC_UNUSED,
              gpointer data)
{
  Search *search = data;
  char link[sizeof search->link] = "";
  if (!search->is_found && readlinkat (folder, name, link, sizeof link - 1) > 0)
    search->is_found = strcmp (link, search->link) == 0;
}

/* The supervisor and its forks have copies of a run's sockets for a moment, so they count for nothing. */
static C3Owner
place_process (const C3Owners *self, pid_t pid)
{
  C3ProcessInfo info;
  if (!c3_process_read (pid, &info) || info.is_zombie || pid == getppid () || info.parent == getpid ()
      || (info.parent == getppid () && info.is_fork))
    return C3_OWNER_UNKNOWN;
  for (guint i = 0; i < MAX_ANCESTORS && info.parent != self->reaper; i++)
    if (info.parent <= 1)
      return C3_OWNER_OUTSIDE;
    else if (!c3_process_read (info.parent, &info))
      return C3_OWNER_UNKNOWN;
  return info.parent == self->reaper ? C3_OWNER_RUN : C3_OWNER_UNKNOWN;
}

static C3Owner
ask_process (const C3Owners *self, pid_t pid, guint32 inode)
{
  g_autofree char *path = g_strdup_printf ("/proc/%d/fd", pid);
  g_auto (C3Fd) folder = open (path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder < 0)
    return errno == EACCES && place_process (self, pid) == C3_OWNER_RUN ? C3_OWNER_PERHAPS_RUN
                                                                        : C3_OWNER_UNKNOWN;
  Search search = { 0 };
  g_snprintf (search.link, sizeof search.link, "socket:[%u]", inode);
  c3_folder_read (folder, compare_link, &search);
  return search.is_found ? place_process (self, pid) : C3_OWNER_UNKNOWN;
}

static void
add_process (int folder G_GNUC_UNUSED, const char *name, guchar type G_GNUC_UNUSED, ino_t inode G_GNUC_UNUSED,
             gpointer pids)
{
  if (g_ascii_isdigit (name[0]))
    g_array_append_vals (pids, &(pid_t){ (pid_t) strtol (name, NULL, 10) }, 1);
}

static C3Owner
find_owner (C3Owners *self, const struct inet_diag_msg *socket, Role role)
{
  if (socket->idiag_inode == 0)
    return C3_OWNER_UNKNOWN;
  C3Owner owner = ask_process (self, g_atomic_int_get (&self->last[role]), socket->idiag_inode);
  if (owner == C3_OWNER_RUN || owner == C3_OWNER_OUTSIDE)
    return owner;

  g_autoptr (GArray) pids = g_array_new (FALSE, FALSE, sizeof (pid_t));
  g_auto (C3Fd) proc = open ("/proc", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  c3_folder_read (proc, add_process, pids);
  /* The run's processes are mostly the newest. */
  for (guint i = pids->len; i-- > 0;)
    {
      const C3Owner found = ask_process (self, g_array_index (pids, pid_t, i), socket->idiag_inode);
      if (found == C3_OWNER_RUN || found == C3_OWNER_OUTSIDE)
        {
          g_atomic_int_set (&self->last[role], g_array_index (pids, pid_t, i));
          return found;
        }
      owner = MAX (owner, found);
    }
  return socket->idiag_uid != geteuid () ? C3_OWNER_OUTSIDE : owner;
}

static gboolean
read_ends (int fd, C3Endpoint *near, C3Endpoint *far)
{
  return getsockname (fd, &near->any, &(socklen_t){ sizeof *near }) == 0
         && getpeername (fd, &far->any, &(socklen_t){ sizeof *far }) == 0;
}

C3Owner
c3_owner_of_client (C3Owners *self, int fd)
{
  C3Endpoint near = { 0 };
  C3Endpoint far = { 0 };
  if (!read_ends (fd, &near, &far))
    return C3_OWNER_UNKNOWN;
  const struct inet_diag_msg socket = look_up (&far, &near);
  return socket.idiag_state != TCP_LISTEN ? find_owner (self, &socket, CLIENT) : C3_OWNER_UNKNOWN;
}

C3Owner
c3_owner_of_server (C3Owners *self, int fd)
{
  C3Endpoint near = { 0 };
  C3Endpoint far = { 0 };
  if (!read_ends (fd, &near, &far))
    return C3_OWNER_UNKNOWN;
  const struct inet_diag_msg socket = look_up (&far, &near);
  return socket.idiag_inode != 0 ? find_owner (self, &socket, SERVER) : c3_owner_of_listener (self, &far);
}

C3Owner
c3_owner_of_listener (C3Owners *self, const C3Endpoint *endpoint)
{
  const struct inet_diag_msg socket =
      look_up (endpoint, &(C3Endpoint){ .six = { .sin6_family = endpoint->any.sa_family } });
  return find_owner (self, &socket, SERVER);
}
