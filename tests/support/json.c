#include "support/json.h"

#include "base/json.h"

#include <stdlib.h>

char *
c3_harness_json_at (const char *text, const char *path)
{
  g_autoptr (GString) copy = g_string_new (text);
  g_autoptr (JsonNode) root = c3_json_parse (copy, C3_JSON_STRICT, NULL);
  if (root == NULL)
    return g_strdup ("(not JSON)");

  JsonNode *node = root;
  g_auto (GStrv) steps = g_strsplit (path, ".", -1);
  for (char **step = steps; *step != NULL; step++)
    {
      if (c3_json_is_array (node) && strcmp (*step, "#") == 0)
        return g_strdup_printf ("%u", c3_json_length (node));
      node = c3_json_is_array (node) ? c3_json_element (node, (guint) strtoul (*step, NULL, 10))
                                     : c3_json_member (node, *step);
    }
  if (node == NULL)
    return g_strdup ("(missing)");
  return c3_json_string (node) != NULL ? g_strdup (c3_json_string (node)) : json_to_string (node, FALSE);
}
