/* What the supervisor and c3-proxy tell each other, on the packet socket that is the program's standard
 * input. The program ends when that closes.
 *
 *   to c3-proxy      one byte, with a file that holds the orders
 *   from it          READY or FAILED, if the orders hold a binding
 *   to it            the reaper's process id, with the listening socket
 *   to it            one byte for each port that it is to forward, with the socket that listens there
 *   from it          REFUSED and USED, as they happen
 */
#pragma once

#include "policy/config/host.h"

#define C3_PROXY_CHANNEL 0

/* Whether the network is open; whether the run has a network of its own; the hosts; the bindings as host,
 * whether it takes any port, file ("" for a variable), format, binder and key; the folder for the files
 * below; NAME=VALUE of the user's variables; the files of the user's own roots; the user's npmrc, or "". */
#define C3_PROXY_BINDINGS "a(aybayuuay)"
#define C3_PROXY_ORDERS "(bbaay" C3_PROXY_BINDINGS "ayaayaayay)"

/* The name with which npm logs in when its own proxy is to come next. */
#define C3_PROXY_NPM_LOGIN "npm:npm"

/* What c3-proxy writes for the run's programs. It never reads them. */
#define C3_PROXY_BUNDLE "bundle.crt"
#define C3_PROXY_EXTRA "extra.crt"
#define C3_PROXY_WGETRC "wgetrc"

/* The variables that name a file of roots: in place of the system's, and in addition to a program's own. */
#define C3_PROXY_BUNDLE_VARIABLES                                                                            \
  "SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "GIT_SSL_CAINFO", "PIP_CERT", "AWS_CA_BUNDLE",    \
      "CARGO_HTTP_CAINFO", "npm_config_cafile", "NPM_CONFIG_CAFILE"
#define C3_PROXY_EXTRA_VARIABLES "NODE_EXTRA_CA_CERTS", "DENO_CERT"

typedef enum
{
  C3_PROXY_READY,
  C3_PROXY_FAILED,
  C3_PROXY_REFUSED,
  C3_PROXY_USED,
} C3ProxyReportKind;

typedef struct
{
  C3ProxyReportKind kind;
  guint binding; /* The index of the one that was used. */
  C3Host host;   /* What was refused. */
  gboolean has_address;
  C3Address address; /* What @host resolved to. */
  char problem[512]; /* For a person. */
} C3ProxyReport;
