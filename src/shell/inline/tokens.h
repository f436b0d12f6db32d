/* The words of inline Python, JavaScript, Perl, Ruby, PHP and awk. */
#pragma once

#include "shell/eval/state.h"
#include "shell/programs/table.h"

typedef enum
{
  C3_TOKEN_END,
  C3_TOKEN_SYMBOL,
  C3_TOKEN_NAME, /* Each of Perl's variables is spelled with "$", but for "@_". */
  C3_TOKEN_NUMBER,
  C3_TOKEN_STRING,
  C3_TOKEN_WORDS,   /* qw() and %w[] */
  C3_TOKEN_COMMAND, /* In backticks. */
  C3_TOKEN_REGEX,
  C3_TOKEN_ANGLES, /* Perl's <HANDLE> and <GLOB>. */
  C3_TOKEN_EDIT,   /* Perl's s/// and tr///. */
} C3TokenKind;

typedef struct
{
  C3TokenKind kind;
  const char *text; /* Without any quotes. */
  gboolean interpolates;
  gboolean is_raw; /* A backslash in it stands for itself. */
  gboolean after_space;
  gboolean starts_line;
  guint indent; /* Of its line. */
} C3Token;

/* A copy can look ahead. */
typedef struct
{
  C3Shell *shell;
  C3Dialect dialect;
  const char *at;
  const char *next_line; /* Where here-documents lie in between. Else NULL. */
  C3Token token;
} C3Tokens;

C3Tokens c3_tokens_begin (C3Shell *shell, C3Dialect dialect, const char *text);
void c3_tokens_advance (C3Tokens *self);
/* The length of the code that starts at @at and ends before the brace that closes it. */
gsize c3_braced_length (const char *at);

#define C3_PYTHON (1U << C3_DIALECT_PYTHON)
#define C3_JAVASCRIPT (1U << C3_DIALECT_JAVASCRIPT)
#define C3_PERL (1U << C3_DIALECT_PERL)
#define C3_RUBY (1U << C3_DIALECT_RUBY)
#define C3_PHP (1U << C3_DIALECT_PHP)
#define C3_AWK (1U << C3_DIALECT_AWK)

static inline gboolean
c3_dialect_is (C3Dialect self, guint languages)
{
  return (languages & 1U << self) != 0;
}
