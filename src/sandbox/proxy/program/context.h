/* What all of c3-proxy's connections share. It lasts as long as the process.
 *
 * The run's programs are not trusted, and neither is what any server says. A function that fails on a
 * connection sets an error in English, which becomes the answer: C3_ERROR_INVALID is 400, C3_ERROR_REFUSED is
 * 403 and any other is 502. */
#pragma once

#include "sandbox/proxy/program/bindings.h"
#include "sandbox/proxy/program/idle.h"
#include "sandbox/proxy/program/owner.h"
#include "sandbox/proxy/program/tls.h"

typedef struct
{
  const GPtrArray *hosts; /* Texts. NULL: the network is open. */
  GStrv variables;        /* The user's. */
  GStrv npm_variables;    /* The same, with the proxy of the user's npmrc. */
  int own_network;        /* A socket in the run's own network, or -1 where it shares this machine's. */
  C3Owners *owners;
  /* These are NULL when nothing is bound. */
  C3Bindings *bindings;
  C3Tls *tls;
  C3IdleServers *idle;
} C3ProxyContext;
