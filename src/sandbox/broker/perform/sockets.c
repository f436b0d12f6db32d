/* bind, connect and listen, which the broker does on the caller's own socket. */
#include "sandbox/broker/perform/job.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/un.h>
#include <unistd.h>

#define PATH_AT offsetof (struct sockaddr_un, sun_path)
#define LOOPBACK_DEVICE "lo"

typedef union
{
  struct sockaddr any;
  struct sockaddr_un local;
  struct sockaddr_in v4;
  struct sockaddr_in6 v6;
  struct sockaddr_storage storage;
} Address;

/* What the caller did not give is zero. */
static Address
copy_address (const C3Arguments *arguments)
{
  Address address = { .storage = { 0 } };
  memcpy (&address, arguments->bytes, arguments->size);
  return address;
}

/* Or a negative errno. */
static int
get_family (int socket)
{
  int family = 0;
  return getsockopt (socket, SOL_SOCKET, SO_DOMAIN, &family, &(socklen_t){ sizeof family }) == 0 ? family
                                                                                                 : -errno;
}

static gboolean
is_restricted (const C3Job *job, int family)
{
  return (family == AF_INET || family == AF_INET6) && job->broker->plan->network != C3_NETWORK_OPEN;
}

/* Makes the path in the address, if it has one, the arguments' second operand. */
static gboolean
take_path (C3Arguments *arguments, int family)
{
  const Address address = copy_address (arguments);
  if (family != AF_UNIX || address.any.sa_family != AF_UNIX || arguments->size > sizeof address.local
      || address.local.sun_path[0] == '\0')
    return FALSE;
  snprintf (arguments->new_file.path, PATH_MAX, "%.*s", (int) (arguments->size - PATH_AT),
            address.local.sun_path);
  return TRUE;
}

/* As `ss` shows it, or NULL if the address is not an abstract one. */
static char *
name_abstract (const Address *address, gsize size)
{
  if (address->any.sa_family != AF_UNIX || size <= PATH_AT || size > sizeof address->local
      || address->local.sun_path[0] != '\0')
    return NULL;
  GString *name = g_string_new ("@");
  for (gsize i = 1; i < size - PATH_AT; i++)
    {
      const guchar c = address->local.sun_path[i];
      g_string_append_printf (name, g_ascii_isgraph (c) && c != '%' ? "%c" : "%%%02x", c);
    }
  return g_string_free (name, FALSE);
}

/* With its time of birth, as another program's socket can get the inode of one that the run has removed. */
static char *
name_file (int at, const char *path)
{
  struct statx info = { 0 };
  if (statx (at, path, AT_EMPTY_PATH | AT_SYMLINK_NOFOLLOW, STATX_INO | STATX_BTIME, &info) != 0)
    return NULL;
  return g_strdup_printf ("%x:%x:%llx:%llx.%x", info.stx_dev_major, info.stx_dev_minor, info.stx_ino,
                          info.stx_btime.tv_sec, info.stx_btime.tv_nsec);
}

/* Programs read the address back, so the kernel gets the caller's own text. That leads where the broker's
 * walk did, as no other call runs meanwhile. */
static int
bind_as_typed (C3Job *job, int socket, const C3Target *target)
{
  const C3Arguments *arguments = &job->arguments;
  Address address = copy_address (arguments);
  socklen_t size = (socklen_t) arguments->size;
  char link[C3_TRAP_LINK_SIZE];
  c3_trap_name_fd (&job->trap, AT_FDCWD, link);
  g_auto (C3Fd) cwd = openat (job->trap.proc, link, O_PATH | O_CLOEXEC);
  if (cwd < 0 || fchdir (cwd) != 0)
    return -1;

  /* Except through the links in /proc, or if the caller has changed its directory since. */
  g_autofree char *folder = g_path_get_dirname (arguments->new_file.path);
  g_auto (C3Fd) reached = c3_open_path (AT_FDCWD, folder, 0, RESOLVE_NO_MAGICLINKS);
  struct stat judged;
  struct stat typed;
  if (reached < 0 || fstat (target->folder, &judged) != 0 || fstat (reached, &typed) != 0
      || judged.st_dev != typed.st_dev || judged.st_ino != typed.st_ino)
    {
      if (fchdir (target->folder) != 0)
        return -1;
      strncpy (address.local.sun_path, target->name, sizeof address.local.sun_path - 1);
      size = (socklen_t) (PATH_AT + strlen (target->name));
    }
  const mode_t own = c3_job_borrow_umask (job);
  const int returned = bind (socket, &address.any, size);
  c3_job_return_umask (job, own);
  return returned;
}

static int
bind_to_path (C3Job *job, int socket)
{
  g_auto (C3Target) target = C3_TARGET_INIT;
  int status = c3_resolve (&job->trap, &job->arguments.new_file, C3_RESOLVE_ENTRY, &target);
  if (status < 0 || target.object >= 0)
    return status < 0 ? status : -EADDRINUSE;
  if ((status = c3_job_ask (job, &(C3Query){ &target, C3_OP_CREATE }, 1)) < 0)
    return status;

  status = c3_job_conclude (job, bind_as_typed (job, socket, &target), C3_OP_CREATE, &target);
  g_autofree char *name = status == 0 ? name_file (target.folder, target.name) : NULL;
  if (name != NULL)
    {
      c3_servers_add_name (job->broker->servers, name);
      c3_ownership_follow (job->broker->ownership, &target, C3_OP_CREATE);
    }
  /* So as to keep no folder busy. */
  return chdir ("/") == 0 ? status : -errno;
}

int
c3_perform_bind (C3Job *job)
{
  g_auto (C3Fd) socket = c3_trap_take_fd (&job->trap, job->arguments.file.dir);
  const int family = socket >= 0 ? get_family (socket) : socket;
  if (family < 0)
    return family;
  if (take_path (&job->arguments, family))
    return bind_to_path (job, socket);
  Address address = copy_address (&job->arguments);
  if (bind (socket, &address.any, (socklen_t) job->arguments.size) != 0)
    return -errno;

  /* Asked for, as the kernel may have chosen it. */
  socklen_t size = sizeof address;
  g_autofree char *name = family == AF_UNIX && getsockname (socket, &address.any, &size) == 0
                              ? name_abstract (&address, size)
                              : NULL;
  if (name != NULL)
    c3_servers_add_name (job->broker->servers, name);
  return 0;
}

int
c3_perform_listen (C3Job *job)
{
  g_auto (C3Fd) socket = c3_trap_take_fd (&job->trap, job->arguments.file.dir);
  const int family = socket >= 0 ? get_family (socket) : socket;
  if (family < 0)
    return family;

  if (is_restricted (job, family))
    {
      /* Only a privileged program can change the device once it is set. */
      char device[sizeof LOOPBACK_DEVICE + 16] = "";
      setsockopt (socket, SOL_SOCKET, SO_BINDTODEVICE, LOOPBACK_DEVICE, sizeof LOOPBACK_DEVICE);
      struct stat info;
      if (getsockopt (socket, SOL_SOCKET, SO_BINDTODEVICE, device, &(socklen_t){ sizeof device }) != 0
          || strcmp (device, LOOPBACK_DEVICE) != 0 || fstat (socket, &info) != 0)
        return -EACCES;
      c3_servers_add (job->broker->servers, &info);
    }
  return listen (socket, (int) job->arguments.number) == 0 ? 0 : -errno;
}

/* Points @wait at the socket file that was judged. */
static int
aim_at_path (C3Job *job, C3Wait *wait)
{
  C3Broker *broker = job->broker;
  g_auto (C3Target) target = C3_TARGET_INIT;
  const int status = c3_resolve (&job->trap, &job->arguments.new_file, C3_RESOLVE_FOLLOW, &target);
  if (status < 0 || !S_ISSOCK (target.info.st_mode))
    return status < 0 ? status : -ECONNREFUSED;

  const char *path = target.names.real;
  g_autofree char *name = name_file (target.object, "");
  if ((name == NULL || !c3_servers_has_name (broker->servers, name))
      && c3_places_find (broker->plan->sockets, path) == NULL)
    {
      c3_judge_note (
          broker->judge,
          c3_decision_new_unreachable (path, (C3Remedy){ C3_REMEDY_GRANT_SOCKET, g_strdup (path) }),
          &job->hold);
      return -EACCES;
    }
  wait->fds[1] = g_steal_fd (&target.object);
  c3_fd_name (wait->fds[1], ((struct sockaddr_un *) &wait->address)->sun_path);
  wait->address_size = (socklen_t) (PATH_AT + strlen (((struct sockaddr_un *) &wait->address)->sun_path));
  return 0;
}

static int
check_abstract (C3Job *job)
{
  const Address address = copy_address (&job->arguments);
  g_autofree char *name = name_abstract (&address, job->arguments.size);
  if (name == NULL || c3_servers_has_name (job->broker->servers, name))
    return 0;
  /* Programs try such a name before a path, and wait for their own servers to come up. */
  return -ECONNREFUSED;
}

/* An IPv6 address may be an IPv4 one in disguise. */
static Address
unmap (Address address)
{
  if (address.any.sa_family != AF_INET6 || !IN6_IS_ADDR_V4MAPPED (&address.v6.sin6_addr))
    return address;
  return (Address){ .v4 = { AF_INET, address.v6.sin6_port, { address.v6.sin6_addr.s6_addr32[3] } } };
}

static gboolean
is_this_machine (const Address *address)
{
  if (address->any.sa_family == AF_INET6)
    return IN6_IS_ADDR_LOOPBACK (&address->v6.sin6_addr) || IN6_IS_ADDR_UNSPECIFIED (&address->v6.sin6_addr);
  const guint32 host = g_ntohl (address->v4.sin_addr.s_addr);
  return host >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET || host == INADDR_ANY;
}

static void
note_address (C3Job *job, const Address *address, guint16 port)
{
  const gboolean is_v6 = address->any.sa_family == AF_INET6;
  char host[INET6_ADDRSTRLEN] = "";
  inet_ntop (address->any.sa_family, is_v6 ? (const void *) &address->v6.sin6_addr : &address->v4.sin_addr,
             host, sizeof host);
  g_autofree char *what = g_strdup_printf (is_v6 ? "[%s]:%u" : "%s:%u", host, port);
  /* One more --host would open only the proxy, which this program does not use. */
  c3_judge_note (job->broker->judge, c3_decision_new_unreachable (what, (C3Remedy){ C3_REMEDY_OPEN_NETWORK }),
                 &job->hold);
}

/* Without the network there is the proxy, and there are the run's own servers. */
static int
check_address (C3Job *job, int socket)
{
  const Address address = unmap (copy_address (&job->arguments));
  const int family = address.any.sa_family;
  if (family != AF_INET && family != AF_INET6)
    return family == AF_UNSPEC ? 0 : -EAFNOSUPPORT;

  const guint16 port = g_ntohs (family == AF_INET ? address.v4.sin_port : address.v6.sin6_port);
  if (job->broker->plan->network == C3_NETWORK_HOSTS && port == job->broker->context->proxy_port
      && family == AF_INET && address.v4.sin_addr.s_addr == g_htonl (INADDR_LOOPBACK))
    return 0;

  struct stat info;
  const C3PortUse use = is_this_machine (&address) && fstat (socket, &info) == 0
                            ? c3_servers_check_port (job->broker->servers, port, info.st_dev)
                            : C3_PORT_FOREIGN;
  if (use != C3_PORT_FOREIGN)
    return use == C3_PORT_OWN ? 0 : -ECONNREFUSED;
  note_address (job, &address, port);
  return -EACCES;
}

static int
connect_now (const C3Wait *wait)
{
  return connect (wait->fds[0], (const struct sockaddr *) &wait->address, wait->address_size) == 0 ? 0
                                                                                                   : -errno;
}

int
c3_perform_connect (C3Job *job)
{
  g_auto (C3Fd) socket = c3_trap_take_fd (&job->trap, job->arguments.file.dir);
  const int family = socket >= 0 ? get_family (socket) : socket;
  if (family < 0)
    return family;

  C3Wait wait = { connect_now, .fds = { socket, -1 }, .address = copy_address (&job->arguments).storage,
                  .address_size = (socklen_t) job->arguments.size };
  int status = take_path (&job->arguments, family) ? aim_at_path (job, &wait)
               : family == AF_UNIX                 ? check_abstract (job)
               : is_restricted (job, family)       ? check_address (job, socket)
                                                   : 0;
  if (status < 0)
    return status;
  if ((fcntl (socket, F_GETFL) & O_NONBLOCK) != 0)
    {
      status = connect_now (&wait);
      c3_fd_clear (&wait.fds[1]);
      return status;
    }
  wait.fds[0] = g_steal_fd (&socket);
  c3_waits_add (job->broker->waits, &job->trap, &wait);
  return C3_ANSWERED;
}
