/* What flows through a pipe, or lies in a file. It is worked out only when a command uses it, so that
 * `find . | wc -l` costs no walk. */
#pragma once

#include "shell/eval/state.h"

typedef struct C3Stream C3Stream;
typedef void (*C3Producer) (gconstpointer data, GString *out);

typedef struct
{
  C3Stream *input;  /* NULL: neither a pipe nor a file. */
  C3Stream *output; /* NULL: nothing in the command reads it. */
} C3Io;

C3Stream *c3_stream_new (C3Shell *shell);

/* Each accepts a NULL stream. What is added must live as long as the arena. */
void c3_stream_add (C3Stream *self, C3Producer produce, gconstpointer data);
void c3_stream_add_text (C3Stream *self, const char *text);
void c3_stream_add_stream (C3Stream *self, const C3Stream *other);

/* The text that is not yet read. NULL gives an unknown line. */
const char *c3_stream_peek (C3Stream *self);
/* Reads one line, without its end. NULL when there is none left. */
const char *c3_stream_read_line (C3Stream *self);
