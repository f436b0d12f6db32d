#include "secrets/dotenv-edit.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/text.h"
#include "secrets/document.h"
#include "secrets/formats/dotenv-syntax.h"
#include "secrets/words.h"

#include <string.h>

static void
append_assignment (GString *text, gsize start, const char *prefix, const char *key, const char *written)
{
  const char *first = text->str + strcspn (text->str, "\r\n");
  const char *newline = *first != '\r' ? "\n" : first[1] == '\n' ? "\r\n" : "\r";
  const gboolean lacks_newline = text->len > start && strchr ("\r\n", text->str[text->len - 1]) == NULL;
  g_string_append_printf (text, "%s%s%s=%s%s", lacks_newline ? newline : "", prefix, key, written, newline);
}

static void
replace_value (GString *text, gsize start, const C3Statement *statement, const char *written)
{
  const gssize from = (gssize) (start + statement->value_start);
  g_string_erase (text, from, (gssize) (statement->value_end - statement->value_start));
  /* Python takes a comment for the value if nothing comes before it. */
  if (*written == '\0' && text->str[from + strspn (text->str + from, " \t")] == '#')
    written = "''";
  /* A comment may follow a closing quote at once, but would become a part of a value without quotes. */
  if (text->str[from] == '#')
    g_string_insert_c (text, from, ' ');
  g_string_insert (text, from, written);
}

static gboolean
edit (GString *text, gboolean is_script, const char *key, const char *written, GError **error)
{
  const gsize start = c3_bom_length (text->str);
  g_autoptr (GArray) statements = c3_dotenv_scan (text->str + start, is_script);
  const C3Statement *last = NULL;
  for (guint i = 0; i < statements->len; i++)
    {
      const C3Statement *statement = &g_array_index (statements, C3Statement, i);
      if (statement->quoting == C3_QUOTING_BROKEN)
        return c3_fail (error, C3_ERROR_INVALID, _ ("line %u: a quote is not closed"), statement->line);
      if (statement->key_end - statement->key_start == strlen (key)
          && strncmp (text->str + start + statement->key_start, key, strlen (key)) == 0)
        last = statement;
    }
  if (last != NULL)
    replace_value (text, start, last, written);
  else
    append_assignment (text, start, is_script ? "export " : "", key, written);
  return TRUE;
}

/* A stray quote or backslash on another line can swallow the new text, or pair up with its quotes. */
static gboolean
changes_only (const C3Document *before, const C3Document *after, const char *key, const char *value)
{
  const C3Field *field = c3_document_find (after, key);
  return field != NULL && strcmp (field->value, value) == 0 && after->left_out->len == before->left_out->len
         && after->fields->len == before->fields->len + (c3_document_find (before, key) == NULL);
}

gboolean
c3_dotenv_set_in (const char *file, GString *text, const char *key, const char *value, GError **error)
{
  if (*key == '\0' || g_ascii_isdigit (*key) || !c3_consists_of (key, C3_ALPHANUMERICS "_")
      || c3_looks_like_token (key))
    return c3_fail (
        error, C3_ERROR_INVALID,
        _ ("a key must consist of letters, digits and underscores, and must not start with a digit"));
  if (!g_utf8_validate (value, -1, NULL))
    return c3_fail (error, C3_ERROR_INVALID, _ ("the value is not text in UTF-8"));
  g_autofree char *written = c3_dotenv_quote (value);
  if (written == NULL)
    return c3_fail (
        error, C3_ERROR_INVALID,
        _ ("the value holds a carriage return, a reference in braces, or a mix of quotes and backslashes, so "
           "Node, Python and the shell would each read it differently, however it is quoted"));

  g_autoptr (C3Document) before = c3_document_parse (text, C3_MASK_DOTENV, file, NULL, error);
  g_autoptr (GString) edited = g_string_new_len (text->str, (gssize) text->len);
  if (before == NULL || !edit (edited, c3_dotenv_is_script (file), key, written, error))
    return FALSE;
  g_autoptr (C3Document) after = c3_document_parse (edited, C3_MASK_DOTENV, file, NULL, error);
  if (after == NULL)
    return FALSE;
  if (!changes_only (before, after, key, value))
    return c3_fail (
        error, C3_ERROR_INVALID,
        _ ("a stray quote or backslash on another line would change how this key's line is read"));
  g_string_assign (text, edited->str);
  return TRUE;
}

gboolean
c3_dotenv_set (GString *text, const char *key, const char *value, GError **error)
{
  return c3_dotenv_set_in (NULL, text, key, value, error);
}
