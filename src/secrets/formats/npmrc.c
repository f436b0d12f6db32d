/* The settings of npm and pnpm. */
#include "base/json-scan.h"
#include "base/json-writer.h"
#include "secrets/formats/formats.h"
#include "secrets/formats/lines.h"
#include "secrets/lists.h"
#include "secrets/words.h"

#include <string.h>

#define KEY_CHARACTERS C3_ALPHANUMERICS "_-./:@${}[]~%+*"

static char *
decode (const char *text)
{
  const gsize length = strlen (text);
  if (length > 1 && *text == '\'' && text[length - 1] == '\'')
    return g_strndup (text + 1, length - 2);
  if (length > 1 && *text == '"' && text[length - 1] == '"')
    {
      g_autoptr (GString) json = g_string_new (text);
      return c3_json_scan (json, C3_JSON_STRICT, NULL) ? c3_json_decode_string (json->str) : g_strdup (text);
    }
  GString *value = g_string_new (NULL);
  for (const char *at = text; *at != '\0' && *at != ';' && *at != '#'; at++)
    g_string_append_c (value, *at == '\\' && at[1] != '\0' && strchr ("\\;#", at[1]) != NULL ? *++at : *at);
  return g_strchomp (g_string_free (value, FALSE));
}

static char *
replace_references (const char *value, const char *replacement)
{
  GString *out = g_string_new (NULL);
  for (const char *at = value; *at != '\0'; at++)
    {
      const char *end = at[0] == '$' && at[1] == '{' ? at + 2 + strspn (at + 2, C3_ALPHANUMERICS "_?") : NULL;
      if (end != NULL && *end == '}')
        {
          g_string_append (out, replacement);
          at = end;
        }
      else
        g_string_append_c (out, *at);
    }
  return g_string_free (out, FALSE);
}

/* npm fills in ${NAME} from its environment, so only the text around it can be a secret of the file. */
static gboolean
keeps_references (C3Masker *masker, const char *key, const char *setting, const char *value)
{
  g_autofree char *rest = replace_references (value, "");
  if (*rest == '\0' || strcmp (rest, value) == 0)
    return *rest == '\0';
  /* A stand-in passes wherever a secret could stand, and a digit passes as a host or port. */
  g_autofree char *stand_in = c3_stand_in_new (NULL, "", "");
  g_autofree char *probe = replace_references (value, strstr (rest, "://:@") != NULL ? stand_in : "0");
  const guint n_secrets = masker->document->secrets->len;
  g_autofree char *shown = c3_masker_show (masker, key, setting, probe);
  g_array_set_size (masker->document->secrets, n_secrets);
  return strcmp (shown, probe) == 0;
}

static gboolean
is_certificate (const char *setting, const char *value)
{
  return c3_list_has (" ca ca[] cert ", setting) && g_str_has_prefix (value, "-----BEGIN CERTIFICATE-----")
         && (g_str_has_suffix (value, "CERTIFICATE-----") || g_str_has_suffix (value, "CERTIFICATE-----\n"))
         && strstr (value, "KEY-----") == NULL;
}

static void
write_pair (GString *copy, const char *name, const char *value)
{
  const gsize length = strlen (value);
  const gboolean is_bare =
      strpbrk (value, "\"'\\;#\r\n") == NULL
      && (length == 0 || (!g_ascii_isspace (*value) && !g_ascii_isspace (value[length - 1])));
  g_autofree char *written = is_bare ? g_strdup (value) : c3_json_quote (value);
  g_string_append_printf (copy, "%s=%s\n", name, written);
}

static void
read_pair (C3Masker *masker, const char *const *path, const char *name, const char *value, guint line)
{
  g_autofree char *key = g_strjoinv (".", (GStrv) path);
  const char *setting = strrchr (name, ':') != NULL ? strrchr (name, ':') + 1 : name;
  const gboolean stays = keeps_references (masker, key, setting, value) || is_certificate (setting, value);
  g_autofree char *decoded = stays ? NULL : c3_decode_base64_text (value);
  /* npm decodes _password before it joins it to the user's name, so the stand-in must come out of that. */
  const gboolean is_encoded = decoded != NULL && strcmp (setting, "_password") == 0;
  g_autofree char *shown = stays        ? g_strdup (value)
                           : is_encoded ? c3_masker_hide (masker, key, decoded)
                                        : c3_masker_show (masker, key, setting, value);
  c3_masker_add_field (masker, path, is_encoded ? decoded : value, shown, line);
  g_autofree char *encoded = is_encoded ? g_base64_encode ((const guchar *) shown, strlen (shown)) : NULL;
  write_pair (masker->copy, name, is_encoded ? encoded : shown);

  if (is_encoded && strcmp (encoded, value) != 0)
    c3_masker_hide_too (masker, key, value);
  if (strcmp (setting, "_auth") == 0)
    c3_masker_hide_basic (masker, key, value);
}

/* The path of a registry may hold an identifier but no token, and its host must not follow a password. */
static gboolean
is_key (const char *name, const char *value)
{
  const char *colon = strrchr (name, ':');
  if (*name == '\0' || !c3_consists_of (name, KEY_CHARACTERS))
    return FALSE;
  if (colon != NULL && g_str_has_prefix (name, "//"))
    return name[2 + strcspn (name + 2, "/@")] != '@' && c3_is_phrase (colon + 1, "_-")
           && !c3_has_token_beside_hex (strchrnul (name + 2, '/'));
  return !c3_looks_like_token (name) && !c3_pair_may_be_base64 (name, value) && strstr (name, "://") == NULL;
}

gboolean
c3_format_read_npmrc (C3Masker *masker, const char *text, G_GNUC_UNUSED GError **error)
{
  g_auto (GStrv) lines = c3_lines_split (text);
  g_autofree char *section = NULL;
  for (guint i = 0; lines[i] != NULL && c3_masker_spend (masker, 0); i++)
    {
      char *rest = g_strstrip (lines[i]);
      if (*rest == '#' || *rest == ';')
        continue;
      char *name = g_strchomp (strsep (&rest, "="));
      g_autofree char *value = rest != NULL ? decode (g_strchug (rest)) : NULL;
      if (value != NULL && is_key (name, value))
        read_pair (masker, (const char *[]){ section, name, NULL } + (section == NULL), name, value, i + 1);
      else if (value == NULL && (*name == '\0' || c3_list_has (c3_list_flags, name)))
        g_string_append_printf (masker->copy, "%s\n", name);
      else if (value == NULL && *name == '[' && g_str_has_suffix (name, "]"))
        {
          name[strlen (name) - 1] = '\0';
          g_free (section);
          section = c3_masker_show_name (masker, "", name + 1);
          g_string_append_printf (masker->copy, "[%s]\n", section);
        }
      else
        c3_masker_leave_out (masker, i + 1);
    }
  return TRUE;
}
