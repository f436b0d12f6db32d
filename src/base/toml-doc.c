#include "base/toml-doc.h"

#include "base/error.h"
#include "base/file.h"
#include "base/i18n.h"
#include "base/json-writer.h"
#include "base/text.h"
#include "base/toml-private.h"

#include <string.h>

struct C3Toml
{
  GString *text;
  GArray *items;
};

C3Toml *
c3_toml_new (const char *text, gsize length, GError **error)
{
  g_autoptr (C3Toml) self = g_new (C3Toml, 1);
  *self = (C3Toml){ g_string_new_len (text, (gssize) length), c3_toml_items_new () };
  return c3_toml_scan (self->text, self->items, error) ? g_steal_pointer (&self) : NULL;
}

C3Toml *
c3_toml_load (const char *path, gsize limit, GError **error)
{
  g_autoptr (GError) cause = NULL;
  g_autoptr (GString) text = c3_file_read (path, limit, &cause);
  if (text == NULL && !g_error_matches (cause, C3_ERROR, C3_ERROR_NOT_FOUND))
    {
      g_propagate_error (error, g_steal_pointer (&cause));
      return NULL;
    }
  C3Toml *self = text != NULL ? c3_toml_new (text->str, text->len, error) : c3_toml_new ("", 0, error);
  if (self == NULL)
    g_prefix_error (error, "%s, ", path);
  return self;
}

void
c3_toml_free (C3Toml *self)
{
  if (self == NULL)
    return;
  g_string_free (self->text, TRUE);
  g_array_unref (self->items);
  g_free (self);
}

const char *
c3_toml_get_text (const C3Toml *self)
{
  return self->text->str;
}

static guint
shared_depth (const C3TomlItem *item, C3TomlPath path)
{
  guint depth = 0;
  while (path[depth] != NULL && g_strcmp0 (path[depth], item->path[depth]) == 0)
    depth++;
  return depth;
}

static const C3TomlItem *
find (const C3Toml *self, C3TomlItemKind kind, C3TomlPath path)
{
  for (guint i = 0; i < self->items->len; i++)
    {
      const C3TomlItem *item = &g_array_index (self->items, C3TomlItem, i);
      if (item->kind == kind && g_strv_equal ((C3TomlPath) item->path, path))
        return item;
    }
  return NULL;
}

static const C3TomlItem *
find_value (const C3Toml *self, C3TomlPath path)
{
  const C3TomlItem *item = find (self, C3_ITEM_VALUE, path);
  return item != NULL ? item : find (self, C3_ITEM_INLINE_VALUE, path);
}

char *
c3_toml_get (const C3Toml *self, C3TomlPath path)
{
  const C3TomlItem *item = find_value (self, path);
  return item != NULL ? c3_toml_decode (self->text->str + item->start, self->text->str + item->end) : NULL;
}

gboolean
c3_toml_has_comment (const C3Toml *self, C3TomlPath table, const char *comment)
{
  const C3TomlItem *header = find (self, C3_ITEM_TABLE, table);
  return header != NULL
         && g_strstr_len (self->text->str + header->end, header->line_end - header->end, comment) != NULL;
}

static void
splice (C3Toml *self, gssize from, gssize to, const char *text)
{
  g_string_insert (g_string_erase (self->text, from, to - from), from, text);
  c3_toml_scan (self->text, self->items, NULL);
}

static char *
make_header (C3TomlPath table)
{
  GString *header = g_string_new (NULL);
  for (C3TomlPath step = table; *step != NULL; step++)
    {
      g_autofree char *quoted = c3_json_quote (*step);
      const gboolean is_bare = **step != '\0' && (*step)[strspn (*step, C3_TOML_BARE_KEY_CHARACTERS)] == '\0';
      g_string_append (g_string_append_c (header, step == table ? '[' : '.'), is_bare ? *step : quoted);
    }
  return g_string_free (g_string_append_c (header, ']'), FALSE);
}

/* @path is a table's @length keys, and perhaps that of a new value. TOML lets no header add to a value nor
 * name a table that dotted keys have made, and no value take a table's name. */
static const C3TomlItem *
find_obstacle (const C3Toml *self, C3TomlPath path, guint length)
{
  for (guint i = 0; i < self->items->len; i++)
    {
      const C3TomlItem *item = &g_array_index (self->items, C3TomlItem, i);
      const guint shared = shared_depth (item, path);
      if (shared > length || (item->kind != C3_ITEM_TABLE && item->path[shared] == NULL)
          || (item->kind == C3_ITEM_VALUE && shared == length && item->table_depth < length))
        return item;
    }
  return NULL;
}

gboolean
c3_toml_set (C3Toml *self, C3TomlPath table, const char *key, const char *value, const char *comment,
             GError **error)
{
  g_auto (GStrv) path = c3_strv_append (table, key);
  g_autofree char *quoted = c3_json_quote (value);
  g_autofree char *present = c3_toml_get (self, (C3TomlPath) path);
  if (present != NULL)
    {
      const C3TomlItem *item = find_value (self, (C3TomlPath) path);
      if (strcmp (present, value) != 0)
        splice (self, item->start, item->end, quoted);
      return TRUE;
    }

  const C3TomlItem *obstacle = find_obstacle (self, (C3TomlPath) path, g_strv_length ((GStrv) table));
  if (obstacle != NULL)
    return c3_fail (error, C3_ERROR_INVALID,
                    _ ("line %u: c3 cannot add a key to a table that is written in this form"),
                    c3_text_line_at (self->text->str, self->text->str + obstacle->start));

  const C3TomlItem *header = find (self, C3_ITEM_TABLE, table);
  const char *newline = strstr (self->text->str, "\r\n") != NULL ? "\r\n" : "\n";
  const gssize at = header != NULL ? header->line_end : (gssize) self->text->len;
  g_autoptr (GString) lines = g_string_new (at > 0 && self->text->str[at - 1] != '\n' ? newline : "");
  if (header == NULL)
    {
      g_autofree char *name = make_header (table);
      g_string_append_printf (lines, "%s%s%s%s%s", at > 0 ? newline : "", name, comment != NULL ? " # " : "",
                              comment != NULL ? comment : "", newline);
    }
  g_string_append_printf (lines, "%s = %s%s", key, quoted, newline);
  splice (self, at, at, lines->str);
  return TRUE;
}

void
c3_toml_remove_table (C3Toml *self, C3TomlPath table)
{
  const C3TomlItem *header = find (self, C3_ITEM_TABLE, table);
  if (header == NULL)
    return;
  gssize to = header->line_end;
  const C3TomlItem *end = &g_array_index (self->items, C3TomlItem, self->items->len);
  for (const C3TomlItem *item = header + 1; item < end && item->kind >= C3_ITEM_VALUE; item++)
    to = item->kind == C3_ITEM_VALUE ? item->line_end : to;

  /* One blank line goes with it: the one before, or at the top of the file the one after. */
  g_autofree char *before = g_strndup (self->text->str, header->line_start);
  const gssize blank = g_str_has_suffix (before, "\n\r\n") ? 2 : g_str_has_suffix (before, "\n\n");
  to += *before == '\0' ? (gssize) strspn (self->text->str + to, "\r\n") : 0;
  splice (self, header->line_start - blank, to, "");
}

void
c3_toml_rename_table (C3Toml *self, C3TomlPath table, C3TomlPath new_name)
{
  const C3TomlItem *header = find (self, C3_ITEM_TABLE, table);
  g_autofree char *name = make_header (new_name);
  if (header != NULL && find (self, C3_ITEM_TABLE, new_name) == NULL
      && find_obstacle (self, new_name, g_strv_length ((GStrv) new_name)) == NULL)
    splice (self, header->start, header->end, name);
}

void
c3_toml_remove_key (C3Toml *self, C3TomlPath path)
{
  const C3TomlItem *item = find (self, C3_ITEM_VALUE, path);
  if (item != NULL)
    splice (self, item->line_start, item->line_end, "");
}
