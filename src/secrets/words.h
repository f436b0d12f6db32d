/* Telling the words that people write from the tokens that machines make. */
#pragma once

#include <glib.h>

#define C3_ALPHANUMERICS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS

/* @list is one of secrets/lists.h. The case of @word does not count. */
gboolean c3_list_has (const char *list, const char *word);
/* The length of the vendor's prefix that @text starts with, or 0. */
gsize c3_vendor_prefix_length (const char *text);

gboolean c3_consists_of (const char *text, const char *characters);
/* Whether @text is surely no token: only words and small numbers, with @punctuation around them. */
gboolean c3_is_phrase (const char *text, const char *punctuation);
/* A short phrase without spaces, such as "production" or "us-east-1". */
gboolean c3_is_short_name (const char *text);
/* Whether some part of @text is very likely a token. Most texts are neither this nor a phrase. */
gboolean c3_looks_like_token (const char *text);
/* The same, but not for a part in hex, as hashes and ids mostly are. */
gboolean c3_has_token_beside_hex (const char *word);

/* NULL when @text is not text in base64. */
char *c3_decode_base64_text (const char *text);
