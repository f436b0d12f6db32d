/* A program's output, held within a bound however much it prints. */
#pragma once

#include "base/file.h"

/* The most text in one result: about 12,000 tokens. */
#define C3_MCP_MAX_OUTPUT (48 * C3_KIB)

typedef struct
{
  guint64 skip;     /* Bytes to pass over first. */
  gsize head_limit; /* Then this many are kept. */
  gsize tail_limit; /* And the last this many. 0: nothing more is read once the head overflows. */
} C3CaptureLimits;

typedef struct
{
  C3CaptureLimits limits;
  GString *head;
  GString *tail;
  guint64 total; /* Without those skipped. */
} C3Capture;

C3Capture c3_capture_make (C3CaptureLimits limits);
void c3_capture_clear (C3Capture *self);

/* Returns whether it wants more. */
gboolean c3_capture_add (C3Capture *self, const char *data, gsize length);
gboolean c3_capture_is_cut (const C3Capture *self);
/* Appends it as valid UTF-8, with a line that tells of any bytes left out between head and tail. */
void c3_capture_append_text (const C3Capture *self, GString *out);

/* Appends @data with U+FFFD for each NUL and each byte that is not UTF-8. Returns whether there was none. */
gboolean c3_append_valid_text (GString *out, const char *data, gsize length);
/* The longest start of @data, up to @limit bytes, that splits no character. */
gsize c3_cut_between_characters (const char *data, gsize length, gsize limit);
