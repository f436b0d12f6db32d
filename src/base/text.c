#include "base/text.h"

#include <string.h>

#define LONGEST_COMPARED 63

gboolean
c3_char_is_unsafe (gunichar c)
{
  if (c < 0x80)
    return c < 0x20 || c == 0x7f;
  if (c == 0x200c || c == 0x200d) /* Joiners belong to ordinary words and emoji. */
    return FALSE;
  const GUnicodeType type = g_unichar_type (c);
  return type == G_UNICODE_CONTROL || type == G_UNICODE_FORMAT || type == G_UNICODE_LINE_SEPARATOR
         || type == G_UNICODE_PARAGRAPH_SEPARATOR;
}

static void
append_escape (GString *out, gunichar c)
{
  if (c == '\n' || c == '\r' || c == '\t')
    g_string_append (out, c == '\n' ? "\\n" : c == '\r' ? "\\r" : "\\t");
  else if (c < 0x80)
    g_string_append_printf (out, "\\x%02x", c);
  else
    g_string_append_printf (out, "\\u%04x", c);
}

void
c3_text_append_safe (GString *out, const char *text)
{
  for (;;)
    {
      const char *run = text;
      while (*text >= ' ' && *text <= '~')
        text++;
      g_string_append_len (out, run, text - run);
      if (*text == '\0')
        return;

      const gunichar c = g_utf8_get_char_validated (text, -1);
      if (!g_unichar_validate (c))
        {
          g_string_append_printf (out, "\\x%02x", (guchar) *text++);
          continue;
        }
      if (c3_char_is_unsafe (c))
        append_escape (out, c);
      else
        g_string_append_unichar (out, c);
      text = g_utf8_next_char (text);
    }
}

char *
c3_text_safe (const char *text)
{
  GString *out = g_string_new (NULL);
  c3_text_append_safe (out, text);
  return g_string_free (out, FALSE);
}

guint
c3_text_width (const char *text)
{
  guint width = 0;
  for (; *text != '\0'; text = g_utf8_next_char (text))
    {
      const gunichar c = g_utf8_get_char (text);
      width += c < 0x80 ? 1 : g_unichar_iszerowidth (c) ? 0 : g_unichar_iswide (c) ? 2 : 1;
    }
  return width;
}

char *
c3_text_shell_word (const char *text)
{
  const gsize plain = strspn (text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+.,/:@%");
  return plain > 0 && text[plain] == '\0' ? g_strdup (text) : g_shell_quote (text);
}

static gboolean
same_letter (char a, char b)
{
  return g_ascii_tolower (a) == g_ascii_tolower (b);
}

guint
c3_text_distance (const char *a, const char *b)
{
  const gsize a_length = strlen (a);
  const gsize b_length = strlen (b);
  if (a_length > LONGEST_COMPARED || b_length > LONGEST_COMPARED)
    return g_ascii_strcasecmp (a, b) == 0 ? 0 : G_MAXUINT;

  guint8 cost[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1] = { { 0 } };
  for (gsize i = 0; i <= a_length; i++)
    for (gsize j = 0; j <= b_length; j++)
      {
        int best = (int) (i + j);
        if (i > 0 && j > 0)
          best = MIN (MIN (cost[i - 1][j], cost[i][j - 1]) + 1,
                      cost[i - 1][j - 1] + !same_letter (a[i - 1], b[j - 1]));
        if (i > 1 && j > 1 && same_letter (a[i - 1], b[j - 2]) && same_letter (a[i - 2], b[j - 1]))
          best = MIN (best, cost[i - 2][j - 2] + 1);
        cost[i][j] = (guint8) best;
      }
  return cost[a_length][b_length];
}

const char *
c3_text_closest (const char *typed, const char *const *choices)
{
  const char *closest = NULL;
  guint nearest = strlen (typed) <= 3 ? 2 : 3;
  for (; *choices != NULL; choices++)
    {
      const gboolean shortened = strlen (typed) >= 3 && g_str_has_prefix (*choices, typed);
      const guint distance = shortened ? 1 : c3_text_distance (typed, *choices);
      if (distance < nearest)
        {
          nearest = distance;
          closest = *choices;
        }
    }
  return closest;
}

int
c3_text_index (const char *word, const char *const *words, gsize n_words)
{
  for (gsize i = 0; i < n_words; i++)
    if (words[i] != NULL && g_strcmp0 (word, words[i]) == 0)
      return (int) i;
  return -1;
}

static int
compare_texts (gconstpointer a, gconstpointer b)
{
  return strcmp (*(const char *const *) a, *(const char *const *) b);
}

void
c3_texts_sort (GPtrArray *texts)
{
  g_ptr_array_sort (texts, compare_texts);
}

gboolean
c3_is_one_of (const char *word, const char *words)
{
  const gsize length = strlen (word);
  if (length == 0 || strchr (word, ' ') != NULL)
    return FALSE;
  for (const char *at = words; (at = strstr (at, word)) != NULL; at++)
    if ((at == words || at[-1] == ' ') && (at[length] == ' ' || at[length] == '\0'))
      return TRUE;
  return FALSE;
}

gboolean
c3_texts_contain (const GPtrArray *texts, const char *text)
{
  return texts != NULL && g_ptr_array_find_with_equal_func ((GPtrArray *) texts, text, g_str_equal, NULL);
}

GStrv
c3_strv_append (const char *const *words, const char *last)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_strv_builder_addv (builder, (const char **) words);
  g_strv_builder_add (builder, last);
  return g_strv_builder_end (builder);
}

gsize
c3_bom_length (const char *text)
{
  return strncmp (text, C3_BOM, strlen (C3_BOM)) == 0 ? strlen (C3_BOM) : 0;
}

gboolean
c3_has_utf16_bom (const char *text)
{
  return g_str_has_prefix (text, "\xff\xfe") || g_str_has_prefix (text, "\xfe\xff");
}

guint
c3_text_line_at (const char *text, const char *at)
{
  guint line = 1;
  for (; text < at; text++)
    line += *text == '\n';
  return line;
}
