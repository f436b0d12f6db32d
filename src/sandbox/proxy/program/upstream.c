#include "sandbox/proxy/program/upstream.h"

#include "base/error.h"
#include "sandbox/proxy/program/endpoint.h"

#include <gio/gio.h>
#include <string.h>
#include <unistd.h>

#define PATIENCE_S 30

/* Each scheme, GIO's name for its protocol, and its usual port. */
static const struct
{
  const char *scheme;
  const char *protocol;
  guint16 port;
} kinds[] = { { "http", "http", 80 }, { "socks5", "socks5", 1080 }, { "socks5h", "socks5", 1080 } };

static const char *
get_either (GStrv variables, const char *lower, const char *upper)
{
  const char *value = g_environ_getenv (variables, lower);
  value = value != NULL && *value != '\0' ? value : g_environ_getenv (variables, upper);
  return value != NULL ? value : "";
}

static gboolean
is_excepted (const char *list, const C3Host *host)
{
  g_auto (GStrv) words = g_strsplit_set (list, ", ", -1);
  g_autoptr (GPtrArray) entries = g_ptr_array_new ();
  for (char **word = words; *word != NULL; word++)
    if (**word != '\0')
      g_ptr_array_add (entries, *word);
  g_ptr_array_add (entries, NULL);
  g_autoptr (GProxyResolver) resolver =
      g_simple_proxy_resolver_new ("http://proxy", (char **) entries->pdata);
  g_autofree char *url = g_uri_join (G_URI_FLAGS_NONE, "https", NULL, host->name, host->port, "", NULL, NULL);
  g_auto (GStrv) ways = g_proxy_resolver_lookup (resolver, url, NULL, NULL);
  return g_strv_contains ((const char *const *) words, "*")
         || (ways != NULL && g_strcmp0 (ways[0], "direct://") == 0);
}

static GUri *
parse (const char *url, C3Host *proxy)
{
  g_autoptr (GUri) uri = g_uri_parse (url, G_URI_FLAGS_HAS_PASSWORD | G_URI_FLAGS_PARSE_RELAXED, NULL);
  return uri != NULL && g_uri_get_host (uri) != NULL && c3_host_parse (g_uri_get_host (uri), proxy)
             ? g_steal_pointer (&uri)
             : NULL;
}

char *
c3_upstream_find (GStrv variables, const C3Host *host, gboolean is_plain)
{
  const char *value = is_plain ? get_either (variables, "http_proxy", "HTTP_PROXY")
                               : get_either (variables, "https_proxy", "HTTPS_PROXY");
  if (*value == '\0' || is_excepted (get_either (variables, "no_proxy", "NO_PROXY"), host))
    return NULL;
  g_autofree char *url = g_strconcat (strstr (value, "://") != NULL ? "" : "http://", value, NULL);
  C3Host proxy;
  g_autoptr (GUri) uri = parse (url, &proxy);
  /* Another machine's loopback is not what was asked for. */
  return c3_host_is_loopback (host) && (uri == NULL || !c3_host_is_loopback (&proxy))
             ? NULL
             : g_steal_pointer (&url);
}

static gboolean
open_tunnel (int fd, const char *protocol, const C3Host *host, const char *user, const char *password,
             GError **error)
{
  g_autoptr (GSocket) socket = g_socket_new_from_fd (dup (fd), error);
  g_autoptr (GSocketAddress) remote = socket != NULL ? g_socket_get_remote_address (socket, error) : NULL;
  if (remote == NULL)
    return FALSE;
  g_socket_set_timeout (socket, PATIENCE_S);
  g_autofree char *name = strcmp (protocol, "http") == 0 && strchr (host->name, ':') != NULL
                              ? g_strdup_printf ("[%s]", host->name)
                              : g_strdup (host->name);
  g_autoptr (GSocketAddress) wanted =
      g_proxy_address_new (g_inet_socket_address_get_address (G_INET_SOCKET_ADDRESS (remote)), 0, protocol,
                           name, host->port, user, user != NULL ? password : NULL);
  g_autoptr (GSocketConnection) connection = g_socket_connection_factory_create_connection (socket);
  g_autoptr (GProxy) proxy = g_proxy_get_default_for_protocol (protocol);
  g_autoptr (GIOStream) tunnel =
      g_proxy_connect (proxy, G_IO_STREAM (connection), G_PROXY_ADDRESS (wanted), NULL, error);
  return tunnel != NULL;
}

static char *
format_login (const char *user, const char *password)
{
  if (user == NULL)
    return g_strdup ("");
  g_autofree char *pair = g_strconcat (user, ":", password, NULL);
  g_autofree char *encoded = g_base64_encode ((const guchar *) pair, strlen (pair));
  return g_strdup_printf ("Proxy-Authorization: Basic %s\r\n", encoded);
}

C3Fd
c3_upstream_connect (const char *url, const C3Host *host, char **login, GError **error)
{
  C3Host proxy;
  g_autoptr (GUri) uri = parse (url, &proxy);
  gsize kind = 0;
  while (uri != NULL && kind < G_N_ELEMENTS (kinds)
         && strcmp (kinds[kind].scheme, g_uri_get_scheme (uri)) != 0)
    kind++;
  if (uri == NULL || kind == G_N_ELEMENTS (kinds))
    {
      c3_fail (error, C3_ERROR_FAILED,
               "the user's own proxy variable must hold an http:// or socks5:// URL.");
      return -1;
    }

  g_autoptr (GArray) addresses = c3_resolve_host (&proxy);
  g_auto (C3Fd) fd = c3_connect (
      addresses, g_uri_get_port (uri) > 0 ? (guint16) g_uri_get_port (uri) : kinds[kind].port, -1);
  const char *password = g_uri_get_password (uri) != NULL ? g_uri_get_password (uri) : "";
  g_autoptr (GError) cause = NULL;
  if (fd >= 0 && login != NULL && strcmp (kinds[kind].protocol, "http") == 0)
    *login = format_login (g_uri_get_user (uri), password);
  else if (fd < 0 || !open_tunnel (fd, kinds[kind].protocol, host, g_uri_get_user (uri), password, &cause))
    {
      c3_fail (error, C3_ERROR_FAILED, "the user's own proxy opened no connection: %s",
               cause != NULL ? cause->message : "it cannot be reached.");
      return -1;
    }
  return g_steal_fd (&fd);
}
