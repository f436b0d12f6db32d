#include "cli/output.h"

#include "base/i18n.h"
#include "base/json-writer.h"
#include "base/text.h"

#include <stdio.h>
#include <unistd.h>

#define COLUMN_GAP 2
#define WIDEST_COLUMN 60 /* One long path must not push every other row off the screen. */

C3Style
c3_style_for_verdict (C3Verdict verdict)
{
  return verdict == C3_VERDICT_ALLOW ? C3_STYLE_GOOD
         : verdict == C3_VERDICT_ASK ? C3_STYLE_WARNING
                                     : C3_STYLE_BAD;
}

gboolean
c3_wants_colour (int fd)
{
  const char *no_colour = g_getenv ("NO_COLOR");
  return (no_colour == NULL || *no_colour == '\0') && g_strcmp0 (g_getenv ("TERM"), "dumb") != 0
         && isatty (fd);
}

void
c3_append_styled (GString *out, gboolean colour, C3Style style, const char *text, guint width)
{
  static const char *const codes[] = { "", "\033[1m", "\033[2m", "\033[32m", "\033[33m", "\033[31m" };
  const gboolean styled = colour && style != C3_STYLE_PLAIN;
  if (styled)
    g_string_append (out, codes[style]);
  const gsize start = out->len;
  c3_text_append_safe (out, text);
  const guint used = width > 0 ? c3_text_width (out->str + start) : 0;
  if (styled)
    g_string_append (out, "\033[0m");
  for (guint column = used; column < width; column++)
    g_string_append_c (out, ' ');
}

static void print_formatted (FILE *stream, const char *prefix, C3Style style, const char *format,
                             va_list args) G_GNUC_PRINTF (4, 0);

static void
print_formatted (FILE *stream, const char *prefix, C3Style style, const char *format, va_list args)
{
  g_autofree char *text = g_strdup_vprintf (format, args);
  g_autoptr (GString) line = g_string_new (prefix);
  c3_append_styled (line, style != C3_STYLE_PLAIN && c3_wants_colour (fileno (stream)), style, text, 0);
  fprintf (stream, "%s\n", line->str);
}

void
c3_print_line (C3Style style, const char *format, ...)
{
  va_list args;
  va_start (args, format);
  print_formatted (stdout, "", style, format, args);
  va_end (args);
}

void
c3_print_problem (const char *format, ...)
{
  fflush (stdout);
  va_list args;
  va_start (args, format);
  print_formatted (stderr, "c3: ", C3_STYLE_PLAIN, format, args);
  va_end (args);
}

GString *
c3_json_output_new (void)
{
  GString *json = g_string_new (NULL);
  c3_json_begin_object (json, NULL);
  return json;
}

void
c3_print_json (GString *json)
{
  c3_json_end_object (json);
  puts (json->str);
}

gboolean
c3_flush_output (void)
{
  const gboolean is_whole = fflush (stdout) == 0 && !ferror (stdout);
  if (!is_whole)
    c3_print_problem ("%s", _ ("The output could not be written."));
  return is_whole;
}

typedef struct
{
  char *text; /* Safe. */
  C3Style style;
} Cell;

struct C3Table
{
  guint n_columns;
  guint *widths;
  GArray *cells;
};

static void
clear_cell (Cell *self)
{
  g_free (self->text);
}

C3Table *
c3_table_new (const char *const *headings)
{
  C3Table *self = g_new (C3Table, 1);
  self->n_columns = g_strv_length ((char **) headings);
  self->widths = g_new0 (guint, self->n_columns);
  self->cells = g_array_new (FALSE, FALSE, sizeof (Cell));
  g_array_set_clear_func (self->cells, (GDestroyNotify) clear_cell);
  for (; *headings != NULL; headings++)
    c3_table_add (self, C3_STYLE_HEADING, _ (*headings));
  return self;
}

void
c3_table_add (C3Table *self, C3Style style, const char *text)
{
  const Cell cell = { c3_text_safe (text != NULL ? text : "-"), text != NULL ? style : C3_STYLE_FAINT };
  const guint needed = c3_text_width (cell.text);
  guint *width = &self->widths[self->cells->len % self->n_columns];
  *width = MAX (*width, MIN (needed, WIDEST_COLUMN));
  g_array_append_val (self->cells, cell);
}

void
c3_table_print (C3Table *self)
{
  const gboolean colour = c3_wants_colour (STDOUT_FILENO);
  g_autoptr (GString) line = g_string_new (NULL);
  for (guint i = 0; i < self->cells->len; i++)
    {
      const Cell *cell = &g_array_index (self->cells, Cell, i);
      const guint column = i % self->n_columns;
      const gboolean is_last = column + 1 == self->n_columns;
      g_string_append_printf (line, "%*s", column > 0 ? COLUMN_GAP : 0, "");
      c3_append_styled (line, colour, cell->style, cell->text, is_last ? 0 : self->widths[column]);
      if (is_last)
        {
          puts (g_strchomp (line->str));
          g_string_truncate (line, 0);
        }
    }
  g_array_set_size (self->cells, 0);
}

void
c3_table_free (C3Table *self)
{
  if (self == NULL)
    return;
  g_array_unref (self->cells);
  g_free (self->widths);
  g_free (self);
}
