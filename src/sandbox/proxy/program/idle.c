#include "sandbox/proxy/program/idle.h"

#define MAX_IDLE 32

typedef struct
{
  C3Host host;
  gboolean has_tls;
  C3Peer *peer;
  gint64 since;
} Idle;

struct C3IdleServers
{
  GMutex mutex;
  GArray *all; /* Idle, oldest first. */
};

static void
clear_idle (Idle *self)
{
  c3_peer_free (self->peer);
}

C3IdleServers *
c3_idle_servers_new (void)
{
  C3IdleServers *self = g_new0 (C3IdleServers, 1);
  self->all = g_array_new (FALSE, FALSE, sizeof (Idle));
  g_array_set_clear_func (self->all, (GDestroyNotify) clear_idle);
  return self;
}

void
c3_idle_servers_add (C3IdleServers *self, const C3Host *host, gboolean has_tls, C3Peer *peer)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  if (self->all->len == MAX_IDLE)
    g_array_remove_index (self->all, 0);
  g_array_append_vals (self->all, &(Idle){ *host, has_tls, peer, g_get_monotonic_time () }, 1);
}

C3Peer *
c3_idle_servers_take (C3IdleServers *self, const C3Host *host, gboolean has_tls, gint64 max_age)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  for (guint i = self->all->len; i-- > 0;)
    {
      Idle *idle = &g_array_index (self->all, Idle, i);
      if (idle->has_tls != has_tls || !c3_host_covers (&idle->host, host)
          || g_get_monotonic_time () - idle->since > max_age)
        continue;
      g_autoptr (C3Peer) peer = g_steal_pointer (&idle->peer);
      g_array_remove_index (self->all, i);
      if (c3_peer_peek (peer, &(const char *){ NULL }, &(gsize){ 0 }) == C3_PEER_WAIT)
        return g_steal_pointer (&peer);
    }
  return NULL;
}
