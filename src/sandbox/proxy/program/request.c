#include "sandbox/proxy/program/request.h"

#include "sandbox/proxy/program/http.h"
#include "sandbox/proxy/protocol.h"

#include <string.h>

#define MAX_HEAD_SIZE (32 * C3_KIB)
#define SCHEME "http://"

gssize
c3_proxy_measure (const guint8 *bytes, gsize length)
{
  const guint8 *end = memmem (bytes, MIN (length, MAX_HEAD_SIZE), "\r\n\r\n", 4);
  if (end != NULL)
    return end + 4 - bytes;
  return length < MAX_HEAD_SIZE && g_ascii_isupper (bytes[0]) ? 0 : -1;
}

/* Host is written anew, so that a shared server cannot be asked for another target. The connection serves one
 * request, as the next might be for another host. */
static GString *
rewrite (const C3HttpMessage *message, const char *authority, const char *path)
{
  static const char *const left_out[] = {
    "host", "connection", "keep-alive", "proxy-authorization", "proxy-connection", NULL
  };
  g_autofree char *upgrade = c3_http_get_header (message, "Upgrade");
  GString *head = g_string_new (NULL);
  g_string_printf (head, "%s %s%s HTTP/1.%d\r\nHost: %s\r\n", message->method, path[0] == '/' ? "" : "/",
                   path, !message->is_old, authority);
  c3_http_append_fields (head, message->headers, left_out);
  g_string_append_printf (head, "Connection: %s\r\n\r\n", upgrade != NULL ? "upgrade, close" : "close");
  return head;
}

/* Some versions of llhttp let one end a line, and the head would then end sooner than it was measured. */
static gboolean
has_bare_line_feed (const char *head, gsize length)
{
  for (gsize i = 0; i < length; i++)
    if (head[i] == '\n' && (i == 0 || head[i - 1] != '\r'))
      return TRUE;
  return FALSE;
}

static gboolean
is_npms (const C3HttpMessage *message)
{
  g_autofree char *login = c3_http_get_header (message, "Proxy-Authorization");
  g_autofree char *npms = g_base64_encode ((const guchar *) C3_PROXY_NPM_LOGIN, strlen (C3_PROXY_NPM_LOGIN));
  return login != NULL && g_str_has_suffix (login, npms);
}

gboolean
c3_proxy_request_parse (const char *head, gsize length, C3ProxyRequest *request)
{
  g_autoptr (C3Peer) peer = c3_peer_new (-1, head, length);
  g_autoptr (C3HttpReader) reader = c3_http_reader_new (C3_HTTP_REQUEST);
  if (has_bare_line_feed (head, length) || c3_http_reader_next (reader, peer) != C3_HTTP_HEAD)
    return FALSE;

  const C3HttpMessage *message = c3_http_reader_get_message (reader);
  const char *target = message->subject->str;
  const gboolean is_tunnel = strcmp (message->method, "CONNECT") == 0;
  if (!is_tunnel && g_ascii_strncasecmp (target, SCHEME, strlen (SCHEME)) != 0)
    return FALSE;
  const char *start = is_tunnel ? target : target + strlen (SCHEME);
  g_autofree char *authority = g_strndup (start, strcspn (start, is_tunnel ? "" : "/?#"));
  C3Host host;
  if (!c3_host_parse (authority, &host) || host.kind == C3_HOST_SUFFIX || (is_tunnel && host.port == 0))
    return FALSE;
  host.port = host.port != 0 ? host.port : C3_HTTP_PORT;
  *request =
      (C3ProxyRequest){ host, is_tunnel ? NULL : rewrite (message, authority, start + strlen (authority)),
                        is_npms (message) };
  return TRUE;
}

void
c3_proxy_request_readdress (GString *head, const char *login)
{
  const char *host = strchr (strchr (head->str, '\n'), ' ') + 1;
  g_autofree char *origin = g_strdup_printf (SCHEME "%.*s", (int) strcspn (host, "\r"), host);
  g_string_insert (head, (gssize) (head->len - strlen ("\r\n")), login);
  g_string_insert (head, (gssize) strcspn (head->str, " ") + 1, origin);
}

void
c3_proxy_request_clear (C3ProxyRequest *self)
{
  if (self->forwarded != NULL)
    g_string_free (self->forwarded, TRUE);
}
