/* Undoing a response's Content-Encoding, with zlib and Brotli, in flat memory. */
#pragma once

#include <glib.h>

#define C3_CODINGS "gzip", "deflate", "br"

typedef struct C3Decoder C3Decoder;

/* Returns whether to go on. */
typedef gboolean (*C3DecodedFunc) (const char *bytes, gsize length, gpointer data);

/* NULL for a coding that it does not know. */
C3Decoder *c3_decoder_new (const char *coding);
void c3_decoder_free (C3Decoder *self);

/* Gives @take all that can be decoded so far. FALSE when that says so, or when the input is corrupt. */
gboolean c3_decoder_feed (C3Decoder *self, const GString *input, C3DecodedFunc take, gpointer data);
/* Whether the input may end here. */
gboolean c3_decoder_is_whole (const C3Decoder *self);
