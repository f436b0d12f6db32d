#include "sandbox/proxy/program/http.h"

#include "base/error.h"

#include <llhttp.h>
#include <string.h>

#define MAX_HEAD_SIZE (256 * C3_KIB)
/* What a field costs beyond its text, so that many small ones reach the limit too. */
#define FIELD_COST 256
#define TOKEN_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "!#$%&'*+-.^_`|~"

struct C3HttpReader
{
  llhttp_t parser;
  C3HttpKind kind;
  C3HttpMessage message;
  C3HttpField field; /* The one being read. */
  gsize head_size;
  gboolean has_begun;
  gboolean has_head;
  gboolean has_told_head;
  gboolean has_ended;
  C3HttpEvent last;
};

static void
clear_field (C3HttpField *self)
{
  g_string_free (self->name, TRUE);
  g_string_free (self->value, TRUE);
}

static int
take_text (llhttp_t *parser, GString *text, const char *bytes, size_t length)
{
  C3HttpReader *self = parser->data;
  g_string_append_len (text, bytes, (gssize) length);
  return (self->head_size += length) <= MAX_HEAD_SIZE ? 0 : -1;
}

static int
on_subject (llhttp_t *parser, const char *bytes, size_t length)
{
  return take_text (parser, ((C3HttpReader *) parser->data)->message.subject, bytes, length);
}

static int
on_name (llhttp_t *parser, const char *bytes, size_t length)
{
  return take_text (parser, ((C3HttpReader *) parser->data)->field.name, bytes, length);
}

static int
on_value (llhttp_t *parser, const char *bytes, size_t length)
{
  return take_text (parser, ((C3HttpReader *) parser->data)->field.value, bytes, length);
}

static gboolean
is_one_line (const GString *text)
{
  return strcspn (text->str, "\r\n") == text->len;
}

/* llhttp before version 9 lets a few more characters through than the standard does. */
static int
on_field (llhttp_t *parser)
{
  C3HttpReader *self = parser->data;
  const C3HttpField field = self->field;
  g_array_append_val (self->has_head ? self->message.trailers : self->message.headers, field);
  self->field = (C3HttpField){ g_string_new (NULL), g_string_new (NULL) };
  const gboolean is_valid = field.name->len > 0
                            && strspn (field.name->str, TOKEN_CHARACTERS) == field.name->len
                            && is_one_line (field.value);
  g_string_truncate (field.value, strlen (g_strchomp (field.value->str)));
  return is_valid && (self->head_size += FIELD_COST) <= MAX_HEAD_SIZE ? 0 : -1;
}

static int
on_head (llhttp_t *parser)
{
  enum
  {
    SKIP_BODY = 1
  };
  C3HttpReader *self = parser->data;
  C3HttpMessage *message = &self->message;
  message->method = llhttp_method_name (parser->method);
  message->status = parser->status_code;
  message->is_old = parser->http_minor == 0;
  message->is_chunked = (parser->flags & F_CHUNKED) != 0;
  message->length =
      (parser->flags & F_CONTENT_LENGTH) != 0 ? (gint64) MIN (parser->content_length, G_MAXINT64) : -1;
  message->has_body = self->kind == C3_HTTP_REQUEST
                          ? message->is_chunked || message->length > 0
                          : self->kind == C3_HTTP_RESPONSE && message->status >= HTTP_STATUS_OK
                                && message->status != HTTP_STATUS_NO_CONTENT
                                && message->status != HTTP_STATUS_NOT_MODIFIED;
  self->has_head = TRUE;
  g_autofree char *coding = c3_http_get_header (message, "Transfer-Encoding");
  if (parser->http_major != 1 || !is_one_line (message->subject)
      || (coding != NULL && (!message->is_chunked || g_ascii_strcasecmp (coding, "chunked") != 0)))
    return -1;
  return message->has_body ? 0 : SKIP_BODY;
}

static int
on_body (llhttp_t *parser, const char *bytes, size_t length)
{
  g_string_append_len (((C3HttpReader *) parser->data)->message.body, bytes, (gssize) length);
  return 0;
}

static int
on_end (llhttp_t *parser)
{
  C3HttpReader *self = parser->data;
  self->message.keeps_alive = llhttp_should_keep_alive (parser);
  self->has_ended = TRUE;
  return HPE_PAUSED;
}

static GArray *
new_fields (void)
{
  GArray *fields = g_array_new (FALSE, FALSE, sizeof (C3HttpField));
  g_array_set_clear_func (fields, (GDestroyNotify) clear_field);
  return fields;
}

C3HttpReader *
c3_http_reader_new (C3HttpKind kind)
{
  static const llhttp_settings_t settings = {
    .on_url = on_subject,
    .on_status = on_subject,
    .on_header_field = on_name,
    .on_header_value = on_value,
    .on_header_value_complete = on_field,
    .on_headers_complete = on_head,
    .on_body = on_body,
    .on_message_complete = on_end,
  };
  C3HttpReader *self = g_new (C3HttpReader, 1);
  *self = (C3HttpReader){
    .kind = kind,
    .message = { .subject = g_string_new (NULL),
                 .headers = new_fields (),
                 .body = g_string_new (NULL),
                 .trailers = new_fields () },
    .field = { g_string_new (NULL), g_string_new (NULL) },
  };
  llhttp_init (&self->parser, kind == C3_HTTP_REQUEST ? HTTP_REQUEST : HTTP_RESPONSE, &settings);
  self->parser.data = self;
  return self;
}

void
c3_http_reader_free (C3HttpReader *self)
{
  if (self == NULL)
    return;
  g_string_free (self->message.subject, TRUE);
  g_string_free (self->message.body, TRUE);
  g_array_unref (self->message.headers);
  g_array_unref (self->message.trailers);
  clear_field (&self->field);
  g_free (self);
}

static C3HttpEvent
find_event (C3HttpReader *self, C3Peer *peer)
{
  for (;;)
    {
      if (self->has_head && !self->has_told_head)
        return C3_HTTP_HEAD;
      if (self->message.body->len > 0 || self->has_ended)
        return self->message.body->len > 0 ? C3_HTTP_BODY : C3_HTTP_END;

      const char *bytes = NULL;
      gsize length = 0;
      const C3PeerState state = c3_peer_peek (peer, &bytes, &length);
      if (state == C3_PEER_WAIT)
        return C3_HTTP_WAIT;
      if (state == C3_PEER_END)
        llhttp_finish (&self->parser);
      if (state != C3_PEER_DATA && !self->has_ended)
        return self->has_begun ? C3_HTTP_MALFORMED : C3_HTTP_CLOSED;
      if (state != C3_PEER_DATA)
        continue;
      self->has_begun = TRUE;
      const llhttp_errno_t status = llhttp_execute (&self->parser, bytes, length);
      if (status != HPE_OK && !self->has_ended)
        return C3_HTTP_MALFORMED;
      c3_peer_consume (peer,
                       self->has_ended ? (gsize) (llhttp_get_error_pos (&self->parser) - bytes) : length);
    }
}

C3HttpEvent
c3_http_reader_next (C3HttpReader *self, C3Peer *peer)
{
  if (self->last == C3_HTTP_BODY)
    g_string_truncate (self->message.body, 0);
  self->last = find_event (self, peer);
  self->has_told_head |= self->last == C3_HTTP_HEAD;
  return self->last;
}

const C3HttpMessage *
c3_http_reader_get_message (const C3HttpReader *self)
{
  return &self->message;
}

char *
c3_http_get_header (const C3HttpMessage *self, const char *name)
{
  GString *joined = NULL;
  for (guint i = 0; i < self->headers->len; i++)
    {
      const C3HttpField *field = &g_array_index (self->headers, C3HttpField, i);
      if (g_ascii_strcasecmp (field->name->str, name) == 0)
        joined = g_string_append (joined != NULL ? g_string_append_c (joined, ',') : g_string_new (NULL),
                                  field->value->str);
    }
  return joined != NULL ? g_string_free (joined, FALSE) : NULL;
}

gboolean
c3_http_lists (const char *header, const char *token)
{
  g_auto (GStrv) words = g_strsplit_set (header != NULL ? header : "", ",; \t", -1);
  for (char **word = words; *word != NULL; word++)
    if (g_ascii_strcasecmp (*word, token) == 0)
      return TRUE;
  return FALSE;
}

gboolean
c3_http_field_is (const C3HttpField *self, const char *const *names)
{
  while (*names != NULL && g_ascii_strcasecmp (self->name->str, *names) != 0)
    names++;
  return *names != NULL;
}

void
c3_http_append_fields (GString *out, const GArray *fields, const char *const *left_out)
{
  for (guint i = 0; i < fields->len; i++)
    {
      const C3HttpField *field = &g_array_index (fields, C3HttpField, i);
      if (!c3_http_field_is (field, left_out))
        g_string_append_printf (out, "%s: %s\r\n", field->name->str, field->value->str);
    }
}

void
c3_http_queue_chunk (C3Peer *peer, const GString *piece)
{
  if (piece->len == 0)
    return;
  char size[24];
  c3_peer_queue (peer, size, g_snprintf (size, sizeof size, "%" G_GSIZE_MODIFIER "x\r\n", piece->len));
  c3_peer_queue (peer, piece->str, piece->len);
  c3_peer_queue (peer, "\r\n", 2);
}

void
c3_http_send_error (C3Peer *client, const GError *error)
{
  const gboolean is_refusal = error->code == C3_ERROR_REFUSED;
  g_autofree char *text = g_strconcat (is_refusal ? "" : "c3: ", error->message, "\n", NULL);
  /* Many programs show only the status line. */
  g_autofree char *failure = g_strdelimit (g_strconcat ("502 c3: ", error->message, NULL), "\r\n", ' ');
  g_autofree char *answer =
      g_strdup_printf ("HTTP/1.1 %s\r\nContent-Type: text/plain\r\nContent-Length: %" G_GSIZE_FORMAT
                       "\r\nConnection: close\r\n\r\n%s",
                       is_refusal                        ? "403 Forbidden"
                       : error->code == C3_ERROR_INVALID ? "400 Bad Request"
                                                         : failure,
                       strlen (text), text);
  c3_peer_queue (client, answer, strlen (answer));
  c3_peer_close (client);
}
