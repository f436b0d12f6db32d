/* What c3-proxy reads from a run and from a server. */
#include "fuzz/subjects.h"
#include "sandbox/proxy/program/decoder.h"
#include "sandbox/proxy/program/request.h"
#include "sandbox/proxy/program/response.h"
#include "sandbox/proxy/program/websocket.h"

#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* No framing that the proxy writes could complete it. */
#define VALUE "~C3DUMMY-key"
#define SWITCHING_PROTOCOLS 101
/* Several of the decoder's pieces. */
#define MAX_DECODED 200000

/* What is sent on must be one head, or a client could slip in a second request. */
int
c3_fuzz_proxy (const char *text, size_t length, const char *home G_GNUC_UNUSED)
{
  const gssize size = length > 0 ? c3_proxy_measure ((const guint8 *) text, length) : 0;
  g_auto (C3ProxyRequest) request = { 0 };
  if (size <= 0 || !c3_proxy_request_parse (text, size, &request))
    return FALSE;
  const GString *head = request.forwarded;
  g_assert_true (head == NULL || strstr (head->str, "\r\n\r\n") == head->str + head->len - 4);
  return TRUE;
}

static gpointer
drain (gpointer fd)
{
  GString *all = g_string_new (NULL);
  char bytes[4096];
  for (gssize length; (length = read (*(const int *) fd, bytes, sizeof bytes)) > 0;)
    g_string_append_len (all, bytes, length);
  return all;
}

static gboolean
read_request (C3HttpReader *reader, C3Peer *input, const C3Values *values, C3BoundRequest *request)
{
  C3HttpEvent event;
  while ((event = c3_http_reader_next (reader, input)) == C3_HTTP_HEAD || event == C3_HTTP_BODY)
    ;
  if (event != C3_HTTP_END
      || !c3_bound_request_init (request, c3_http_reader_get_message (reader),
                                 &g_array_index (values->hosts, C3Host, 0), TRUE, values, NULL))
    return FALSE;
  g_autoptr (GArray) used = g_array_new (FALSE, FALSE, sizeof (guint));
  g_autoptr (GString) head = c3_bound_request_write (request, values, used, NULL);
  g_assert_true (strstr (head->str, "\r\n\r\n") == head->str + head->len - 4);
  return TRUE;
}

static gboolean
relay_response (C3Peer *input, const C3BoundRequest *request, const C3Redactor *redactor, C3Peer *client)
{
  g_autoptr (C3HttpReader) reader = c3_http_reader_new (C3_HTTP_RESPONSE);
  const C3HttpMessage *message = c3_http_reader_get_message (reader);
  if (c3_http_reader_next (reader, input) != C3_HTTP_HEAD)
    return FALSE;
  /* Brotli makes gigabytes of a few bytes, so it is left to c3_fuzz_decoder(), which caps them. */
  g_autofree char *coding = c3_http_get_header (message, "Content-Encoding");
  g_autoptr (GError) error = NULL;
  C3Response *response =
      c3_http_lists (coding, "br") ? NULL : c3_response_new (message, request, redactor, client, &error);
  C3HttpEvent event = C3_HTTP_HEAD;
  while (response != NULL && (event = c3_http_reader_next (reader, input)) == C3_HTTP_BODY
         && c3_response_feed (response, &error) && c3_response_pause (response, &error))
    ;
  const gboolean is_whole =
      event == C3_HTTP_END && c3_response_finish (response, &(gboolean){ TRUE }, &error);
  c3_response_free (response);
  if (is_whole && message->status == SWITCHING_PROTOCOLS)
    c3_websocket_relay (client, input, redactor);
  return c3_peer_flush (client) && is_whole;
}

/* A request to a bound host, then the response. The server gets one head, and the client never gets the
 * value. */
int
c3_fuzz_exchange (const char *text, size_t length, const char *home G_GNUC_UNUSED)
{
  g_autoptr (GArray) hosts = g_array_set_size (g_array_new (FALSE, TRUE, sizeof (C3Host)), 1);
  g_autoptr (GArray) secrets = c3_secrets_new ();
  c3_host_parse ("a.test:443", &g_array_index (hosts, C3Host, 0));
  c3_secrets_add (secrets, &(C3Secret){ NULL, (char *) "KEY", (char *) VALUE, (char *) C3_STAND_IN_MARK });
  g_autoptr (C3Redactor) redactor = c3_redactor_new (secrets);
  const C3Values values = { hosts, &(GPtrArray){ (gpointer[]){ secrets }, 1 }, redactor, strlen (VALUE) };

  g_autoptr (C3Peer) input = c3_peer_new (-1, text, length);
  g_autoptr (C3HttpReader) reader = c3_http_reader_new (C3_HTTP_REQUEST);
  C3BoundRequest request;
  if (!read_request (reader, input, &values, &request))
    return FALSE;

  int ends[2];
  g_assert_no_errno (socketpair (AF_UNIX, SOCK_STREAM, 0, ends));
  g_auto (C3Fd) far_end = ends[1];
  /* The client says nothing, and has not closed. */
  g_assert_no_errno (fcntl (ends[0], F_SETFL, O_NONBLOCK));
  GThread *thread = g_thread_new ("drain", drain, &far_end);
  C3Peer *client = c3_peer_new (ends[0], "", 0);
  const gboolean is_whole = relay_response (input, &request, redactor, client);
  c3_peer_free (client);
  g_autoptr (GString) received = g_thread_join (thread);
  g_assert_null (memmem (received->str, received->len, VALUE, strlen (VALUE)));
  return is_whole;
}

static gboolean
collect (const char *bytes, gsize length, gpointer all)
{
  return g_string_append_len (all, bytes, (gssize) length)->len <= MAX_DECODED;
}

/* NULL unless @body is whole and sound. */
static GString *
decode_in_chunks (const char *coding, const GString *body, gsize size)
{
  g_autoptr (GString) all = g_string_new (NULL);
  C3Decoder *decoder = c3_decoder_new (coding);
  gboolean is_sound = body->len > 0;
  for (gsize at = 0; is_sound && at < body->len; at += size)
    {
      g_autoptr (GString) chunk = g_string_new_len (body->str + at, (gssize) MIN (size, body->len - at));
      is_sound = c3_decoder_feed (decoder, chunk, collect, all);
    }
  is_sound = is_sound && c3_decoder_is_whole (decoder);
  c3_decoder_free (decoder);
  return is_sound ? g_steal_pointer (&all) : NULL;
}

/* A digit that picks the coding, then a body. What it decodes to does not depend on how it is cut into
 * chunks. */
int
c3_fuzz_decoder (const char *text, size_t length, const char *home G_GNUC_UNUSED)
{
  static const char *const codings[] = { C3_CODINGS };
  const char *coding = codings[c3_fuzz_pick (text, G_N_ELEMENTS (codings))];
  g_autoptr (GString) body = c3_fuzz_rest (text, length);
  g_autoptr (GString) whole = decode_in_chunks (coding, body, body->len);
  g_autoptr (GString) cut = decode_in_chunks (coding, body, 1 + length % 7);
  g_assert_true (whole != NULL ? cut != NULL && g_string_equal (whole, cut) : cut == NULL);
  return whole != NULL;
}
