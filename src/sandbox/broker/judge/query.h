/* One access as the broker puts it to the policy, with what a run sets aside so that git and build tools
 * work. */
#pragma once

#include "sandbox/broker/judge/checked-out.h"
#include "sandbox/broker/judge/clones.h"
#include "sandbox/broker/judge/removals.h"
#include "sandbox/broker/trap/resolve.h"
#include "sandbox/launch/ledger.h"
#include "sandbox/plan/plan.h"

typedef enum
{
  C3_SPAN_FILE,     /* The name alone. */
  C3_SPAN_LINK,     /* A symlink gets the name. */
  C3_SPAN_TREE,     /* A folder and all that it holds. */
  C3_SPAN_TRANSFER, /* Each file of the folder @source, at its new place. */
} C3Span;

/* How much of git's own folder is read-only. */
typedef enum
{
  C3_GIT_RULE_NARROW,    /* What makes git run code. */
  C3_GIT_RULE_WHOLE,     /* All: a link or a whole folder could stand in for any of that. */
  C3_GIT_RULE_VETTED,    /* Only the hooks: the broker knows that this change sets no code. */
  C3_GIT_RULE_CARRIED,   /* Nothing: it was as well guarded where it comes from. */
  C3_GIT_RULE_UNCHANGED, /* Nothing: the broker will leave the file as it is. */
} C3GitRule;

/* A change that git means to make to a protected file, whose new content the broker has seen. */
typedef struct
{
  gboolean is_trusted;  /* Else a person is asked, */
  const char *question; /* in these words. */
  const char *worktree; /* If not NULL, only the rules that match wholly inside it give way. */
} C3Proposal;

typedef struct
{
  const C3Target *target;
  C3Op op;
  C3Span span;
  C3GitRule git;
  const C3Target *source;
  gboolean skips_builtins;    /* Of tier 1. */
  const C3Trap *trap;         /* The caller of an open that reads, or of a removal. Else NULL. */
  C3Fd *copy;                 /* For an open that only reads: where to put the masked copy if it gets one. */
  const C3Proposal *proposal; /* May be NULL. */
  gboolean makes_folder;
} C3Query;

/* What the broker knows of its run. */
typedef struct
{
  const C3Plan *plan;
  C3Provenance *provenance;
  C3Clones *clones;
  C3Removals *removals;
  C3CheckedOut *checked_out;
  C3Ledger *ledger;
} C3RunFacts;

/* A project's rules hold only while its ".git", ".c3" or config is there. Returns the nested project that
 * @self could strip of them, or NULL. */
char *c3_query_find_unruled (const C3Query *self, const C3Plan *plan);

/* After a transfer @policy has a false picture of the tree, and must not be used again. */
C3Decision *c3_query_decide (const C3Query *self, C3Policy *policy, const C3RunFacts *facts);
