#include "sandbox/proxy/program/response.h"

#include "base/error.h"
#include "sandbox/proxy/program/decoder.h"

#include <llhttp.h>
#include <string.h>

#define MAX_UNSEARCHED_SIZE (4 * C3_MIB)

typedef enum
{
  FRAMING_UNDECIDED, /* The head has not been sent. */
  FRAMING_LENGTH,
  FRAMING_CHUNKS,
  FRAMING_CLOSE,
} Framing;

struct C3Response
{
  const C3HttpMessage *message;
  const C3BoundRequest *request;
  const C3Redactor *redactor;
  C3Peer *client;
  C3Redaction *redaction;
  gboolean has_secret;
  GString *ready; /* For the client. */
  Framing framing;

  C3Decoder *decoder;
  /* These two are set while the body goes on as it was compressed, because the client did not ask for that
   * and may want the very bytes, as of an archive. */
  GString *unsearched;
  GString *decoded; /* In case it turns out to hold a secret. */
  gboolean has_dropped_decoded;
  gsize n_held; /* By the redaction. */

  gboolean is_sliced;
  C3Slice slice;
  gint64 n_sliced; /* Of the server's bytes. */
};

static void
note_secret (const C3Secret *secret G_GNUC_UNUSED, guint64 offset G_GNUC_UNUSED, gpointer data)
{
  ((C3Response *) data)->has_secret = TRUE;
}

static gboolean
choose_decoder (C3Response *self, GError **error)
{
  g_autofree char *coding = c3_http_get_header (self->message, "Content-Encoding");
  if (coding == NULL || coding[0] == '\0' || g_ascii_strcasecmp (coding, "identity") == 0)
    return TRUE;
  if (self->is_sliced || (self->decoder = c3_decoder_new (coding)) == NULL)
    return c3_fail (error, C3_ERROR_FAILED,
                    "the answer is compressed in a way that c3 cannot search for secrets.");
  g_autofree char *accepted = c3_http_get_header (self->request->message, "Accept-Encoding");
  g_autofree char *type = c3_http_get_header (self->message, "Content-Type");
  if (!c3_http_lists (accepted, coding)
      && (type == NULL || (!g_str_has_prefix (type, "text/") && strstr (type, "json") == NULL)))
    {
      self->unsearched = g_string_new (NULL);
      self->decoded = g_string_new (NULL);
    }
  return TRUE;
}

C3Response *
c3_response_new (const C3HttpMessage *message, const C3BoundRequest *request, const C3Redactor *redactor,
                 C3Peer *client, GError **error)
{
  g_autofree char *part = c3_http_get_header (message, "Content-Range");
  g_autofree char *type = c3_http_get_header (message, "Content-Type");
  C3Response *self = g_new (C3Response, 1);
  *self = (C3Response){ message,
                        request,
                        redactor,
                        client,
                        c3_redaction_new (redactor, note_secret, self),
                        .ready = g_string_new (NULL),
                        .is_sliced = message->has_body && message->status == HTTP_STATUS_PARTIAL_CONTENT
                                     && (request->has_range || c3_range_counts_bytes (part)
                                         || c3_http_lists (type, "multipart/byteranges")) };
  if (self->is_sliced && (!request->has_range || !c3_range_slice (&request->range, part, &self->slice)))
    c3_fail (error, C3_ERROR_FAILED, "the server sent a partial response that c3 cannot search for secrets.");
  else if (!message->has_body || choose_decoder (self, error))
    return self;
  c3_response_free (self);
  return NULL;
}

static void
clear_text (GString **text)
{
  if (*text != NULL)
    g_string_free (g_steal_pointer (text), TRUE);
}

void
c3_response_free (C3Response *self)
{
  if (self == NULL)
    return;
  c3_redaction_free (self->redaction);
  c3_decoder_free (self->decoder);
  clear_text (&self->ready);
  clear_text (&self->unsearched);
  clear_text (&self->decoded);
  g_free (self);
}

static GString *
write_fields (const C3Response *self, const GArray *fields)
{
  /* Alt-Svc would lead a client past the proxy. */
  const char *left_out[8] = { "connection", "keep-alive", "transfer-encoding", "alt-svc" };
  guint n_left_out = g_strv_length ((char **) left_out);
  if (self->message->has_body)
    left_out[n_left_out++] = "content-length";
  if (self->decoder != NULL && self->unsearched == NULL)
    left_out[n_left_out++] = "content-encoding";
  if (self->is_sliced)
    left_out[n_left_out++] = "content-range";
  GString *text = g_string_new (NULL);
  c3_http_append_fields (text, fields, left_out);
  c3_redact (self->redactor, text);
  return text;
}

/* @length is -1 when it is not known. */
static GString *
write_head (C3Response *self, gint64 length, gboolean closes)
{
  const C3Slice *slice = &self->slice;
  const gboolean is_past_end = self->is_sliced && slice->length == 0;
  g_autoptr (GString) reason =
      g_string_new (is_past_end ? "Range Not Satisfiable" : self->message->subject->str);
  c3_redact (self->redactor, reason);
  g_autoptr (GString) fields = write_fields (self, self->message->headers);
  GString *head = g_string_new (NULL);
  g_string_printf (head, "HTTP/1.1 %03u %s\r\n%s",
                   is_past_end ? HTTP_STATUS_RANGE_NOT_SATISFIABLE : self->message->status, reason->str,
                   fields->str);
  if (is_past_end)
    g_string_append_printf (head, "Content-Range: bytes */%" G_GINT64_FORMAT "\r\n", slice->total);
  else if (self->is_sliced)
    g_string_append_printf (
        head, "Content-Range: bytes %" G_GINT64_FORMAT "-%" G_GINT64_FORMAT "/%" G_GINT64_FORMAT "\r\n",
        slice->first, slice->first + slice->length - 1, slice->total);

  length = self->is_sliced ? slice->length : length;
  self->framing = length >= 0                      ? FRAMING_LENGTH
                  : self->request->message->is_old ? FRAMING_CLOSE
                                                   : FRAMING_CHUNKS;
  if (self->framing == FRAMING_CHUNKS)
    g_string_append (head, "Transfer-Encoding: chunked\r\n");
  else if (self->framing == FRAMING_LENGTH && self->message->has_body)
    g_string_append_printf (head, "Content-Length: %" G_GINT64_FORMAT "\r\n", length);
  return g_string_append (
      head, self->message->status == HTTP_STATUS_SWITCHING_PROTOCOLS ? "Connection: Upgrade\r\n\r\n"
            : closes || self->framing == FRAMING_CLOSE               ? "Connection: close\r\n\r\n"
                                                                     : "Connection: keep-alive\r\n\r\n");
}

static void
queue_ready (C3Response *self, gint64 length, gboolean closes)
{
  g_autoptr (GString) head = self->framing == FRAMING_UNDECIDED ? write_head (self, length, closes) : NULL;
  if (head != NULL)
    c3_peer_queue (self->client, head->str, head->len);
  if (self->framing == FRAMING_CHUNKS)
    c3_http_queue_chunk (self->client, self->ready);
  else
    c3_peer_queue (self->client, self->ready->str, self->ready->len);
  g_string_truncate (self->ready, 0);
}

static gboolean
flush (C3Response *self, GError **error)
{
  return c3_peer_flush (self->client)
         || c3_fail (error, C3_ERROR_FAILED, "the client has closed the connection.");
}

static gboolean
fail_on_secret (GError **error)
{
  return c3_fail (
      error, C3_ERROR_FAILED,
      "this answer holds a secret, which c3 cannot hide because the answer is partial or compressed.");
}

/* Keeps, of what is new in @ready from @start on, only the client's range. */
static void
cut_slice (C3Response *self, gsize start)
{
  const gint64 n_new = (gint64) (self->ready->len - start);
  const gint64 from = CLAMP (self->slice.skip - self->n_sliced, 0, n_new);
  const gint64 to = CLAMP (self->slice.skip + self->slice.length - self->n_sliced, from, n_new);
  g_string_erase (g_string_truncate (self->ready, start + to), (gssize) start, from);
  self->n_sliced += n_new;
}

/* With @bytes NULL, the body is over. */
static gboolean
search (C3Response *self, const char *bytes, gsize length, GError **error)
{
  GString *out = self->decoded != NULL ? self->decoded : self->ready;
  const gsize start = out->len;
  if (bytes != NULL)
    c3_redaction_feed (self->redaction, bytes, length, out);
  else
    c3_redaction_finish (self->redaction, out);
  self->n_held += length - (out->len - start);
  if (self->has_secret && (self->is_sliced || self->decoded != NULL))
    {
      if (self->is_sliced || self->has_dropped_decoded || self->framing != FRAMING_UNDECIDED)
        return fail_on_secret (error);
      clear_text (&self->ready);
      clear_text (&self->unsearched);
      self->ready = g_steal_pointer (&self->decoded);
    }
  if (self->is_sliced)
    cut_slice (self, start);
  if (self->decoded != NULL && self->decoded->len > MAX_UNSEARCHED_SIZE / 4)
    {
      g_string_truncate (self->decoded, 0);
      self->has_dropped_decoded = TRUE;
    }
  if (self->ready->len <= C3_BATCH_SIZE)
    return TRUE;
  queue_ready (self, -1, FALSE);
  return flush (self, error);
}

typedef struct
{
  C3Response *response;
  GError **error;
} Decoding;

static gboolean
take_decoded (const char *bytes, gsize length, gpointer data)
{
  const Decoding *decoding = data;
  return search (decoding->response, bytes, length, decoding->error);
}

/* Compressed bytes go on once all that they hold has been searched. They are searched too, as gzip's header
 * has room for text. */
static gboolean
release_searched (C3Response *self, GError **error)
{
  if (self->unsearched == NULL || (self->n_held > 0 && self->unsearched->len < MAX_UNSEARCHED_SIZE))
    return TRUE;
  if (self->n_held > 0 || c3_redact (self->redactor, self->unsearched))
    return fail_on_secret (error);
  g_string_append_len (self->ready, self->unsearched->str, (gssize) self->unsearched->len);
  g_string_truncate (self->unsearched, 0);
  return TRUE;
}

static gboolean
fail_corrupt (GError **error)
{
  return *error == NULL && c3_fail (error, C3_ERROR_FAILED, "the server's answer cannot be decompressed.");
}

gboolean
c3_response_feed (C3Response *self, GError **error)
{
  const GString *piece = self->message->body;
  if (self->decoder == NULL)
    return search (self, piece->str, piece->len, error);
  if (self->unsearched != NULL)
    g_string_append_len (self->unsearched, piece->str, (gssize) piece->len);
  return (c3_decoder_feed (self->decoder, piece, take_decoded, &(Decoding){ self, error })
          || fail_corrupt (error))
         && release_searched (self, error);
}

gboolean
c3_response_pause (C3Response *self, GError **error)
{
  if (self->framing == FRAMING_UNDECIDED
      && (self->message->length >= 0 ? self->message->length <= (gint64) C3_BATCH_SIZE
                                     : self->decoded != NULL && !self->has_dropped_decoded))
    return TRUE;
  queue_ready (self, -1, FALSE);
  return flush (self, error);
}

gboolean
c3_response_finish (C3Response *self, gboolean *keeps_alive, GError **error)
{
  if (self->decoder != NULL && !c3_decoder_is_whole (self->decoder))
    return fail_corrupt (error);
  if (!search (self, NULL, 0, error) || !release_searched (self, error))
    return FALSE;
  if (self->is_sliced && self->slice.length > 0 && self->n_sliced < self->slice.skip + self->slice.length)
    return c3_fail (error, C3_ERROR_FAILED, "the server sent less than it announced.");
  queue_ready (self, self->message->trailers->len > 0 ? -1 : (gint64) self->ready->len, !*keeps_alive);
  if (self->framing == FRAMING_CHUNKS)
    {
      g_autoptr (GString) end = write_fields (self, self->message->trailers);
      g_string_append (g_string_prepend (end, "0\r\n"), "\r\n");
      c3_peer_queue (self->client, end->str, end->len);
    }
  *keeps_alive &= self->framing != FRAMING_CLOSE;
  return flush (self, error);
}

gboolean
c3_response_has_begun (const C3Response *self)
{
  return self != NULL && self->framing != FRAMING_UNDECIDED;
}
