/* What is at a path, held so that it can be put there later. Nothing here follows a link. */
#pragma once

#include "base/file.h"

#include <sys/stat.h>

typedef struct
{
  mode_t mode; /* With the type. 0: nothing is there. */
  struct timespec modified;
  int fd; /* Not owned. It holds a file's bytes or a link's target, */
  off_t offset;
  off_t size;
} C3Version;

/* Both return 0 or a negative errno. */

/* Adds the content at the absolute @path to the end of the file @spool. */
int c3_version_save (C3Version *self, const char *path, int spool);
/* Replaces a file in one step. A folder that holds something stays. */
int c3_version_put (const C3Version *self, const char *path);

/* NULL if it is too large, or cannot be read. */
GString *c3_version_read (const C3Version *self);
