#include "base/json-scan.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/text.h"

#include <string.h>

#define ESCAPE_LETTERS "\"\\/bfnrt"
#define ESCAPE_VALUES "\"\\/\b\f\n\r\t"
#define UNICODE_ESCAPE_LENGTH 6
#define FEW_KEYS 24

typedef struct
{
  const char *start;
  const char *end; /* A NUL stands here, so looking one byte ahead is always safe. */
  char *at;
  C3JsonSyntax syntax;
  GError **error;
  guint n_values;
} Scanner;

static gboolean
fail (const Scanner *self, const char *problem)
{
  return c3_fail (self->error, C3_ERROR_INVALID, _ ("line %u: %s"), c3_text_line_at (self->start, self->at),
                  problem);
}

static gboolean
fail_expecting (const Scanner *self, const char *problem)
{
  if (self->at >= self->end)
    return fail (self, _ ("the text is cut off before the JSON ends"));
  if (*self->at == '/' || *self->at == '#')
    return fail (self, _ ("JSON has no comments; remove this one"));
  return fail (self, problem);
}

const char *
c3_json_skip_space (const char *at)
{
  while (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t')
    at++;
  return at;
}

static gsize
comment_length (const char *at)
{
  if (at[0] == '/' && at[1] == '/')
    return strcspn (at, "\r\n");
  const char *close = at[0] == '/' && at[1] == '*' ? strstr (at + 2, "*/") : NULL;
  return close != NULL ? (gsize) (close + 2 - at) : 0;
}

static void
skip_blanks (Scanner *self)
{
  for (;;)
    {
      self->at += c3_json_skip_space (self->at) - self->at;
      const gsize length = self->syntax == C3_JSON_WITH_COMMENTS ? comment_length (self->at) : 0;
      if (length == 0)
        return;
      for (gsize i = 0; i < length; i++)
        if (self->at[i] != '\n')
          self->at[i] = ' ';
    }
}

/* The value of the \uXXXX at @at, or -1. */
static gint32
unicode_escape (const char *at)
{
  if (at[0] != '\\' || at[1] != 'u')
    return -1;
  gint32 value = 0;
  for (guint i = 2; i < UNICODE_ESCAPE_LENGTH; i++)
    {
      if (!g_ascii_isxdigit (at[i]))
        return -1;
      value = value * 16 + g_ascii_xdigit_value (at[i]);
    }
  return value;
}

static gboolean
is_surrogate (gint32 unit, gint32 first)
{
  return unit >= first && unit < first + 0x400;
}

static gboolean
scan_escape (Scanner *self)
{
  if (self->at[1] != '\0' && strchr (ESCAPE_LETTERS, self->at[1]) != NULL)
    {
      self->at += 2;
      return TRUE;
    }
  const gint32 unit = unicode_escape (self->at);
  if (unit < 0)
    return fail (self, _ ("unknown escape in a string; write a backslash as \\\\"));

  if (is_surrogate (unit, 0xd800) && is_surrogate (unicode_escape (self->at + UNICODE_ESCAPE_LENGTH), 0xdc00))
    self->at += UNICODE_ESCAPE_LENGTH;
  else if (unit == 0 || !g_unichar_validate (unit))
    for (guint i = 0; i < 4; i++)
      self->at[2 + i] = (unit == 0 ? "fdd0" : "fffd")[i];
  self->at += UNICODE_ESCAPE_LENGTH;
  return TRUE;
}

static gboolean
scan_string (Scanner *self)
{
  for (self->at++;;)
    {
      char *at = self->at;
      while ((guchar) *at >= ' ' && *at != '"' && *at != '\\')
        at++;
      self->at = at;
      if (*at == '"')
        {
          self->at++;
          return TRUE;
        }
      if (*at != '\\')
        return fail_expecting (self, _ ("a string is not closed, or holds a raw control character"));
      if (!scan_escape (self))
        return FALSE;
    }
}

static gboolean
accept (Scanner *self, char wanted)
{
  const gboolean found = *self->at == wanted;
  self->at += found;
  return found;
}

static gboolean
accept_digits (Scanner *self)
{
  const gsize count = strspn (self->at, G_CSET_DIGITS);
  self->at += count;
  return count > 0;
}

static gboolean
scan_number (Scanner *self)
{
  accept (self, '-');
  gboolean valid = accept (self, '0') || accept_digits (self);
  if (valid && accept (self, '.'))
    valid = accept_digits (self);
  if (valid && (accept (self, 'e') || accept (self, 'E')))
    {
      if (!accept (self, '+'))
        accept (self, '-');
      valid = accept_digits (self);
    }
  return valid || fail_expecting (self, _ ("a number is malformed"));
}

/* An object's keys so far. Most objects have a few plain ones, which are compared where they stand. */
typedef struct
{
  const char *few[FEW_KEYS]; /* Each at its opening quote. */
  guint n_few;
  GHashTable *decoded; /* All of them, once there are more or one has an escape. */
} Keys;

static void
clear_keys (Keys *self)
{
  g_clear_pointer (&self->decoded, g_hash_table_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Keys, clear_keys)

/* @length counts both quotes. Returns whether the key is new. */
static gboolean
add_key (Keys *self, const char *key, gsize length)
{
  if (self->decoded == NULL && self->n_few < FEW_KEYS && memchr (key, '\\', length) == NULL)
    {
      for (guint i = 0; i < self->n_few; i++)
        if (self->few[i][1] == key[1] && strncmp (self->few[i], key, length) == 0)
          return FALSE;
      self->few[self->n_few++] = key;
      return TRUE;
    }
  if (self->decoded == NULL)
    self->decoded = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  while (self->n_few > 0)
    g_hash_table_add (self->decoded, c3_json_decode_string (self->few[--self->n_few]));
  return g_hash_table_add (self->decoded, c3_json_decode_string (key));
}

static gboolean
scan_key (Scanner *self, Keys *seen)
{
  const char *start = self->at;
  if (*start != '"')
    return fail_expecting (self, _ ("expected a key in double quotes"));
  if (!scan_string (self))
    return FALSE;

  if (!add_key (seen, start, self->at - start))
    {
      g_autofree char *key = c3_json_decode_string (start);
      g_autofree char *problem = g_strdup_printf (_ ("duplicate key \"%.80s\"; keep only one"), key);
      return fail (self, problem);
    }
  skip_blanks (self);
  return accept (self, ':') || fail_expecting (self, _ ("expected ':' after the key"));
}

static gboolean scan_value (Scanner *self, guint depth);

static gboolean
scan_container (Scanner *self, guint depth)
{
  if (depth > C3_JSON_MAX_DEPTH)
    return fail (self, _ ("the values are nested deeper than the limit of 128 levels"));

  const gboolean is_object = *self->at++ == '{';
  const char closer = is_object ? '}' : ']';
  g_auto (Keys) keys = { 0 };
  skip_blanks (self);
  while (!accept (self, closer))
    {
      if ((is_object && !scan_key (self, &keys)) || !scan_value (self, depth))
        return FALSE;
      if (*self->at == closer)
        continue;

      char *comma = self->at;
      if (!accept (self, ','))
        return fail_expecting (self, is_object ? _ ("expected ',' or '}'") : _ ("expected ',' or ']'"));
      skip_blanks (self);
      if (*self->at == closer)
        {
          self->at = comma;
          return fail (self, _ ("a comma follows the last item; remove it"));
        }
    }
  return TRUE;
}

static gboolean
scan_word (Scanner *self)
{
  static const char *const words[] = { "true", "false", "null" };
  for (gsize i = 0; i < G_N_ELEMENTS (words); i++)
    if (strncmp (self->at, words[i], strlen (words[i])) == 0)
      {
        self->at += strlen (words[i]);
        return TRUE;
      }
  return fail_expecting (self, _ ("expected a value; text goes in double quotes"));
}

static gboolean
scan_value (Scanner *self, guint depth)
{
  if (self->syntax == C3_JSON_MESSAGE && ++self->n_values > C3_JSON_MAX_VALUES)
    return c3_fail (self->error, C3_ERROR_LIMIT,
                    _ ("the text holds more than the limit of 250,000 JSON values"));
  skip_blanks (self);
  const char first = *self->at;
  const gboolean valid = first == '{' || first == '['              ? scan_container (self, depth + 1)
                         : first == '"'                            ? scan_string (self)
                         : first == '-' || g_ascii_isdigit (first) ? scan_number (self)
                                                                   : scan_word (self);
  if (valid)
    skip_blanks (self);
  return valid;
}

gboolean
c3_json_scan (GString *text, C3JsonSyntax syntax, GError **error)
{
  Scanner self = { text->str, text->str + text->len, text->str, syntax, error };
  if (c3_has_utf16_bom (text->str))
    return fail (&self, _ ("the text is UTF-16; save it as UTF-8"));

  const char *invalid = NULL;
  if (!g_utf8_validate_len (text->str, text->len, &invalid))
    {
      self.at += invalid - self.start;
      return fail (&self, *invalid == '\0' ? _ ("the text holds a NUL byte; save it as UTF-8")
                                           : _ ("the text is not UTF-8; save it as UTF-8"));
    }
  memset (text->str, ' ', c3_bom_length (text->str));

  skip_blanks (&self);
  if (self.at == self.end)
    return fail (&self, _ ("the text is empty; the shortest JSON object is {}"));
  if (!scan_value (&self, 0))
    return FALSE;
  return self.at == self.end || fail_expecting (&self, _ ("more text follows the end of the JSON"));
}

const char *
c3_json_skip_value (const char *at)
{
  if (strchr ("{[\"", *at) == NULL)
    return at + strcspn (at, ",]} \t\r\n");

  int depth = 0;
  do
    {
      if (*at == '"')
        for (at++; *(at += strcspn (at, "\"\\")) != '"';)
          at += 2;
      else
        depth += (*at == '{' || *at == '[') - (*at == '}' || *at == ']');
      at++;
    }
  while (depth > 0);
  return at;
}

gboolean
c3_json_next_item (const char *container, C3JsonItem *item)
{
  const char *at = c3_json_skip_space (item->end != NULL ? item->end : container + 1);
  if (*at == '}' || *at == ']')
    return FALSE;

  item->start = item->value = c3_json_skip_space (at + (*at == ','));
  if (*container == '{')
    item->value = c3_json_skip_space (c3_json_skip_space (c3_json_skip_value (item->start)) + 1);
  item->end = c3_json_skip_value (item->value);
  return TRUE;
}

char *
c3_json_decode_string (const char *opening_quote)
{
  const char *at = opening_quote + 1;
  const gsize plain = strcspn (at, "\"\\");
  if (at[plain] == '"')
    return g_strndup (at, plain);

  GString *text = g_string_new (NULL);
  while (*at != '"')
    {
      gint32 unit = unicode_escape (at);
      if (unit >= 0)
        {
          at += UNICODE_ESCAPE_LENGTH;
          if (is_surrogate (unit, 0xd800))
            {
              unit = 0x10000 + (unit - 0xd800) * 0x400 + (unicode_escape (at) - 0xdc00);
              at += UNICODE_ESCAPE_LENGTH;
            }
          g_string_append_unichar (text, unit);
        }
      else if (*at == '\\')
        {
          static const char letters[] = ESCAPE_LETTERS;
          g_string_append_c (text, ESCAPE_VALUES[strchr (letters, at[1]) - letters]);
          at += 2;
        }
      else
        {
          const gsize run = strcspn (at, "\"\\");
          g_string_append_len (text, at, (gssize) run);
          at += run;
        }
    }
  return g_string_free (text, FALSE);
}
