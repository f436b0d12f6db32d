#include "base/json-writer.h"

#include "base/text.h"

#include <string.h>

static void
append_escape (GString *out, gunichar c)
{
  if (c == '"' || c == '\\' || c == '\n')
    g_string_append (out, c == '"' ? "\\\"" : c == '\\' ? "\\\\" : "\\n");
  else if (c < 0x10000)
    g_string_append_printf (out, "\\u%04x", c);
  else
    g_string_append_printf (out, "\\u%04x\\u%04x", 0xd800 + ((c - 0x10000) >> 10), 0xdc00 + (c & 0x3ff));
}

static void
append_quoted (GString *out, const char *text)
{
  g_string_append_c (out, '"');
  for (;;)
    {
      const char *run = text;
      while (*text >= ' ' && *text <= '~' && *text != '"' && *text != '\\')
        text++;
      g_string_append_len (out, run, text - run);
      if (*text == '\0')
        break;

      const gunichar c = g_utf8_get_char_validated (text, -1);
      if (!g_unichar_validate (c))
        {
          g_string_append_printf (out, "\\\\x%02x", (guchar) *text++);
          continue;
        }
      if (c < 0x80 || c3_char_is_unsafe (c))
        append_escape (out, c);
      else
        g_string_append_unichar (out, c);
      text = g_utf8_next_char (text);
    }
  g_string_append_c (out, '"');
}

static void
begin_item (GString *out, const char *key)
{
  if (out->len > 0 && strchr ("{[\n", out->str[out->len - 1]) == NULL)
    g_string_append_c (out, ',');
  if (key != NULL)
    {
      append_quoted (out, key);
      g_string_append_c (out, ':');
    }
}

void
c3_json_add_raw (GString *out, const char *key, const char *json)
{
  begin_item (out, key);
  g_string_append (out, json);
}

void
c3_json_begin_object (GString *out, const char *key)
{
  c3_json_add_raw (out, key, "{");
}

void
c3_json_end_object (GString *out)
{
  g_string_append_c (out, '}');
}

void
c3_json_begin_array (GString *out, const char *key)
{
  c3_json_add_raw (out, key, "[");
}

void
c3_json_end_array (GString *out)
{
  g_string_append_c (out, ']');
}

void
c3_json_add_string (GString *out, const char *key, const char *value)
{
  begin_item (out, key);
  if (value != NULL)
    append_quoted (out, value);
  else
    g_string_append (out, "null");
}

void
c3_json_add_strings (GString *out, const char *key, const GPtrArray *values)
{
  c3_json_begin_array (out, key);
  for (guint i = 0; values != NULL && i < values->len; i++)
    c3_json_add_string (out, NULL, values->pdata[i]);
  c3_json_end_array (out);
}

void
c3_json_add_integer (GString *out, const char *key, gint64 value)
{
  char digits[24];
  g_snprintf (digits, sizeof digits, "%" G_GINT64_FORMAT, value);
  c3_json_add_raw (out, key, digits);
}

void
c3_json_add_boolean (GString *out, const char *key, gboolean value)
{
  c3_json_add_raw (out, key, value ? "true" : "false");
}

char *
c3_json_quote (const char *value)
{
  GString *out = g_string_new (NULL);
  append_quoted (out, value);
  return g_string_free (out, FALSE);
}
