/* The expression of find. */
#pragma once

#include "shell/programs/handlers.h"

typedef enum
{
  TERM_ANY, /* Of its children. */
  TERM_ALL,
  TERM_NOT,
  TERM_UNKNOWN,
  TERM_TRUE,
  TERM_FALSE,
  TERM_NAME,
  TERM_PATH,
  TERM_REGEX,
  TERM_TYPE,
  TERM_LINKED_TYPE,
  TERM_LINKED_NAME,
  TERM_MODE,
  TERM_USER,
  TERM_EMPTY,
  TERM_SIZE,
  TERM_AGE,
  TERM_NEWER,
  TERM_MIN_DEPTH,
  TERM_MAX_DEPTH,
  TERM_PRUNE,
  /* The actions. */
  TERM_PRINT,
  TERM_PRINT_OTHER,
  TERM_WRITE,
  TERM_DELETE,
  TERM_EXEC,
} TermKind;

typedef struct Term
{
  struct Term *next;
  struct Term *children;
  TermKind kind;
  const char *name;
  const char *value;
  GRegex *regex;
  C3Fields command;
  C3Fields hits; /* The paths that an action is taken on. */
  struct Term *next_action;
} Term;

typedef struct
{
  const C3ProgramCall *call;
  C3Fields words; /* Still to parse. */
  guint depth;
  Term *root;
  Term *actions;
  C3Fields tops;
  guint min_depth;
  guint max_depth;
  gboolean follows_links;

  const char *top;
  const C3Entry *entry;
  GString *path;
  gboolean prunes;
} Find;

Find c3_find_parse (const C3ProgramCall *call);
