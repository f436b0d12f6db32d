#include "secrets/matching/spellings.h"

#include "base/file.h"

#include <string.h>

/* The encodings of a value take over 200 bytes of memory for each of its bytes. */
#define MAX_ENCODED_LENGTH (64 * C3_KIB)
#define MIN_LINE_LENGTH 12
/* xxd and Ruby wrap at 60 columns, PEM at 64, and base64 at 76. */
#define MIN_WRAPPED_LENGTH 60

static const char base64_digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/-_";

static void
add (C3Matcher *matcher, const char *bytes, gsize length, guint id)
{
  c3_matcher_add (matcher, &(C3Pattern){ bytes, MIN (length, C3_PATTERN_MAX_LENGTH), id });
}

static void
add_lines (C3Matcher *matcher, const char *value, guint id)
{
  g_auto (GStrv) lines = g_strsplit (value, "\n", -1);
  g_autofree char *on_terminal = g_strjoinv ("\r\n", lines);
  add (matcher, on_terminal, strlen (on_terminal), id);
  /* The first and last lines of a PEM block are the same for all keys. */
  for (char **line = lines; *line != NULL; line++)
    if (strlen (g_strstrip (*line)) >= MIN_LINE_LENGTH && !g_str_has_prefix (*line, "-----"))
      add (matcher, *line, strlen (*line), id);
}

/* Lists the digits of both alphabets that agree with @digit in the bits of @mask. */
static const char *
list_alike (char list[static sizeof base64_digits], char digit, guint mask)
{
  const guint bits = (guint) (strchr (base64_digits, digit) - base64_digits);
  char *end = list;
  for (guint i = 0; i < sizeof base64_digits - 1; i++)
    if ((((i < 64 ? i : i - 2) ^ bits) & mask) == 0)
      *end++ = base64_digits[i];
  *end = '\0';
  return list;
}

/* With @offset bytes before it. A digit at either edge may mix bits of the value with its neighbour's. */
static void
add_base64 (C3Matcher *matcher, const char *value, gsize length, guint offset, guint id)
{
  g_autofree guchar *shifted = g_malloc0 (offset + length);
  memcpy (shifted + offset, value, length);
  g_autofree char *digits = g_base64_encode (shifted, offset + length);
  const gsize first = (8 * offset + 5) / 6;
  const gsize end = 8 * (offset + length) / 6;
  const guint head_bits = (guint) (6 * first) - 8 * offset;
  const guint tail_bits = (guint) (8 * (offset + length) % 6);

  char heads[sizeof base64_digits];
  char tails[sizeof base64_digits];
  const C3Pattern pattern = {
    .bytes = digits + first,
    .length = end - first,
    .id = id,
    .heads = head_bits > 0 ? list_alike (heads, digits[first - 1], (1U << head_bits) - 1) : NULL,
    .tails = tail_bits > 0 ? list_alike (tails, digits[end], 63U << (6 - tail_bits)) : NULL,
  };
  c3_matcher_add (matcher, &pattern);
  if (strpbrk (digits, "+/") == NULL)
    return;
  g_strdelimit (g_strdelimit (digits, "+", '-'), "/", '_');
  c3_matcher_add (matcher, &pattern);
}

static void
add_hex (C3Matcher *matcher, const char *value, gsize length, const char *alphabet, guint id)
{
  g_autofree char *digits = g_malloc (2 * length);
  for (gsize i = 0; i < length; i++)
    {
      digits[2 * i] = alphabet[(guint8) value[i] / 16];
      digits[2 * i + 1] = alphabet[(guint8) value[i] % 16];
    }
  add (matcher, digits, 2 * length, id);
}

void
c3_spellings_add (C3Matcher *matcher, const char *value, guint id)
{
  add (matcher, value, strlen (value), id);
  if (strchr (value, '\n') != NULL)
    add_lines (matcher, value, id);
  const gsize length = strnlen (value, MAX_ENCODED_LENGTH);
  for (guint offset = 0; offset < 3; offset++)
    add_base64 (matcher, value, length, offset, id);
  add_hex (matcher, value, length, "0123456789abcdef", id);
  add_hex (matcher, value, length, "0123456789ABCDEF", id);
}

/* Compares the text with @shape, in which "#" is a hex digit, and gives the escape's length. */
static guint
read_number (const GString *text, gsize at, const char *shape, guint32 *number)
{
  *number = 0;
  for (guint i = 0; shape[i] != '\0' && at + i < text->len; i++)
    {
      const char c = text->str[at + i];
      if (shape[i] == '#' ? !g_ascii_isxdigit (c) : c != shape[i])
        return 0;
      if (shape[i] == '#')
        *number = *number * 16 + g_ascii_xdigit_value (c);
    }
  return (guint) strlen (shape);
}

static C3Escape
read_byte (const GString *text, gsize at, const char *shape)
{
  guint32 byte;
  const guint length = read_number (text, at, shape, &byte);
  return (C3Escape){ length, 1, { (char) byte } };
}

static C3Escape
read_unicode (const GString *text, gsize at)
{
  guint32 code;
  C3Escape escape = { read_number (text, at, "\\u####", &code) };
  if (escape.length > 0 && code >> 10 == 0xd800 >> 10)
    {
      escape.length = read_number (text, at, "\\u####\\u####", &code);
      if (at + escape.length <= text->len && (code & 0xfc00) != 0xdc00)
        return (C3Escape){ 0 };
      code = 0x10000 + ((code >> 16 & 0x3ff) << 10) + (code & 0x3ff);
    }
  escape.n_decoded = g_unichar_to_utf8 (code, escape.decoded);
  return escape;
}

static C3Escape
read_backslash (const GString *text, gsize at)
{
  static const char controls[256] = { ['b'] = '\b', ['f'] = '\f', ['n'] = '\n', ['r'] = '\r', ['t'] = '\t' };
  const char c = text->str[at + 1];
  if (at + 1 == text->len || c == ' ' || g_ascii_ispunct (c))
    return (C3Escape){ 2, 1, { c } };
  if (controls[(guint8) c] != '\0')
    return (C3Escape){ 2, 1, { controls[(guint8) c] } };
  return c == 'x' ? read_byte (text, at, "\\x##") : read_unicode (text, at);
}

static C3Escape
read_url (const GString *text, gsize at)
{
  return text->str[at] == '+' ? (C3Escape){ 1, 1, " " } : read_byte (text, at, "%##");
}

/* It runs for every line, so it takes several digits between two branches. */
static gboolean
ends_full_line (const GString *text, gsize at)
{
  static const guint8 is_digit[256] = {
    ['0' ... '9'] = 1, ['A' ... 'Z'] = 1, ['a' ... 'z'] = 1, ['+'] = 1, ['/'] = 1, ['-'] = 1, ['_'] = 1,
  };
  if (at < MIN_WRAPPED_LENGTH)
    return FALSE;
  const guint8 *line = (const guint8 *) text->str + at - MIN_WRAPPED_LENGTH;
  guint8 all = 1;
  for (guint i = 0; all && i < MIN_WRAPPED_LENGTH; i += 12)
#pragma GCC unroll 12
    for (guint j = 0; j < 12; j++)
      all &= is_digit[line[i + j]];
  return all;
}

/* Only a full line goes on in the next, so the end of any other need not be held back. */
static C3Escape
read_line_break (const GString *text, gsize at)
{
  if (!ends_full_line (text, at))
    return (C3Escape){ 0 };
  guint32 unused;
  return (C3Escape){ text->str[at] == '\n' ? 1 : read_number (text, at, "\r\n", &unused) };
}

const C3Escaping c3_backslash_escaping = { "\\", read_backslash };
const C3Escaping c3_url_escaping = { "%", read_url };
const C3Escaping c3_form_escaping = { "%+", read_url };
const C3Escaping c3_line_wrapping = { "\r\n", read_line_break };
