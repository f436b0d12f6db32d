/* The expression of find. */
#pragma once

#include "shell/programs/handlers.h"

#include <sys/stat.h>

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
  TERM_METADATA,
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
  const C3Word *before; /* The word that it follows, or NULL. */
  gboolean is_guess;    /* Its pattern has wildcards in place of what is unknown. */
  GRegex *regex;

  const struct MetadataTest *test;
  gboolean has_reference; /* The owner, file or time to compare with is known. */
  guint64 id;
  dev_t device;
  struct timespec time;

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
  gboolean follows_tops;
  gboolean counts_from_midnight;
  gboolean has_unknown_name; /* Nothing is known of a pattern but its punctuation. */
  GHashTable *changes;       /* By the command so far. NULL until a test needs them. */

  const char *top;
  const C3Entry *entry;
  GString *path;
  gboolean prunes;
} Find;

Find c3_find_parse (const C3ProgramCall *call);
void c3_find_clear (Find *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Find, c3_find_clear)

/* find-tests.c */

typedef struct
{
  const char *path;
  struct stat info;
} Subject;

typedef struct MetadataTest
{
  const char *names;
  guint n_values;
  C3Truth (*holds) (const Term *term, const Subject *file);
  void (*prepare) (Find *find, Term *term); /* May be NULL. */
} MetadataTest;

/* NULL if @name is no such test, or one that c3 cannot work out. */
const MetadataTest *c3_find_get_metadata_test (const char *name);
/* Holds such a test against the current entry. */
C3Truth c3_find_test_metadata (Find *self, const Term *term);
