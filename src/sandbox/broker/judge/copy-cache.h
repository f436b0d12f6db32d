/* The masked copies that a run has asked for, each kept until its file changes. Safe from any thread. */
#pragma once

#include "sandbox/broker/trap/resolve.h"
#include "sandbox/plan/plan.h"

typedef struct C3CopyCache C3CopyCache;

C3CopyCache *c3_copy_cache_new (const C3Plan *plan);
void c3_copy_cache_free (C3CopyCache *self);

/* Whether the caller of @trap gets a copy in place of this refusal. */
gboolean c3_copy_cache_serves (const C3CopyCache *self, const C3Trap *trap, const C3Decision *decision);
/* Both return a new descriptor of the copy, or -1. The second needs a thread that is not confined. */
C3Fd c3_copy_cache_find (C3CopyCache *self, const C3Target *target, const C3Mask *mask);
C3Fd c3_copy_cache_make (C3CopyCache *self, const C3Target *target, const C3Mask *mask, GError **error);
