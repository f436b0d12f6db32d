/* The state and the small steps that the statements (code.c) and the expressions of inline code share. */
#pragma once

#include "shell/programs/code.h"

#include <string.h>

typedef struct
{
  C3Call *call;
  C3Tokens tokens;
  GHashTable *variables; /* Name to C3Value. */
  GHashTable *functions; /* Name to C3Function. */
  GHashTable *aliases;   /* An imported name to the real one, as NAME or MODULE.NAME. */
  guint depth;
  guint n_loops;      /* Seen so far, to notice a comprehension. */
  guint n_calls;      /* Of the code's own functions, one within another. */
  const char *callee; /* The function whose arguments are being read. */
  gboolean is_repeating;
  gboolean is_testing;  /* In the condition of an if. */
  gboolean is_printing; /* In awk's print, where ">" redirects. */
} C3Skimmer;

/* One that the code defines. Its body is skimmed again at each call, with its parameters set. */
typedef struct
{
  const char *parameters[C3_MAX_CODE_ARGUMENTS];
  guint n_parameters;
  C3Value defaults;
  C3Tokens body;
  const char *end; /* NULL where the body is one expression or block. */
} C3Function;

C3Value c3_skim_expression (C3Skimmer *self);
/* At an opening bracket. Its items go to @into, and are returned as one list. */
C3Value c3_skim_brackets (C3Skimmer *self, C3Invocation *into);
void c3_skim_run (const C3Skimmer *self, C3Value commands);
void c3_skim_statement (C3Skimmer *self);
void c3_skim_call (C3Skimmer *self, const C3Function *function, const C3Invocation *invocation);
void c3_skim_block (C3Skimmer *self);
void c3_skim_until (C3Skimmer *self, const char *end);

static inline void
advance (C3Skimmer *self)
{
  c3_tokens_advance (&self->tokens);
}

static inline gboolean
is_at (const C3Skimmer *self, C3TokenKind kind, const char *choices)
{
  return self->tokens.token.kind == kind && c3_is_one_of (self->tokens.token.text, choices);
}

static inline gboolean
accept (C3Skimmer *self, C3TokenKind kind, const char *choices)
{
  const gboolean found = is_at (self, kind, choices);
  if (found)
    advance (self);
  return found;
}

static inline const char *
accept_name (C3Skimmer *self)
{
  const char *name = self->tokens.token.kind == C3_TOKEN_NAME ? self->tokens.token.text : NULL;
  if (name != NULL)
    advance (self);
  return name;
}

static inline gboolean
speaks (const C3Skimmer *self, C3Dialect dialect)
{
  return self->tokens.dialect == dialect;
}

static inline C3Value
text_value (const C3Skimmer *self, const char *text)
{
  return (C3Value){ c3_fields_single (self->call->shell, text) };
}

static inline void
assign (C3Skimmer *self, const char *name, C3Value value)
{
  if (name != NULL)
    g_hash_table_insert (self->variables, (gpointer) name,
                         memcpy (C3_ARENA_NEW (self->call->shell->arena, C3Value), &value, sizeof value));
}

static inline void
skip_line_ends (C3Skimmer *self)
{
  while (self->tokens.token.kind == C3_TOKEN_LINE_END)
    advance (self);
}

static inline gboolean
ends_list (const C3Skimmer *self, gboolean is_bracketed)
{
  const C3TokenKind kind = self->tokens.token.kind;
  return kind == C3_TOKEN_END || is_at (self, C3_TOKEN_SYMBOL, ") ] }")
         || (!is_bracketed
             && (kind == C3_TOKEN_LINE_END || is_at (self, C3_TOKEN_SYMBOL, ";")
                 || is_at (self, C3_TOKEN_NAME, "or and if unless do for")));
}
