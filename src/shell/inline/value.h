/* What inline code computes, as far as it can be known. All of it lives in the arena. */
#pragma once

#include "shell/eval/stream.h"
#include "shell/inline/tree.h"

#define C3_MAX_ALTERNATIVES 64
/* More than a loop has rounds. */
#define C3_MAX_ITEMS 131072

typedef enum
{
  C3_VALUE_UNKNOWN,
  C3_VALUE_FALSE, /* Also None, null and nil. */
  C3_VALUE_TRUE,
  C3_VALUE_NUMBER,
  C3_VALUE_TEXT, /* Parts of it may be unknown. */
  C3_VALUE_REGEX,
  C3_VALUE_LIST,
  C3_VALUE_TABLE, /* A dictionary, an object or a scope. Its items are its keys. */
  C3_VALUE_FUNCTION,
  C3_VALUE_NAME,   /* One that the code has not defined: a module, or something in one. */
  C3_VALUE_CHOICE, /* Any one of its items. */
} C3ValueKind;

typedef struct C3Value C3Value;

typedef struct C3Cell
{
  struct C3Cell *branches[2];
  const char *key;
  C3Value *value;
  guint branch; /* The latest that has changed it. */
} C3Cell;

struct C3Value
{
  C3ValueKind kind;
  gboolean is_path;    /* An object such as pathlib's, whose methods work on the file. */
  gboolean keeps_link; /* Its tests do not follow one. */
  gboolean is_listed;  /* It derives from a name in the listing of a folder. */
  gboolean is_vague;   /* A list that may lack some of its items. */
  gboolean is_walk;    /* A list that grows as os.walk() goes on. */
  gboolean is_queue;   /* A list that items have been taken from. */
  gboolean sets_outer; /* Of a scope in Python. */
  const char *limit;   /* At which c3 gave up on it, or on a part or an item of it. May be NULL. */
  guint doubt;         /* The shell's, when it was made. */
  guint n;
  guint capacity;
  C3Value **items;
  const char *text; /* Of an unknown value, the file that holds it, or NULL. */
  union
  {
    const char *owner; /* Of a name: "path" for os.path.join. May be NULL. */
    C3Cell *cells;
    C3Code *function;
    C3Stream *output; /* Of the command that gave an unknown value. May be NULL. */
  };
  C3Value *outer; /* The scope around a scope or a function. */
};

C3Value *c3_value_new (C3Shell *shell, C3ValueKind kind, const char *text);
/* An unknown value for what lies past @limit, if that is not NULL: see c3_shell_give_up(). */
C3Value *c3_value_new_given_up (C3Shell *shell, const char *limit);
/* A text that is a path, or listed, if @origin is. */
C3Value *c3_value_new_like (C3Shell *shell, const C3Value *origin, const char *text);
C3Value *c3_value_new_truth (C3Shell *shell, C3Truth truth);
/* Either may be NULL. */
C3Value *c3_value_new_choice (C3Shell *shell, C3Value *first, C3Value *second);
/* A list of all but the first item of @list. */
C3Value *c3_value_new_tail (C3Shell *shell, const C3Value *list);
/* Any one of a list's items. */
C3Value *c3_value_pick (C3Shell *shell, const C3Value *list);

/* C3_UNKNOWN for what is neither a text nor a number. */
const char *c3_value_text (const C3Value *self);
gboolean c3_value_is_known_text (const C3Value *self);
C3Truth c3_value_truth (const C3Value *self);
C3Truth c3_value_equals (const C3Value *self, const C3Value *other);

void c3_value_append (C3Shell *shell, C3Value *list, C3Value *item);
/* Of what is no list, an unknown item. */
void c3_value_extend (C3Shell *shell, C3Value *list, const C3Value *more);

/* NULL where it has no such key. */
C3Cell *c3_value_find (const C3Value *table, const char *key);
C3Cell *c3_value_ensure (C3Shell *shell, C3Value *table, const char *key);
