#include "sandbox/proxy/program/decoder.h"

#include "base/file.h"

#include <brotli/decode.h>
#define ZLIB_CONST
#include <zlib.h>

#define PIECE_SIZE (32 * C3_KIB)
#define ZLIB_OR_GZIP (MAX_WBITS + 32)
#define NO_WRAPPER (-MAX_WBITS)

struct C3Decoder
{
  BrotliDecoderState *brotli; /* NULL: zlib does it. */
  z_stream zlib;
  gboolean may_be_bare; /* Some servers leave the wrapper off "deflate", which its first byte shows. */
  gboolean is_midway;
};

C3Decoder *
c3_decoder_new (const char *coding)
{
  C3Decoder *self = g_new0 (C3Decoder, 1);
  self->may_be_bare = g_ascii_strcasecmp (coding, "deflate") == 0;
  if (g_ascii_strcasecmp (coding, "br") == 0
          ? (self->brotli = BrotliDecoderCreateInstance (NULL, NULL, NULL)) == NULL
          : !(self->may_be_bare || g_ascii_strcasecmp (coding, "gzip") == 0
              || g_ascii_strcasecmp (coding, "x-gzip") == 0)
                || inflateInit2 (&self->zlib, ZLIB_OR_GZIP) != Z_OK)
    g_clear_pointer (&self, g_free);
  return self;
}

void
c3_decoder_free (C3Decoder *self)
{
  if (self != NULL && self->brotli != NULL)
    BrotliDecoderDestroyInstance (self->brotli);
  else if (self != NULL)
    inflateEnd (&self->zlib);
  g_free (self);
}

static gboolean
feed_brotli (C3Decoder *self, const GString *input, C3DecodedFunc take, gpointer data)
{
  const guint8 *next = (const guint8 *) input->str;
  for (gsize n_left = input->len, room = 0; room == 0;)
    {
      guint8 piece[PIECE_SIZE];
      guint8 *end = piece;
      room = sizeof piece;
      const BrotliDecoderResult result =
          BrotliDecoderDecompressStream (self->brotli, &n_left, &next, &room, &end, NULL);
      self->is_midway = result != BROTLI_DECODER_RESULT_SUCCESS;
      if (result == BROTLI_DECODER_RESULT_ERROR || (!self->is_midway && n_left > 0)
          || !take ((const char *) piece, end - piece, data))
        return FALSE;
    }
  return TRUE;
}

static gboolean
feed_zlib (C3Decoder *self, const GString *input, C3DecodedFunc take, gpointer data)
{
  z_stream *zlib = &self->zlib;
  if (self->may_be_bare && (input->str[0] & 0x8f) != Z_DEFLATED)
    inflateReset2 (zlib, NO_WRAPPER);
  self->may_be_bare = FALSE;
  zlib->next_in = (const Bytef *) input->str;
  zlib->avail_in = (uInt) input->len;
  do
    {
      Bytef piece[PIECE_SIZE];
      zlib->next_out = piece;
      zlib->avail_out = sizeof piece;
      const int status = inflate (zlib, Z_SYNC_FLUSH);
      self->is_midway = status != Z_STREAM_END;
      /* Another member may follow. */
      if ((status == Z_STREAM_END ? inflateReset (zlib) != Z_OK : status != Z_OK && status != Z_BUF_ERROR)
          || !take ((const char *) piece, sizeof piece - zlib->avail_out, data))
        return FALSE;
    }
  while (zlib->avail_in > 0 || (self->is_midway && zlib->avail_out == 0));
  return TRUE;
}

gboolean
c3_decoder_feed (C3Decoder *self, const GString *input, C3DecodedFunc take, gpointer data)
{
  return (self->brotli != NULL ? feed_brotli : feed_zlib) (self, input, take, data);
}

gboolean
c3_decoder_is_whole (const C3Decoder *self)
{
  return !self->is_midway;
}
