#include "sandbox/proxy/program/npm.h"

#include "secrets/hosts.h"

#include <string.h>

GStrv
c3_npm_read (const char *file, GStrv variables, GString *roots)
{
  GStrv own = g_strdupv (variables);
  g_autoptr (GString) text = c3_file_read (file, C3_DOCUMENT_MAX_SIZE, NULL);
  g_autoptr (C3Document) document =
      text != NULL ? c3_document_parse (text, C3_MASK_NPMRC, file, NULL, NULL) : NULL;
  if (document == NULL)
    return own;

  const C3Field *proxy = c3_hosts_find_npm_proxy (document);
  for (const char *const *name = (const char *const[]){ "https_proxy", "http_proxy", NULL };
       proxy != NULL && *name != NULL; name++)
    own = g_environ_setenv (own, *name, proxy->value, TRUE);
  const C3Field *exceptions = c3_document_find (document, "noproxy");
  if (exceptions != NULL && strchr (exceptions->value, '$') == NULL)
    own = g_environ_setenv (own, "no_proxy", exceptions->value, TRUE);
  for (guint i = 0; i < document->fields->len; i++)
    {
      const C3Field *field = &g_array_index (document->fields, C3Field, i);
      if (strcmp (field->key, "ca") == 0 || strcmp (field->key, "ca[]") == 0)
        g_string_append_printf (roots, "%s\n", field->value);
    }
  return own;
}
