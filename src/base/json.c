#include "base/json.h"

#include <errno.h>
#include <string.h>

/* Each of these takes scanned text at a value, and leaves *@at after it. The scan has bounded the depth. */
static JsonNode *build_value (const char **at);

/* Steps over an opening bracket or a comma, and returns whether an item follows. */
static gboolean
next_item (const char **at)
{
  *at = c3_json_skip_space (*at);
  if (**at != '}' && **at != ']')
    *at = c3_json_skip_space (*at + 1);
  const gboolean is_end = **at == '}' || **at == ']';
  *at += is_end;
  return !is_end;
}

static JsonNode *
build_object (const char **at)
{
  g_autoptr (JsonObject) object = json_object_new ();
  while (next_item (at))
    {
      g_autofree char *key = c3_json_decode_string (*at);
      *at = c3_json_skip_space (strchr (c3_json_skip_value (*at), ':') + 1);
      json_object_set_member (object, key, build_value (at));
    }
  return json_node_init_object (json_node_alloc (), object);
}

static JsonNode *
build_array (const char **at)
{
  g_autoptr (JsonArray) array = json_array_new ();
  while (next_item (at))
    json_array_add_element (array, build_value (at));
  return json_node_init_array (json_node_alloc (), array);
}

/* An integer that does not fit becomes a real, and so is never read as another integer. */
static JsonNode *
build_number (const char *start, const char *end)
{
  char *stop = NULL;
  errno = 0;
  const gint64 integer = g_ascii_strtoll (start, &stop, 10);
  return stop == end && errno == 0 ? json_node_init_int (json_node_alloc (), integer)
                                   : json_node_init_double (json_node_alloc (), g_ascii_strtod (start, NULL));
}

static JsonNode *
build_value (const char **at)
{
  const char *start = *at;
  if (*start == '{' || *start == '[')
    return *start == '{' ? build_object (at) : build_array (at);

  *at = c3_json_skip_value (start);
  if (*start == '"')
    {
      g_autofree char *text = c3_json_decode_string (start);
      return json_node_init_string (json_node_alloc (), text);
    }
  if (*start == 't' || *start == 'f')
    return json_node_init_boolean (json_node_alloc (), *start == 't');
  return *start == 'n' ? json_node_init_null (json_node_alloc ()) : build_number (start, *at);
}

/* JsonParser would read the text a second time, and setting its class up costs more than a hook's decision.
 */
JsonNode *
c3_json_parse (GString *text, C3JsonSyntax syntax, GError **error)
{
  if (!c3_json_scan (text, syntax, error))
    return NULL;
  const char *at = c3_json_skip_space (text->str);
  return build_value (&at);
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

GList *
c3_json_keys (JsonNode *object)
{
  return c3_json_is_object (object) ? json_object_get_members (json_node_get_object (object)) : NULL;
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
