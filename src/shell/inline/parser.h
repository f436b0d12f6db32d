/* What the grammars of statements, operators and operands share. */
#pragma once

#include "shell/inline/tree.h"

#include <string.h>

typedef struct
{
  C3Tokens tokens;
  guint depth;
  guint n_brackets;
  gboolean owns_do; /* In the head of a Ruby loop, where "do" starts no block for a call. */
} C3CodeParser;

/* How tightly an operator binds. */
typedef enum
{
  C3_BINDS_NOTHING,
  C3_BINDS_WORDS, /* Perl's and Ruby's "or" and "and". */
  C3_BINDS_ASSIGNMENT,
  C3_BINDS_CHOICE,
  C3_BINDS_OR,
  C3_BINDS_AND,
  C3_BINDS_COMPARISON,
  C3_BINDS_BITS,
  C3_BINDS_SUM,
  C3_BINDS_PRODUCT,
  C3_BINDS_PREFIX,
} C3Precedence;

/* parse-statements.c */

C3Code *c3_code_parse_statement (C3CodeParser *self);
/* After its opening brace, or Ruby's "do". */
C3Code *c3_code_parse_block (C3CodeParser *self);
/* What starts with a keyword that can stand for a value, or NULL. */
C3Code *c3_code_parse_keyword (C3CodeParser *self);
/* At the "for" that follows @item. */
C3Code *c3_code_parse_comprehension (C3CodeParser *self, C3Code *item);

/* parse-operators.c */

/* Takes the operators that bind at least as tightly as @level. It may read nothing. */
C3Code *c3_code_parse_expression (C3CodeParser *self, C3Precedence level);
/* In Python, several of them with commas between make a list. */
C3Code *c3_code_parse_tuple (C3CodeParser *self, C3Precedence level);

/* parse-operands.c */

C3Code *c3_code_parse_operand (C3CodeParser *self);
/* After an opening bracket. */
C3Code *c3_code_parse_items (C3CodeParser *self);
gboolean c3_code_starts_operand (const C3CodeParser *self);

/* parse-strings.c */

C3Code *c3_code_parse_string (C3CodeParser *self);

static inline gboolean
speaks (const C3CodeParser *self, guint languages)
{
  return c3_dialect_is (self->tokens.dialect, languages);
}

static inline void
advance (C3CodeParser *self)
{
  c3_tokens_advance (&self->tokens);
}

/* At one of these names or symbols. */
static inline gboolean
is_at (const C3CodeParser *self, const char *choices)
{
  return self->tokens.token.kind <= C3_TOKEN_NAME && c3_is_one_of (self->tokens.token.text, choices);
}

static inline gboolean
is_before (const C3CodeParser *self, const char *choices)
{
  C3CodeParser ahead = *self;
  advance (&ahead);
  return is_at (&ahead, choices);
}

static inline gboolean
accept (C3CodeParser *self, const char *choices)
{
  const gboolean found = is_at (self, choices);
  if (found)
    advance (self);
  return found;
}

static inline const char *
accept_name (C3CodeParser *self)
{
  const char *name = self->tokens.token.kind == C3_TOKEN_NAME ? self->tokens.token.text : NULL;
  if (name != NULL)
    advance (self);
  return name;
}

static inline gboolean
is_at_closing (const C3CodeParser *self)
{
  return self->tokens.token.kind == C3_TOKEN_END || is_at (self, ") ] }");
}

/* Whether a line end has cut the expression off. */
static inline gboolean
is_cut_off (const C3CodeParser *self)
{
  if (!self->tokens.token.starts_line || speaks (self, C3_PERL | C3_PHP))
    return FALSE;
  return speaks (self, C3_PYTHON)       ? self->n_brackets == 0
         : speaks (self, C3_JAVASCRIPT) ? is_at (self, "( [ ++ --")
                                        : !is_at (self, ". &.");
}

/* Past the limit the text ends. The caller lowers the depth again. */
static inline void
descend (C3CodeParser *self)
{
  if (++self->depth > 2 * C3_MAX_NESTING)
    {
      c3_shell_exceed_nesting (self->tokens.shell);
      advance (self);
    }
}

static inline C3Code *
new_code (const C3CodeParser *self, C3CodeKind kind, C3Code *first, C3Code *second)
{
  C3Code *code = C3_ARENA_NEW (self->tokens.shell->arena, C3Code);
  *code = (C3Code){ kind, NULL, first, second };
  return code;
}

static inline C3Code *
new_word (const C3CodeParser *self, C3CodeKind kind, const char *text)
{
  C3Code *code = new_code (self, kind, NULL, NULL);
  code->text = text;
  return code;
}

/* Of one or two items. */
static inline C3Code *
new_chain (const C3CodeParser *self, C3CodeKind kind, C3Code *first, C3Code *second)
{
  first->next = second;
  return new_code (self, kind, first, NULL);
}

static inline C3Code *
new_call (const C3CodeParser *self, const char *name, C3Code *first, C3Code *second)
{
  return new_code (self, C3_CODE_CALL, new_word (self, C3_CODE_NAME, name),
                   new_chain (self, C3_CODE_LIST, first, second));
}

static inline C3Code *
new_member (const C3CodeParser *self, C3Code *owner, const char *name)
{
  C3Code *code = new_code (self, C3_CODE_MEMBER, owner, NULL);
  code->text = name;
  return code;
}

static inline C3Code *
new_if (const C3CodeParser *self, C3Code *condition, C3Code *body, C3Code *otherwise)
{
  C3Code *code = new_code (self, C3_CODE_IF, condition, body);
  code->third = otherwise;
  return code;
}
