#include "base/toml-private.h"

#include "base/error.h"
#include "base/file.h"
#include "base/i18n.h"
#include "base/text.h"

#include <string.h>

#define MAX_DEPTH 128
/* Each item holds its whole path, so a long header above many values could take any amount of memory. */
#define MAX_PATHS_MIB 64
#define STEP_OVERHEAD 32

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

char *
c3_toml_decode (const char *start, const char *end)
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
      self->at += strspn (start, C3_TOML_BARE_KEY_CHARACTERS);
      if ((is_quoted ? !skip_string (self) : self->at == start) || ++depth > MAX_DEPTH)
        return NULL;
      g_autofree char *step = c3_toml_decode (start, self->at);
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
  self->at += strspn (start, C3_TOML_BARE_KEY_CHARACTERS "+.: ");
  while (self->at > start && self->at[-1] == ' ')
    self->at--;
  if (is_string ? !skip_string (self) : self->at == start)
    return FALSE;
  if (self->listener != NULL)
    {
      g_autofree char *content = (is_string ? decode_string : c3_toml_decode) (start, self->at);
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
  C3TomlItem item = { depth == 0 ? C3_ITEM_VALUE : C3_ITEM_INLINE_VALUE, .start = self->at - self->text };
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
  C3TomlItem item = { .start = self->at - self->text };
  item.kind = accept (self, "[[") ? C3_ITEM_TABLE_LIST : C3_ITEM_TABLE;
  self->at += item.kind == C3_ITEM_TABLE;
  g_auto (GStrv) path = scan_key (self, NULL);
  if (path == NULL || !accept (self, item.kind == C3_ITEM_TABLE ? "]" : "]]"))
    return FALSE;
  tell (self, item.kind == C3_ITEM_TABLE ? C3_TOML_TABLE : C3_TOML_TABLE_LIST, self->at, path);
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

      C3TomlItem *item = &g_array_index (self->items, C3TomlItem, self->items->len - 1);
      item->line_start = start - self->text;
      item->line_end = self->at - self->text;
      table = item->kind == C3_ITEM_VALUE ? table : item->path;
    }
  return TRUE;
}

static void
clear_item (C3TomlItem *self)
{
  g_strfreev (self->path);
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

gboolean
c3_toml_scan (const GString *text, GArray *items, GError **error)
{
  return scan (&(Scanner){ text->str, text->str, g_array_set_size (items, 0) }, text->len, error);
}

GArray *
c3_toml_items_new (void)
{
  GArray *items = g_array_new (FALSE, FALSE, sizeof (C3TomlItem));
  g_array_set_clear_func (items, (GDestroyNotify) clear_item);
  return items;
}

gboolean
c3_toml_walk (const char *text, C3TomlListener listener, gpointer data, GError **error)
{
  g_autoptr (GArray) items = c3_toml_items_new ();
  return scan (&(Scanner){ text, text, items, .listener = listener, .data = data }, strlen (text), error);
}
