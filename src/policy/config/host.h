/* The hosts that a run may reach: "example.com", "*.example.com", "192.0.2.1" or "[2001:db8::1]", each with
 * an optional ":PORT". Nothing here touches the network. */
#pragma once

#include <glib.h>

#define C3_HOST_MAX_LENGTH 253

typedef enum
{
  C3_HOST_NAME,
  C3_HOST_SUFFIX, /* Every name below this one, but not itself. */
  C3_HOST_ADDRESS,
} C3HostKind;

/* IPv6, with IPv4 mapped into it. */
typedef struct
{
  guint8 bytes[16];
} C3Address;

typedef struct
{
  C3HostKind kind;
  char name[C3_HOST_MAX_LENGTH + 1]; /* In lower case, without "*." or a last dot. An address as text. */
  C3Address address;
  guint16 port; /* 0: any. */
} C3Host;

/* A number in any but the plain spelling, such as 0x7f.1, is no host. */
gboolean c3_host_parse (const char *text, C3Host *host);
char *c3_host_format (const C3Host *self);

/* Whether it means this machine: "localhost", a name below that, or a loopback address. */
gboolean c3_host_is_loopback (const C3Host *self);
/* Whether @self allows all that @other does. */
gboolean c3_host_covers (const C3Host *self, const C3Host *other);
/* What both allow. Returns FALSE when that is nothing. */
gboolean c3_host_intersect (const C3Host *a, const C3Host *b, C3Host *both);

C3Address c3_address_from_ipv4 (const void *four_bytes);
gboolean c3_address_is_ipv4 (const C3Address *self);
gboolean c3_address_is_loopback (const C3Address *self);
/* Not this machine's, a private network's, link-local, multicast or reserved, however it is wrapped. */
gboolean c3_address_is_public (const C3Address *self);
C3Host c3_host_from_address (const C3Address *address, guint16 port);

/* These take an array of texts. */

gboolean c3_hosts_cover (const GPtrArray *hosts, const C3Host *wanted);
/* Whether to connect to @address, which the listed @wanted resolved to. One that is not public must be listed
 * itself, as a name's owner can point it anywhere. Listing "localhost" lists the loopback addresses for it.
 */
gboolean c3_hosts_allow_address (const GPtrArray *hosts, const C3Host *wanted, const C3Address *address);
