/* The answer for one access. It owns all that it holds, and outlives its policy. */
#pragma once

#include "policy/config/rule.h"
#include "policy/paths/view.h"

typedef enum
{
  C3_CAUSE_NONE,     /* Allowed. */
  C3_CAUSE_RULE,     /* A rule matched. */
  C3_CAUSE_CONFIG,   /* A scope is corrupt. */
  C3_CAUSE_INPUT,    /* The path or command is malformed, or past a limit. */
  C3_CAUSE_UNKNOWN,  /* c3 cannot tell what would be touched. */
  C3_CAUSE_RESERVED, /* The command is for a person, or for another holder. */
} C3Cause;

struct C3Decision
{
  C3Verdict verdict;
  C3Cause cause;
  C3Op op;
  char *path;    /* As asked. NULL when the decision is not about one path. */
  char *file;    /* Absolute and resolved: what the access reaches. For a refused tree, the file in it. */
  char *tree;    /* The folder, resolved, when all that it holds was judged as one. Else NULL. */
  char *root;    /* The innermost project above @file, or NULL. */
  char *rule;    /* The deciding glob, or NULL. */
  C3Kind kind;   /* With @rule. */
  C3Scope scope; /* With @rule, or with a corrupt scope. */
  char *lifted;  /* The glob of a switched-off builtin that would have refused this, or NULL. */
  char *reason;  /* For a model: English, one safe line that starts with a tag. NULL when allowed. */
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC (C3Decision, c3_decision_free)

/* A refusal or question that no rule gave. The text is made safe, and gets the verdict's tag. */
C3Decision *c3_decision_new_finding (C3Verdict verdict, C3Cause cause, const char *format, ...)
    G_GNUC_PRINTF (3, 4);

/* A corrupt scope outranks a refusal, a refusal a question, and that the use of a switched-off builtin.
 * Anything outranks NULL. */
gboolean c3_decision_outranks (const C3Decision *self, const C3Decision *other);
/* Takes @candidate, and leaves the higher-ranking one in *@best. The earlier wins a tie. */
void c3_decision_keep_stricter (C3Decision **best, C3Decision *candidate);

/* Adds verdict, op, path, rule, scope and reason to the JSON object that is open in @out. */
void c3_decision_add_to_json (const C3Decision *self, GString *out);
