/* What a file has in common with other files and with other processes. */
#pragma once

#include <glib.h>

/* A multiple of the block size of each file system that has reflinks. */
#define C3_CLONE_ALIGNMENT 65536

/* Lets @to share the blocks of all of @from, starting at the aligned @offset. Most file systems cannot. */
gboolean c3_file_clone (int from, int to, gint64 offset);

typedef enum
{
  C3_WRITERS_UNKNOWN,
  C3_WRITERS_NONE,
  C3_WRITERS_SOME,
} C3Writers;

/* Whether any process has the regular file open or mapped for writing. @fd is open only to read. */
C3Writers c3_file_find_writers (int fd);
