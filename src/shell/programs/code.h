/* Inline Python, JavaScript, Perl, Ruby, PHP and awk. The code is skimmed, not parsed: enough to follow
 * literal paths through variables and joins into the calls that open them. */
#pragma once

#include "shell/call.h"

typedef enum
{
  C3_TOKEN_END,
  C3_TOKEN_LINE_END,
  C3_TOKEN_NAME,
  C3_TOKEN_STRING,
  C3_TOKEN_COMMAND, /* In backticks. */
  C3_TOKEN_SYMBOL,
  C3_TOKEN_OTHER, /* A number or a regular expression. */
} C3TokenKind;

typedef struct
{
  C3TokenKind kind;
  const char *text; /* A string's is what stands between its quotes. */
  gboolean interpolates;
  gboolean is_words; /* qw() and %w[] */
} C3Token;

typedef struct
{
  C3Shell *shell;
  C3Dialect dialect;
  const char *at;
  C3Token token;
} C3Tokens;

/* code-tokens.c */
void c3_tokens_advance (C3Tokens *self);

typedef struct C3Member C3Member;

typedef struct
{
  C3Fields texts; /* What it may be, a list's elements or a dictionary's keys. Empty when unknown. */
  gboolean is_list;
  gboolean is_listed; /* It comes from the listing of a folder. */
  const char *folder; /* For os.walk(): where its names start from. */
  gboolean is_path;   /* An object such as pathlib's, whose methods work on the file. */
  const char *owner;  /* The name that it was reached by, such as "os". */
  const C3Member *members;
  gboolean is_element; /* It is any one of its members, as the variable of a loop is. */
} C3Value;

struct C3Member
{
  const C3Member *next;
  const char *key; /* In a list, its position. */
  C3Value value;
};

#define C3_OWNER_REGEX "(regex)"
#define C3_MAX_CODE_ARGUMENTS 8

typedef struct
{
  C3Call *call;
  C3Value receiver;
  const char *name;
  C3Value arguments[C3_MAX_CODE_ARGUMENTS];
  guint n_arguments;
  C3Value keywords; /* The arguments that are given by name. */
} C3Invocation;

/* code-values.c */
void c3_code_add_member (C3Shell *shell, C3Value *self, const char *key, C3Value value);
const char *c3_code_position (guint index);
C3Value c3_code_element (C3Value list);
/* Adds all that @value may be to @self. */
void c3_code_gather (C3Shell *shell, C3Value *self, C3Value value);
C3Value c3_code_look_up (C3Shell *shell, C3Value self, const char *key);
/* The value of items(), enumerate(), zip() and their like. */
C3Value c3_code_rearrange (const C3Invocation *self);

/* code-calls.c */
gboolean c3_code_knows_function (const char *owner, const char *name);
/* Judges what the function touches, and returns its value. */
C3Value c3_code_invoke (const C3Invocation *invocation);
/* @format with each @mark in turn replaced by an element of @values, or by @values if that is no list. */
C3Value c3_code_format (C3Shell *shell, C3Value format, const char *mark, C3Value values);
/* Each text of @a with each of @b. A @separator of "/" joins paths. */
C3Value c3_code_join (C3Shell *shell, C3Value a, const char *separator, C3Value b);
C3Value c3_code_join_paths (const C3Call *call, C3Value a, C3Value b);
