/* A string with code in it becomes a call that joins its pieces. */
#include "shell/inline/parser.h"

static C3Code *
parse_inner (const C3CodeParser *outer, const char *start, gsize length)
{
  C3Shell *shell = outer->tokens.shell;
  C3CodeParser inner = { c3_tokens_begin (shell, outer->tokens.dialect,
                                          c3_arena_copy (shell->arena, start, length)),
                         outer->depth, 1 };
  return c3_code_parse_expression (&inner, C3_BINDS_WORDS);
}

/* The code that starts at *@at, which moves past it. NULL where there is only text. */
static C3Code *
parse_interpolation (const C3CodeParser *self, const char **at)
{
  const char *start = *at;
  const gboolean has_sigils = speaks (self, C3_PERL | C3_PHP);
  const char *opening = speaks (self, C3_PYTHON) ? "{"
                        : speaks (self, C3_RUBY) ? "#{"
                        : speaks (self, C3_PHP)  ? "{$"
                                                 : "${";
  if (*start == *opening && strncmp (start, opening, strlen (opening)) == 0)
    {
      start = strchr (start, '{') + 1;
      const gsize length = c3_braced_length (start);
      *at = start + length + (start[length] != '\0');
      C3Code *code = parse_inner (self, start, length);
      if (has_sigils && code->kind == C3_CODE_CALL && length == c3_name_length (start))
        return new_word (
            self, C3_CODE_NAME,
            c3_arena_take (self->tokens.shell->arena, g_strdup_printf ("$%.*s", (int) length, start)));
      return code;
    }

  gsize length = has_sigils && *start == '$' ? 1 + c3_name_length (start + 1) : 0;
  if (length < 2)
    return NULL;
  if (start[length] == '{' || start[length] == '[')
    {
      length += strcspn (start + length, "}]");
      length += start[length] != '\0';
    }
  *at += length;
  return parse_inner (self, start, length);
}

static C3Code *
take_text (const C3CodeParser *self, GString *text)
{
  C3Code *code =
      new_word (self, C3_CODE_TEXT, c3_arena_copy (self->tokens.shell->arena, text->str, text->len));
  g_string_truncate (text, 0);
  return code;
}

C3Code *
c3_code_parse_string (C3CodeParser *self)
{
  g_autoptr (GString) text = g_string_new (NULL);
  C3Code *pieces = NULL;
  C3Code **tail = &pieces;
  do
    {
      const C3Token token = self->tokens.token;
      advance (self);
      for (const char *at = token.text; *at != '\0' && !self->tokens.shell->is_stopped;)
        {
          const gboolean is_doubled =
              token.interpolates && speaks (self, C3_PYTHON) && at[0] == '{' && at[1] == '{';
          C3Code *code = token.interpolates && !is_doubled ? parse_interpolation (self, &at) : NULL;
          if (code != NULL)
            {
              *tail = take_text (self, text);
              (*tail)->next = code;
              tail = &code->next;
            }
          else if (*at == '\\' && !token.is_raw && at[1] != '$' && at[1] != '`')
            at = c3_shell_append_escape (self->tokens.shell, text, at + 1);
          else
            {
              at += is_doubled || (*at == '\\' && !token.is_raw);
              g_string_append_c (text, *at++);
            }
        }
    }
  while (speaks (self, C3_PYTHON) && self->tokens.token.kind == C3_TOKEN_STRING && !is_cut_off (self));
  *tail = take_text (self, text);
  return pieces->next != NULL ? new_call (self, ".", pieces, pieces->next) : pieces;
}
