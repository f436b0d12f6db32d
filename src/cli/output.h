/* Printing for people. Every text is made safe here, so none can steer the terminal. */
#pragma once

#include <c3/guard.h>
#include <glib.h>

typedef enum
{
  C3_STYLE_PLAIN,
  C3_STYLE_HEADING,
  C3_STYLE_FAINT,
  C3_STYLE_GOOD,
  C3_STYLE_WARNING,
  C3_STYLE_BAD,
} C3Style;

C3Style c3_style_for_verdict (C3Verdict verdict);

/* Whether @fd is a terminal that takes colour, and NO_COLOR is not set. */
gboolean c3_wants_colour (int fd);
/* Appends @text made safe, and pads it to @width columns. */
void c3_append_styled (GString *out, gboolean colour, C3Style style, const char *text, guint width);

/* One line to standard output, or after "c3: " to standard error. */
void c3_print_line (C3Style style, const char *format, ...) G_GNUC_PRINTF (2, 3);
void c3_print_problem (const char *format, ...) G_GNUC_PRINTF (1, 2);

/* What --json prints: an object that stays open until it is printed. */
GString *c3_json_output_new (void);
void c3_print_json (GString *json);

/* For the end of a command. Says so when any output was lost, and returns FALSE. */
gboolean c3_flush_output (void);

/* Aligned columns. */
typedef struct C3Table C3Table;

/* @headings is NULL-terminated, and marked with N_(). */
C3Table *c3_table_new (const char *const *headings);
#define C3_HEADINGS(...) ((const char *const[]){ __VA_ARGS__, NULL })
/* Fills the next cell, row by row. NULL shows as "-". */
void c3_table_add (C3Table *self, C3Style style, const char *text);
/* Prints the rows added since the last call. Columns only ever widen, so a stream stays aligned. */
void c3_table_print (C3Table *self);
void c3_table_free (C3Table *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (C3Table, c3_table_free)
