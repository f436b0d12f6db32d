/* As much TOML as it takes to find a key, and to add or drop a table while every other byte stays. */
#pragma once

#include "base/toml.h"

typedef struct C3Toml C3Toml;

/* Messages name the line. */
C3Toml *c3_toml_new (const char *text, gsize length, GError **error);
/* A missing file reads as an empty one. Messages name the file too. */
C3Toml *c3_toml_load (const char *path, gsize limit, GError **error);
void c3_toml_free (C3Toml *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (C3Toml, c3_toml_free)

const char *c3_toml_get_text (const C3Toml *self);
/* A string's content, or any other value as written. NULL when there is none. */
char *c3_toml_get (const C3Toml *self, C3TomlPath path);
/* Whether the header line of @table ends in @comment. */
gboolean c3_toml_has_comment (const C3Toml *self, C3TomlPath table, const char *comment);

/* Sets a string. A missing table goes last, with @comment (may be NULL) on its header. Fails where the table
 * is written inline or with dotted keys. */
gboolean c3_toml_set (C3Toml *self, C3TomlPath table, const char *key, const char *value, const char *comment,
                      GError **error);
/* These two act on a table that has a header, and else do nothing. */
void c3_toml_remove_table (C3Toml *self, C3TomlPath table);
void c3_toml_rename_table (C3Toml *self, C3TomlPath table, C3TomlPath new_name);
/* Acts on a key that has a line of its own. */
void c3_toml_remove_key (C3Toml *self, C3TomlPath path);
