#include "base/fold.h"

#include <string.h>

static void
fold_unicode (GString *out, const char *text, gsize length)
{
  for (const char *end = text + length; text < end;)
    {
      const char *valid_end = NULL;
      g_utf8_validate_len (text, end - text, &valid_end);
      g_autofree char *decomposed = g_utf8_normalize (text, valid_end - text, G_NORMALIZE_NFD);
      g_autofree char *folded = g_utf8_casefold (decomposed, -1);
      /* Composed again, so that "?" matches one accented letter. */
      g_autofree char *composed = g_utf8_normalize (folded, -1, G_NORMALIZE_NFC);
      g_string_append (out, composed);
      text = valid_end;
      if (text < end)
        g_string_append_c (out, *text++);
    }
}

/* Returns whether that was all there is to do. */
static gboolean
fold_ascii (char *folded, const char *text, gsize length)
{
  guchar all_bits = 0;
  for (gsize i = 0; i < length; i++)
    {
      const guchar c = text[i];
      all_bits |= c;
      folded[i] = (char) (c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c);
    }
  return all_bits < 0x80;
}

void
c3_fold_append (GString *out, const char *text, gsize length)
{
  const gsize start = out->len;
  if (!fold_ascii (g_string_set_size (out, start + length)->str + start, text, length))
    fold_unicode (g_string_truncate (out, start), text, length);
}

char *
c3_fold (const char *text)
{
  const gsize length = strlen (text);
  char *folded = g_malloc (length + 1);
  if (fold_ascii (folded, text, length + 1))
    return folded;
  g_free (folded);
  GString *out = g_string_new (NULL);
  fold_unicode (out, text, length);
  return g_string_free (out, FALSE);
}
