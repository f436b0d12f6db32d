/* A path in the form that globs match: split into components, with case and Unicode form folded away. */
#pragma once

#include "base/fold.h"

/* A Bloom filter of a text's three-byte runs. A glob can match only a path whose sketch covers its own,
 * which rules out nearly every glob in a few instructions. */
typedef struct
{
  guint64 bits[4];
} C3Sketch;

/* Adds a literal run, which may touch the start or the end of its component. */
void c3_sketch_add (C3Sketch *self, const char *run, gsize length, gboolean at_start, gboolean at_end);

static inline gboolean
c3_sketch_covers (const C3Sketch *self, const C3Sketch *needed)
{
  return ((needed->bits[0] & ~self->bits[0]) | (needed->bits[1] & ~self->bits[1])
          | (needed->bits[2] & ~self->bits[2]) | (needed->bits[3] & ~self->bits[3]))
         == 0;
}

typedef struct C3Key C3Key;

/* @path is absolute and normalized. */
C3Key *c3_key_new (const char *path);
void c3_key_set (C3Key *self, const char *path);
void c3_key_free (C3Key *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (C3Key, c3_key_free)

/* For walks: keeps @depth components and adds @name. */
void c3_key_descend (C3Key *self, guint depth, const char *name);

guint c3_key_get_depth (const C3Key *self);
const C3Sketch *c3_key_get_sketch (const C3Key *self);
/* Not NUL-terminated. */
const char *c3_key_get_component (const C3Key *self, guint index, gsize *length);
/* How many leading components the two have in common. */
guint c3_key_shared_depth (const C3Key *a, const C3Key *b);
