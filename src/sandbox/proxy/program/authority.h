/* The run's certificate authority. It signs one certificate, for all the bound hosts, and its key is then
 * destroyed. */
#pragma once

#include <glib.h>
#include <gnutls/gnutls.h>

/* @hosts holds C3Host. Gives @credentials that certificate, and returns the authority's own as PEM. */
char *c3_authority_issue (const GArray *hosts, gnutls_certificate_credentials_t credentials, GError **error);
