/* The strict check of JSON text. json-glib's parser drops what follows a NUL, lets the last of two keys win,
 * and overflows the stack on deep nesting. */
#pragma once

#include <glib.h>

#define C3_JSON_MAX_DEPTH 128
#define C3_JSON_MAX_VALUES 250000
/* Stands in for \u0000, which a C string cannot hold. It is a Unicode noncharacter. */
#define C3_JSON_NUL_MARK "\xef\xb7\x90"

typedef enum
{
  C3_JSON_STRICT,
  C3_JSON_WITH_COMMENTS,
  /* Strict, for what an agent sends. A value of two bytes takes hundreds in a tree, so more than
   * C3_JSON_MAX_VALUES are C3_ERROR_LIMIT. */
  C3_JSON_MESSAGE,
} C3JsonSyntax;

/* Checks @text against RFC 8259, and rewrites in place what later steps need not know of: a BOM and comments
 * become spaces, \u0000 the mark above, and a lone surrogate U+FFFD. No offset changes.
 * The message starts "line N: ". */
gboolean c3_json_scan (GString *text, C3JsonSyntax syntax, GError **error);

/* For text that passed the scan. */
const char *c3_json_skip_space (const char *at);
const char *c3_json_skip_value (const char *at);
char *c3_json_decode_string (const char *opening_quote);

/* A member of an object, or an element of an array. */
typedef struct
{
  const char *start; /* The opening quote of the key, if it has one. */
  const char *value;
  const char *end;
} C3JsonItem;

/* Moves @item to the next one in @container, which points at a bracket. A zeroed @item starts at the first.
 */
gboolean c3_json_next_item (const char *container, C3JsonItem *item);
