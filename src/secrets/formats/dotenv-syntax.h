/* The statements of a dotenv file, and how to write a value so that every dialect reads it alike. */
#pragma once

#include <glib.h>

typedef enum
{
  C3_STATEMENT_UNKNOWN, /* One line. */
  C3_STATEMENT_BLANK,
  C3_STATEMENT_ASSIGNMENT,
} C3StatementKind;

typedef enum
{
  C3_QUOTING_NONE,
  C3_QUOTING_PAIR,   /* The first and the last byte of the value. */
  C3_QUOTING_SHELL,  /* One word of the shell, such as 'it'\''s'. */
  C3_QUOTING_BROKEN, /* A quote opens and never closes, so every later line is unknown. */
} C3Quoting;

/* Comments have none. The offsets count from the start of the text. */
typedef struct
{
  C3StatementKind kind;
  guint line;
  gboolean is_exported;
  C3Quoting quoting;
  gsize key_start, key_end;
  gsize value_start, value_end;
} C3Statement;

/* Whether @file, which may be NULL, is for the shell alone, as direnv's .envrc is. */
gboolean c3_dotenv_is_script (const char *file);
/* An array of C3Statement. */
GArray *c3_dotenv_scan (const char *original, gboolean is_script);

/* @value as it is written after the "=", or NULL when Node, Python and the shell have no common way. */
char *c3_dotenv_quote (const char *value);
