/* The head of a request to a bound host, with the real values in place of the stand-ins. */
#pragma once

#include "sandbox/proxy/program/bindings.h"
#include "sandbox/proxy/program/http.h"
#include "sandbox/proxy/program/range.h"

typedef struct
{
  const C3HttpMessage *message;
  const C3Host *host; /* Where it goes. */
  gboolean has_tls;
  const char *path; /* With the query. */
  gboolean wants_websocket;
  gboolean has_range;
  C3Range range;
} C3BoundRequest;

/* Fails when @message, which came in a tunnel to @host, is meant for another. */
gboolean c3_bound_request_init (C3BoundRequest *self, const C3HttpMessage *message, const C3Host *host,
                                gboolean has_tls, const C3Values *values, GError **error);
/* The head for the server. It adds to @used (guint) each binding whose value went in. With @values NULL the
 * stand-ins stay. */
GString *c3_bound_request_write (const C3BoundRequest *self, const C3Values *values, GArray *used,
                                 GError **error);
