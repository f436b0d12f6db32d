#include "sandbox/proxy/program/request.h"

#include "base/file.h"

#include <string.h>

#define MAX_HEAD_SIZE (32 * C3_KIB)
#define HTTP_PORT 80
#define SCHEME "http://"

gssize
c3_proxy_measure (const guint8 *bytes, gsize length)
{
  const guint8 *end = memmem (bytes, MIN (length, MAX_HEAD_SIZE), "\r\n\r\n", 4);
  if (end != NULL)
    return end + 4 - bytes;
  return length < MAX_HEAD_SIZE && g_ascii_isupper (bytes[0]) ? 0 : -1;
}

static gboolean
is_header (const char *line, const char *name)
{
  return g_ascii_strncasecmp (line, name, strlen (name)) == 0;
}

/* Host is written anew, so that a shared server cannot be asked for another target. The connection serves one
 * request, as the next might be for another host. */
static GString *
rewrite (char **words, const char *authority, const char *path, char **headers)
{
  g_autoptr (GString) head = g_string_new (NULL);
  g_string_printf (head, "%s %s%s %s\r\nHost: %s\r\n", words[0], path[0] == '/' ? "" : "/", path, words[2],
                   authority);
  gboolean upgrades = FALSE;
  for (; *headers != NULL && **headers != '\0'; headers++)
    {
      const gsize name_length = strcspn (*headers, ": \t");
      if (name_length == 0 || (*headers)[name_length] != ':')
        return NULL;
      upgrades |= is_header (*headers, "Upgrade:");
      if (!is_header (*headers, "Host:") && !is_header (*headers, "Connection:")
          && !is_header (*headers, "Proxy-") && !is_header (*headers, "Keep-Alive:"))
        g_string_append_printf (head, "%s\r\n", *headers);
    }
  g_string_append_printf (head, "Connection: %s\r\n\r\n", upgrades ? "upgrade, close" : "close");
  return g_steal_pointer (&head);
}

gboolean
c3_proxy_request_parse (const char *head, gsize length, C3ProxyRequest *request)
{
  g_autofree char *text = g_strndup (head, length);
  if (strlen (text) != length || !g_str_has_suffix (text, "\r\n\r\n"))
    return FALSE;
  g_auto (GStrv) lines = g_strsplit (text, "\r\n", -1);
  for (char **line = lines; *line != NULL; line++)
    if (strpbrk (*line, "\r\n") != NULL)
      return FALSE;
  g_auto (GStrv) words = g_strsplit (lines[0], " ", 4);
  if (g_strv_length (words) != 3 || !g_str_has_prefix (words[2], "HTTP/1."))
    return FALSE;

  const gboolean is_tunnel = strcmp (words[0], "CONNECT") == 0;
  if (!is_tunnel && g_ascii_strncasecmp (words[1], SCHEME, strlen (SCHEME)) != 0)
    return FALSE;
  const char *start = is_tunnel ? words[1] : words[1] + strlen (SCHEME);
  g_autofree char *authority = g_strndup (start, strcspn (start, is_tunnel ? "" : "/?#"));
  C3Host host;
  if (!c3_host_parse (authority, &host) || host.kind == C3_HOST_SUFFIX || (is_tunnel && host.port == 0))
    return FALSE;
  host.port = host.port != 0 ? host.port : HTTP_PORT;

  GString *forwarded = is_tunnel ? NULL : rewrite (words, authority, start + strlen (authority), lines + 1);
  if (!is_tunnel && forwarded == NULL)
    return FALSE;
  *request = (C3ProxyRequest){ host, forwarded };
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
