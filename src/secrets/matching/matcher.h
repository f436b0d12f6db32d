/* Looks for many byte strings at once, in time linear in the text: an Aho-Corasick automaton, behind a filter
 * that passes over the places where none of them starts. */
#pragma once

#include <glib.h>

#define C3_PATTERN_MIN_LENGTH 8
#define C3_PATTERN_MAX_LENGTH ((gsize) 1 << 23)

typedef struct
{
  const char *bytes;
  gsize length; /* Within those bounds. */
  guint id;
  /* The bytes that belong to a match if they stand right before or after it. Each may be NULL. */
  const char *heads;
  const char *tails;
} C3Pattern;

typedef struct C3Matcher C3Matcher;

C3Matcher *c3_matcher_new (void);
void c3_matcher_free (C3Matcher *self);
void c3_matcher_add (C3Matcher *self, const C3Pattern *pattern);
/* Call it once, after the last pattern and before the first search. */
void c3_matcher_compile (C3Matcher *self);
gboolean c3_matcher_is_empty (const C3Matcher *self);
gsize c3_matcher_get_shortest (const C3Matcher *self);
/* Whether any pattern has @byte. */
gboolean c3_matcher_uses (const C3Matcher *self, guint8 byte);

/* Where a search stands in a text that grows. It starts as all zeros. */
typedef struct
{
  gsize at;
  guint32 state;
} C3Cursor;

typedef struct
{
  const GString *text; /* Holds at least the bytes from c3_matcher_find_undecided() on. */
  void (*match) (guint id, gsize start, gsize end, gpointer data);
  gpointer data;
  /* Optional: a finished search of a text whose last @n_shared bytes are the same. The matches among those
   * bytes may then be left out. */
  const C3Cursor *done;
  gsize n_shared;
} C3Search;

/* Moves @cursor to the end of the text. */
void c3_matcher_search (const C3Matcher *self, const C3Search *search, C3Cursor *cursor);
/* The first place in @text at which a match may still start. */
gsize c3_matcher_find_undecided (const C3Matcher *self, const GString *text, const C3Cursor *cursor);
