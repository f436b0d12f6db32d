#include "sandbox/proxy/program/roots.h"

#include "base/file.h"
#include "base/path.h"
#include "sandbox/proxy/protocol.h"
#include "sandbox/proxy/trust.h"

#include <string.h>
#include <sys/stat.h>

#define MAX_FILE_SIZE (8 * C3_MIB)
#define BEGIN "-----BEGIN CERTIFICATE-----"
#define END "-----END CERTIFICATE-----"

/* Only the certificates, as such a text may hold a private key too. */
static void
append_certificates (GString *out, const char *text)
{
  const char *end = text;
  for (const char *start;
       (start = strstr (end, BEGIN)) != NULL && (end = strchr (start + strlen (BEGIN), '-')) != NULL;)
    if (strncmp (end, END, strlen (END)) == 0)
      g_string_append (g_string_append_len (out, start, end - start), END "\n");
}

/* A @path that is NULL, missing or among the @seen adds nothing. */
static void
append_file (GString *out, const char *path, GHashTable *seen)
{
  g_autoptr (GString) text = path != NULL && g_hash_table_add (seen, (gpointer) path)
                                 ? c3_file_read (path, MAX_FILE_SIZE, NULL)
                                 : NULL;
  if (text != NULL)
    append_certificates (out, text->str);
}

static void
append_named (GString *out, const char *const *names, GStrv variables, GHashTable *seen)
{
  for (; *names != NULL; names++)
    append_file (out, g_environ_getenv (variables, *names), seen);
}

static gboolean
write_file (const char *folder, const char *name, const GString *text, GError **error)
{
  g_autofree char *path = c3_path_join (folder, name);
  return g_file_set_contents_full (path, text->str, (gssize) text->len, G_FILE_SET_CONTENTS_NONE, S_IRUSR,
                                   error);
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

GString *
c3_roots_publish (const C3OwnRoots *own, const char *authority, const char *folder, GError **error)
{
  static const char *const all_names[] = { C3_PROXY_BUNDLE_VARIABLES, C3_PROXY_EXTRA_VARIABLES, NULL };
  static const char *const extra_names[] = { C3_PROXY_EXTRA_VARIABLES, NULL };
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GString) trusted = g_string_new (NULL);
  append_certificates (trusted, own->text);
  for (char **file = own->files; *file != NULL; file++)
    append_file (trusted, *file, seen);

  g_autoptr (GString) bundle = g_string_append (g_string_new (authority), trusted->str);
  append_file (bundle, c3_proxy_find_system_roots (), seen);
  append_named (bundle, all_names, own->variables, seen);

  /* Node parses its extra roots at every start, so those are kept few. */
  g_autoptr (GString) extra = g_string_new (authority);
  g_hash_table_remove_all (seen);
  append_named (extra, extra_names, own->variables, seen);
  return c3_folder_make (folder, S_IRWXU, error) && write_file (folder, C3_PROXY_BUNDLE, bundle, error)
                 && write_file (folder, C3_PROXY_EXTRA, extra, error) && write_wgetrc (folder, error)
             ? g_steal_pointer (&trusted)
             : NULL;
}
