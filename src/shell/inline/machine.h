/* Follows inline code as far as its values can be known: a loop item by item, and each branch that may be
 * taken. Nothing is run. */
#pragma once

#include "shell/inline/value.h"
#include "shell/programs/call.h"

/* Building a longer text piece by piece would take quadratic time. */
#define C3_MAX_BUILT_LENGTH (8 * C3_KIB)
#define C3_LIMIT_OF_TEXTS "its code works on a text longer than the limit of 8 KiB"

typedef struct
{
  C3ProgramCall *call;
  C3Shell *shell;
  C3Value *unknown;
  C3Value *scope;
  C3Value *arguments; /* The program's own. */
  C3Value *options;   /* The defaults of its options. May be NULL. */
  C3Value *functions; /* One closure of each that has been defined. */

  C3Flow flow;
  C3Value *returned; /* These two may be NULL. */
  C3Value *yielded;

  GArray *changes; /* The values that the open branches have replaced. */
  guint branch;
  guint n_branches;
  guint n_rounds;
  guint n_nodes;
  guint n_taken; /* A loop that takes from a list goes on until that is empty. */
  guint n_listed_taken;
  gboolean is_cut_short; /* A limit has left rounds out, so any further use of a file asks. */
  gboolean has_asked;
  gboolean is_past_rounds;        /* In the round that stands for all that a loop has left. */
  const struct C3CodeCall *calls; /* Of the code's own functions. */
  /* A test of a listed name was not understood, so it is not known whether this round gets to that file. */
  gboolean is_unsure;
} C3Machine;

/* One call of something that the code has not defined. */
typedef struct
{
  C3Machine *machine;
  const char *owner; /* May be NULL. */
  const char *name;
  gboolean is_method; /* The first argument is its receiver. */
  C3Value *arguments;
  C3Value *keywords;
  const char *detail; /* From its row in the library. */
  guint n_siblings;   /* The calls for other alternatives of its arguments. */
} C3Invocation;

/* evaluate.c */

/* Accepts NULL, and never returns it. */
C3Value *c3_code_evaluate (C3Machine *self, C3Code *code);
C3Value *c3_code_get_item (C3Machine *self, C3Value *owner, C3Value *key);
/* Adds what @code gives to a list or a table. */
void c3_code_add_item (C3Machine *self, C3Value *container, C3Code *code);

/* assign.c */

/* NULL where no scope has it. */
C3Cell *c3_code_find_variable (const C3Machine *self, const char *name);
void c3_code_set (C3Machine *self, C3Value *table, const char *key, C3Value *value);
/* Of what is no table, it adds an unknown key. */
void c3_code_update (C3Machine *self, C3Value *table, const C3Value *more);
void c3_code_assign (C3Machine *self, C3Code *target, C3Value *value, gboolean declares);
/* @keywords may be NULL. */
void c3_code_bind (C3Machine *self, C3Code *targets, C3Value *list, const C3Value *keywords,
                   gboolean declares);
/* Evaluates what may or may not run. A variable that it sets may afterwards have either value. */
C3Value *c3_code_evaluate_in_doubt (C3Machine *self, C3Code *code);
/* Evaluates two branches, of which one runs. Either may be NULL. */
C3Value *c3_code_evaluate_either (C3Machine *self, C3Code *one, C3Code *other);

/* control.c */

C3Truth c3_code_test (C3Machine *self, C3Value *value);
C3Value *c3_code_run_control (C3Machine *self, C3Code *code);
C3Value *c3_code_define (C3Machine *self, C3Code *function);
/* @keywords and @receiver may be NULL. */
C3Value *c3_code_call (C3Machine *self, C3Value *callee, C3Value *arguments, C3Value *keywords,
                       C3Value *receiver);
/* Counts a round of a loop, or the like. FALSE once the code has had its share. */
gboolean c3_code_take_round (C3Machine *self);
/* Calls @visit for each item until that returns FALSE, and for one unknown item where none is known or
 * the rest is left out. */
void c3_code_each (C3Machine *self, C3Value *list,
                   gboolean (*visit) (C3Machine *self, C3Value *item, gpointer data), gpointer data);
void c3_code_run (C3ProgramCall *call, const char *text);

/* library.c */

/* What a name such as os.sep stands for, or else that name. */
C3Value *c3_code_resolve (C3Machine *self, const char *owner, const char *name);
C3Value *c3_code_invoke (C3Invocation self);

/* library-paths.c */

/* Adds the folders below the one that os.walk() gave as its item @index. */
void c3_code_walk_on (C3Machine *self, C3Value *walk, guint index);

static inline gboolean
speaks (const C3Machine *self, guint languages)
{
  return c3_dialect_is (self->call->program->dialect, languages);
}

static inline C3Value *
new_text (const C3Machine *self, const char *text)
{
  return c3_value_new (self->shell, C3_VALUE_TEXT, text);
}

/* Of up to two items. */
static inline C3Value *
new_list (const C3Machine *self, C3Value *first, C3Value *second)
{
  C3Value *list = c3_value_new (self->shell, C3_VALUE_LIST, NULL);
  if (first != NULL)
    c3_value_append (self->shell, list, first);
  if (second != NULL)
    c3_value_append (self->shell, list, second);
  return list;
}

static inline C3Value *
new_table (const C3Machine *self, C3Value *outer)
{
  C3Value *table = c3_value_new (self->shell, C3_VALUE_TABLE, NULL);
  table->outer = outer;
  return table;
}
