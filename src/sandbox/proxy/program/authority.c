#include "sandbox/proxy/program/authority.h"

#include "base/error.h"
#include "base/i18n.h"
#include "policy/config/host.h"

#include <gnutls/crypto.h>
#include <gnutls/x509-ext.h>
#include <string.h>
#include <time.h>

#define DAY_S ((time_t) 24 * 60 * 60)
#define LIFE_S (365 * DAY_S)
#define ID_SIZE 20
#define IPV4_SIZE 4

/* Each function here returns whether all went well, as GnuTLS fails in these calls only for want of memory
 * or of an algorithm. */

typedef struct
{
  gnutls_x509_privkey_t key;
  gnutls_x509_crt_t certificate;
  guint8 id[ID_SIZE];
} Party;

static void
clear_party (Party *self)
{
  g_clear_pointer (&self->key, gnutls_x509_privkey_deinit);
  g_clear_pointer (&self->certificate, gnutls_x509_crt_deinit);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Party, clear_party)

/* With no common name, which some programs would hold against the name constraints. */
static gboolean
make_party (Party *self, const char *name, gboolean is_authority)
{
  if (gnutls_x509_privkey_init (&self->key) < 0 || gnutls_x509_crt_init (&self->certificate) < 0
      || gnutls_x509_privkey_generate (self->key, GNUTLS_PK_ECDSA,
                                       GNUTLS_CURVE_TO_BITS (GNUTLS_ECC_CURVE_SECP256R1), 0)
             < 0
      || gnutls_x509_privkey_get_key_id (self->key, 0, self->id, &(size_t){ ID_SIZE }) < 0)
    return FALSE;
  guint8 serial[16] = { 1 };
  memcpy (serial + 1, self->id, sizeof serial - 1);
  /* Two runs' authorities may meet in one bundle, where a name must stand for one key. */
  g_autofree char *subject =
      g_strdup_printf ("O=%s %02x%02x%02x%02x", name, serial[1], serial[2], serial[3], serial[4]);
  gnutls_x509_crt_t it = self->certificate;
  return gnutls_x509_crt_set_version (it, 3) >= 0 && gnutls_x509_crt_set_key (it, self->key) >= 0
         && gnutls_x509_crt_set_serial (it, serial, sizeof serial) >= 0
         && gnutls_x509_crt_set_dn (it, subject, NULL) >= 0
         && gnutls_x509_crt_set_activation_time (it, time (NULL) - DAY_S) >= 0
         && gnutls_x509_crt_set_expiration_time (it, time (NULL) + LIFE_S) >= 0
         && gnutls_x509_crt_set_subject_key_id (it, self->id, ID_SIZE) >= 0
         && gnutls_x509_crt_set_basic_constraints (it, is_authority, is_authority ? 0 : -1) >= 0
         && gnutls_x509_crt_set_key_usage (it, is_authority ? GNUTLS_KEY_KEY_CERT_SIGN
                                                            : GNUTLS_KEY_DIGITAL_SIGNATURE)
                >= 0
         && gnutls_x509_crt_set_key_purpose_oid (it, GNUTLS_KP_TLS_WWW_SERVER, FALSE) >= 0;
}

static gboolean
add_host (const C3Host *host, gnutls_x509_name_constraints_t limits, gnutls_x509_crt_t server)
{
  const gboolean is_name = host->kind == C3_HOST_NAME;
  const gnutls_x509_subject_alt_name_t type = is_name ? GNUTLS_SAN_DNSNAME : GNUTLS_SAN_IPADDRESS;
  const guint size = is_name                               ? (guint) strlen (host->name)
                     : c3_address_is_ipv4 (&host->address) ? IPV4_SIZE
                                                           : sizeof host->address;
  /* A constraint on an address is followed by its mask. */
  guint8 bytes[sizeof host->name];
  memset (bytes, 0xff, sizeof bytes);
  memcpy (bytes, is_name ? (const guint8 *) host->name : host->address.bytes + sizeof host->address - size,
          size);
  return gnutls_x509_name_constraints_add_permitted (limits, type,
                                                     &(gnutls_datum_t){ bytes, is_name ? size : 2 * size })
             >= 0
         && gnutls_x509_crt_set_subject_alt_name (server, type, bytes, size, GNUTLS_FSAN_APPEND) >= 0;
}

/* A kind of name that no constraint mentions would be free. */
static gboolean
close_other_kinds (gnutls_x509_name_constraints_t limits, gboolean has_name, gboolean has_address)
{
  guint8 any[2 * sizeof (C3Address)] = { 0 };
  guint8 none[] = "invalid";
  return (has_name
          || gnutls_x509_name_constraints_add_permitted (limits, GNUTLS_SAN_DNSNAME,
                                                         &(gnutls_datum_t){ none, sizeof none - 1 })
                 >= 0)
         && (has_address
             || (gnutls_x509_name_constraints_add_excluded (limits, GNUTLS_SAN_IPADDRESS,
                                                            &(gnutls_datum_t){ any, 2 * IPV4_SIZE })
                     >= 0
                 && gnutls_x509_name_constraints_add_excluded (limits, GNUTLS_SAN_IPADDRESS,
                                                               &(gnutls_datum_t){ any, sizeof any })
                        >= 0));
}

static gboolean
add_hosts (const GArray *hosts, const Party *authority, const Party *server)
{
  gnutls_x509_name_constraints_t limits = NULL;
  if (gnutls_x509_name_constraints_init (&limits) < 0)
    return FALSE;
  g_autoptr (GHashTable) names = g_hash_table_new (g_str_hash, g_str_equal);
  gboolean has_kind[C3_HOST_ADDRESS + 1] = { FALSE };
  gboolean is_well = TRUE;
  for (guint i = 0; i < hosts->len; i++)
    {
      C3Host *host = &g_array_index (hosts, C3Host, i);
      has_kind[host->kind] = TRUE;
      if (g_hash_table_add (names, host->name))
        is_well &= add_host (host, limits, server->certificate);
    }
  is_well &= close_other_kinds (limits, has_kind[C3_HOST_NAME], has_kind[C3_HOST_ADDRESS])
             && gnutls_x509_crt_set_name_constraints (authority->certificate, limits, TRUE) >= 0;
  gnutls_x509_name_constraints_deinit (limits);
  return is_well;
}

static gboolean
sign (const Party *subject, const Party *issuer)
{
  return gnutls_x509_crt_set_authority_key_id (subject->certificate, issuer->id, ID_SIZE) >= 0
         && gnutls_x509_crt_sign2 (subject->certificate, issuer->certificate, issuer->key, GNUTLS_DIG_SHA256,
                                   0)
                >= 0;
}

char *
c3_authority_issue (const GArray *hosts, gnutls_certificate_credentials_t credentials, GError **error)
{
  g_auto (Party) authority = { 0 };
  g_auto (Party) server = { 0 };
  gnutls_datum_t pem = { 0 };
  if (!make_party (&authority, "c3 run", TRUE) || !make_party (&server, "c3-proxy", FALSE)
      || !add_hosts (hosts, &authority, &server) || !sign (&authority, &authority)
      || !sign (&server, &authority)
      || gnutls_certificate_set_x509_key (credentials, &server.certificate, 1, server.key) < 0
      || gnutls_x509_crt_export2 (authority.certificate, GNUTLS_X509_FMT_PEM, &pem) < 0)
    {
      c3_fail (error, C3_ERROR_FAILED, _ ("GnuTLS cannot make a certificate for the bound hosts."));
      return NULL;
    }
  char *text = g_strndup ((const char *) pem.data, pem.size);
  gnutls_free (pem.data);
  return text;
}
