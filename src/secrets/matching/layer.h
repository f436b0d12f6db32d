/* The recent part of a stream, as it reads once one kind of escape is undone in the layer below. Offsets
 * count from the start of the layer's whole stream. */
#pragma once

#include "secrets/matching/spellings.h"

typedef struct C3Layer
{
  const struct C3Layer *below; /* NULL for the stream as it came, which its owner appends to @text. */
  const C3Escaping *escaping;
  GString *text;
  guint64 start;    /* The offset of @text. */
  guint64 consumed; /* The offset in @below up to which it is decoded. */
  GArray *edits;
  C3Cursor cursor;
} C3Layer;

void c3_layer_init (C3Layer *self, const C3Layer *below, const C3Escaping *escaping);
void c3_layer_clear (C3Layer *self);

/* Catches up with the layer below. An unfinished escape waits for more, unless the stream @is_over. */
void c3_layer_decode (C3Layer *self, gboolean is_over);
/* How many bytes at the end of its text are the same as those at the end of the layer below. */
gsize c3_layer_count_shared (const C3Layer *self);
/* The offset in the layer below. A dropped line break lies outside of what starts or ends next to it. */
guint64 c3_layer_locate (const C3Layer *self, guint64 offset, gboolean is_end);
/* Nothing before @offset will be asked for again. */
void c3_layer_forget (C3Layer *self, guint64 offset);
