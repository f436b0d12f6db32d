#include "sandbox/proxy/resolve.h"

#include <netdb.h>
#include <poll.h>
#include <string.h>
#include <sys/eventfd.h>

/* getaddrinfo() cannot be cancelled, so its thread may outlive whoever asked. */
typedef struct
{
  char *name;
  C3Fd done;
  struct addrinfo *found; /* Atomic. */
} Lookup;

static void
clear_lookup (gpointer data)
{
  Lookup *self = data;
  g_free (self->name);
  c3_fd_clear (&self->done);
  g_clear_pointer (&self->found, freeaddrinfo);
}

static gpointer
look_up (gpointer data)
{
  Lookup *self = data;
  struct addrinfo *found = NULL;
  if (getaddrinfo (self->name, NULL, &(struct addrinfo){ .ai_socktype = SOCK_STREAM }, &found) == 0)
    g_atomic_pointer_set (&self->found, found);
  eventfd_write (self->done, 1);
  g_atomic_rc_box_release_full (self, clear_lookup);
  return NULL;
}

static void
add_found (GArray *addresses, const struct addrinfo *found)
{
  for (; found != NULL; found = found->ai_next)
    {
      C3Address address;
      if (found->ai_family == AF_INET)
        address = c3_address_from_ipv4 (&((const struct sockaddr_in *) found->ai_addr)->sin_addr);
      else
        memcpy (&address, &((const struct sockaddr_in6 *) found->ai_addr)->sin6_addr, sizeof address);
      g_array_append_val (addresses, address);
    }
}

GArray *
c3_proxy_resolve (const C3Connection *connection, const C3Host *host, gint64 deadline)
{
  GArray *addresses = g_array_new (FALSE, FALSE, sizeof (C3Address));
  if (host->kind == C3_HOST_ADDRESS)
    return g_array_append_val (addresses, host->address);

  /* RFC 6761 makes these names this machine, so no server is asked. */
  Lookup *lookup = g_atomic_rc_box_new0 (Lookup);
  lookup->name = g_strdup (g_str_has_suffix (host->name, ".localhost") ? "localhost" : host->name);
  lookup->done = eventfd (0, EFD_CLOEXEC);
  GThread *thread = c3_thread_start ("resolve", look_up, g_atomic_rc_box_acquire (lookup), NULL);
  if (thread == NULL)
    g_atomic_rc_box_release (lookup);
  else if (c3_connection_wait (connection, lookup->done, POLLIN, deadline))
    add_found (addresses, g_atomic_pointer_get (&lookup->found));
  g_clear_pointer (&thread, g_thread_unref);
  g_atomic_rc_box_release_full (lookup, clear_lookup);
  return addresses;
}
