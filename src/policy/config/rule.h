#pragma once

#include "policy/config/ignore-file.h"
#include "policy/config/mask.h"
#include "policy/glob/glob.h"

#include <c3/guard.h>

/* Ordered from strictest. */
typedef enum
{
  C3_KIND_DENY,
  C3_KIND_READ_ONLY,
  C3_KIND_CONFIRM,
} C3Kind;

typedef enum
{
  C3_SCOPE_ABSOLUTE, /* Tier 0. */
  C3_SCOPE_BUILTIN,  /* Tier 1. */
  C3_SCOPE_SYSTEM,
  C3_SCOPE_GLOBAL,
  C3_SCOPE_PROJECT,
} C3Scope;

typedef struct C3Builtin C3Builtin;

typedef struct
{
  C3Sketch sketch; /* The glob's, kept here so that a pass over all rules stays in one block of memory. */
  C3Kind kind;
  C3Scope scope;
  const char *text;
  char *own_text;           /* @text, unless that is compiled in. */
  C3Glob *glob;             /* Use c3_rule_get_glob(). */
  GPtrArray *except;        /* C3Glob. May be NULL. For a builtin, its spares. */
  GPtrArray *except_texts;  /* The same as written. */
  const C3Builtin *builtin; /* Tier 1 only. */
  C3Mask mask;
  const C3IgnoreLine *line; /* Of an ignore file. The rule then covers no more than that line does. */
  gboolean is_optional;     /* That it matches no file is no slip. */
  gboolean guards_source;   /* It is the one that makes an extended file read-only. */
} C3Rule;

/* Takes @glob. */
C3Rule c3_rule_make (C3Kind kind, C3Scope scope, const char *text, C3Glob *glob);
/* A builtin's glob is compiled on first use, as its sketch rules it out for nearly every name. */
const C3Glob *c3_rule_get_glob (const C3Rule *self);
/* A NULL @glob, for a @text that is known to be sound, is compiled on first use: most calls need no spare. */
void c3_rule_add_exception (C3Rule *self, const char *text, C3Glob *glob);
const C3Glob *c3_rule_get_exception (const C3Rule *self, guint index);
void c3_rule_clear (C3Rule *self);

/* The words of the config file and the JSON output. Each parser returns FALSE for any other word. */
const char *c3_kind_name (C3Kind kind);
gboolean c3_kind_parse (const char *name, C3Kind *kind);
const char *c3_op_name (C3Op op);
gboolean c3_op_parse (const char *name, C3Op *op);
const char *c3_verdict_name (C3Verdict verdict);
gboolean c3_verdict_parse (const char *name, C3Verdict *verdict);
/* Both tiers are "builtin". */
const char *c3_scope_name (C3Scope scope);
