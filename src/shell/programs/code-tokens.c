#include "shell/programs/code.h"

#include <string.h>

static gboolean
is_perlish (const C3Tokens *self)
{
  return self->dialect == C3_DIALECT_PERL || self->dialect == C3_DIALECT_RUBY
         || self->dialect == C3_DIALECT_PHP;
}

/* Whether an expression goes on after the line end that is next. */
static gboolean
continues_line (const C3Tokens *self)
{
  const char *next = self->at + 1 + strspn (self->at + 1, " \t");
  if (self->token.kind == C3_TOKEN_SYMBOL && c3_is_one_of (self->token.text, "= =>"))
    return TRUE;
  return self->dialect != C3_DIALECT_AWK
         && (*next == '.' || (next[0] == '+' && next[1] == ' ')
             || (*next == '/' && self->dialect == C3_DIALECT_PYTHON));
}

static void
skip_blanks (C3Tokens *self)
{
  const gboolean has_slashes = self->dialect == C3_DIALECT_JAVASCRIPT || self->dialect == C3_DIALECT_PHP;
  for (const char *before = NULL; before != self->at;)
    {
      before = self->at;
      const char *at = self->at += strspn (self->at, " \t\r");
      if (at[0] == '\\' && at[1] == '\n')
        self->at += 2;
      else if (at[0] == '\n' && continues_line (self))
        self->at++;
      else if ((at[0] == '#' && self->dialect != C3_DIALECT_JAVASCRIPT)
               || (has_slashes && at[0] == '/' && at[1] == '/'))
        self->at += strcspn (at, "\n");
      else if (has_slashes && at[0] == '/' && at[1] == '*')
        self->at = strstr (at + 2, "*/") != NULL ? strstr (at + 2, "*/") + 2 : at + strlen (at);
    }
}

/* Reads up to @closing, from just after the opening quote. */
static C3Token
read_quoted (C3Tokens *self, C3TokenKind kind, const char *closing, gboolean interpolates)
{
  const char *start = self->at;
  const gboolean spans_lines = is_perlish (self) || closing[1] != '\0' || *closing == '`';
  while (*self->at != '\0' && strncmp (self->at, closing, strlen (closing)) != 0
         && (spans_lines || *self->at != '\n'))
    self->at += self->at[0] == '\\' && self->at[1] != '\0' ? 2 : 1;
  const C3Token token = { kind, c3_arena_copy (self->shell->arena, start, self->at - start), interpolates };
  self->at += *self->at == *closing ? strlen (closing) : 0;
  return token;
}

static C3Token
read_string (C3Tokens *self, gboolean is_format)
{
  const char quote = *self->at;
  const gboolean is_triple =
      self->dialect == C3_DIALECT_PYTHON && self->at[1] == quote && self->at[2] == quote;
  const char closing[] = { quote, (char) (is_triple ? quote : '\0'), quote, '\0' };
  self->at += is_triple ? 3 : 1;
  return read_quoted (self, quote == '`' && is_perlish (self) ? C3_TOKEN_COMMAND : C3_TOKEN_STRING, closing,
                      is_format || quote == '`' || (quote == '"' && is_perlish (self)));
}

/* Perl's q(...), qx{...}, s/.../.../ and the like. */
static C3Token
read_perl_quote (C3Tokens *self, const char *name)
{
  static const char openings[] = "([{<";
  static const char closings[] = ")]}>";
  const char *bracket = strchr (openings, *self->at);
  const char closing[] = { *(bracket != NULL ? closings + (bracket - openings) : self->at), '\0' };
  self->at++;
  const C3TokenKind kind = *name != 'q' || name[1] == 'r' ? C3_TOKEN_OTHER
                           : name[1] == 'x'               ? C3_TOKEN_COMMAND
                                                          : C3_TOKEN_STRING;
  C3Token token = read_quoted (self, kind, closing, name[1] != '\0');
  token.is_words = name[1] == 'w';
  if (c3_is_one_of (name, "s tr y") && *self->at != '\0')
    {
      self->at += bracket != NULL;
      read_quoted (self, kind, closing, FALSE);
    }
  return token;
}

static C3Token
read_name (C3Tokens *self)
{
  const char *start = self->at++;
  while (g_ascii_isalnum (*self->at) || *self->at == '_')
    self->at++;
  const char *name = c3_arena_copy (self->shell->arena, start, self->at - start);
  const char next = *self->at;
  if (self->dialect == C3_DIALECT_PYTHON && (next == '"' || next == '\'')
      && name[strspn (name, "rbfuRBFU")] == '\0')
    return read_string (self, strpbrk (name, "fF") != NULL);
  if (self->dialect == C3_DIALECT_PERL && next != '\0' && strchr ("([{</|!#", next) != NULL
      && c3_is_one_of (name, "q qq qw qx qr m s tr y"))
    return read_perl_quote (self, name);
  return (C3Token){ g_ascii_isdigit (*name) ? C3_TOKEN_OTHER : C3_TOKEN_NAME, name };
}

static gboolean
may_start_regex (const C3Tokens *self)
{
  const C3Token *previous = &self->token;
  if (self->dialect == C3_DIALECT_PYTHON || self->dialect == C3_DIALECT_PHP)
    return FALSE;
  return previous->kind <= C3_TOKEN_LINE_END
         || (previous->kind == C3_TOKEN_SYMBOL && strchr (")]", *previous->text) == NULL)
         || (previous->kind == C3_TOKEN_NAME
             && c3_is_one_of (previous->text, "if unless while and or not return split grep"));
}

static C3Token
read_token (C3Tokens *self)
{
  static const char pairs[][3] = { "::", "->", "?.", "=>", "==", "!=", "<=",
                                   ">=", "=~", "||", "??", "&&", ">>" };
  const char c = *self->at;
  if (c == '\0')
    return (C3Token){ C3_TOKEN_END, "" };
  if (c == '"' || c == '`' || (c == '\'' && self->dialect != C3_DIALECT_AWK))
    return read_string (self, FALSE);
  if (g_ascii_isalnum (c) || c == '_' || c == '$' || (c == '@' && is_perlish (self)))
    return read_name (self);
  if (c == '%' && self->dialect == C3_DIALECT_RUBY && (self->at[1] == 'x' || self->at[1] == 'w')
      && g_ascii_ispunct (self->at[2]))
    {
      self->at += 2;
      return read_perl_quote (self, self->at[-1] == 'x' ? "qx" : "qw");
    }
  if (c == '/' && may_start_regex (self))
    {
      self->at++;
      return read_quoted (self, C3_TOKEN_OTHER, "/", FALSE);
    }
  for (gsize i = 0; i < G_N_ELEMENTS (pairs); i++)
    if (c == pairs[i][0] && self->at[1] == pairs[i][1])
      {
        self->at += 2;
        return (C3Token){ C3_TOKEN_SYMBOL, pairs[i] };
      }
  return (C3Token){ c == '\n' ? C3_TOKEN_LINE_END : C3_TOKEN_SYMBOL,
                    c3_arena_copy (self->shell->arena, self->at++, 1) };
}

void
c3_tokens_advance (C3Tokens *self)
{
  skip_blanks (self);
  self->token = self->shell->is_stopped ? (C3Token){ C3_TOKEN_END, "" } : read_token (self);
}
