/* Connections to bound hosts that wait for another request. Any thread may use them. */
#pragma once

#include "policy/config/host.h"
#include "sandbox/proxy/program/peer.h"

typedef struct C3IdleServers C3IdleServers;

C3IdleServers *c3_idle_servers_new (void);
/* Takes @peer. */
void c3_idle_servers_add (C3IdleServers *self, const C3Host *host, gboolean has_tls, C3Peer *peer);
/* The latest one that is still open and has not waited longer than @max_age microseconds, or NULL. */
C3Peer *c3_idle_servers_take (C3IdleServers *self, const C3Host *host, gboolean has_tls, gint64 max_age);
