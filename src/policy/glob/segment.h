/* One component of a glob, against one component of a path. Both are folded already. */
#pragma once

#include "policy/glob/key.h"

/* The byte after the "]" that closes the class at @open, or NULL if its component has none. */
const char *c3_segment_class_end (const char *open);

/* @segment is NUL-terminated and its classes are closed. Time is O(segment length * name length). */
gboolean c3_segment_matches (const char *segment, const char *name, gsize length);

/* Whether @segment holds two stars in a row, outside any class. */
gboolean c3_segment_has_double_star (const char *segment);
/* Matches a whole @glob, slashes included, in which two stars cross folders wherever they stand. The match
 * starts at a component from @first up to but not including @limit. Returns the least depth, from @min_depth
 * on, at which it can end, or -1. Time is O(glob length * path length). */
int c3_segments_match_across (const char *glob, const C3Key *key, guint first, guint limit, guint min_depth);

/* Adds the literal text that every match must hold. */
void c3_segment_sketch (const char *segment, C3Sketch *sketch);
