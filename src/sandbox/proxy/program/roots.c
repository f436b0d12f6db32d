#include "sandbox/proxy/program/roots.h"

#include "base/file.h"
#include "base/path.h"
#include "sandbox/proxy/protocol.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_FILE_SIZE (8 * C3_MIB)
#define BEGIN "-----BEGIN CERTIFICATE-----"
#define END "-----END CERTIFICATE-----"

static const char *
find_system_roots (void)
{
  static const char *const places[] = { "/etc/ssl/certs/ca-certificates.crt",
                                        "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem",
                                        "/etc/ssl/cert.pem" };
  for (gsize i = 0; i < G_N_ELEMENTS (places); i++)
    if (access (places[i], R_OK) == 0)
      return places[i];
  return NULL;
}

/* Only the certificates, as such a file may hold a private key too. One that is missing adds nothing. */
static void
append_certificates (GString *out, const char *path)
{
  g_autoptr (GString) text = path != NULL ? c3_file_read (path, MAX_FILE_SIZE, NULL) : NULL;
  const char *end = text != NULL ? text->str : "";
  for (const char *start;
       (start = strstr (end, BEGIN)) != NULL && (end = strchr (start + strlen (BEGIN), '-')) != NULL;)
    if (strncmp (end, END, strlen (END)) == 0)
      g_string_append (g_string_append_len (out, start, end - start), END "\n");
}

GString *
c3_roots_read_own (GStrv variables)
{
  GString *roots = g_string_new (NULL);
  append_certificates (roots, g_environ_getenv (variables, "SSL_CERT_FILE"));
  return roots;
}

static gboolean
write_file (const char *folder, const char *name, const GString *text, GError **error)
{
  g_autofree char *path = c3_path_join (folder, name);
  return g_file_set_contents_full (path, text->str, (gssize) text->len, G_FILE_SET_CONTENTS_NONE, S_IRUSR,
                                   error);
}

static gboolean
write_bundle (const char *folder, const char *name, const char *first, const char *const *names,
              GStrv variables, const char *authority, GError **error)
{
  g_autoptr (GString) text = g_string_new (authority);
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);
  for (const char *path = first;; path = g_environ_getenv (variables, *names++))
    {
      if (path != NULL && g_hash_table_add (seen, (gpointer) path))
        append_certificates (text, path);
      if (*names == NULL)
        return write_file (folder, name, text, error);
    }
}

/* Debian's wget takes roots from no variable, but it takes its system settings from one. */
static gboolean
write_wgetrc (const char *folder, GError **error)
{
  g_autoptr (GString) text = c3_file_read ("/etc/wgetrc", MAX_FILE_SIZE, NULL);
  text = text != NULL ? text : g_string_new (NULL);
  g_string_append_printf (text, "\nca_certificate = %s/" C3_PROXY_BUNDLE "\n", folder);
  return write_file (folder, C3_PROXY_WGETRC, text, error);
}

gboolean
c3_roots_write_bundles (GStrv variables, const char *authority, const char *folder, GError **error)
{
  static const char *const all[] = { C3_PROXY_BUNDLE_VARIABLES, C3_PROXY_EXTRA_VARIABLES, NULL };
  static const char *const extra[] = { C3_PROXY_EXTRA_VARIABLES, NULL };
  /* Node parses its extra roots at every start, so those are kept few. */
  return c3_folder_make (folder, S_IRWXU, error)
         && write_bundle (folder, C3_PROXY_BUNDLE, find_system_roots (), all, variables, authority, error)
         && write_bundle (folder, C3_PROXY_EXTRA, NULL, extra, variables, authority, error)
         && write_wgetrc (folder, error);
}
