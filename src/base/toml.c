#include "base/toml.h"

#include "base/error.h"
#include "base/file.h"
#include "base/i18n.h"
#include "base/json-scan.h"
#include "base/json-writer.h"
#include "base/text.h"

#include <string.h>

#define BARE_KEY_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-"
#define MAX_DEPTH 128
/* Each item holds its whole path, so a long header above many values could take any amount of memory. */
#define MAX_PATHS_MIB 64
#define STEP_OVERHEAD 32

typedef enum
{
  ITEM_TABLE,
  ITEM_TABLE_LIST, /* [[name]] */
  ITEM_VALUE,
  ITEM_INLINE_VALUE,
} ItemKind;

typedef struct
{
  ItemKind kind;
  GStrv path;
  guint table_depth; /* How much of the path the header above it gives. */
  gssize line_start;
  gssize start; /* Of the value, or of the header. */
  gssize end;
  gssize line_end; /* After the line break. */
} Item;

struct C3Toml
{
  GString *text;
  GArray *items;
};

typedef struct
{
  const char *text;
  const char *at;
  GArray *items;
  gsize paths_size;
  C3TomlListener listener; /* May be NULL. */
  gpointer data;
} Scanner;

static void
tell (const Scanner *self, C3TomlEvent event, const char *at, GStrv words)
{
  if (self->listener != NULL)
    self->listener (event, at, (C3TomlPath) words, self->data);
}

static void
skip_spaces (Scanner *self)
{
  self->at += strspn (self->at, " \t");
}

static void
skip_blank_lines (Scanner *self)
{
  for (self->at += strspn (self->at, " \t\r\n"); *self->at == '#'; self->at += strspn (self->at, " \t\r\n"))
    self->at += strcspn (self->at, "\n");
}

static gboolean
accept (Scanner *self, const char *wanted)
{
  const gboolean found = strncmp (self->at, wanted, strlen (wanted)) == 0;
  self->at += found ? strlen (wanted) : 0;
  return found;
}

static gboolean
skip_string (Scanner *self)
{
  const char quote = *self->at;
  const char triple[] = { quote, quote, quote, '\0' };
  const gboolean has_lines = accept (self, triple);
  for (self->at += !has_lines; *self->at != '\0' && (has_lines || *self->at != '\n'); self->at++)
    {
      if (quote == '"' && self->at[0] == '\\' && self->at[1] != '\0')
        self->at++;
      else if (accept (self, has_lines ? triple : triple + 2))
        {
          self->at += has_lines ? strspn (self->at, triple) : 0;
          return TRUE;
        }
    }
  return FALSE;
}

/* @at follows a backslash. Returns the escape's last character. */
static const char *
append_escape (GString *out, const char *at)
{
  static const char letters[] = "btnfre";
  const char *letter = strchr (letters, *at);
  guint n_digits = *at == 'U' ? 8 : *at == 'u' ? 4 : *at == 'x' ? 2 : 0;
  if (n_digits == 0)
    {
      g_string_append_c (out, letter != NULL ? "\b\t\n\f\r\033"[letter - letters] : *at);
      return at;
    }
  gunichar c = 0;
  for (; n_digits > 0 && g_ascii_isxdigit (at[1]); n_digits--)
    c = c << 4 | g_ascii_xdigit_value (*++at);
  g_string_append_unichar (out, c != 0 ? c : 0xfffd);
  return at;
}

static char *
decode_string (const char *start, const char *end)
{
  const guint n_quotes = end - start > 2 && start[1] == *start ? 3 : 1;
  const char *at = start + n_quotes;
  at += n_quotes == 3 && (*at == '\n' || *at == '\r') ? 1 + (*at == '\r') : 0;
  GString *out = g_string_new (NULL);
  for (; at < end - n_quotes; at++)
    if (*start != '"' || *at != '\\')
      g_string_append_c (out, *at);
    else if (n_quotes == 3 && g_ascii_isspace (at[1]))
      at += strspn (at + 1, " \t\r\n");
    else
      at = append_escape (out, at + 1);
  return g_string_free (out, FALSE);
}

/* The content of a string on one line. Anything else stays as it is written. */
static char *
decode (const char *start, const char *end)
{
  if ((*start != '"' && *start != '\'') || (end - start > 2 && start[1] == *start))
    return g_strndup (start, end - start);
  return decode_string (start, end);
}

static GStrv
scan_key (Scanner *self, GStrv prefix)
{
  g_autoptr (GStrvBuilder) path = g_strv_builder_new ();
  if (prefix != NULL)
    g_strv_builder_addv (path, (const char **) prefix);
  guint depth = prefix != NULL ? g_strv_length (prefix) : 0;
  do
    {
      skip_spaces (self);
      const char *start = self->at;
      const gboolean is_quoted = *start == '"' || *start == '\'';
      self->at += strspn (start, BARE_KEY_CHARACTERS);
      if ((is_quoted ? !skip_string (self) : self->at == start) || ++depth > MAX_DEPTH)
        return NULL;
      g_autofree char *step = decode (start, self->at);
      g_strv_builder_add (path, step);
      skip_spaces (self);
    }
  while (accept (self, "."));

  g_auto (GStrv) steps = g_strv_builder_end (path);
  for (char **step = steps; *step != NULL; step++)
    self->paths_size += strlen (*step) + STEP_OVERHEAD;
  return self->paths_size <= MAX_PATHS_MIB * C3_MIB ? g_steal_pointer (&steps) : NULL;
}

static gboolean scan_pair (Scanner *self, GStrv table, guint depth);

static gboolean
scan_scalar (Scanner *self)
{
  const char *start = self->at;
  const gboolean is_string = *start == '"' || *start == '\'';
  self->at += strspn (start, BARE_KEY_CHARACTERS "+.: ");
  while (self->at > start && self->at[-1] == ' ')
    self->at--;
  if (is_string ? !skip_string (self) : self->at == start)
    return FALSE;
  if (self->listener != NULL)
    {
      g_autofree char *content = (is_string ? decode_string : decode) (start, self->at);
      tell (self, is_string ? C3_TOML_STRING : C3_TOML_LITERAL, start, (char *[]){ content, NULL });
    }
  return TRUE;
}

static gboolean
scan_value (Scanner *self, GStrv path, guint depth)
{
  const char *start = self->at;
  if (*start != '[' && *start != '{')
    return scan_scalar (self);
  tell (self, C3_TOML_OPEN, start, NULL);

  /* No path leads into a list, so what it holds goes below a key that is not UTF-8. */
  char *nowhere[] = { (char *) "\xff", NULL };
  const char *closer = *self->at++ == '[' ? "]" : "}";
  for (skip_blank_lines (self); !accept (self, closer); skip_blank_lines (self))
    {
      if (depth >= MAX_DEPTH
          || !(*start == '[' ? scan_value (self, nowhere, depth + 1) : scan_pair (self, path, depth + 1)))
        return FALSE;
      skip_blank_lines (self);
      if (!accept (self, ",") && *self->at != *closer)
        return FALSE;
    }
  tell (self, C3_TOML_CLOSE, self->at - 1, NULL);
  return TRUE;
}

/* Its item is added last, after those within its value. */
static gboolean
scan_pair (Scanner *self, GStrv table, guint depth)
{
  g_auto (GStrv) path = scan_key (self, table);
  if (path == NULL || !accept (self, "="))
    return FALSE;
  skip_spaces (self);
  Item item = { depth == 0 ? ITEM_VALUE : ITEM_INLINE_VALUE, .start = self->at - self->text };
  item.table_depth = table != NULL ? g_strv_length (table) : 0;
  tell (self, C3_TOML_KEY, self->at, path + item.table_depth);
  if (!scan_value (self, path, depth))
    return FALSE;
  tell (self, C3_TOML_END_OF_PAIR, self->at, path + item.table_depth);
  item.path = g_steal_pointer (&path);
  item.end = self->at - self->text;
  g_array_append_val (self->items, item);
  return TRUE;
}

static gboolean
scan_header (Scanner *self)
{
  Item item = { .start = self->at - self->text };
  item.kind = accept (self, "[[") ? ITEM_TABLE_LIST : ITEM_TABLE;
  self->at += item.kind == ITEM_TABLE;
  g_auto (GStrv) path = scan_key (self, NULL);
  if (path == NULL || !accept (self, item.kind == ITEM_TABLE ? "]" : "]]"))
    return FALSE;
  tell (self, item.kind == ITEM_TABLE ? C3_TOML_TABLE : C3_TOML_TABLE_LIST, self->at, path);
  item.path = g_steal_pointer (&path);
  item.end = self->at - self->text;
  g_array_append_val (self->items, item);
  return TRUE;
}

static gboolean
scan_lines (Scanner *self)
{
  GStrv table = NULL;
  accept (self, C3_BOM);
  for (skip_blank_lines (self); *self->at != '\0'; skip_blank_lines (self))
    {
      const char *start = self->at;
      if (!(*start == '[' ? scan_header (self) : scan_pair (self, table, 0)))
        return FALSE;
      skip_spaces (self);
      self->at += *self->at == '#' ? strcspn (self->at, "\n") : 0;
      if (!accept (self, "\n") && !accept (self, "\r\n") && *self->at != '\0')
        return FALSE;

      Item *item = &g_array_index (self->items, Item, self->items->len - 1);
      item->line_start = start - self->text;
      item->line_end = self->at - self->text;
      table = item->kind == ITEM_VALUE ? table : item->path;
    }
  return TRUE;
}

static gboolean
scan (Scanner *self, gsize length, GError **error)
{
  if (scan_lines (self) && self->at == self->text + length)
    return TRUE;
  const guint line = c3_text_line_at (self->text, self->at);
  return self->paths_size > MAX_PATHS_MIB * C3_MIB
             ? c3_fail (error, C3_ERROR_INVALID,
                        _ ("line %u: the full paths of the keys add up to more than the limit of %d MiB"),
                        line, MAX_PATHS_MIB)
             : c3_fail (error, C3_ERROR_INVALID, _ ("line %u: this is not TOML"), line);
}

static gboolean
rescan (C3Toml *self, GError **error)
{
  Scanner scanner = { self->text->str, self->text->str, g_array_set_size (self->items, 0) };
  return scan (&scanner, self->text->len, error);
}

static void
clear_item (Item *self)
{
  g_strfreev (self->path);
}

static GArray *
items_new (void)
{
  GArray *items = g_array_new (FALSE, FALSE, sizeof (Item));
  g_array_set_clear_func (items, (GDestroyNotify) clear_item);
  return items;
}

gboolean
c3_toml_walk (const char *text, C3TomlListener listener, gpointer data, GError **error)
{
  g_autoptr (GArray) items = items_new ();
  return scan (&(Scanner){ text, text, items, .listener = listener, .data = data }, strlen (text), error);
}

C3Toml *
c3_toml_new (const char *text, gsize length, GError **error)
{
  g_autoptr (C3Toml) self = g_new (C3Toml, 1);
  *self = (C3Toml){ g_string_new_len (text, (gssize) length), items_new () };
  return rescan (self, error) ? g_steal_pointer (&self) : NULL;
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
shared_depth (const Item *item, C3TomlPath path)
{
  guint depth = 0;
  while (path[depth] != NULL && g_strcmp0 (path[depth], item->path[depth]) == 0)
    depth++;
  return depth;
}

static const Item *
find (const C3Toml *self, ItemKind kind, C3TomlPath path)
{
  for (guint i = 0; i < self->items->len; i++)
    {
      const Item *item = &g_array_index (self->items, Item, i);
      if (item->kind == kind && g_strv_equal ((C3TomlPath) item->path, path))
        return item;
    }
  return NULL;
}

static const Item *
find_value (const C3Toml *self, C3TomlPath path)
{
  const Item *item = find (self, ITEM_VALUE, path);
  return item != NULL ? item : find (self, ITEM_INLINE_VALUE, path);
}

char *
c3_toml_get (const C3Toml *self, C3TomlPath path)
{
  const Item *item = find_value (self, path);
  return item != NULL ? decode (self->text->str + item->start, self->text->str + item->end) : NULL;
}

gboolean
c3_toml_has_comment (const C3Toml *self, C3TomlPath table, const char *comment)
{
  const Item *header = find (self, ITEM_TABLE, table);
  return header != NULL
         && g_strstr_len (self->text->str + header->end, header->line_end - header->end, comment) != NULL;
}

static void
splice (C3Toml *self, gssize from, gssize to, const char *text)
{
  g_string_insert (g_string_erase (self->text, from, to - from), from, text);
  rescan (self, NULL);
}

static char *
make_header (C3TomlPath table)
{
  GString *header = g_string_new (NULL);
  for (C3TomlPath step = table; *step != NULL; step++)
    {
      g_autofree char *quoted = c3_json_quote (*step);
      const gboolean is_bare = **step != '\0' && (*step)[strspn (*step, BARE_KEY_CHARACTERS)] == '\0';
      g_string_append (g_string_append_c (header, step == table ? '[' : '.'), is_bare ? *step : quoted);
    }
  return g_string_free (g_string_append_c (header, ']'), FALSE);
}

/* @path is a table's @length keys, and perhaps that of a new value. TOML lets no header add to a value nor
 * name a table that dotted keys have made, and no value take a table's name. */
static const Item *
find_obstacle (const C3Toml *self, C3TomlPath path, guint length)
{
  for (guint i = 0; i < self->items->len; i++)
    {
      const Item *item = &g_array_index (self->items, Item, i);
      const guint shared = shared_depth (item, path);
      if (shared > length || (item->kind != ITEM_TABLE && item->path[shared] == NULL)
          || (item->kind == ITEM_VALUE && shared == length && item->table_depth < length))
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
      const Item *item = find_value (self, (C3TomlPath) path);
      if (strcmp (present, value) != 0)
        splice (self, item->start, item->end, quoted);
      return TRUE;
    }

  const Item *obstacle = find_obstacle (self, (C3TomlPath) path, g_strv_length ((GStrv) table));
  if (obstacle != NULL)
    return c3_fail (error, C3_ERROR_INVALID,
                    _ ("line %u: c3 cannot add a key to a table that is written in this form"),
                    c3_text_line_at (self->text->str, self->text->str + obstacle->start));

  const Item *header = find (self, ITEM_TABLE, table);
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
  const Item *header = find (self, ITEM_TABLE, table);
  if (header == NULL)
    return;
  gssize to = header->line_end;
  const Item *end = &g_array_index (self->items, Item, self->items->len);
  for (const Item *item = header + 1; item < end && item->kind >= ITEM_VALUE; item++)
    to = item->kind == ITEM_VALUE ? item->line_end : to;

  /* One blank line goes with it: the one before, or at the top of the file the one after. */
  g_autofree char *before = g_strndup (self->text->str, header->line_start);
  const gssize blank = g_str_has_suffix (before, "\n\r\n") ? 2 : g_str_has_suffix (before, "\n\n");
  to += *before == '\0' ? (gssize) strspn (self->text->str + to, "\r\n") : 0;
  splice (self, header->line_start - blank, to, "");
}

void
c3_toml_rename_table (C3Toml *self, C3TomlPath table, C3TomlPath new_name)
{
  const Item *header = find (self, ITEM_TABLE, table);
  g_autofree char *name = make_header (new_name);
  if (header != NULL && find (self, ITEM_TABLE, new_name) == NULL
      && find_obstacle (self, new_name, g_strv_length ((GStrv) new_name)) == NULL)
    splice (self, header->start, header->end, name);
}

void
c3_toml_remove_key (C3Toml *self, C3TomlPath path)
{
  const Item *item = find (self, ITEM_VALUE, path);
  if (item != NULL)
    splice (self, item->line_start, item->line_end, "");
}
