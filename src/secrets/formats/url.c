#include "secrets/formats/url.h"

#include "secrets/formats/settings.h"
#include "secrets/lists.h"
#include "secrets/words.h"

#include <string.h>

#define MAX_SCHEME_LENGTH 32
#define MAX_PLAIN_LENGTH 1024
#define PATH_CHARACTERS C3_ALPHANUMERICS "/._-~%+:@"

static gboolean
is_host (const char *host)
{
  const char *end = *host == '[' ? host + 1 + strspn (host + 1, G_CSET_DIGITS "abcdefABCDEF:.")
                                 : host + strspn (host, C3_ALPHANUMERICS "._-");
  if (*host == '[' && *end++ != ']')
    return FALSE;
  return *end == '\0'
         || (*end == ':' && g_ascii_string_to_unsigned (end + 1, 10, 0, G_MAXUINT16, NULL, NULL));
}

/* A cluster's URL names several. */
static gboolean
is_host_list (const char *text)
{
  g_auto (GStrv) hosts = g_strsplit (text, ",", -1);
  for (char **host = hosts; *host != NULL; host++)
    if (!is_host (*host))
      return FALSE;
  return TRUE;
}

static char *
take (const char **at, gsize length)
{
  *at += length;
  return g_strndup (*at - length, length);
}

C3Url *
c3_url_split (const char *text)
{
  const char *name = g_str_has_prefix (text, "jdbc:") ? text + strlen ("jdbc:") : text;
  const char *end = name + strspn (name, G_CSET_a_2_z G_CSET_DIGITS "+.-");
  if (!g_ascii_islower (*name) || end - name > MAX_SCHEME_LENGTH || !g_str_has_prefix (end, "://"))
    return NULL;
  g_autoptr (C3Url) self = g_new0 (C3Url, 1);
  self->scheme = g_strndup (text, end - text);
  if (c3_looks_like_token (self->scheme))
    return NULL;

  const char *at = end + strlen ("://");
  const char *sign = strrchr (at, '@');
  /* As in https://example.com/@scope. With a colon before it, the slash might be the end of a password. */
  if (sign != NULL && sign[-1] == '/' && sign > at && at + strcspn (at, ":@?#") == sign)
    sign = NULL;
  if (sign != NULL)
    {
      self->is_in_doubt = at + strcspn (at, "/?#") < sign;
      self->user = take (&at, MIN (strcspn (at, ":"), (gsize) (sign - at)));
      self->password = at < sign ? g_strndup (at + 1, sign - at - 1) : NULL;
      /* In host;password=a@b, the sign belongs to an option. */
      const char *semicolon = strchr (end, ';');
      self->is_in_doubt |= semicolon != NULL && semicolon + strcspn (semicolon, "=") < sign;
      at = sign + 1;
    }
  self->host = take (&at, strcspn (at, "/?#;"));
  self->path = take (&at, strcspn (at, "?#;"));
  self->options = g_strdup (at);
  self->is_in_doubt |= !is_host_list (self->host);
  return g_steal_pointer (&self);
}

void
c3_url_free (C3Url *self)
{
  if (self == NULL)
    return;
  g_free (self->scheme);
  g_free (self->user);
  g_free (self->password);
  g_free (self->host);
  g_free (self->path);
  g_free (self->options);
  g_free (self);
}

static gboolean
is_connection (const C3Url *url)
{
  g_autofree char *name = g_strndup (url->scheme, strcspn (url->scheme, "+"));
  return g_str_has_prefix (name, "jdbc:") || c3_list_has (c3_list_connection_schemes, name);
}

static gboolean
is_plain_path (const char *path)
{
  return c3_is_phrase (path, "/._-~:*");
}

static gboolean
is_one_plain_url (const char *text)
{
  g_autoptr (C3Url) url = c3_url_split (text);
  if (url == NULL)
    return (g_str_has_prefix (text, "file:") || g_str_has_prefix (text, "sqlite:")
            || g_str_has_prefix (text, "sqlite3:"))
           && is_plain_path (text);
  /* Elsewhere, as with Redis or HTTP, a name alone is often the password. */
  const gboolean has_accounts =
      g_str_has_prefix (url->scheme, "postgres") || g_str_has_prefix (url->scheme, "mysql");
  return !url->is_in_doubt && c3_host_is_local (url->host) && is_plain_path (url->path)
         && *url->options == '\0'
         && (url->user == NULL || (url->password == NULL && has_accounts && c3_is_short_name (url->user)));
}

gboolean
c3_url_is_plain (const char *text)
{
  if (strchr (text, ':') == NULL || strlen (text) > MAX_PLAIN_LENGTH)
    return FALSE;
  g_auto (GStrv) urls = g_strsplit_set (text, ", ", -1);
  for (char **url = urls; *url != NULL; url++)
    if (**url != '\0' && !is_one_plain_url (*url))
      return FALSE;
  return TRUE;
}

char *
c3_url_decode (const char *part)
{
  char *decoded = g_uri_unescape_string (part, NULL);
  if (decoded != NULL && g_utf8_validate (decoded, -1, NULL))
    return decoded;
  g_free (decoded);
  return g_strdup (part);
}

char *
c3_url_hide_part (C3Masker *masker, const char *key, const char *part)
{
  g_autofree char *decoded = c3_url_decode (part);
  char *stand_in = c3_masker_hide (masker, key, decoded);
  if (strcmp (decoded, part) != 0)
    c3_masker_hide_too (masker, key, part);
  return stand_in;
}

static void
append_hidden (GString *out, C3Masker *masker, const char *key, const char *before, const char *part)
{
  g_autofree char *stand_in = c3_url_hide_part (masker, key, part);
  g_string_append (g_string_append (out, before), stand_in);
}

static gboolean
starts_with_known_option (const char *text)
{
  g_autofree char *name = g_strndup (text, strcspn (text, "=&;#"));
  return text[strlen (name)] == '=' && c3_list_has (c3_list_url_options, name);
}

static void
append_options (GString *out, C3Masker *masker, const char *key, const char *options)
{
  for (const char *at = options; *at != '\0';)
    {
      const gboolean is_fragment = *at == '#';
      g_string_append_c (out, *at++);
      const gboolean is_known = !is_fragment && starts_with_known_option (at);
      g_autofree char *name = g_strndup (at, strcspn (at, "=&;#"));
      if (!is_fragment && at[strlen (name)] == '=' && (is_known || c3_is_short_name (name)))
        {
          g_string_append_printf (out, "%s=", name);
          at += strlen (name) + 1;
        }
      /* A password may hold the signs that part options, so a hidden value runs up to a known one. */
      const char *end = at + strcspn (at, "&;#");
      while (!is_known && *end != '\0' && (*end == '#' || !starts_with_known_option (end + 1)))
        end += 1 + strcspn (end + 1, "&;#");
      g_autofree char *value = take (&at, end - at);
      if (is_known && strlen (value) <= MAX_SCHEME_LENGTH && c3_is_phrase (value, "-_./"))
        g_string_append (out, value);
      else
        append_hidden (out, masker, key, "", value);
    }
}

/* The credentials of a URL that the copy hides as a whole may still be printed alone. */
static void
record_credentials (C3Masker *masker, const char *key, const C3Url *url)
{
  const char *credential = url->password != NULL && *url->password != '\0' ? url->password : url->user;
  g_autofree char *decoded = credential != NULL ? c3_url_decode (credential) : NULL;
  if (decoded != NULL)
    c3_masker_hide_too (masker, key, decoded);
  if (g_strcmp0 (decoded, credential) != 0)
    c3_masker_hide_too (masker, key, credential);
}

static void
record_options (C3Masker *masker, const char *key, const char *options)
{
  g_auto (GStrv) pairs = g_strsplit_set (options, "?&;", -1);
  for (char **pair = pairs; *pair != NULL; pair++)
    {
      char *value = *pair;
      const char *name = strsep (&value, "=");
      if (value != NULL && c3_key_sounds_secret (name) && !c3_list_has (c3_list_url_options, name))
        record_credentials (masker, key, &(C3Url){ .password = value });
    }
}

static gboolean
keeps_path (const C3Url *url, C3UrlRole role)
{
  if (!c3_consists_of (url->path, PATH_CHARACTERS))
    return FALSE;
  /* Some registries, such as Gemfury and Cloudsmith, take the token as a part of the path. */
  if (role == C3_URL_SERVER)
    return !c3_has_token_beside_hex (url->path);
  return is_connection (url) ? !c3_looks_like_token (url->path)
                             : c3_host_is_local (url->host) && is_plain_path (url->path);
}

char *
c3_url_mask (C3Masker *masker, const char *key, const char *text, C3UrlRole role)
{
  g_autoptr (C3Url) url = c3_url_split (text);
  if (url == NULL)
    return NULL;
  GArray *secrets = masker->document->secrets;
  const guint n_before = secrets->len;
  GString *out = g_string_append (g_string_new (url->scheme), "://");
  if (role == C3_URL_SECRET || url->is_in_doubt
      || (role == C3_URL_UNKNOWN && url->user == NULL && !is_connection (url)
          && !c3_host_is_local (url->host)))
    {
      g_autofree char *stand_in = c3_masker_new_stand_in (masker, key);
      g_string_append_printf (out, "%s.invalid", stand_in);
      record_credentials (masker, key, url);
    }
  else
    {
      if (url->user != NULL)
        append_hidden (out, masker, key, "", url->user);
      if (url->password != NULL)
        append_hidden (out, masker, key, ":", url->password);
      g_string_append (g_string_append (out, url->user != NULL ? "@" : ""), url->host);
      if (*url->path == '\0' || keeps_path (url, role))
        g_string_append (out, url->path);
      else
        append_hidden (out, masker, key, "/", url->path + 1);
      append_options (out, masker, key, url->options);
    }
  record_options (masker, key, url->options);
  c3_masker_record (masker, key, text, out->str);
  const char *login = url->user != NULL && !c3_login_is_secret (url->user, url->password) ? url->user : NULL;
  for (guint i = n_before; i < secrets->len; i++)
    {
      C3Secret *secret = &g_array_index (secrets, C3Secret, i);
      secret->part = g_strcmp0 (secret->value, login) == 0 ? C3_PART_LOGIN : C3_PART_OF_URL;
    }
  return g_string_free (out, FALSE);
}
