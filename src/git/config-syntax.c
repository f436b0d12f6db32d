/* It must take just what git takes, as a key that only git sees would pass unchecked. */
#include "git/config-syntax.h"

#include "base/file.h"
#include "base/text.h"

#include <string.h>

/* Each key repeats its section, so a short text could spell out gigabytes of them. */
#define MAX_KEY_BYTES (16 * C3_MIB)

/* NUL at the end. */
static char
next (const char **at)
{
  if ((*at)[0] == '\r' && (*at)[1] == '\n')
    ++*at;
  return (char) (**at != '\0' ? *(*at)++ : '\0');
}

static gboolean
ends_line (char c)
{
  return c == '\n' || c == '\0';
}

static gboolean
is_blank (char c)
{
  return c == ' ' || c == '\t' || c == '\r';
}

static gboolean
is_name_char (char c)
{
  return g_ascii_isalnum (c) || c == '-';
}

static gboolean
read_section (const char **at, GString *key)
{
  char c = next (at);
  for (; is_name_char (c) || c == '.'; c = next (at))
    g_string_append_c (key, g_ascii_tolower (c));
  if (!is_blank (c))
    return c == ']' && key->len > 0;

  while (is_blank (c))
    c = next (at);
  if (c != '"')
    return FALSE;
  g_string_append_c (key, '.');
  while ((c = next (at)) != '"')
    {
      if (c == '\\')
        c = next (at);
      if (ends_line (c))
        return FALSE;
      g_string_append_c (key, c);
    }
  return next (at) == ']';
}

static gboolean
read_escape (const char **at, GString *value)
{
  static const char letters[] = "ntb\\\"";
  const char c = next (at);
  const char *letter = strchr (letters, c);
  if (ends_line (c) || letter == NULL)
    return ends_line (c);
  g_string_append_c (value, "\n\t\b\\\""[letter - letters]);
  return TRUE;
}

static gboolean
read_value (const char **at, GString *value)
{
  gboolean in_quotes = FALSE;
  gsize kept = 0; /* Blanks count only if more follows. */
  for (char c; !ends_line (c = next (at));)
    if (!in_quotes && (c == '#' || c == ';'))
      *at += strcspn (*at, "\n");
    else if (in_quotes || !is_blank (c))
      {
        if (c == '"')
          in_quotes = !in_quotes;
        else if (c != '\\')
          g_string_append_c (value, c);
        else if (!read_escape (at, value))
          return FALSE;
        kept = value->len;
      }
    else if (value->len > 0)
      g_string_append_c (value, c);
  g_string_truncate (value, kept);
  return !in_quotes;
}

gboolean
c3_git_config_parse (const GString *text, C3GitSettingFunc found, gpointer data)
{
  /* Git would cut a key short at a NUL, into another key. */
  if (strlen (text->str) != text->len)
    return FALSE;
  g_autoptr (GString) key = g_string_new (NULL);
  g_autoptr (GString) value = g_string_new (NULL);
  gsize section_length = 0;
  gsize key_bytes = 0;
  const char *at = text->str + c3_bom_length (text->str);
  for (char c; (c = next (&at)) != '\0';)
    if (c == '#' || c == ';')
      at += strcspn (at, "\n");
    else if (c == '[' && read_section (&at, g_string_truncate (key, 0)))
      section_length = g_string_append_c (key, '.')->len;
    else if (g_ascii_isalpha (c))
      {
        for (g_string_truncate (key, section_length); is_name_char (c); c = next (&at))
          g_string_append_c (key, g_ascii_tolower (c));
        while (c == ' ' || c == '\t')
          c = next (&at);
        if (!(c == '=' ? read_value (&at, g_string_truncate (value, 0)) : ends_line (c))
            || (key_bytes += key->len) > MAX_KEY_BYTES
            || !found (key->str, c == '=' ? value->str : NULL, data))
          return FALSE;
      }
    else if (c != '\n' && !is_blank (c))
      return FALSE;
  return TRUE;
}
