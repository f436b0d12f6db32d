#include "shell/inline/tokens.h"

#include <string.h>

#define DIGITS "0123456789"
#define PERLISH (C3_PERL | C3_RUBY | C3_PHP)

static gboolean
speaks (const C3Tokens *self, guint languages)
{
  return c3_dialect_is (self->dialect, languages);
}

/* Returns whether a line has ended. */
static gboolean
skip_blanks (C3Tokens *self, guint *indent)
{
  const gboolean has_slashes = speaks (self, C3_JAVASCRIPT | C3_PHP);
  gboolean has_ended = FALSE;
  for (const char *before = NULL; before != self->at;)
    {
      before = self->at;
      const char *at = self->at += strspn (self->at, " \t\r");
      if (at[0] == '\\' && at[1] == '\n' && self->next_line == NULL)
        self->at += 2;
      else if (at[0] == '\n')
        {
          self->at = self->next_line != NULL ? MAX (self->next_line, at + 1) : at + 1;
          self->next_line = NULL;
          *indent = (guint) strspn (self->at, " \t");
          has_ended = TRUE;
        }
      else if ((at[0] == '#' && (!speaks (self, C3_JAVASCRIPT) || at[1] == '!'))
               || (has_slashes && at[0] == '/' && at[1] == '/'))
        self->at += strcspn (at, "\n");
      else if (has_slashes && at[0] == '/' && at[1] == '*')
        self->at = strstr (at + 2, "*/") != NULL ? strstr (at + 2, "*/") + 2 : at + strlen (at);
    }
  return has_ended;
}

gsize
c3_braced_length (const char *at)
{
  gsize length = 0;
  for (guint n_open = 0; at[length] != '\0' && (at[length] != '}' || n_open > 0); length++)
    n_open += at[length] == '{' ? 1 : at[length] == '}' ? -1 : 0;
  return length;
}

static C3Token
take (C3Tokens *self, C3TokenKind kind, gsize length)
{
  self->at += length;
  return (C3Token){ kind, c3_arena_copy (self->shell->arena, self->at - length, length) };
}

/* Reads up to @closing, from just after the opening quote. Where that is a bracket, brackets nest. */
static C3Token
read_quoted (C3Tokens *self, C3TokenKind kind, const char *closing, gboolean interpolates)
{
  const gboolean spans_lines = speaks (self, PERLISH) || closing[1] != '\0' || *closing == '`';
  const int sigil = !interpolates ? '\0' : speaks (self, C3_RUBY) ? '#' : *closing == '`' ? '$' : '\0';
  const char *pair = speaks (self, C3_JAVASCRIPT) && kind == C3_TOKEN_REGEX ? "[]"
                     : strchr (")]}>", *closing) != NULL ? strchr ("()[]{}<>", *closing) - 1
                                                         : "\0";
  const char *at = self->at;
  for (guint n_open = 0; *at != '\0' && (spans_lines || *at != '\n'); at++)
    if (n_open == 0 && *at == *closing && strncmp (at, closing, strlen (closing)) == 0)
      break;
    else if (at[0] == '\\' && at[1] != '\0')
      at++;
    else if (at[0] == sigil && at[1] == '{')
      {
        at += 1 + c3_braced_length (at + 2);
        at += at[1] != '\0';
      }
    else if (*at == pair[0])
      n_open = *closing == '/' ? 1 : n_open + 1;
    else
      n_open -= *at == pair[1] && n_open > 0;

  C3Token token = take (self, kind, at - self->at);
  token.interpolates = interpolates;
  token.is_raw = !interpolates && speaks (self, PERLISH);
  self->at += *at == *closing ? strlen (closing) : 0;
  return token;
}

static C3Token
read_regex (C3Tokens *self, const char *closing)
{
  C3Token token = read_quoted (self, C3_TOKEN_REGEX, closing, FALSE);
  const gsize n_flags = strspn (self->at, "gimosuxy");
  if (memchr (self->at, 'i', n_flags) != NULL)
    token.text = c3_arena_concat (self->shell->arena, "(?i)", token.text, "");
  self->at += n_flags;
  return token;
}

static C3Token
read_string (C3Tokens *self, gboolean is_format)
{
  const char quote = *self->at;
  const gboolean is_triple = speaks (self, C3_PYTHON) && self->at[1] == quote && self->at[2] == quote;
  const char closing[] = { quote, (char) (is_triple ? quote : '\0'), quote, '\0' };
  self->at += is_triple ? 3 : 1;
  return read_quoted (self, quote == '`' && speaks (self, PERLISH) ? C3_TOKEN_COMMAND : C3_TOKEN_STRING,
                      closing, is_format || quote == '`' || (quote == '"' && speaks (self, PERLISH)));
}

/* Perl's q(...), qx{...}, s/.../.../ and the like, at the delimiter. */
static C3Token
read_delimited (C3Tokens *self, const char *name)
{
  const char *bracket = strchr ("([{<", *self->at) != NULL ? strchr ("()[]{}<>", *self->at) : NULL;
  const char closing[] = { *(bracket != NULL ? bracket + 1 : self->at), '\0' };
  self->at++;
  if (c3_is_one_of (name, "m qr"))
    return read_regex (self, closing);
  if (*name == 'q')
    return read_quoted (self,
                        name[1] == 'x'   ? C3_TOKEN_COMMAND
                        : name[1] == 'w' ? C3_TOKEN_WORDS
                                         : C3_TOKEN_STRING,
                        closing, name[1] != '\0');
  read_quoted (self, C3_TOKEN_EDIT, closing, FALSE);
  self->at += bracket != NULL && *self->at != '\0';
  const C3Token token = read_quoted (self, C3_TOKEN_EDIT, closing, FALSE);
  self->at += c3_name_length (self->at);
  return token;
}

/* Perl's and Ruby's $!, $/ and so on are names too. */
static C3Token
read_variable (C3Tokens *self)
{
  const char *at = self->at;
  gsize length = 1 + (g_ascii_isdigit (at[1]) ? strspn (at + 1, DIGITS) : c3_name_length (at + 1));
  if (length == 1 && speaks (self, C3_PERL) && at[1] != '\0' && strchr ("${", at[1]) != NULL)
    return take (self, C3_TOKEN_SYMBOL, 1);
  length += length == 1 && speaks (self, C3_PERL | C3_RUBY) && g_ascii_ispunct (at[1]) && at[1] != ')';
  C3Token token = take (self, C3_TOKEN_NAME, length);
  if (speaks (self, C3_PERL))
    token.text = length == 2 && at[1] == '_' && (*at == '@' || at[2] == '[')
                     ? "@_"
                     : c3_arena_concat (self->shell->arena, "$", token.text + 1, "");
  return token;
}

static C3Token
read_name (C3Tokens *self)
{
  const gsize length = c3_name_length (self->at);
  const char next = self->at[length];
  const gboolean has_mark =
      speaks (self, C3_RUBY) && (next == '?' || next == '!') && self->at[length + 1] != '=';
  const gboolean is_member = self->token.kind == C3_TOKEN_SYMBOL && strcmp (self->token.text, "->") == 0;
  C3Token token = take (self, C3_TOKEN_NAME, length + has_mark);
  const char *name = token.text;
  if (speaks (self, C3_PYTHON) && (next == '"' || next == '\'') && name[strspn (name, "rbfuRBFU")] == '\0')
    {
      token = read_string (self, strpbrk (name, "fF") != NULL);
      token.is_raw = strpbrk (name, "rR") != NULL;
    }
  else if (speaks (self, C3_PERL) && g_ascii_ispunct (next) && strchr ("=;)}", next) == NULL && !is_member
           && c3_is_one_of (name, "q qq qw qx qr m s tr y"))
    token = read_delimited (self, name);
  return token;
}

/* The length of what stands before the word in <<EOF, <<~'EOF' and <<<EOF, or 0. */
static gsize
document_mark_length (const C3Tokens *self)
{
  if (!speaks (self, PERLISH) || self->at[0] != '<' || self->at[1] != '<')
    return 0;
  gsize length = 2 + (self->at[2] == '~' || self->at[2] == '-' || self->at[2] == '<');
  length += self->at[length] == '"' || self->at[length] == '\'';
  return g_ascii_isupper (self->at[length]) ? length : 0;
}

static C3Token
read_document (C3Tokens *self)
{
  self->at += document_mark_length (self);
  const char quote = self->at[-1];
  const gsize length = c3_name_length (self->at);
  const char *word = take (self, C3_TOKEN_NAME, length).text;
  self->at += *self->at == quote && (quote == '"' || quote == '\'');

  const char *start = self->next_line != NULL ? self->next_line : self->at + strcspn (self->at, "\n");
  const char *end = start;
  for (; *end != '\0'; end += 1 + strcspn (end + 1, "\n"))
    {
      const char *line = end + 1 + strspn (end + 1, " \t");
      if (c3_name_length (line) == length && strncmp (line, word, length) == 0)
        break;
    }
  self->next_line = *end != '\0' ? strstr (end, word) + length : end;
  start += start < end;
  return (C3Token){ C3_TOKEN_STRING, c3_arena_copy (self->shell->arena, start, end - start), quote != '\'',
                    quote == '\'' };
}

/* Where an operand is due, a slash starts a regular expression, and so on. */
static gboolean
expects_operand (const C3Tokens *self, gboolean starts_line)
{
  const C3Token *previous = &self->token;
  if (previous->kind == C3_TOKEN_NAME && speaks (self, C3_PERL) && g_ascii_islower (*previous->text))
    return TRUE;
  return previous->kind == C3_TOKEN_END || starts_line
         || (previous->kind == C3_TOKEN_SYMBOL && !c3_is_one_of (previous->text, ") ] ++"))
         || (previous->kind == C3_TOKEN_NAME
             && c3_is_one_of (previous->text, "if unless while and or not return when"));
}

static C3Token
read_symbol (C3Tokens *self)
{
  static const char symbols[][4] = { "===", "!==", "...", "||=", "?\?=", "//=", "::", "->", "?.",
                                     "&.",  "=>",  "==",  "!=",  "<=",   ">=",  "=~", "!~", "||",
                                     "??",  "&&",  ">>",  "<<",  "+=",   "-=",  ".=", "/=", "|=",
                                     "*=",  ":=",  "++",  "--",  "**",   "..",  "//" };
  for (gsize i = 0; i < G_N_ELEMENTS (symbols); i++)
    if (*self->at == *symbols[i] && strncmp (self->at, symbols[i], strlen (symbols[i])) == 0)
      return take (self, C3_TOKEN_SYMBOL, strlen (symbols[i]));
  return take (self, C3_TOKEN_SYMBOL, 1);
}

/* What the first character starts only where an operand is due. */
static C3Token
read_operand (C3Tokens *self)
{
  const char *at = self->at;
  if (*at == '/' && !speaks (self, C3_PYTHON | C3_PHP) && !(at[1] == '/' && at[2] == ' '))
    {
      self->at++;
      return read_regex (self, "/");
    }
  if (*at == '%' && speaks (self, C3_PERL))
    return read_variable (self);
  if (*at == '-' && speaks (self, C3_PERL) && c3_name_length (at + 1) == 1)
    return take (self, C3_TOKEN_NAME, 2);
  if (*at == '<' && speaks (self, C3_PERL) && at[1 + strcspn (at + 1, "<> \n")] == '>')
    {
      self->at++;
      return read_quoted (self, C3_TOKEN_ANGLES, ">", TRUE);
    }
  return read_symbol (self);
}

static C3Token
read_token (C3Tokens *self, gboolean starts_line, gboolean after_space)
{
  const char *at = self->at;
  if (*at == '"' || *at == '`' || (*at == '\'' && !speaks (self, C3_AWK)))
    return read_string (self, FALSE);
  if (g_ascii_isdigit (*at))
    {
      const gsize whole = strspn (at, DIGITS "abcdefox_");
      const gsize fraction = at[whole] == '.' ? strspn (at + whole + 1, DIGITS) : 0;
      return take (self, C3_TOKEN_NUMBER, whole + (fraction > 0) + fraction);
    }
  if (c3_name_length (at) > 0)
    return read_name (self);
  if (*at == '$' || (*at == '@' && speaks (self, C3_PERL | C3_RUBY)))
    return read_variable (self);
  if (document_mark_length (self) > 0)
    return read_document (self);
  if (speaks (self, C3_RUBY) && *at == '%' && at[1] != '\0' && strchr ("xwqQr", at[1]) != NULL
      && g_ascii_ispunct (at[2]))
    {
      self->at += 2;
      return read_delimited (self, (const char[]){ 'q', (char) (at[1] == 'q' ? '\0' : at[1]), '\0' });
    }
  const gboolean is_operand = expects_operand (self, starts_line);
  if (speaks (self, C3_RUBY) && *at == ':' && c3_name_length (at + 1) > 0 && (is_operand || after_space))
    {
      self->at++;
      return take (self, C3_TOKEN_STRING, c3_name_length (at + 1));
    }
  return is_operand || (*at == '<' && after_space) ? read_operand (self) : read_symbol (self);
}

void
c3_tokens_advance (C3Tokens *self)
{
  const char *before = self->at;
  guint indent = self->token.indent;
  const gboolean starts_line = skip_blanks (self, &indent) || self->token.kind == C3_TOKEN_END;
  const gboolean after_space = self->at != before;
  self->token = self->shell->is_stopped || *self->at == '\0' ? (C3Token){ C3_TOKEN_END, "" }
                                                             : read_token (self, starts_line, after_space);
  self->token.after_space = after_space;
  self->token.starts_line = starts_line;
  self->token.indent = indent;
}

C3Tokens
c3_tokens_begin (C3Shell *shell, C3Dialect dialect, const char *text)
{
  C3Tokens self = { shell, dialect, text, .token = { C3_TOKEN_END, "" } };
  c3_tokens_advance (&self);
  return self;
}
