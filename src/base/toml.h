/* Reading TOML. */
#pragma once

#include <glib.h>

/* Keys from the top, ending in NULL. */
typedef const char *const *C3TomlPath;
#define C3_TOML_PATH(...) ((const char *const[]){ __VA_ARGS__, NULL })

typedef enum
{
  C3_TOML_TABLE,
  C3_TOML_TABLE_LIST, /* [[name]] */
  C3_TOML_KEY,        /* One value follows, and then C3_TOML_END_OF_PAIR. */
  C3_TOML_END_OF_PAIR,
  C3_TOML_STRING,
  C3_TOML_LITERAL, /* A number, a boolean or a date, which is not checked. */
  C3_TOML_OPEN,    /* Of an array or an inline table. */
  C3_TOML_CLOSE,
} C3TomlEvent;

/* @at is its place in the text. @words are the steps of a header or key, or else a value's content alone. */
typedef void (*C3TomlListener) (C3TomlEvent event, const char *at, C3TomlPath words, gpointer data);
/* Tells @listener what @text holds, in order, up to the first error. */
gboolean c3_toml_walk (const char *text, C3TomlListener listener, gpointer data, GError **error);
