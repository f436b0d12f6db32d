#include "secrets/formats/table.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/text.h"

#include <string.h>

static const struct
{
  const char *suffix;
  char delimiter;
} suffixes[] = { { ".tsv", '\t' }, { ".jsonl", '\0' }, { ".ndjson", '\0' }, { ".log", '\0' } };

static char
choose_delimiter (const char *header, const char *file)
{
  g_autofree char *name = g_ascii_strdown (file, -1);
  for (gsize i = 0; i < G_N_ELEMENTS (suffixes); i++)
    if (g_str_has_suffix (name, suffixes[i].suffix))
      return suffixes[i].delimiter;

  guint counts[256] = { 0 };
  gboolean is_quoted = FALSE;
  for (const char *c = header + strspn (header, "\r\n"); *c != '\0' && (is_quoted || !strchr ("\r\n", *c));
       c++)
    {
      is_quoted ^= *c == '"';
      counts[(guint8) *c] += !is_quoted;
    }
  char best = ',';
  for (const char *c = ";\t|"; *c != '\0'; c++)
    if (counts[(guint8) *c] > counts[(guint8) best])
      best = *c;
  return best;
}

C3Table
c3_table_open (const GString *text, const char *file)
{
  const char *start = text->str + c3_bom_length (text->str);
  return (C3Table){ start, text->str + text->len, choose_delimiter (start, file), 1,
                    g_array_new (FALSE, FALSE, sizeof (C3Cell)) };
}

void
c3_table_clear (C3Table *self)
{
  g_array_unref (self->cells);
}

static gboolean
ends_cell (const C3Table *self, char c)
{
  return c == self->delimiter || c == '\n' || c == '\r' || c == '\0';
}

/* A stray quote would take the next cells and rows into this one, where they would be shown. So quotes that
 * hold a delimiter or a line break must enclose the whole cell. */
static gboolean
skip_quoted (C3Table *self, GError **error)
{
  const guint line = self->line;
  gboolean holds_end = FALSE;
  for (self->at++; self->at < self->end && (self->at[0] != '"' || self->at[1] == '"'); self->at++)
    {
      holds_end |= ends_cell (self, *self->at);
      self->line += *self->at == '\n';
      self->at += *self->at == '"';
    }
  if (self->at++ == self->end || (holds_end && !ends_cell (self, self->at[strspn (self->at, " ")])))
    return c3_fail (error, C3_ERROR_INVALID, _ ("a quote in line %u is not closed at the end of its cell"),
                    line);
  return TRUE;
}

static gboolean
skip_line_break (C3Table *self)
{
  const gboolean is_there = *self->at == '\r' || *self->at == '\n';
  self->at += is_there + (self->at[0] == '\r' && self->at[1] == '\n');
  self->line += is_there;
  return is_there;
}

gboolean
c3_table_read (C3Table *self, GError **error)
{
  g_array_set_size (self->cells, 0);
  while (skip_line_break (self))
    continue;
  for (gboolean has_more = self->at < self->end; has_more; self->at += has_more)
    {
      const char *start = self->at;
      if (*start == '"' && self->delimiter != '\0' && !skip_quoted (self, error))
        return FALSE;
      while (!ends_cell (self, *self->at))
        self->at++;
      const C3Cell cell = { start, self->at };
      g_array_append_val (self->cells, cell);
      has_more = self->at < self->end && *self->at == self->delimiter;
    }
  skip_line_break (self);
  return TRUE;
}

char *
c3_cell_get_text (const C3Cell *cell)
{
  const gboolean is_quoted = cell->end - cell->start >= 2 && cell->start[0] == '"' && cell->end[-1] == '"';
  GString *text = g_string_new (NULL);
  for (const char *c = cell->start + is_quoted; c < cell->end - is_quoted; c += 1 + (is_quoted && *c == '"'))
    g_string_append_c (text, *c);
  return g_string_free (text, FALSE);
}
