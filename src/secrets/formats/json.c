#include "base/error.h"
#include "base/i18n.h"
#include "base/json-scan.h"
#include "base/json-writer.h"
#include "secrets/formats/formats.h"
#include "secrets/formats/tree.h"

#include <string.h>

static void
write_string (GString *copy, const char *text)
{
  g_autofree char *quoted = c3_json_quote (text);
  g_string_append (copy, quoted);
}

static void
start_line (C3Masker *masker, int depth)
{
  if (c3_masker_spend (masker, depth))
    g_string_append_printf (masker->copy, "\n%*s", 2 * depth, "");
}

static const char *
read_scalar (C3Tree *tree, const char *at)
{
  const char *end = c3_json_skip_value (at);
  g_autofree char *value = *at == '"' ? c3_json_decode_string (at) : g_strndup (at, end - at);
  c3_tree_advance (tree, at);
  g_autofree char *shown = c3_tree_add_value (tree, value, *at != '"');
  if (*at != '"' && strcmp (shown, value) == 0)
    g_string_append (tree->masker->copy, shown);
  else
    write_string (tree->masker->copy, shown);
  return end;
}

/* Returns the end of the value. The scan has checked the syntax and limited the depth. */
static const char *
read_value (C3Tree *tree, const char *at, int depth)
{
  if (*at != '{' && *at != '[')
    return read_scalar (tree, at);
  GString *copy = tree->masker->copy;
  const gboolean is_object = *at == '{';
  g_string_append_c (copy, *at);
  for (at = c3_json_skip_space (at + 1); *at != '}' && *at != ']';)
    {
      start_line (tree->masker, depth + 1);
      if (is_object)
        {
          g_autofree char *name = c3_json_decode_string (at);
          write_string (copy, c3_tree_push (tree, name));
          g_string_append (copy, ": ");
          at = c3_json_skip_space (c3_json_skip_space (c3_json_skip_value (at)) + 1);
        }
      at = c3_json_skip_space (read_value (tree, at, depth + 1));
      c3_tree_pop (tree, is_object);
      const gboolean has_comma = *at == ',';
      at = c3_json_skip_space (at + has_comma);
      if (*at == '}' || *at == ']')
        start_line (tree->masker, depth);
      else
        g_string_append_c (copy, ',');
    }
  g_string_append_c (copy, *at);
  return at + 1;
}

gboolean
c3_format_read_json (C3Masker *masker, const char *text, GError **error)
{
  if (*c3_json_skip_space (text) == '\0')
    return TRUE;
  g_autoptr (GString) json = g_string_new (text);
  g_autoptr (GError) cause = NULL;
  /* The scan's message may quote the file. */
  if (!c3_json_scan (json, C3_JSON_WITH_COMMENTS, &cause))
    return c3_fail (
        error, C3_ERROR_INVALID, _ ("line %u: this is not JSON, or it repeats a key"),
        (guint) g_ascii_strtoull (cause->message + strcspn (cause->message, G_CSET_DIGITS), NULL, 10));
  g_auto (C3Tree) tree = c3_tree_init (masker, json->str);
  const char *start = c3_json_skip_space (json->str);
  c3_tree_advance (&tree, start);
  if (*start == '{' || *start == '[')
    read_value (&tree, start, 0);
  else
    c3_masker_leave_out (masker, tree.line);
  g_string_append_c (masker->copy, '\n');
  return TRUE;
}
