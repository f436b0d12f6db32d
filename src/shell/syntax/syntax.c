#include "shell/syntax/syntax.h"

#include <string.h>

gsize
c3_name_length (const char *text)
{
  gsize length = 0;
  while (text[length] == '_' || g_ascii_isalpha (text[length])
         || (length > 0 && g_ascii_isdigit (text[length])))
    length++;
  return length;
}

const char *
c3_word_get_plain (const C3Word *word)
{
  const C3Part *part = word->parts;
  return part != NULL && part->next == NULL && part->kind == C3_PART_TEXT && !part->is_quoted ? part->text
                                                                                              : NULL;
}

gboolean
c3_word_is_assignment (const C3Word *word)
{
  const C3Part *part = word->parts;
  if (part == NULL || part->kind != C3_PART_TEXT || part->is_quoted || c3_name_length (part->text) == 0)
    return FALSE;
  const char *rest = part->text + c3_name_length (part->text);
  if (*rest != '[')
    return rest[*rest == '+'] == '=';
  for (; part != NULL; part = part->next)
    if (part->kind == C3_PART_TEXT && !part->is_quoted
        && (strstr (part->text, "]=") != NULL || strstr (part->text, "]+=") != NULL))
      return TRUE;
  return FALSE;
}

static const char *
read_number (const char *at, int base, guint max_digits, gunichar *value)
{
  *value = 0;
  for (int digit; max_digits-- > 0 && (digit = g_ascii_xdigit_value (*at)) >= 0 && digit < base; at++)
    *value = *value * base + digit;
  return at;
}

const char *
c3_append_escape (GString *out, const char *at)
{
  static const char letters[] = "abefnrtv\\'\"";
  static const char meanings[] = "\a\b\033\f\n\r\t\v\\'\"";
  const char *letter = *at != '\0' ? strchr (letters, *at) : NULL;
  gunichar value = 0;
  if (letter != NULL)
    {
      g_string_append_c (out, meanings[letter - letters]);
      return at + 1;
    }
  if ((*at == 'u' || *at == 'U') && g_ascii_isxdigit (at[1]))
    {
      at = read_number (at + 1, 16, *at == 'u' ? 4 : 8, &value);
      g_string_append_unichar (out, value != 0 ? value : '\n');
      return at;
    }

  if (*at == 'x' && g_ascii_isxdigit (at[1]))
    at = read_number (at + 1, 16, 2, &value);
  else if (*at >= '0' && *at <= '7')
    at = read_number (at, 8, 3, &value);
  else
    value = '\\';
  /* A NUL serves to separate names, which a line end does as well. */
  g_string_append_c (out, (char) value != '\0' ? (char) value : '\n');
  return at;
}
