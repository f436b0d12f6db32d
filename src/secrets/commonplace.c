#include "secrets/commonplace.h"

#include "secrets/formats/settings.h"
#include "secrets/words.h"

#include <string.h>

/* Shorter ones are never looked for. */
static const char *const defaults[] = {
  "127.0.0.1",      "anonymous",     "change-me",   "change_me", "changeit",   "changeme",  "database",
  "development",    "disabled",      "example.com", "localhost", "minioadmin", "password",  "placeholder",
  "postgres",       "postgresql",    "production",  "rabbitmq",  "required",   "undefined", "username",
  "x-access-token", "x-oauth-basic", "__token__",   NULL,
};

/* The last words of keys whose values name something. */
static const char *const naming_words[] = {
  "name", "user", "login", "host", "database", "db", "schema", "driver", "type", "protocol", NULL,
};

static gboolean
is_name (const C3Secret *secret)
{
  const char *value = secret->value;
  g_autofree char *lower = g_ascii_strdown (secret->key, -1);
  gboolean names_something = secret->part == C3_PART_LOGIN;
  for (const char *const *word = naming_words; secret->part == C3_PART_VALUE && *word != NULL; word++)
    names_something |= g_str_has_suffix (lower, *word);
  /* Capitals after the first letter, and digits, are the marks of a generated one. */
  return names_something && g_ascii_isalpha (value[0])
         && value[1 + strspn (value + 1, G_CSET_a_2_z "._-")] == '\0';
}

gboolean
c3_secret_is_commonplace (const C3Secret *secret)
{
  g_autofree char *lower = g_ascii_strdown (secret->value, -1);
  return strstr (secret->value, C3_STAND_IN_MARK) != NULL || g_strv_contains (defaults, lower)
         || is_name (secret);
}

/* A date such as 20250929, which a model's or an API's version may have, counts as a word here. */
static gboolean
is_worded (const char *value)
{
  g_autofree char *text = g_strdup (value);
  for (char *at = text; (at = strstr (at, "-20")) != NULL; at++)
    if (strspn (at + 1, G_CSET_DIGITS) == strlen ("20250929"))
      at[strlen ("-2025")] = '-';
  const gboolean may_hold_login = strchr (text, ':') != NULL && strchr (text, '@') != NULL;
  return !may_hold_login && c3_is_phrase (text, " -_.,:/@'~");
}

static gboolean
names_place (const C3Secret *secret)
{
  static const char *const endings[] = { "_path", "_file", "_dir", "_domain", "_issuer", "_audience", NULL };
  g_autofree char *lower = g_ascii_strdown (secret->key, -1);
  gboolean is_place = secret->value[strspn (secret->value, ".~")] == '/';
  for (const char *const *ending = endings; *ending != NULL; ending++)
    is_place |= g_str_has_suffix (lower, *ending);
  return is_place;
}

gboolean
c3_secret_is_ordinary (const C3Secret *secret)
{
  /* A client lists the trusted projects beside its login, whatever their folders are called. */
  if (secret->value[0] == '/' && g_file_test (secret->value, G_FILE_TEST_EXISTS))
    return TRUE;
  if (!is_worded (secret->value) || g_str_has_prefix (secret->key, C3_KEYLESS_PREFIX))
    return FALSE;
  if (secret->part == C3_PART_OF_URL)
    return strstr (secret->value, "://") != NULL;
  return secret->part == C3_PART_LOGIN || !c3_key_sounds_secret (secret->key) || names_place (secret);
}
