/* One component of a glob, against one component of a path. Both are folded already. */
#pragma once

#include "policy/glob/key.h"

/* The byte after the "]" that closes the class at @open, or NULL if its component has none. */
const char *c3_segment_class_end (const char *open);

/* @segment is NUL-terminated and its classes are closed. Time is O(segment length * name length). */
gboolean c3_segment_matches (const char *segment, const char *name, gsize length);

/* Adds the literal text that every match must hold. */
void c3_segment_sketch (const char *segment, C3Sketch *sketch);
