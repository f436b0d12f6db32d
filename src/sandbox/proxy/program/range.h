/* Requests for a part of a body. Parts that are too short for the redactor could be put together again, so
 * the server is asked for a margin on both sides, which is searched and then left out. */
#pragma once

#include <glib.h>

typedef struct
{
  gint64 first; /* -1: the last @last bytes. */
  gint64 last;  /* G_MAXINT64: to the end. */
  gint64 margin;
} C3Range;

/* What to pass on of the server's part. */
typedef struct
{
  gint64 skip;
  gint64 first;
  gint64 length; /* 0: the range lies past the end. */
  gint64 total;
} C3Slice;

/* Whether @header, which may be NULL, speaks of bytes. Some APIs use ranges to page through records. */
gboolean c3_range_counts_bytes (const char *header);
/* Reads a Range header that asks for one range. @longest is the length of the longest secret. */
gboolean c3_range_parse (const char *header, gsize longest, C3Range *range);
/* The Range header for the server. */
char *c3_range_widen (const C3Range *self);
/* Fails when the server's Content-Range, which may be NULL, lacks the range or its margin. */
gboolean c3_range_slice (const C3Range *self, const char *content_range, C3Slice *slice);
