/* bind, connect and listen, which the broker does on the caller's own socket. */
#include "sandbox/broker/perform/job.h"
#include "sandbox/launch/endpoint.h"
#include "sandbox/plan/ports.h"

#include "base/file.h"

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
      || !c3_is_same_file (&judged, &typed))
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

/* For 0.0.0.0 and :: the kernel would choose some address of this machine, so they become the loopback one.
 */
static C3Host
settle_destination (C3Endpoint *endpoint)
{
  guint32 *last = endpoint->any.sa_family == AF_INET ? &endpoint->four.sin_addr.s_addr
                                                     : &endpoint->six.sin6_addr.s6_addr32[3];
  const C3Host given = c3_endpoint_get_host (endpoint);
  if (strcmp (given.name, "0.0.0.0") == 0 || strcmp (given.name, "::") == 0)
    *last = g_htonl (c3_address_is_ipv4 (&given.address) ? INADDR_LOOPBACK : 1);
  return c3_endpoint_get_host (endpoint);
}

static gboolean
is_localhost (const C3Host *host)
{
  return strcmp (host->name, "127.0.0.1") == 0 || strcmp (host->name, "::1") == 0;
}

/* 0 for a listed port. A program tries each address of "localhost" in turn, so the one that is not listed is
 * closed without a word. */
static int
check_listed (const C3Plan *plan, const C3Host *host)
{
  g_autoptr (GArray) ports = c3_plan_list_local_ports (plan);
  int status = -EACCES;
  for (guint i = 0; i < ports->len; i++)
    {
      const C3Host *listed = &g_array_index (ports, C3Host, i);
      if (c3_host_covers (listed, host))
        return 0;
      if (listed->port == host->port && is_localhost (listed) && is_localhost (host))
        status = -ECONNREFUSED;
    }
  return status;
}

static int
refuse_destination (C3Job *job, const C3Host *host)
{
  g_autofree char *what = c3_host_format (host);
  /* For another machine, one more --host would open only the proxy, which this program does not use. */
  const C3Remedy remedy = job->broker->plan->network == C3_NETWORK_HOSTS && c3_host_is_local_port (host)
                              ? (C3Remedy){ C3_REMEDY_GRANT_HOST, g_strdup (what) }
                              : (C3Remedy){ C3_REMEDY_OPEN_NETWORK };
  c3_judge_note (job->broker->judge, c3_decision_new_unreachable (what, remedy), &job->hold);
  return -EACCES;
}

/* Without the network there are the proxy, the listed ports of this machine and the run's own servers. */
static int
check_address (C3Job *job, int socket, C3Endpoint *endpoint)
{
  const C3Broker *broker = job->broker;
  if (endpoint->any.sa_family != AF_INET && endpoint->any.sa_family != AF_INET6)
    return endpoint->any.sa_family == AF_UNSPEC ? 0 : -EAFNOSUPPORT;

  const C3Host host = settle_destination (endpoint);
  struct stat info;
  if (!c3_address_is_loopback (&host.address) || fstat (socket, &info) != 0)
    return refuse_destination (job, &host);
  const int listed = check_listed (broker->plan, &host);
  if (listed == 0
      || (broker->plan->network == C3_NETWORK_HOSTS && host.port == broker->context->proxy_port
          && strcmp (host.name, "127.0.0.1") == 0))
    return 0;

  const C3PortUse use = c3_servers_check_port (broker->servers, host.port, info.st_dev);
  if (use == C3_PORT_OWN)
    return 0;
  return use == C3_PORT_SILENT || listed == -ECONNREFUSED ? -ECONNREFUSED : refuse_destination (job, &host);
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
               : is_restricted (job, family)       ? check_address (job, socket, (C3Endpoint *) &wait.address)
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
