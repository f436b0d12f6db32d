#include "sandbox/proxy/program/inject.h"

#include "base/error.h"
#include "policy/config/binding.h"
#include "sandbox/proxy/program/decoder.h"

#include <string.h>

#define SCHEME "http://"
#define BASIC "Basic "

static gboolean
names_host (const char *authority, const C3Host *host, gboolean has_tls)
{
  C3Host named;
  if (authority == NULL || !c3_host_parse (authority, &named))
    return FALSE;
  named.port = named.port != 0 ? named.port : has_tls ? C3_HTTPS_PORT : C3_HTTP_PORT;
  return named.kind == host->kind && c3_host_covers (&named, host);
}

gboolean
c3_bound_request_init (C3BoundRequest *self, const C3HttpMessage *message, const C3Host *host,
                       gboolean has_tls, const C3Values *values, GError **error)
{
  const char *path = message->subject->str;
  g_autofree char *authority = NULL;
  if (!has_tls && g_ascii_strncasecmp (path, SCHEME, strlen (SCHEME)) == 0)
    {
      path += strlen (SCHEME);
      authority = g_strndup (path, strcspn (path, "/?"));
      path += strlen (authority);
    }
  g_autofree char *header = c3_http_get_header (message, "Host");
  if (!names_host (header, host, has_tls) || strcmp (message->method, "CONNECT") == 0
      || (authority != NULL ? !names_host (authority, host, has_tls)
                            : path[0] != '/' && strcmp (path, "*") != 0))
    return c3_fail (error, C3_ERROR_INVALID,
                    "this connection leads to %s:%u, and the request does not name that host.", host->name,
                    host->port);

  g_autofree char *upgrade = c3_http_get_header (message, "Upgrade");
  g_autofree char *range = c3_http_get_header (message, "Range");
  *self = (C3BoundRequest){ message, host, has_tls, path,
                            !message->has_body && c3_http_lists (upgrade, "websocket") };
  self->has_range =
      strcmp (message->method, "GET") == 0 && c3_range_parse (range, values->longest, &self->range);
  return TRUE;
}

typedef struct
{
  const C3BoundRequest *request;
  const C3Values *values;
  GArray *used;
} Injection;

static void
note_use (GArray *used, guint binding)
{
  for (guint i = 0; i < used->len; i++)
    if (g_array_index (used, guint, i) == binding)
      return;
  g_array_append_val (used, binding);
}

static char *
spell (const char *text, gboolean escapes)
{
  return escapes ? g_uri_escape_string (text, NULL, FALSE) : g_strdup (text);
}

/* Returns whether it replaced anything. */
static gboolean
swap (const Injection *self, GString *text, gboolean escapes)
{
  gboolean has_swapped = FALSE;
  for (guint i = 0; self->values != NULL && i < self->values->hosts->len; i++)
    {
      const GArray *secrets = self->values->secrets->pdata[i];
      if (!c3_binding_covers (&g_array_index (self->values->hosts, C3Host, i), self->request->host,
                              self->request->has_tls))
        continue;
      /* Of a key that is set twice, the last value counts. */
      for (guint j = secrets->len; j-- > 0 && strstr (text->str, C3_STAND_IN_MARK) != NULL;)
        {
          g_autofree char *stand_in = spell (g_array_index (secrets, C3Secret, j).stand_in, escapes);
          g_autofree char *value = spell (g_array_index (secrets, C3Secret, j).value, escapes);
          if (g_string_replace (text, stand_in, value, 0) == 0)
            continue;
          note_use (self->used, i);
          has_swapped = TRUE;
        }
    }
  return has_swapped;
}

static void
swap_in_basic (const Injection *self, GString *value)
{
  gsize length = 0;
  g_autofree guchar *decoded = g_base64_decode (value->str + strlen (BASIC), &length);
  g_autoptr (GString) login = g_string_new_len ((const char *) decoded, (gssize) length);
  if (!swap (self, login, FALSE))
    return;
  g_autofree char *encoded = g_base64_encode ((const guchar *) login->str, login->len);
  g_string_append (g_string_truncate (value, strlen (BASIC)), encoded);
}

static gboolean
append_headers (const Injection *self, const GArray *headers, GString *head, GError **error)
{
  /* These concern one connection, or would bring an answer that cannot be searched. */
  static const char *const left_out[] = { "connection",
                                          "keep-alive",
                                          "proxy-authorization",
                                          "proxy-connection",
                                          "upgrade",
                                          "http2-settings",
                                          "te",
                                          "accept-encoding",
                                          "request-range",
                                          "sec-websocket-extensions",
                                          NULL };
  for (guint i = 0; i < headers->len; i++)
    {
      const C3HttpField *field = &g_array_index (headers, C3HttpField, i);
      if (c3_http_field_is (field, left_out)
          || (g_ascii_strcasecmp (field->name->str, "Range") == 0
              && c3_range_counts_bytes (field->value->str)))
        continue;
      g_autoptr (GString) value = g_string_new (field->value->str);
      if (!swap (self, value, FALSE) && g_ascii_strncasecmp (value->str, BASIC, strlen (BASIC)) == 0)
        swap_in_basic (self, value);
      if (strpbrk (value->str, "\r\n") != NULL)
        return c3_fail (error, C3_ERROR_INVALID,
                        "the bound value has a line break, so it cannot go into a header.");
      g_string_append_printf (head, "%s: %s\r\n", field->name->str, value->str);
    }
  return TRUE;
}

static void
append_codings (const C3BoundRequest *self, GString *head)
{
  static const char *const codings[] = { C3_CODINGS };
  g_autofree char *accepted = self->has_range ? NULL : c3_http_get_header (self->message, "Accept-Encoding");
  g_string_append (head, "Accept-Encoding: ");
  for (gsize i = 0; i < G_N_ELEMENTS (codings); i++)
    if (c3_http_lists (accepted, codings[i]))
      g_string_append_printf (head, "%s, ", codings[i]);
  g_string_append (head, "identity\r\n");
}

GString *
c3_bound_request_write (const C3BoundRequest *self, const C3Values *values, GArray *used, GError **error)
{
  const Injection injection = { self, values, used };
  const int path_length = (int) strcspn (self->path, "?");
  g_autoptr (GString) query = g_string_new (self->path + path_length);
  swap (&injection, query, TRUE);
  g_autoptr (GString) head = g_string_new (NULL);
  g_string_printf (head, "%s %s%.*s%s HTTP/1.1\r\n", self->message->method, path_length == 0 ? "/" : "",
                   path_length, self->path, query->str);
  if (!append_headers (&injection, self->message->headers, head, error))
    return NULL;
  append_codings (self, head);
  g_autofree char *range = self->has_range ? c3_range_widen (&self->range) : NULL;
  if (range != NULL)
    g_string_append_printf (head, "Range: %s\r\n", range);
  g_string_append (head,
                   self->wants_websocket ? "Connection: Upgrade\r\nUpgrade: websocket\r\n\r\n" : "\r\n");
  return g_steal_pointer (&head);
}
