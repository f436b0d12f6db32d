/* TLS towards the run, with the run's own certificate, and towards a bound host. Any thread may use it. */
#pragma once

#include "policy/config/host.h"
#include "sandbox/proxy/program/peer.h"
#include "sandbox/proxy/program/roots.h"

typedef struct C3Tls C3Tls;

/* @hosts holds C3Host. Writes the files for the run's programs into @folder. */
C3Tls *c3_tls_new (const GArray *hosts, const C3OwnRoots *roots, const char *folder, GError **error);
/* Fails if the client names a server other than @host. */
gboolean c3_tls_accept (C3Tls *self, C3Peer *client, const C3Host *host);
/* Fails unless @server proves to be @host. */
gboolean c3_tls_connect (C3Tls *self, C3Peer *server, const C3Host *host, GError **error);
