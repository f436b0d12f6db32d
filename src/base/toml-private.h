/* What toml-doc.c needs of the scanner. */
#pragma once

#include "base/toml.h"

#define C3_TOML_BARE_KEY_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-"

typedef enum
{
  C3_ITEM_TABLE,
  C3_ITEM_TABLE_LIST, /* [[name]] */
  C3_ITEM_VALUE,
  C3_ITEM_INLINE_VALUE,
} C3TomlItemKind;

typedef struct
{
  C3TomlItemKind kind;
  GStrv path;
  guint table_depth; /* How much of the path the header above it gives. */
  gssize line_start;
  gssize start; /* Of the value, or of the header. */
  gssize end;
  gssize line_end; /* After the line break. */
} C3TomlItem;

/* An array of C3TomlItem, which a scan empties and then fills. */
GArray *c3_toml_items_new (void);
gboolean c3_toml_scan (const GString *text, GArray *items, GError **error);
/* The content of a string on one line. Anything else stays as it is written. */
char *c3_toml_decode (const char *start, const char *end);
