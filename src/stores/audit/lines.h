/* Reads a file's lines in either direction through a small window, while others append to it. */
#pragma once

#include "base/file.h"

typedef struct
{
  C3Fd fd;
  GString *window;
  off_t window_start;
  int failure; /* The errno of a failed read, or 0. */
} C3Lines;

/* Valid until the next read. */
typedef struct
{
  const char *text; /* Without the line ending, or the byte order mark that an editor left. */
  gsize length;
  off_t start;
  off_t end; /* After the newline. */
  gboolean has_newline;
} C3Line;

/* @flags as for open(). Only a regular file will do. */
C3Lines *c3_lines_open (const char *path, int flags, GError **error);
void c3_lines_free (C3Lines *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (C3Lines, c3_lines_free)

off_t c3_lines_get_size (const C3Lines *self);
/* The whole line that starts at @offset. FALSE at the end, also where a last line has no newline yet. */
gboolean c3_lines_read_after (C3Lines *self, off_t offset, C3Line *line);
/* The line that ends at @offset, with or without a newline. FALSE at the start. */
gboolean c3_lines_read_before (C3Lines *self, off_t offset, C3Line *line);
/* Reports a read that failed, which the two above show as an end. */
gboolean c3_lines_check (const C3Lines *self, const char *path, GError **error);
