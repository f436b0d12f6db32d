#include "secrets/formats/masker.h"

#include "secrets/formats/settings.h"
#include "secrets/formats/url.h"
#include "secrets/words.h"

#include <string.h>

gboolean
c3_masker_spend (C3Masker *self, gsize size)
{
  self->spent += size;
  return self->spent <= C3_DOCUMENT_MAX_GROWTH;
}

void
c3_masker_record (C3Masker *self, const char *key, const char *value, const char *shown)
{
  if (strcmp (value, shown) != 0 && c3_masker_spend (self, 0)
      && c3_masker_spend (self, strlen (key) + strlen (shown)))
    c3_secrets_add (self->document->secrets,
                    &(C3Secret){ (char *) self->file, (char *) key, (char *) value, (char *) shown });
}

/* Each is counted apart, so that the stand-ins of values do not depend on how many others there are. */
typedef enum
{
  USE_VALUE,
  USE_NAME,
  USE_SPELLING,
} Use;

static char *
new_stand_in (C3Masker *self, Use use, const char *key, const char *value)
{
  if (!c3_masker_spend (self, 0) || !c3_masker_spend (self, strlen (key)))
    return g_strdup ("");
  char *counter = g_strdup_printf ("%u%s", use, key);
  const guint n_before = GPOINTER_TO_UINT (g_hash_table_lookup (self->uses, counter));
  g_hash_table_insert (self->uses, counter, GUINT_TO_POINTER (n_before + 1));
  /* No key of a document holds a byte that is not UTF-8. */
  g_autofree char *place = n_before == 0 && use == USE_VALUE
                               ? g_strdup (key)
                               : g_strdup_printf ("%s\xff%u.%u", key, use, n_before);
  return c3_stand_in_new (self->file, place, value);
}

char *
c3_masker_new_stand_in (C3Masker *self, const char *key)
{
  return new_stand_in (self, USE_VALUE, key, "");
}

static char *
hide (C3Masker *self, Use use, const char *key, const char *value)
{
  if (*value == '\0' || c3_is_stand_in (value))
    return g_strdup (value);
  char *stand_in = new_stand_in (self, use, key, value);
  c3_masker_record (self, key, value, stand_in);
  return stand_in;
}

char *
c3_masker_hide (C3Masker *self, const char *key, const char *value)
{
  return hide (self, USE_VALUE, key, value);
}

void
c3_masker_hide_too (C3Masker *self, const char *key, const char *value)
{
  g_free (hide (self, USE_SPELLING, key, value));
}

void
c3_masker_hide_basic (C3Masker *self, const char *key, const char *value)
{
  g_autofree char *decoded = c3_decode_base64_text (value);
  if (decoded != NULL && strchr (decoded, ':') != NULL)
    c3_masker_hide_too (self, key, strchr (decoded, ':') + 1);
}

char *
c3_masker_show_nothing (C3Masker *self, const char *key, const char *value)
{
  char *url = c3_url_mask (self, key, value, C3_URL_SECRET);
  return url != NULL ? url : c3_masker_hide (self, key, value);
}

char *
c3_masker_show (C3Masker *self, const char *key, const char *setting, const char *value)
{
  if (c3_key_sounds_secret (setting))
    return c3_masker_show_nothing (self, key, value);
  if (g_strcmp0 (g_hash_table_lookup (self->template, key), value) == 0
      || c3_setting_is_plain (setting, value, self->is_of_tool) || c3_url_is_plain (value))
    return g_strdup (value);
  const gboolean is_server = self->is_of_tool && c3_setting_is_tool_url (setting);
  char *url = c3_url_mask (self, key, value, is_server ? C3_URL_SERVER : C3_URL_UNKNOWN);
  if (url != NULL)
    return url;
  /* Such as "proxy.example.com:8080", or the name of a registry. */
  return is_server && c3_is_phrase (value, "-_.:/") ? g_strdup (value) : c3_masker_hide (self, key, value);
}

char *
c3_masker_show_name (C3Masker *self, const char *parent, const char *name)
{
  const gboolean is_token = c3_looks_like_token (name);
  char *url = c3_url_mask (self, parent, name, is_token ? C3_URL_UNKNOWN : C3_URL_SERVER);
  if (url != NULL)
    return url;
  if (strchr (name, '.') != NULL && c3_consists_of (name, G_CSET_a_2_z G_CSET_DIGITS ".-:"))
    return g_strdup (name);
  /* A map of tokens may have them as its keys. */
  const char *dot = strrchr (parent, '.');
  const gboolean is_doubtful =
      c3_key_sounds_secret (dot != NULL ? dot : parent) && !c3_is_phrase (name, " _-.:/@|$<");
  return is_token || is_doubtful ? hide (self, USE_NAME, parent, name) : g_strdup (name);
}

void
c3_masker_add_field (C3Masker *self, const char *const *path, const char *value, const char *shown,
                     guint line)
{
  if (!c3_masker_spend (self, 0))
    return;
  const C3Field field = { g_strdupv ((GStrv) path), g_strjoinv (".", (GStrv) path), g_strdup (value),
                          g_strdup (shown), line };
  g_array_append_val (self->document->fields, field);
  c3_masker_spend (self, strlen (field.key) + sizeof (char *) * 2 * g_strv_length (field.path));
}

void
c3_masker_leave_out (C3Masker *self, guint line)
{
  GArray *lines = self->document->left_out;
  if (lines->len == 0 || g_array_index (lines, guint, lines->len - 1) != line)
    g_array_append_val (lines, line);
}
