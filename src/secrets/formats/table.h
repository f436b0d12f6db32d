/* Reads the records of CSV and its relatives, and keeps their place in the text. */
#pragma once

#include <glib.h>

typedef struct
{
  const char *start; /* With its quotes. */
  const char *end;
} C3Cell;

typedef struct
{
  const char *at; /* After the record last read, and its line break. */
  const char *end;
  char delimiter; /* NUL: each line is one cell. */
  guint line;     /* Of @at. */
  GArray *cells;  /* C3Cell, of the record last read. */
} C3Table;

/* The name of @file or else the first line tells the delimiter. @text has no NUL, and must outlive it. */
C3Table c3_table_open (const GString *text, const char *file);
void c3_table_clear (C3Table *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (C3Table, c3_table_clear)

/* Passes over empty lines. At the end it succeeds, and leaves no cells. */
gboolean c3_table_read (C3Table *self, GError **error);
/* Without its quotes. */
char *c3_cell_get_text (const C3Cell *cell);
