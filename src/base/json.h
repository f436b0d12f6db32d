/* Reading untrusted JSON. */
#pragma once

#include "base/json-scan.h"

#include <json-glib/json-glib.h>

/* Scans @text, which changes it (see c3_json_scan), and parses it. */
JsonNode *c3_json_parse (GString *text, C3JsonSyntax syntax, GError **error);

/* Each takes NULL, and gives NULL or the fallback for a missing value or one of another type. */
JsonNode *c3_json_member (JsonNode *object, const char *key);
GList *c3_json_keys (JsonNode *object); /* The caller frees the list, but not the keys. */
const char *c3_json_string (JsonNode *node);
gint64 c3_json_integer (JsonNode *node, gint64 fallback);
double c3_json_number (JsonNode *node, double fallback);
gboolean c3_json_is_boolean (JsonNode *node);
gboolean c3_json_boolean (JsonNode *node, gboolean fallback);
gboolean c3_json_is_object (JsonNode *node);
gboolean c3_json_is_array (JsonNode *node);
guint c3_json_length (JsonNode *array);
JsonNode *c3_json_element (JsonNode *array, guint index);
const char *c3_json_member_string (JsonNode *object, const char *key);

/* Whether a parsed string held \u0000. No path or command may. */
gboolean c3_json_string_has_nul (const char *text);
