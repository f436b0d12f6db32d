/* Text from users and agents, made safe to show. */
#pragma once

#include <glib.h>

/* Whether a character can move the cursor, hide text or reorder it. */
gboolean c3_char_is_unsafe (gunichar c);

/* Spells unsafe characters and invalid UTF-8 as escapes (\n, \x1b, \u202e): one line of valid UTF-8. */
void c3_text_append_safe (GString *out, const char *text);
char *c3_text_safe (const char *text);

/* Columns that safe text takes in a terminal. */
guint c3_text_width (const char *text);

/* One shell word, quoted only where it has to be. */
char *c3_text_shell_word (const char *text);

/* Edits that turn @a into @b, ignoring ASCII case. Swapping two neighbours is one edit. */
guint c3_text_distance (const char *a, const char *b);
/* The entry of NULL-terminated @choices that @typed is probably a slip for, or NULL. */
const char *c3_text_closest (const char *typed, const char *const *choices);

/* Whether @word is one of the space-separated @words. */
gboolean c3_is_one_of (const char *word, const char *words);
/* The index of @word in @words, or -1: turns a name back into its enum value. */
int c3_text_index (const char *word, const char *const *words, gsize n_words);

/* By bytes, so that the order is the same in every locale. */
void c3_texts_sort (GPtrArray *texts);
/* Whether @texts, which may be NULL, has @text. */
gboolean c3_texts_contain (const GPtrArray *texts, const char *text);
/* A copy of the NULL-terminated @words, with @last after them. */
GStrv c3_strv_append (const char *const *words, const char *last);

#define C3_BOM "\xef\xbb\xbf" /* The byte order mark of UTF-8. */
/* The length of the one that @text starts with, or 0. */
gsize c3_bom_length (const char *text);
gboolean c3_has_utf16_bom (const char *text);
/* The number of the line of @text that holds @at, from 1. */
guint c3_text_line_at (const char *text, const char *at);
