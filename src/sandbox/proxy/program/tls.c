#include "sandbox/proxy/program/tls.h"

#include "base/error.h"
#include "base/i18n.h"
#include "sandbox/proxy/program/authority.h"

#include <gnutls/x509.h>
#include <string.h>

#define NO_OLD_VERSIONS "-VERS-TLS1.0:-VERS-TLS1.1"
/* The run's side never leaves this machine, and every client has this cipher, which is the fastest. */
#define FOR_THE_RUN "NORMAL:" NO_OLD_VERSIONS ":-CIPHER-ALL:+AES-128-GCM"

struct C3Tls
{
  gnutls_priority_t for_servers;
  gnutls_priority_t for_the_run;
  gnutls_certificate_credentials_t own;
  GString *roots; /* The user's. */
  /* Parsing roots takes longer than the rest of the start, so that waits for the first use. */
  gnutls_certificate_credentials_t trust;
  gsize has_trust; /* For g_once_init_enter(). */
};

C3Tls *
c3_tls_new (const GArray *hosts, const C3OwnRoots *roots, const char *folder, GError **error)
{
  C3Tls self = { 0 };
  if (gnutls_priority_init2 (&self.for_servers, NO_OLD_VERSIONS, NULL, GNUTLS_PRIORITY_INIT_DEF_APPEND) < 0
      || gnutls_priority_init2 (&self.for_the_run, FOR_THE_RUN, NULL, 0) < 0
      || gnutls_certificate_allocate_credentials (&self.own) < 0
      || gnutls_certificate_allocate_credentials (&self.trust) < 0)
    {
      c3_fail (error, C3_ERROR_FAILED, _ ("GnuTLS cannot be set up."));
      return NULL;
    }
  g_autofree char *authority = c3_authority_issue (hosts, self.own, error);
  if (authority == NULL || (self.roots = c3_roots_publish (roots, authority, folder, error)) == NULL)
    return NULL;
  return g_memdup2 (&self, sizeof self);
}

static gnutls_session_t
new_session (const C3Tls *self, guint role, gnutls_certificate_credentials_t credentials)
{
  gnutls_session_t session = NULL;
  guint8 protocol[] = "http/1.1";
  if (gnutls_init (&session, role | GNUTLS_NONBLOCK | GNUTLS_NO_TICKETS) < 0)
    return NULL;
  if (gnutls_priority_set (session, role == GNUTLS_SERVER ? self->for_the_run : self->for_servers) < 0
      || gnutls_credentials_set (session, GNUTLS_CRD_CERTIFICATE, credentials) < 0
      || gnutls_alpn_set_protocols (session, &(gnutls_datum_t){ protocol, sizeof protocol - 1 }, 1, 0) < 0)
    g_clear_pointer (&session, gnutls_deinit);
  return session;
}

static int
check_server_name (gnutls_session_t session)
{
  const C3Host *host = gnutls_session_get_ptr (session);
  char name[C3_HOST_MAX_LENGTH + 2];
  const int status = gnutls_server_name_get (session, name, &(size_t){ sizeof name }, &(guint){ 0 }, 0);
  C3Host named;
  return status == GNUTLS_E_REQUESTED_DATA_NOT_AVAILABLE
                 || (status == 0 && c3_host_parse (name, &named) && named.kind == host->kind
                     && c3_host_covers (&named, host))
             ? 0
             : GNUTLS_E_UNRECOGNIZED_NAME;
}

gboolean
c3_tls_accept (C3Tls *self, C3Peer *client, const C3Host *host)
{
  gnutls_session_t session = new_session (self, GNUTLS_SERVER, self->own);
  if (session == NULL)
    return FALSE;
  gnutls_session_set_ptr (session, (gpointer) host);
  gnutls_handshake_set_post_client_hello_function (session, check_server_name);
  return c3_peer_start_tls (client, session) == 0;
}

gboolean
c3_tls_connect (C3Tls *self, C3Peer *server, const C3Host *host, GError **error)
{
  if (g_once_init_enter (&self->has_trust))
    {
      gnutls_certificate_set_x509_system_trust (self->trust);
      gnutls_certificate_set_x509_trust_mem (
          self->trust, &(gnutls_datum_t){ (guint8 *) self->roots->str, (guint) self->roots->len },
          GNUTLS_X509_FMT_PEM);
      g_once_init_leave (&self->has_trust, TRUE);
    }
  gnutls_session_t session = new_session (self, GNUTLS_CLIENT, self->trust);
  if (session == NULL)
    return c3_fail (error, C3_ERROR_FAILED, "no TLS session can be made.");
  if (host->kind == C3_HOST_NAME)
    gnutls_server_name_set (session, GNUTLS_NAME_DNS, host->name, strlen (host->name));
  /* GnuTLS keeps the pointer, but reads it only in this handshake: c3 never answers a call for another. */
  gnutls_typed_vdata_st wanted[] = { { GNUTLS_DT_DNS_HOSTNAME, (guint8 *) host->name },
                                     { GNUTLS_DT_KEY_PURPOSE_OID, (guint8 *) GNUTLS_KP_TLS_WWW_SERVER } };
  gnutls_session_set_verify_cert2 (session, wanted, G_N_ELEMENTS (wanted), 0);
  const int status = c3_peer_start_tls (server, session);
  if (status == GNUTLS_E_CERTIFICATE_VERIFICATION_ERROR)
    return c3_fail (
        error, C3_ERROR_FAILED,
        "the certificate of %s cannot be verified, so c3 did not send the request. The user can add the "
        "certificate's authority to the system's roots, or name it in SSL_CERT_FILE for `c3 run`.",
        host->name);
  return status == 0
         || c3_fail (error, C3_ERROR_FAILED, "TLS with %s failed: %s", host->name, gnutls_strerror (status));
}
