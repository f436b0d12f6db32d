#include "secrets/formats/dotenv-syntax.h"

#include "secrets/formats/dotenv-dialects.h"
#include "secrets/words.h"

#include <string.h>

#define SPACES C3_DOTENV_SPACES
#define BASE64_CHARACTERS C3_ALPHANUMERICS "+/"
#define MIN_WRAPPED_LENGTH 60
#define MAX_KEY_LENGTH 256

typedef struct
{
  const char *text;
  const guint8 *continuations;
  gboolean is_script;
  gboolean may_be_in_block; /* The line before may have been one of a key that was pasted without quotes. */
} Scanner;

/* The last line of a block of base64 ends in "=" or "==", and so reads like an assignment. */
static gboolean
is_end_of_block (const Scanner *self, const char *key, const char *sign)
{
  const char *end = sign + strspn (sign, "=");
  const gboolean closes_quote = (*end == '"' || *end == '\'') && self->may_be_in_block;
  if (*sign != '=' || !(c3_dotenv_ends_line (end + closes_quote) || g_str_has_prefix (end, "-----")))
    return FALSE;
  const gsize length = strlen (key);
  if (end > sign + 1 && !c3_consists_of (key, G_CSET_A_2_Z "_"))
    return TRUE;
  if (c3_consists_of (key, G_CSET_A_2_Z G_CSET_DIGITS "_") && (strchr (key, '_') != NULL || length > 3)
      && (!self->may_be_in_block || c3_is_phrase (key, "_") || strchr (key, '_') != NULL))
    return FALSE;
  return !c3_is_phrase (key, "_.-")
         || (self->may_be_in_block && (length + (end - sign)) % 4 == 0 && strpbrk (key, "_.") == NULL);
}

static const char *
find_unquoted_end (const char *value)
{
  const char *end = value;
  for (const char *at = value; *at != '\0' && *at != '\n'; at++)
    {
      if (*at == '#' && g_ascii_isspace (at[-1]))
        break;
      end = g_ascii_isspace (*at) ? end : at + 1;
    }
  return end;
}

static gboolean
ends_statement (const char *at)
{
  return at != NULL && c3_dotenv_ends_line (at + (*at == ';'));
}

static const char *
find_quoted_end (const Scanner *self, const char *value, C3Quoting *quoting)
{
  static const C3DotenvDialect dialects[] = { C3_DOTENV_SHELL, C3_DOTENV_COMPOSE, C3_DOTENV_NODE };
  const char *line_end = strchrnul (value, '\n');
  const char *longer = NULL;
  *quoting = C3_QUOTING_PAIR;
  for (gsize i = 0; i < G_N_ELEMENTS (dialects); i++)
    {
      const char *end = c3_dotenv_skip_quoted (value, dialects[i]);
      if (ends_statement (end))
        return end;
      longer = end != NULL && end > line_end ? end : longer;
    }

  /* More follows the closing quote. The search keeps to this line unless the next is known to continue it. */
  const gboolean is_continued = *line_end != '\0' && self->continuations[line_end + 1 - self->text];
  g_autofree char *line = g_strndup (value, line_end - value);
  const char *start = is_continued ? value : line;
  const char *end = c3_dotenv_skip_word (start);
  *quoting = C3_QUOTING_SHELL;
  if (ends_statement (end) && (is_continued || *value == '\''))
    return value + (end - start);

  end = find_unquoted_end (value);
  *quoting = end > value + 1 && end[-1] == *value                                         ? C3_QUOTING_PAIR
             : longer == NULL && memchr (value + 1, *value, line_end - value - 1) != NULL ? C3_QUOTING_NONE
                                                                                          : C3_QUOTING_BROKEN;
  if (*quoting == C3_QUOTING_PAIR && longer != NULL)
    *quoting = C3_QUOTING_BROKEN;
  return end;
}

static const char *
find_value_end (const Scanner *self, const char *value, C3Quoting *quoting)
{
  if (self->is_script)
    {
      const char *end = c3_dotenv_skip_word (value);
      *quoting = end != NULL ? C3_QUOTING_SHELL : C3_QUOTING_BROKEN;
      return end != NULL ? end : find_unquoted_end (value);
    }
  return *value == '"' || *value == '\'' || *value == '`' ? find_quoted_end (self, value, quoting)
                                                          : find_unquoted_end (value);
}

static gboolean
scan_assignment (const Scanner *self, const char *start, C3Statement *statement)
{
  const char *key = c3_dotenv_skip_export (start);
  const char *key_end = key + strspn (key, self->is_script ? C3_ALPHANUMERICS "_" : C3_DOTENV_KEY_CHARACTERS);
  const char *sign = key_end + (self->is_script ? 0 : strspn (key_end, SPACES));
  const gboolean has_colon = !self->is_script && *key_end == ':' && g_ascii_isspace (key_end[1]);
  if (key_end == key || key_end - key > MAX_KEY_LENGTH || *key == '-' || (*sign != '=' && !has_colon))
    return FALSE;
  g_autofree char *name = g_strndup (key, key_end - key);
  if (c3_looks_like_token (name) || (key == start && is_end_of_block (self, name, sign)))
    return FALSE;

  const char *value = sign + 1 + (self->is_script ? 0 : strspn (sign + 1, SPACES));
  const char *end = find_value_end (self, value, &statement->quoting);
  statement->is_exported = key != start;
  statement->key_start = key - self->text;
  statement->key_end = key_end - self->text;
  statement->value_start = (end > value ? value : sign + 1) - self->text;
  statement->value_end = (end > value ? end : sign + 1) - self->text;
  return TRUE;
}

static gboolean
may_start_block (const char *text, const C3Statement *statement)
{
  const char *value = text + statement->value_start;
  const gsize length = statement->value_end - statement->value_start;
  return statement->quoting == C3_QUOTING_NONE
         && (g_strstr_len (value, (gssize) length, "-----BEGIN") != NULL
             || (strspn (value, BASE64_CHARACTERS) >= MAX (length, MIN_WRAPPED_LENGTH)
                 && strspn (value, G_CSET_DIGITS "abcdef") < length));
}

gboolean
c3_dotenv_is_script (const char *file)
{
  g_autofree char *name = g_path_get_basename (file != NULL ? file : "");
  return g_str_has_prefix (name, ".envrc");
}

GArray *
c3_dotenv_scan (const char *original, gboolean is_script)
{
  g_autofree char *text = g_strdup (original);
  for (char *at = text; (at = strchr (at, '\r')) != NULL; at++)
    *at = at[1] == '\n' ? '\r' : '\n';
  g_autofree guint8 *continuations = c3_dotenv_find_continuations (text, is_script);
  Scanner self = { text, continuations, is_script };
  GArray *statements = g_array_new (FALSE, FALSE, sizeof (C3Statement));
  gboolean is_broken = FALSE;
  guint line = 1;
  for (const char *at = text; *at != '\0'; at += *at != '\0', line++)
    {
      const char *start = at + strspn (at, SPACES);
      const gboolean is_free = !is_broken && !continuations[at - text];
      C3Statement statement = { c3_dotenv_ends_line (start) ? C3_STATEMENT_BLANK : C3_STATEMENT_UNKNOWN,
                                line };
      if (is_free && scan_assignment (&self, start, &statement))
        {
          statement.kind = C3_STATEMENT_ASSIGNMENT;
          for (; at < text + statement.value_end; at++)
            line += *at == '\n';
          is_broken = statement.quoting == C3_QUOTING_BROKEN;
        }
      if (*start != '#')
        g_array_append_val (statements, statement);
      /* Such as the second command on a line of a script. */
      if (statement.kind == C3_STATEMENT_ASSIGNMENT && !ends_statement (at))
        g_array_append_vals (statements, &(C3Statement){ C3_STATEMENT_UNKNOWN, line }, 1);
      self.may_be_in_block = statement.kind == C3_STATEMENT_UNKNOWN || may_start_block (text, &statement);
      at = strchrnul (at, '\n');
    }
  return statements;
}

/* Whether a backslash in @value ends it, or comes before one of @characters. */
static gboolean
escapes_any (const char *value, const char *characters)
{
  for (const char *at = value; (at = strchr (at, '\\')) != NULL; at++)
    if (strchr (characters, at[1]) != NULL)
      return TRUE;
  return FALSE;
}

char *
c3_dotenv_quote (const char *value)
{
  if (*value != '=' && c3_consists_of (value, C3_ALPHANUMERICS "_-.,/:@%+=?"))
    return g_strdup (value);
  /* Python fills in references within any quotes, and both it and Node turn a carriage return into "\n". */
  const char *reference = strstr (value, "${");
  if (strchr (value, '\r') != NULL || (reference != NULL && strchr (reference, '}') != NULL))
    return NULL;
  if (strchr (value, '\'') == NULL && !escapes_any (value, "\\"))
    return g_strconcat ("'", value, "'", NULL);
  if (strpbrk (value, "\"$`") == NULL && !escapes_any (value, "\\'abfnrtv\n"))
    return g_strconcat ("\"", value, "\"", NULL);
  return NULL;
}
