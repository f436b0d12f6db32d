#include "base/json.h"

#include "base/error.h"

#include <string.h>

JsonNode *
c3_json_parse (GString *text, C3JsonSyntax syntax, GError **error)
{
  if (!c3_json_scan (text, syntax, error))
    return NULL;

  /* Immutable, so that the tree is handed over by reference and not copied. */
  g_autoptr (JsonParser) parser = json_parser_new_immutable ();
  g_autoptr (GError) cause = NULL;
  if (!json_parser_load_from_data (parser, text->str, (gssize) text->len, &cause))
    {
      c3_fail (error, C3_ERROR_INVALID, "%s", cause->message);
      return NULL;
    }
  return json_node_ref (json_parser_get_root (parser));
}

static gboolean
holds (JsonNode *node, GType type)
{
  return node != NULL && JSON_NODE_HOLDS_VALUE (node) && json_node_get_value_type (node) == type;
}

gboolean
c3_json_is_object (JsonNode *node)
{
  return node != NULL && JSON_NODE_HOLDS_OBJECT (node);
}

gboolean
c3_json_is_array (JsonNode *node)
{
  return node != NULL && JSON_NODE_HOLDS_ARRAY (node);
}

gboolean
c3_json_is_boolean (JsonNode *node)
{
  return holds (node, G_TYPE_BOOLEAN);
}

JsonNode *
c3_json_member (JsonNode *object, const char *key)
{
  return c3_json_is_object (object) ? json_object_get_member (json_node_get_object (object), key) : NULL;
}

const char *
c3_json_string (JsonNode *node)
{
  return holds (node, G_TYPE_STRING) ? json_node_get_string (node) : NULL;
}

gint64
c3_json_integer (JsonNode *node, gint64 fallback)
{
  return holds (node, G_TYPE_INT64) ? json_node_get_int (node) : fallback;
}

double
c3_json_number (JsonNode *node, double fallback)
{
  return holds (node, G_TYPE_INT64) || holds (node, G_TYPE_DOUBLE) ? json_node_get_double (node) : fallback;
}

gboolean
c3_json_boolean (JsonNode *node, gboolean fallback)
{
  return c3_json_is_boolean (node) ? json_node_get_boolean (node) : fallback;
}

guint
c3_json_length (JsonNode *array)
{
  return c3_json_is_array (array) ? json_array_get_length (json_node_get_array (array)) : 0;
}

JsonNode *
c3_json_element (JsonNode *array, guint index)
{
  return index < c3_json_length (array) ? json_array_get_element (json_node_get_array (array), index) : NULL;
}

const char *
c3_json_member_string (JsonNode *object, const char *key)
{
  return c3_json_string (c3_json_member (object, key));
}

gboolean
c3_json_string_has_nul (const char *text)
{
  return strstr (text, C3_JSON_NUL_MARK) != NULL;
}
