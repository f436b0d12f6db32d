#include "clients/setup/plugin.h"

#include "base/json-writer.h"

#include <string.h>

#define FIRST_WORDS "// c3's hook for OpenCode."
#define DECLARATION "const PROGRAM = "
/* Of the first release's plugin, where its program is "c3". */
#define RELEASED_SHA256 "a82709af9e0e0a9dbf7fd7252bbf36e2182b6ebf4b0c3faf7d989a9bf49d13cf"

/* Compiled from data/clients/opencode-plugin.js. */
extern const char c3_opencode_plugin[];

static char *
replace_program (const char *text, const char *from, const char *to)
{
  g_autofree char *quoted_from = c3_json_quote (from);
  g_autofree char *quoted_to = c3_json_quote (to);
  g_autofree char *before = g_strconcat (DECLARATION, quoted_from, NULL);
  g_autofree char *after = g_strconcat (DECLARATION, quoted_to, NULL);
  GString *out = g_string_new (text);
  g_string_replace (out, before, after, 1);
  return g_string_free (out, FALSE);
}

char *
c3_plugin_print (const char *program)
{
  return replace_program (c3_opencode_plugin, "c3", program);
}

gboolean
c3_plugin_is_released (const char *text, const char *program)
{
  g_autofree char *plain = replace_program (text, program, "c3");
  g_autofree char *digest = g_compute_checksum_for_string (G_CHECKSUM_SHA256, plain, -1);
  return strcmp (digest, RELEASED_SHA256) == 0;
}

char *
c3_plugin_find_program (const char *text)
{
  if (!g_str_has_prefix (text, FIRST_WORDS))
    return NULL;
  const char *declaration = strstr (text, DECLARATION);
  const char *value = declaration != NULL ? declaration + strlen (DECLARATION) : "";
  g_autoptr (GString) line = g_string_new_len (value, (gssize) strcspn (value, "\r\n"));
  g_string_truncate (line, line->len > 0 ? line->len - 1 : 0);
  return *value == '"' && c3_json_scan (line, C3_JSON_STRICT, NULL) ? c3_json_decode_string (line->str)
                                                                    : g_strdup ("c3");
}

static int
find_listed (const C3JsonDoc *config, const char *uri)
{
  JsonNode *list = c3_json_doc_get (config, C3_JSON_PATH ("plugin"));
  for (guint i = 0; i < c3_json_length (list); i++)
    if (g_strcmp0 (c3_json_string (c3_json_element (list, i)), uri) == 0)
      return (int) i;
  return -1;
}

gboolean
c3_plugin_is_listed (const C3Registration *registration, const C3JsonDoc *config)
{
  g_autofree char *uri = g_strconcat ("file://", registration->file, NULL);
  return find_listed (config, uri) >= 0;
}

gboolean
c3_plugin_set_listed (const C3Registration *registration, C3JsonDoc *config, gboolean listed, GError **error)
{
  C3JsonPath list = C3_JSON_PATH ("plugin");
  g_autofree char *uri = g_strconcat ("file://", registration->file, NULL);
  g_autofree char *quoted = c3_json_quote (uri);
  const int index = find_listed (config, uri);
  if (listed == (index >= 0))
    return TRUE;
  return listed ? c3_json_doc_append (config, list, quoted, error)
                : c3_json_doc_remove_element (config, list, index, error)
                      && c3_json_doc_prune (config, list, error);
}
