/* The ways in which programs print a value. An encoding becomes patterns. Escapes can be mixed freely, so
 * they are undone in the text instead. */
#pragma once

#include "secrets/matching/matcher.h"

/* Adds @value as it stands, by its lines, in base64 and in hex. */
void c3_spellings_add (C3Matcher *matcher, const char *value, guint id);

/* No escape is longer, or depends on bytes further back. */
#define C3_ESCAPE_REACH 64

typedef struct
{
  guint length;    /* Of the escape. 0: there is none. It exceeds the text when more is needed to tell. */
  guint n_decoded; /* At most @length. */
  char decoded[4];
} C3Escape;

typedef struct
{
  char starts[3]; /* The bytes that an escape starts with. */
  C3Escape (*read) (const GString *text, gsize at);
} C3Escaping;

extern const C3Escaping c3_backslash_escaping; /* Of JSON, and most of the shell's and Python's. */
extern const C3Escaping c3_url_escaping;
extern const C3Escaping c3_form_escaping; /* The same, and "+" for a space. */
extern const C3Escaping c3_line_wrapping; /* The line breaks in base64 and hex. */
