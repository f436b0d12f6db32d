/* One parse tree for all the languages of inline code. The grammar is loose: it never fails, and what it does
 * not know becomes statements of their own or unknown values. An operator is a call by its sign. */
#pragma once

#include "shell/inline/tokens.h"

typedef enum
{
  C3_CODE_UNKNOWN,
  C3_CODE_TEXT,
  C3_CODE_NUMBER,
  C3_CODE_REGEX,
  C3_CODE_NAME,
  C3_CODE_LIST,     /* Its items are a chain from the first. So are those of the next two. */
  C3_CODE_TABLE,    /* A dictionary or an object. */
  C3_CODE_BLOCK,    /* Its value is that of its last statement. */
  C3_CODE_PAIR,     /* A key and a value. */
  C3_CODE_SPREAD,   /* *FIRST and ...FIRST */
  C3_CODE_KEYWORDS, /* **FIRST */
  C3_CODE_MEMBER,   /* FIRST.TEXT */
  C3_CODE_INDEX,    /* FIRST[SECOND] */
  C3_CODE_CALL,     /* A function and a list. */
  C3_CODE_AND,
  C3_CODE_OR,
  C3_CODE_ASSIGN,   /* A target and a value. */
  C3_CODE_DECLARE,  /* A target that is new in this scope. */
  C3_CODE_FUNCTION, /* A list of targets and a body. Its text is its name, or NULL. */
  C3_CODE_CLASS,    /* A body. */
  C3_CODE_IF,       /* A condition, a body and perhaps another. Without the first, it may go either way. */
  C3_CODE_FOR,      /* A target, a list and a body. */
  C3_CODE_WHILE,    /* A condition and a body. */
  C3_CODE_TRY,      /* A body, which may fail before it returns. */
  C3_CODE_YIELD,    /* Also the item of a comprehension, which is a loop in a list. */
  C3_CODE_GLOBAL,   /* After it, a Python function sets the variables around it. */
  C3_CODE_RETURN,
  C3_CODE_CONTINUE,
  C3_CODE_BREAK,
} C3CodeKind;

typedef struct C3Code
{
  C3CodeKind kind;
  const char *text;
  struct C3Code *first;
  struct C3Code *second;
  struct C3Code *third;
  struct C3Code *next;
  /* Of a function, as it is followed. */
  guint n_running;
  gboolean is_defined;
  gboolean was_called;
} C3Code;

/* Lives in the arena. */
C3Code *c3_code_parse (C3Shell *shell, C3Dialect dialect, const char *text);
