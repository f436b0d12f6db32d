/* One URL on each line, as git stores its credentials. */
#include "secrets/formats/formats.h"
#include "secrets/formats/lines.h"
#include "secrets/formats/settings.h"
#include "secrets/formats/url.h"
#include "secrets/words.h"

#include <string.h>

/* Git escapes the colon before a port. */
static C3Url *
split (const char *line)
{
  const char *sign = strrchr (line, '@');
  const char *colon = sign != NULL ? strcasestr (sign, "%3a") : NULL;
  if (colon == NULL || colon > strchrnul (sign, '/'))
    return c3_url_split (line);
  g_autofree char *text = g_strdup_printf ("%.*s:%s", (int) (colon - line), line, colon + strlen ("%3a"));
  return c3_url_split (text);
}

static void
add_part (C3Masker *masker, const char *origin, const char *name, const char *part, gboolean is_secret,
          guint line)
{
  g_autofree char *key = g_strconcat (origin, ".", name, NULL);
  g_autofree char *value = c3_url_decode (part);
  g_autofree char *shown = is_secret ? c3_url_hide_part (masker, key, part) : g_strdup (value);
  c3_masker_add_field (masker, (const char *[]){ origin, name, NULL }, value, shown, line);
  g_string_append (masker->copy, is_secret ? shown : part);
}

static void
read_url (C3Masker *masker, const C3Url *url, guint line)
{
  g_autofree char *origin = g_strconcat (url->scheme, "://", url->host, NULL);
  g_string_append_printf (masker->copy, "%s://", url->scheme);
  add_part (masker, origin, "username", url->user, c3_login_is_secret (url->user, url->password), line);
  if (url->password != NULL)
    {
      g_string_append_c (masker->copy, ':');
      add_part (masker, origin, "password", url->password, TRUE, line);
    }
  g_string_append_printf (masker->copy, "@%s%s\n", url->host, url->path);
}

gboolean
c3_format_read_urls (C3Masker *masker, const char *text, G_GNUC_UNUSED GError **error)
{
  g_auto (GStrv) lines = c3_lines_split (text);
  for (guint i = 0; lines[i] != NULL; i++)
    {
      const char *line = g_strstrip (lines[i]);
      g_autoptr (C3Url) url = split (line);
      if (url != NULL && url->user != NULL && !url->is_in_doubt && *url->options == '\0'
          && strpbrk (line, " \t") == NULL)
        read_url (masker, url, i + 1);
      else if (*line != '\0' && *line != '#')
        c3_masker_leave_out (masker, i + 1);
    }
  return TRUE;
}
