#include "secrets/secret.h"

#include "secrets/words.h"

#include <string.h>

#define N_DIGITS (C3_STAND_IN_LENGTH - (int) strlen (C3_STAND_IN_MARK))

static void
clear_secret (C3Secret *self)
{
  g_free (self->file);
  g_free (self->key);
  g_free (self->value);
  g_free (self->stand_in);
}

GArray *
c3_secrets_new (void)
{
  GArray *secrets = g_array_new (FALSE, FALSE, sizeof (C3Secret));
  g_array_set_clear_func (secrets, (GDestroyNotify) clear_secret);
  return secrets;
}

void
c3_secrets_add (GArray *secrets, const C3Secret *secret)
{
  const C3Secret copy = { g_strdup (secret->file), g_strdup (secret->key), g_strdup (secret->value),
                          g_strdup (secret->stand_in), secret->part };
  g_array_append_val (secrets, copy);
}

gboolean
c3_secrets_have_value (const GArray *secrets, const char *value)
{
  for (guint i = 0; i < secrets->len; i++)
    if (strcmp (g_array_index (secrets, C3Secret, i).value, value) == 0)
      return TRUE;
  return FALSE;
}

char *
c3_stand_in_new (const char *file, const char *key, const char *value)
{
  g_autoptr (GChecksum) digest = g_checksum_new (G_CHECKSUM_SHA256);
  const char *place = file != NULL ? file : "";
  g_checksum_update (digest, (const guchar *) place, (gssize) strlen (place) + 1);
  g_checksum_update (digest, (const guchar *) key, -1);
  return g_strdup_printf ("%.*s" C3_STAND_IN_MARK "%.*s", (int) c3_vendor_prefix_length (value), value,
                          N_DIGITS, g_checksum_get_string (digest));
}

gboolean
c3_is_stand_in (const char *text)
{
  const char *mark = text + c3_vendor_prefix_length (text);
  if (!g_str_has_prefix (mark, C3_STAND_IN_MARK))
    return FALSE;
  const char *digits = mark + strlen (C3_STAND_IN_MARK);
  return strlen (mark) == C3_STAND_IN_LENGTH && c3_consists_of (digits, G_CSET_DIGITS "abcdef");
}
