#include "hooks/harness.h"

#include "base/json-doc.h"

#include <string.h>

static gboolean
apply (C3JsonDoc *doc, const char *edit, C3JsonPath path, const char *json, GError **error)
{
  if (strcmp (edit, "set") == 0)
    return c3_json_doc_set (doc, path, json, error);
  if (strcmp (edit, "append") == 0)
    return c3_json_doc_append (doc, path, json, error);
  return strcmp (edit, "remove") == 0 ? c3_json_doc_remove (doc, path, error)
                                      : c3_json_doc_prune (doc, path, error);
}

char *
c3_harness_json_edit (const char *text, const char *edit, const char *path, const char *json)
{
  g_autoptr (GError) error = NULL;
  g_auto (GStrv) steps = g_strsplit (path, ".", -1);
  g_autoptr (C3JsonDoc) doc = c3_json_doc_new (text, strlen (text), C3_JSON_WITH_COMMENTS, &error);
  if (doc == NULL || !apply (doc, edit, (C3JsonPath) steps, json, &error))
    return g_strconcat ("error: ", error->message, NULL);
  return g_strdup (c3_json_doc_get_text (doc));
}
