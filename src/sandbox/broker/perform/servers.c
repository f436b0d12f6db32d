#include "sandbox/broker/perform/servers.h"

#include "base/file.h"

#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#define MAX_PER_GENERATION 8192
#define REPLY_SIZE 8192

/* A socket's end is not seen, so those that nobody has used for longest are forgotten. */
struct C3Servers
{
  GMutex mutex;
  GHashTable *recent;
  GHashTable *older;
};

static GHashTable *
new_set (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
}

C3Servers *
c3_servers_new (void)
{
  C3Servers *self = g_new0 (C3Servers, 1);
  self->recent = new_set ();
  self->older = new_set ();
  return self;
}

void
c3_servers_free (C3Servers *self)
{
  g_hash_table_unref (self->recent);
  g_hash_table_unref (self->older);
  g_free (self);
}

static char *
identify (const struct stat *info)
{
  return g_strdup_printf ("%jx:%jx", (uintmax_t) info->st_dev, (uintmax_t) info->st_ino);
}

void
c3_servers_add_name (C3Servers *self, const char *name)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  if (g_hash_table_size (self->recent) == MAX_PER_GENERATION)
    {
      g_hash_table_unref (self->older);
      self->older = self->recent;
      self->recent = new_set ();
    }
  g_hash_table_add (self->recent, g_strdup (name));
}

gboolean
c3_servers_has_name (C3Servers *self, const char *name)
{
  g_mutex_lock (&self->mutex);
  const gboolean is_known =
      g_hash_table_contains (self->recent, name) || g_hash_table_contains (self->older, name);
  g_mutex_unlock (&self->mutex);
  if (is_known)
    c3_servers_add_name (self, name);
  return is_known;
}

void
c3_servers_add (C3Servers *self, const struct stat *info)
{
  g_autofree char *name = identify (info);
  c3_servers_add_name (self, name);
}

static gboolean
has_socket (C3Servers *self, const struct stat *info)
{
  g_autofree char *name = identify (info);
  return c3_servers_has_name (self, name);
}

/* Adds to @counts, by C3PortUse, the listeners on @port. */
static gboolean
count_listeners (C3Servers *self, guint8 family, guint16 port, dev_t socket_device, guint *counts)
{
  const struct
  {
    struct nlmsghdr header;
    struct inet_diag_req_v2 body;
  } request = {
    { sizeof request, SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST | NLM_F_DUMP },
    { family, IPPROTO_TCP, .idiag_states = 1 << TCP_LISTEN, .id.idiag_sport = g_htons (port) },
  };
  g_auto (C3Fd) kernel = socket (AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
  if (kernel < 0 || send (kernel, &request, sizeof request, 0) < 0)
    return FALSE;

  struct nlmsghdr reply[REPLY_SIZE / sizeof (struct nlmsghdr)];
  for (ssize_t length; (length = recv (kernel, reply, sizeof reply, 0)) > 0;)
    for (struct nlmsghdr *part = reply; NLMSG_OK (part, length); part = NLMSG_NEXT (part, length))
      {
        const struct inet_diag_msg *listener = NLMSG_DATA (part);
        if (part->nlmsg_type != SOCK_DIAG_BY_FAMILY)
          return part->nlmsg_type == NLMSG_DONE;
        const struct stat info = { .st_dev = socket_device, .st_ino = listener->idiag_inode };
        if (g_ntohs (listener->id.idiag_sport) == port)
          counts[has_socket (self, &info) ? C3_PORT_OWN : C3_PORT_FOREIGN]++;
      }
  return FALSE;
}

C3PortUse
c3_servers_check_port (C3Servers *self, guint16 port, dev_t socket_device)
{
  guint counts[C3_PORT_OWN + 1] = { 0 };
  if (!count_listeners (self, AF_INET, port, socket_device, counts)
      || !count_listeners (self, AF_INET6, port, socket_device, counts) || counts[C3_PORT_FOREIGN] > 0)
    return C3_PORT_FOREIGN;
  return counts[C3_PORT_OWN] > 0 ? C3_PORT_OWN : C3_PORT_SILENT;
}
