#include "secrets/formats/dotenv-dialects.h"
#include "secrets/formats/dotenv-syntax.h"
#include "secrets/formats/formats.h"
#include "secrets/formats/settings.h"
#include "secrets/formats/url.h"
#include "secrets/words.h"

#include <string.h>

#define NAME_CHARACTERS C3_ALPHANUMERICS "_"
#define MAX_NESTING 8

typedef struct
{
  C3Masker *masker;
  gboolean is_script;
  GHashTable *defined; /* For each key, the number of its last field so far, counted from 1. */
} Reader;

/* One value in three spellings. */
typedef struct
{
  GString *real;
  GString *masked;     /* With references filled in from the copy, so only its own text can be a secret. */
  GString *written;    /* With references as ${NAME}, and without their defaults. */
  GString *own;        /* Without references. */
  gboolean hides_text; /* A reference has a default, or a name that may be a password. */
  gboolean uses_environment;
  gboolean needs_shell;
} Value;

static void
clear_value (Value *self)
{
  g_string_free (self->real, TRUE);
  g_string_free (self->masked, TRUE);
  g_string_free (self->written, TRUE);
  g_string_free (self->own, TRUE);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Value, clear_value)

static void
append_character (Value *value, char c)
{
  g_string_append_c (value->real, c);
  g_string_append_c (value->masked, c);
  g_string_append_c (value->written, c);
  g_string_append_c (value->own, c);
}

static const C3Field *
find_defined (const Reader *self, const char *name)
{
  const guint number = GPOINTER_TO_UINT (g_hash_table_lookup (self->defined, name));
  return number > 0 ? &g_array_index (self->masker->document->fields, C3Field, number - 1) : NULL;
}

/* @at follows a "${". NULL when it is not closed, or nested too deeply. */
static const char *
find_closing_brace (const char *at)
{
  for (guint depth = 1; *at != '\0' && depth <= MAX_NESTING; at++)
    {
      depth += at[0] == '$' && at[1] == '{';
      if (*at == '}' && --depth == 0)
        return at;
    }
  return NULL;
}

static void append_text (const Reader *self, Value *value, const char *text, char quote);

/* Returns the last character of the reference that starts at @dollar, or NULL when it is none. */
static const char *
append_reference (const Reader *self, Value *value, const char *dollar, char quote)
{
  const gboolean has_braces = dollar[1] == '{';
  const char *start = dollar + 1 + has_braces;
  const char *end = start + strspn (start, NAME_CHARACTERS);
  const char *sign = end + (has_braces && *end == ':');
  const gboolean has_default = has_braces && *sign == '-';
  const char *last = has_default ? find_closing_brace (sign) : has_braces ? end : end - 1;
  g_autofree char *name = g_strndup (start, end - start);
  const C3Field *field = find_defined (self, name);
  GHashTable *variables = self->masker->variables;
  const gboolean is_earlier = variables != NULL && g_hash_table_contains (variables, name);
  /* A password may hold a dollar sign, which Node and Python leave alone. */
  if (*name == '\0' || last == NULL
      || (has_braces ? *last != '}' : field == NULL && !self->is_script && !is_earlier))
    return NULL;

  const char *real = field != NULL ? field->value
                     : is_earlier  ? g_hash_table_lookup (variables, name)
                                   : g_getenv (name);
  value->hides_text |= has_default || (field == NULL && !c3_is_phrase (name, "_"));
  if (has_default && (real == NULL || (*real == '\0' && *end == ':')))
    {
      g_autofree char *fallback = g_strndup (sign + 1, last - sign - 1);
      append_text (self, value, fallback, quote);
      return last;
    }
  value->uses_environment |= field == NULL;
  value->needs_shell |= field != NULL && field->needs_shell;
  g_string_append_printf (value->written, "${%s}", name);
  if (real != NULL && c3_masker_spend (self->masker, 0)
      && c3_masker_spend (self->masker, strlen (real) + (field != NULL ? strlen (field->shown) : 0)))
    {
      g_string_append (value->real, real);
      g_string_append (value->masked, field != NULL ? field->shown : "");
    }
  return last;
}

/* What a backslash and @c mean within @quote, or NUL where both stand for themselves. */
static char
unescape (const Reader *self, char c, char quote)
{
  static const char letters[] = "nrt";
  if (c == '\0' || quote == '`')
    return '\0';
  if (quote == '"' && !self->is_script && strchr (letters, c) != NULL)
    return "\n\r\t"[strchr (letters, c) - letters];
  const char *escaped = quote == '"' ? "\"\\$`" : quote == '\'' ? "'" : "$";
  return (char) (strchr (escaped, c) != NULL ? c : '\0');
}

static void
append_text (const Reader *self, Value *value, const char *text, char quote)
{
  for (const char *at = text; *at != '\0'; at++)
    {
      const char *last = *at == '$' && quote != '\'' ? append_reference (self, value, at, quote) : NULL;
      value->needs_shell |= self->is_script && quote != '\'' && last == NULL
                            && (*at == '`' || (*at == '$' && (at[1] == '(' || at[1] == '{')));
      if (last != NULL)
        at = last;
      else if (*at == '\\' && unescape (self, at[1], quote) != '\0')
        append_character (value, unescape (self, *++at, quote));
      else if (*at != '\r' || at[1] != '\n')
        append_character (value, (char) (*at == '\r' ? '\n' : *at));
    }
}

static void
append_shell_word (const Reader *self, Value *value, const char *word)
{
  const gboolean starts_at_home = self->is_script && g_str_has_prefix (word, "~/");
  if (starts_at_home)
    append_text (self, value, "${HOME}", '\0');
  for (const char *at = word + starts_at_home; *at != '\0';)
    {
      const char quote = (char) (*at == '"' || *at == '\'' ? *at : '\0');
      if (*at == '\\' && at[1] != '\0')
        {
          if (at[1] != '\n')
            append_character (value, at[1]);
          at += 2;
          continue;
        }
      const char *start = at + (quote != '\0');
      const char *end = quote != '\0' ? c3_dotenv_skip_quoted (at, C3_DOTENV_SHELL) : NULL;
      at = end != NULL ? end : at + 1 + strcspn (at + 1, "\"'\\");
      g_autofree char *part = g_strndup (start, at - start - (end != NULL));
      append_text (self, value, part, quote);
      value->needs_shell |= self->is_script && quote == '\0' && at[-1] == '$' && *at == '\'';
    }
}

static Value
read_value (const Reader *self, char *text, C3Quoting quoting)
{
  Value value = { g_string_new (NULL), g_string_new (NULL), g_string_new (NULL), g_string_new (NULL) };
  if (quoting == C3_QUOTING_PAIR)
    text[strlen (text) - 1] = '\0';
  if (quoting == C3_QUOTING_SHELL)
    append_shell_word (self, &value, text);
  else if (quoting == C3_QUOTING_NONE)
    append_text (self, &value, text, '\0');
  else
    append_text (self, &value, text + (strspn (text, "\"'`") > 0), *text);
  return value;
}

/* References show no more than the keys that they name do, so it depends on the text between them. */
static gboolean
keeps_references (const char *key, const Value *value)
{
  const char *own = value->own->str;
  if (value->written->len == value->own->len || value->hides_text
      || !c3_consists_of (own, C3_ALPHANUMERICS " _-.,/:@"))
    return FALSE;
  if (c3_key_sounds_secret (key))
    return *own == '\0'
           && (value->real->len == 0 || value->uses_environment || c3_is_stand_in (value->masked->str));
  return c3_consists_of (own, " _-.,/:@") || c3_url_is_plain (value->masked->str)
         || (c3_setting_is_plain (key, value->masked->str, FALSE) && c3_is_phrase (own, " _-.,/:"));
}

/* For a value whose references name secrets. Masking the text that has their stand-ins cannot show them. */
static char *
show_composed (C3Masker *masker, const char *key, const Value *value)
{
  GArray *secrets = masker->document->secrets;
  const guint n_before = secrets->len;
  g_autoptr (C3Url) url = value->uses_environment ? NULL : c3_url_split (value->masked->str);
  if (url == NULL)
    return c3_masker_show_nothing (masker, key, value->real->str);
  char *shown = c3_masker_show (masker, key, key, value->masked->str);
  for (guint i = secrets->len; i > n_before; i--)
    if (strstr (g_array_index (secrets, C3Secret, i - 1).value, C3_STAND_IN_MARK) != NULL)
      g_array_remove_index_fast (secrets, i - 1);
  c3_masker_record (masker, key, value->real->str, shown);
  return shown;
}

/* Sets @written to the text that follows the "=" in the copy. */
static char *
show (C3Masker *masker, const char *key, const Value *value, char **written)
{
  if (keeps_references (key, value))
    {
      const char *quote = strchr (value->own->str, ' ') != NULL ? "\"" : "";
      *written = g_strconcat (quote, value->written->str, quote, NULL);
      return g_strdup (value->masked->str);
    }
  g_autofree char *shown = g_string_equal (value->real, value->masked)
                               ? c3_masker_show (masker, key, key, value->real->str)
                               : show_composed (masker, key, value);
  /* A template's value may be a command for the shell, or one that no quotes can hold. */
  *written = strstr (shown, "$(") == NULL && strchr (shown, '`') == NULL ? c3_dotenv_quote (shown) : NULL;
  if (*written != NULL)
    return g_steal_pointer (&shown);
  *written = c3_masker_hide (masker, key, value->real->str);
  return g_strdup (*written);
}

static void
read_assignment (Reader *self, const char *text, const C3Statement *statement)
{
  C3Masker *masker = self->masker;
  g_autofree char *key = g_strndup (text + statement->key_start, statement->key_end - statement->key_start);
  g_autofree char *raw =
      g_strndup (text + statement->value_start, statement->value_end - statement->value_start);
  g_auto (Value) value = read_value (self, raw, statement->quoting);
  g_autofree char *written = NULL;
  g_autofree char *shown = show (masker, key, &value, &written);

  /* Node ends a value without quotes at any "#". */
  char *hash = statement->quoting == C3_QUOTING_NONE ? strchr (raw, '#') : NULL;
  if (hash != NULL && strcmp (shown, value.real->str) != 0)
    {
      *hash = '\0';
      if (!c3_setting_is_plain (key, raw, FALSE) && !c3_url_is_plain (raw))
        c3_masker_hide_too (masker, key, raw);
    }
  c3_masker_add_field (masker, (const char *[]){ key, NULL }, value.real->str, shown, statement->line);
  GArray *fields = masker->document->fields;
  if (value.needs_shell && c3_masker_spend (masker, 0))
    g_array_index (fields, C3Field, fields->len - 1).needs_shell = TRUE;
  /* Without quotes, such a line would read as the end of a block of base64. */
  const gboolean needs_quotes =
      *written == '\0' && !c3_is_phrase (key, "_.-")
      && (strpbrk (key, G_CSET_a_2_z ".-") != NULL || (strlen (key) <= 3 && strchr (key, '_') == NULL));
  g_string_append_printf (masker->copy, "%s%s=%s\n", statement->is_exported ? "export " : "", key,
                          needs_quotes ? "''" : written);
  g_hash_table_insert (self->defined, g_steal_pointer (&key), GUINT_TO_POINTER (fields->len));
}

gboolean
c3_format_read_dotenv (C3Masker *masker, const char *text, G_GNUC_UNUSED GError **error)
{
  g_autoptr (GHashTable) defined = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  Reader self = { masker, c3_dotenv_is_script (masker->file), defined };
  g_autoptr (GArray) statements = c3_dotenv_scan (text, self.is_script);
  for (guint i = 0; i < statements->len && c3_masker_spend (masker, 0); i++)
    {
      const C3Statement *statement = &g_array_index (statements, C3Statement, i);
      if (statement->kind == C3_STATEMENT_ASSIGNMENT)
        read_assignment (&self, text, statement);
      else if (statement->kind == C3_STATEMENT_BLANK)
        g_string_append_c (masker->copy, '\n');
      else
        c3_masker_leave_out (masker, statement->line);
    }
  return TRUE;
}
