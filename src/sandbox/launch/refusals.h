/* What a run was refused, for the list at its end. Any thread may add to it. */
#pragma once

#include "policy/decision.h"

#define C3_MAX_REFUSALS 1000

typedef enum
{
  C3_ASKER_PROGRAM,
  C3_ASKER_HOOK,
} C3Asker;

typedef struct
{
  C3Decision *decision; /* The first on its action and resource. */
  C3Asker asker;
  guint count;
} C3Refusal;

typedef struct C3Refusals C3Refusals;

C3Refusals *c3_refusals_new (void);
void c3_refusals_free (C3Refusals *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (C3Refusals, c3_refusals_free)

/* @decision has a resource. Returns whether it is new, and so worth an audit record. Past the limit it is
 * only counted. */
gboolean c3_refusals_add (C3Refusals *self, const C3Decision *decision, C3Asker asker);

/* For when the run has ended: C3Refusal, oldest first, and how many more there were. */
const GPtrArray *c3_refusals_list (const C3Refusals *self);
guint64 c3_refusals_count_unlisted (const C3Refusals *self);
