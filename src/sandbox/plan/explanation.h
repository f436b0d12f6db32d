/* What a model is told when a program of its own was refused, and has seen no more than an errno. */
#pragma once

#include "sandbox/plan/plan.h"

/* The one of a profile's @paths that was refused. The lock and the drafts that go with a file count as it. */
char *c3_plan_find_among (const C3Plan *plan, const C3Decision *refusal, const char *const *paths);
/* Whether programs try this by themselves and do well without it, so that nobody needs to hear of it. */
gboolean c3_plan_is_housekeeping (const C3Plan *plan, const C3Decision *refusal);

/* The command that has made the plan, and so whose flags can grant something. */
typedef enum
{
  C3_GRANTOR_RUN,
  C3_GRANTOR_MCP,
} C3Grantor;

/* One safe line of English that starts with a tag: what was refused, why, and what would allow it. */
char *c3_plan_word_refusal (const C3Plan *plan, const C3Decision *refusal, C3Grantor grantor);
