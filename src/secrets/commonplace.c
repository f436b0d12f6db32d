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

gboolean
c3_secret_is_ordinary (const C3Secret *secret)
{
  return secret->part == C3_PART_VALUE && !g_str_has_prefix (secret->key, C3_KEYLESS_PREFIX)
         && c3_is_phrase (secret->value, " -_.,:/@'") && !c3_key_sounds_secret (secret->key);
}
