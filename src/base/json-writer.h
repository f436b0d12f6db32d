/* Writing compact JSON that is safe in a terminal. json-glib's generator passes invalid UTF-8 and some
 * control characters through, and file names hold both.
 *
 * Each call appends one item to @out, after a comma where one is due. @key is NULL in an array and at
 * the top. A newline in @out starts a new document.
 */
#pragma once

#include <glib.h>

void c3_json_begin_object (GString *out, const char *key);
void c3_json_end_object (GString *out);
void c3_json_begin_array (GString *out, const char *key);
void c3_json_end_array (GString *out);

/* NULL gives null. A byte that is not UTF-8 is spelled as the four characters \xNN. */
void c3_json_add_string (GString *out, const char *key, const char *value);
/* NULL is an empty list. */
void c3_json_add_strings (GString *out, const char *key, const GPtrArray *values);
void c3_json_add_integer (GString *out, const char *key, gint64 value);
void c3_json_add_boolean (GString *out, const char *key, gboolean value);
/* @json is one valid value. */
void c3_json_add_raw (GString *out, const char *key, const char *json);

/* @value as a JSON string. */
char *c3_json_quote (const char *value);
