#include "policy/config/host.h"

#include <arpa/inet.h>
#include <string.h>

#define IPV4_OFFSET 12
#define MAX_LABEL_LENGTH 63

typedef struct
{
  guint8 bytes[16];
  guint n_bits;
} Prefix;

static const Prefix ipv4_mapped = { { [10] = 0xff, 0xff }, 96 };

/* From IANA's registries of special-purpose addresses. */
static const Prefix special_ipv4[] = {
  { { 0 }, 8 },
  { { 10 }, 8 },
  { { 100, 64 }, 10 },
  { { 127 }, 8 },
  { { 169, 254 }, 16 },
  { { 172, 16 }, 12 },
  { { 192, 0, 0 }, 24 },
  { { 192, 0, 2 }, 24 },
  { { 192, 88, 99 }, 24 },
  { { 192, 168 }, 16 },
  { { 198, 18 }, 15 },
  { { 198, 51, 100 }, 24 },
  { { 203, 0, 113 }, 24 },
  { { 224 }, 3 },
};
static const Prefix global_ipv6 = { { 0x20 }, 3 };
static const Prefix nat64 = { { 0x00, 0x64, 0xff, 0x9b }, 96 };
static const Prefix special_ipv6[] = {
  { { 0x20, 0x01 }, 23 }, { { 0x20, 0x01, 0x0d, 0xb8 }, 32 }, { { 0x20, 0x02 }, 16 }, { { 0x3f, 0xff }, 20 }
};

static gboolean
has_prefix (const guint8 *bytes, const Prefix *prefix)
{
  const guint whole = prefix->n_bits / 8;
  const guint rest = prefix->n_bits % 8;
  return memcmp (bytes, prefix->bytes, whole) == 0
         && (rest == 0 || (bytes[whole] ^ prefix->bytes[whole]) >> (8 - rest) == 0);
}

static gboolean
has_any_prefix (const guint8 *bytes, const Prefix *prefixes, gsize n_prefixes)
{
  for (gsize i = 0; i < n_prefixes; i++)
    if (has_prefix (bytes, &prefixes[i]))
      return TRUE;
  return FALSE;
}

C3Address
c3_address_from_ipv4 (const void *four_bytes)
{
  C3Address self;
  memcpy (self.bytes, ipv4_mapped.bytes, IPV4_OFFSET);
  memcpy (self.bytes + IPV4_OFFSET, four_bytes, 4);
  return self;
}

gboolean
c3_address_is_ipv4 (const C3Address *self)
{
  return has_prefix (self->bytes, &ipv4_mapped);
}

gboolean
c3_address_is_loopback (const C3Address *self)
{
  return c3_address_is_ipv4 (self) ? self->bytes[IPV4_OFFSET] == 127
                                   : memcmp (self->bytes, &in6addr_loopback, sizeof self->bytes) == 0;
}

gboolean
c3_address_is_public (const C3Address *self)
{
  if (c3_address_is_ipv4 (self) || has_prefix (self->bytes, &nat64))
    return !has_any_prefix (self->bytes + IPV4_OFFSET, special_ipv4, G_N_ELEMENTS (special_ipv4));
  return has_prefix (self->bytes, &global_ipv6)
         && !has_any_prefix (self->bytes, special_ipv6, G_N_ELEMENTS (special_ipv6));
}

C3Host
c3_host_from_address (const C3Address *address, guint16 port)
{
  C3Host self = { .kind = C3_HOST_ADDRESS, .address = *address, .port = port };
  if (c3_address_is_ipv4 (address))
    inet_ntop (AF_INET, address->bytes + IPV4_OFFSET, self.name, sizeof self.name);
  else
    inet_ntop (AF_INET6, address->bytes, self.name, sizeof self.name);
  return self;
}

static gboolean
parse_address (int family, const char *text, guint16 port, C3Host *host)
{
  C3Address address;
  if (inet_pton (family, text, address.bytes) != 1)
    return FALSE;
  if (family == AF_INET)
    address = c3_address_from_ipv4 (address.bytes);
  *host = c3_host_from_address (&address, port);
  return TRUE;
}

/* A resolver reads a name whose last label is a number as an address. */
static gboolean
is_name (const char *text)
{
  for (;; text++)
    {
      const gsize length = strspn (text, G_CSET_a_2_z G_CSET_DIGITS "-_");
      if (length == 0 || length > MAX_LABEL_LENGTH)
        return FALSE;
      if (text[length] != '.')
        return text[length] == '\0' && strspn (text, G_CSET_DIGITS) < length
               && !g_str_has_prefix (text, "0x");
      text += length;
    }
}

gboolean
c3_host_parse (const char *text, C3Host *host)
{
  if (parse_address (AF_INET6, text, 0, host))
    return TRUE;

  g_autofree char *name = g_ascii_strdown (text, -1);
  char *colon = strchr (name + (name[0] == '[' ? strcspn (name, "]") : 0), ':');
  guint64 port = 0;
  if (colon != NULL && !g_ascii_string_to_unsigned (colon + 1, 10, 1, G_MAXUINT16, &port, NULL))
    return FALSE;
  gsize length = colon != NULL ? (gsize) (colon - name) : strlen (name);
  if (length == 0)
    return FALSE;
  const gboolean is_bracketed = name[0] == '[' && name[length - 1] == ']';
  length -= is_bracketed || name[length - 1] == '.';
  name[length] = '\0';
  if (is_bracketed)
    return parse_address (AF_INET6, name + 1, (guint16) port, host);
  if (parse_address (AF_INET, name, (guint16) port, host))
    return TRUE;

  const gboolean is_suffix = g_str_has_prefix (name, "*.");
  const char *rest = is_suffix ? name + 2 : name;
  if (length > C3_HOST_MAX_LENGTH || !is_name (rest))
    return FALSE;
  *host = (C3Host){ .kind = is_suffix ? C3_HOST_SUFFIX : C3_HOST_NAME, .port = (guint16) port };
  g_strlcpy (host->name, rest, sizeof host->name);
  return TRUE;
}

char *
c3_host_format (const C3Host *self)
{
  GString *text = g_string_new (self->kind == C3_HOST_SUFFIX ? "*." : "");
  g_string_append_printf (text, strchr (self->name, ':') != NULL ? "[%s]" : "%s", self->name);
  if (self->port != 0)
    g_string_append_printf (text, ":%u", self->port);
  return g_string_free (text, FALSE);
}

gboolean
c3_host_is_loopback (const C3Host *self)
{
  return strcmp (self->name, "localhost") == 0 || g_str_has_suffix (self->name, ".localhost")
         || c3_address_is_loopback (&self->address);
}

static gboolean
covers_name (const C3Host *self, const C3Host *other)
{
  if (self->kind == other->kind && strcmp (self->name, other->name) == 0)
    return TRUE;
  const gssize dot = (gssize) strlen (other->name) - (gssize) strlen (self->name) - 1;
  return self->kind == C3_HOST_SUFFIX && other->kind != C3_HOST_ADDRESS && dot > 0 && other->name[dot] == '.'
         && strcmp (other->name + dot + 1, self->name) == 0;
}

gboolean
c3_host_covers (const C3Host *self, const C3Host *other)
{
  return (self->port == 0 || self->port == other->port) && covers_name (self, other);
}

gboolean
c3_host_intersect (const C3Host *a, const C3Host *b, C3Host *both)
{
  if ((a->port != 0 && b->port != 0 && a->port != b->port) || (!covers_name (a, b) && !covers_name (b, a)))
    return FALSE;
  *both = covers_name (a, b) ? *b : *a;
  both->port = MAX (a->port, b->port);
  return TRUE;
}

gboolean
c3_hosts_cover (const GPtrArray *hosts, const C3Host *wanted)
{
  for (guint i = 0; i < hosts->len; i++)
    {
      C3Host listed;
      if (c3_host_parse (hosts->pdata[i], &listed) && c3_host_covers (&listed, wanted))
        return TRUE;
    }
  return FALSE;
}

gboolean
c3_hosts_allow_address (const GPtrArray *hosts, const C3Host *wanted, const C3Address *address)
{
  const C3Host literal = c3_host_from_address (address, wanted->port);
  return c3_address_is_public (address) || c3_hosts_cover (hosts, &literal)
         || (strcmp (wanted->name, "localhost") == 0 && c3_address_is_loopback (address));
}
