#include "sandbox/proxy/program/endpoint.h"

#include "sandbox/launch/packet.h"

#include <errno.h>
#include <linux/nsfs.h>
#include <linux/sockios.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define MAX_ATTEMPTS 16
/* As RFC 8305 advises, so that an address that is silent costs little. */
#define HEAD_START_MS 250
#define CONNECT_MS (10 * 1000)
#define SOCKET_TYPE (SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK)

GArray *
c3_resolve_host (const C3Host *host)
{
  GArray *addresses = g_array_new (FALSE, FALSE, sizeof (C3Address));
  if (host->kind == C3_HOST_ADDRESS)
    return g_array_append_val (addresses, host->address);

  /* RFC 6761 makes the names below localhost this machine, so no server is asked. */
  struct addrinfo *found = NULL;
  if (getaddrinfo (c3_host_is_loopback (host) ? "localhost" : host->name, NULL,
                   &(struct addrinfo){ .ai_socktype = SOCK_STREAM }, &found)
      != 0)
    return addresses;
  for (const struct addrinfo *each = found; each != NULL; each = each->ai_next)
    {
      const C3Host resolved = c3_endpoint_get_host ((const C3Endpoint *) each->ai_addr);
      g_array_append_val (addresses, resolved.address);
    }
  freeaddrinfo (found);
  return addresses;
}

/* Only a process without threads may enter a user namespace, so a child does it and hands the socket over. */
static C3Fd
make_socket_in (int network, int family)
{
  int ends[2];
  if (socketpair (AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
    return -1;
  if (fork () == 0)
    {
      const int space = ioctl (network, SIOCGSKNS);
      /* Root's run has no user namespace of its own, and needs none here. */
      setns (ioctl (space, NS_GET_USERNS), CLONE_NEWUSER);
      c3_packet_send (ends[1], "", 1,
                      setns (space, CLONE_NEWNET) == 0 ? socket (family, SOCKET_TYPE, 0) : -1);
      _exit (0);
    }
  close (ends[1]);
  C3Fd made = -1;
  c3_packet_receive (ends[0], &(char){ 0 }, 1, &made);
  close (ends[0]);
  return made;
}

static C3Fd
begin_attempt (const C3Endpoint *endpoint, int network)
{
  const int family = endpoint->any.sa_family;
  g_auto (C3Fd) fd = network >= 0 ? make_socket_in (network, family) : socket (family, SOCKET_TYPE, 0);
  if (fd < 0 || (connect (fd, &endpoint->any, sizeof *endpoint) != 0 && errno != EINPROGRESS))
    return -1;
  setsockopt (fd, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof (int));
  return g_steal_fd (&fd);
}

C3Fd
c3_connect (const GArray *addresses, guint16 port, int network)
{
  struct pollfd attempts[MAX_ATTEMPTS];
  const guint n_attempts = MIN (addresses->len, MAX_ATTEMPTS);
  guint n_begun = 0;
  guint n_pending = 0;
  C3Fd connected = -1;
  while (connected < 0 && (n_begun < n_attempts || n_pending > 0))
    {
      if (n_begun < n_attempts)
        {
          const C3Endpoint endpoint = c3_endpoint_new (&g_array_index (addresses, C3Address, n_begun), port);
          attempts[n_begun] = (struct pollfd){ begin_attempt (&endpoint, network), POLLOUT };
          if (attempts[n_begun++].fd < 0)
            continue;
          n_pending++;
        }
      if (poll (attempts, n_begun, n_begun < n_attempts ? HEAD_START_MS : CONNECT_MS) <= 0
          && n_begun == n_attempts)
        break;
      for (guint i = 0; i < n_begun && connected < 0; i++)
        if (attempts[i].revents == POLLOUT)
          connected = g_steal_fd (&attempts[i].fd);
        else if (attempts[i].revents != 0)
          {
            c3_fd_clear (&attempts[i].fd);
            n_pending--;
          }
    }
  for (guint i = 0; i < n_begun; i++)
    c3_fd_clear (&attempts[i].fd);
  return connected;
}
