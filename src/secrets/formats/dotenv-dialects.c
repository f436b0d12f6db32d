#include "secrets/formats/dotenv-dialects.h"

#include <string.h>

#define SPACES C3_DOTENV_SPACES

static const char *
next_line (const char *at)
{
  at = strchrnul (at, '\n');
  return at + (*at != '\0');
}

const char *
c3_dotenv_skip_export (const char *at)
{
  if (strncmp (at, "export", strlen ("export")) != 0)
    return at;
  const char *gap = at + strlen ("export");
  const char *key = gap + strspn (gap, SPACES);
  return key > gap && *key != '=' ? key : at;
}

gboolean
c3_dotenv_ends_line (const char *at)
{
  at += strspn (at, SPACES);
  return *at == '\0' || *at == '\n' || *at == '#';
}

const char *
c3_dotenv_skip_quoted (const char *quote, C3DotenvDialect dialect)
{
  const gboolean has_escapes = dialect == C3_DOTENV_COMPOSE || (dialect == C3_DOTENV_SHELL && *quote != '\'');
  /* Node and Python use a regular expression, which falls back on an escaped quote. */
  const char *fallback = NULL;
  for (const char *at = quote + 1; *at != '\0'; at++)
    {
      if (has_escapes && *at == '\\' && at[1] != '\0')
        at++;
      else if (*at == *quote && dialect >= C3_DOTENV_COMPOSE)
        return at + 1;
      else if (*at == *quote)
        {
          fallback = dialect == C3_DOTENV_PYTHON || c3_dotenv_ends_line (at + 1) ? at + 1 : fallback;
          if (at[-1] != '\\')
            break;
        }
    }
  return fallback;
}

const char *
c3_dotenv_skip_word (const char *at)
{
  g_autoptr (GString) closers = g_string_new (NULL);
  for (; *at != '\0'; at++)
    {
      const char closer = (char) (closers->len > 0 ? closers->str[closers->len - 1] : '\0');
      if (closer == '\0' && strchr (SPACES "\n;&|<>)", *at) != NULL)
        break;
      if ((*at == '\\' && at[1] != '\0') || (*at == '$' && at[1] == '$'))
        at++;
      else if (*at == closer)
        g_string_truncate (closers, closers->len - 1);
      else if (*at == '$' && (at[1] == '(' || at[1] == '{'))
        g_string_append_c (closers, *++at == '(' ? ')' : '}');
      else if (*at == '"' || *at == '`' || (*at == '(' && closer != '"'))
        g_string_append_c (closers, (char) (*at == '(' ? ')' : *at));
      else if (closer != '"' && (*at == '\'' || (*at == '$' && at[1] == '\'')))
        {
          at = *at == '$' ? c3_dotenv_skip_quoted (at + 1, C3_DOTENV_COMPOSE)
                          : c3_dotenv_skip_quoted (at, C3_DOTENV_SHELL);
          if (at == NULL)
            return NULL;
          at--;
        }
    }
  return closers->len == 0 ? at : NULL;
}

static void
mark (guint8 *flags, const char *text, const char *from, const char *to)
{
  const char *newline = memchr (from, '\n', to - from);
  if (newline != NULL)
    memset (flags + (newline + 1 - text), TRUE, to - newline);
}

/* Where the value on the line at @at starts. NULL when the line assigns nothing. */
static const char *
find_value (const char *at, C3DotenvDialect dialect)
{
  const char *key = c3_dotenv_skip_export (at + strspn (at, SPACES));
  const char *end =
      key
      + (dialect == C3_DOTENV_PYTHON ? strcspn (key, SPACES "\n=#") : strspn (key, C3_DOTENV_KEY_CHARACTERS));
  if (end == key)
    return NULL;
  if (dialect == C3_DOTENV_NODE && *end == ':' && g_ascii_isspace (end[1]))
    return end + 2 + (end[1] == '\r');
  end += strspn (end, dialect == C3_DOTENV_NODE ? SPACES "\n" : SPACES);
  return *end == '=' || (dialect == C3_DOTENV_COMPOSE && *end == ':') ? end + 1 : NULL;
}

static void
mark_loader (guint8 *flags, const char *text, C3DotenvDialect dialect)
{
  const gboolean is_node = dialect == C3_DOTENV_NODE;
  for (const char *at = text; *at != '\0'; at = next_line (at))
    {
      const char *value = find_value (at, dialect);
      if (value == NULL)
        continue;
      const char *quote = value + strspn (value, is_node ? SPACES "\n" : SPACES);
      const gboolean is_quoted = *quote == '"' || *quote == '\'' || (is_node && *quote == '`');
      const char *closed = is_quoted ? c3_dotenv_skip_quoted (quote, dialect) : NULL;
      const char *end = closed != NULL ? closed : value;
      if (closed == NULL || c3_dotenv_ends_line (closed))
        mark (flags, text, at, end);
      at = end;
    }
}

/* @at follows the line that announced the here-document. Returns the end of its last line. */
static const char *
skip_here_document (const char *at, const char *delimiter)
{
  const gsize length = strlen (delimiter);
  for (; *at != '\0'; at = next_line (at))
    {
      const char *word = at + strspn (at, "\t");
      if (strncmp (word, delimiter, length) == 0 && strchr ("\r\n", word[length]) != NULL)
        return word + length;
    }
  return at;
}

/* Returns the end of the command at @at, or NULL when it has none. @sets_value is cleared where more follows
 * a word of several lines, as happens when the apostrophes of two lines pair up by chance. */
static const char *
skip_command (const char *at, gboolean *sets_value)
{
  g_autoptr (GPtrArray) delimiters = g_ptr_array_new_with_free_func (g_free);
  gboolean awaits_delimiter = FALSE;
  for (at += strspn (at, SPACES); !c3_dotenv_ends_line (at); at += strspn (at, SPACES))
    {
      const char *end = c3_dotenv_skip_word (at);
      if (end == NULL)
        return NULL;
      if (end == at)
        {
          end += MAX (strspn (at, "<"), 1);
          awaits_delimiter = end - at == 2;
          end += awaits_delimiter && *end == '-';
        }
      else if (awaits_delimiter)
        {
          g_autofree char *word = g_strndup (at, end - at);
          char *delimiter = g_shell_unquote (word, NULL);
          g_ptr_array_add (delimiters, delimiter != NULL ? delimiter : g_steal_pointer (&word));
          awaits_delimiter = FALSE;
        }
      else if (memchr (at, '\n', end - at) != NULL && *end != ';' && !c3_dotenv_ends_line (end))
        *sets_value = *sets_value && memmem (at, end - at, "\\\n", 2) != NULL;
      at = end;
    }
  for (guint i = 0; i < delimiters->len; i++)
    at = skip_here_document (next_line (at), delimiters->pdata[i]);
  return strchrnul (at, '\n');
}

static void
mark_shell (guint8 *flags, const char *text, gboolean is_script)
{
  for (const char *at = text; *at != '\0'; at = next_line (at))
    {
      const char *value = find_value (at, C3_DOTENV_SHELL);
      gboolean sets_value = value != NULL;
      const char *end = skip_command (at, &sets_value);
      if (is_script || (end != NULL && sets_value))
        mark (flags, text, at, end != NULL ? end : strchr (at, '\0'));
      if (end == NULL)
        return;
      at = end;
    }
}

guint8 *
c3_dotenv_find_continuations (const char *text, gboolean is_script)
{
  guint8 *flags = g_malloc0 (strlen (text) + 1);
  for (C3DotenvDialect dialect = C3_DOTENV_NODE; !is_script && dialect < C3_DOTENV_SHELL; dialect++)
    mark_loader (flags, text, dialect);
  mark_shell (flags, text, is_script);
  return flags;
}
