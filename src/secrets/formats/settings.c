#include "secrets/formats/settings.h"

#include "secrets/lists.h"
#include "secrets/words.h"

#include <string.h>

#define MAX_KEY_LENGTH 128
#define MAX_LINE_LENGTH 256

/* "apiKey" and "API-KEY" both give "api_key". */
static char *
spell_in_words (const char *key)
{
  GString *words = g_string_new (NULL);
  for (const char *at = key; *at != '\0'; at++)
    {
      if (!g_ascii_isalnum (*at))
        continue;
      if (words->len > 0
          && (!g_ascii_isalnum (at[-1]) || (g_ascii_isupper (*at) && g_ascii_islower (at[-1]))))
        g_string_append_c (words, '_');
      g_string_append_c (words, g_ascii_tolower (*at));
    }
  return g_string_free (words, FALSE);
}

static gboolean
lists_key (const char *list, const char *words)
{
  if (c3_list_has (list, words))
    return TRUE;
  /* Each step writes a star over the end of the word that it drops. */
  g_autofree char *pattern = g_strconcat ("*_", words, NULL);
  for (char *gap = pattern + 1; gap != NULL; gap = strchr (gap + 1, '_'))
    {
      gap[-1] = '*';
      if (c3_list_has (list, gap - 1))
        return TRUE;
    }
  return FALSE;
}

static gboolean
holds_secret_stem (const char *word)
{
  const gsize word_length = strlen (word);
  for (const char *stem = c3_list_secret_stems + 1; *stem != '\0';)
    {
      const gsize length = strcspn (stem, " ");
      if (memmem (word, word_length, stem, length) != NULL)
        return TRUE;
      stem += length + 1;
    }
  return FALSE;
}

gboolean
c3_key_sounds_secret (const char *key)
{
  if (strlen (key) > MAX_KEY_LENGTH)
    return TRUE;
  g_autofree char *words = spell_in_words (key);
  if (lists_key (c3_list_innocent_keys, words))
    return FALSE;
  char *rest = words;
  for (const char *word; (word = strsep (&rest, "_")) != NULL;)
    if (c3_list_has (c3_list_secret_words, word)
        || (holds_secret_stem (word) && !c3_list_has (c3_list_innocent_words, word)))
      return TRUE;
  return FALSE;
}

static gboolean
is_port (const char *value)
{
  return g_ascii_string_to_unsigned (value, 10, 0, G_MAXUINT16, NULL, NULL) && strlen (value) <= 5;
}

static gboolean
is_number (const char *value)
{
  const char *digits = value + (*value == '-');
  const gsize length = strspn (digits, G_CSET_DIGITS "._");
  const char *unit = digits + length + (digits[length] == ' ');
  return length > 0 && length <= 10
         && (*unit == '\0'
             || c3_list_has (" ms s m h d w y sec min second seconds minute minutes hour hours day days"
                             " b k g kb mb gb ki mi gi kib mib gib % ",
                             unit));
}

static gboolean
is_time (const char *value)
{
  g_autoptr (GTimeZone) utc = g_time_zone_new_utc ();
  g_autoptr (GDateTime) time = g_date_time_new_from_iso8601 (value, utc);
  return time != NULL || (strlen (value) <= 13 && c3_consists_of (value, G_CSET_DIGITS));
}

static gboolean
is_word (const char *value)
{
  /* npm's prefixes for versions are single signs. */
  return c3_is_short_name (value) || (strlen (value) == 1 && g_ascii_ispunct (*value));
}

static gboolean
is_phrase (const char *value)
{
  return c3_is_phrase (value, " -_.,/:=*+~") && strstr (value, "://") == NULL;
}

gboolean
c3_host_is_local (const char *host)
{
  const char *colon = strrchr (host, ':');
  g_autofree char *name =
      colon != NULL && is_port (colon + 1) ? g_strndup (host, colon - host) : g_strdup (host);
  return c3_list_has (c3_list_local_hosts, host) || c3_list_has (c3_list_local_hosts, name)
         || (g_str_has_suffix (name, ".localhost") && c3_is_phrase (name, "-."));
}

static gboolean
is_local_hosts (const char *value)
{
  g_auto (GStrv) hosts = g_strsplit_set (value, ", ", -1);
  for (char **host = hosts; *host != NULL; host++)
    if (**host != '\0' && strcmp (*host, "*") != 0 && !c3_host_is_local (*host))
      return FALSE;
  return TRUE;
}

static gboolean
is_name (const char *value)
{
  const gboolean is_path = strchr ("/~.$", *value) != NULL && strchr (value, '/') != strrchr (value, '/');
  return (is_path || !c3_looks_like_token (value)) && strstr (value, "://") == NULL
         && strpbrk (value, "\r\n=#;") == NULL;
}

static gboolean
is_jvm_options (const char *value)
{
  g_auto (GStrv) options = g_strsplit (value, " ", -1);
  for (char **option = options; *option != NULL; option++)
    if (**option != '\0' && !g_str_has_prefix (*option, "-X")
        && !g_str_has_prefix (*option, "-Dfile.encoding="))
      return FALSE;
  return strpbrk (value, "\t\r\n") == NULL;
}

gboolean
c3_setting_is_plain (const char *key, const char *value, gboolean is_of_tool)
{
  const struct
  {
    const char *keys;
    gboolean (*fits) (const char *value);
  } shapes[] = {
    { c3_list_port_settings, is_port },
    { c3_list_number_settings, is_number },
    { c3_list_word_settings, is_word },
    { c3_list_phrase_settings, is_phrase },
    { c3_list_host_settings, is_local_hosts },
    { c3_list_time_settings, is_time },
    { is_of_tool ? c3_list_tool_name_settings : "", is_name },
    { is_of_tool ? c3_list_tool_jvm_settings : "", is_jvm_options },
  };
  if (c3_list_has (c3_list_booleans, value))
    return TRUE;
  if (strlen (key) > MAX_KEY_LENGTH || strlen (value) > MAX_LINE_LENGTH
      || c3_vendor_prefix_length (value) > 0)
    return FALSE;
  g_autofree char *words = spell_in_words (key);
  for (gsize i = 0; i < G_N_ELEMENTS (shapes); i++)
    if (lists_key (shapes[i].keys, words) && shapes[i].fits (value))
      return TRUE;
  return FALSE;
}

gboolean
c3_setting_is_tool_url (const char *key)
{
  g_autofree char *words = spell_in_words (key);
  return strlen (words) <= MAX_KEY_LENGTH && lists_key (c3_list_tool_url_settings, words);
}

gboolean
c3_login_is_secret (const char *login, const char *password)
{
  return password == NULL || *password == '\0' || c3_list_has (c3_list_password_placeholders, password)
         || strcmp (login, password) == 0 || c3_looks_like_token (login);
}
