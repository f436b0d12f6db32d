/* Masked copies for a run. A process of its own makes each one, so that the supervisor neither holds a secret
 * nor parses a file that the run may have written. */
#pragma once

#include "base/file.h"
#include "sandbox/plan/plan.h"
#include "secrets/keys.h"

/* As in `c3 secrets show --input=MASK FILE`, which masks its standard input as if that were FILE. */
#define C3_COPY_OPTION "--input"
/* With this, and the number of a C3Binder, it prints notes on the keys instead. */
#define C3_KEYS_OPTION "--keys"

/* Whether programs in the run get a copy in place of this refusal. */
gboolean c3_plan_gives_copy (const C3Plan *self, const C3Decision *decision);

/* Returns a sealed file in memory, with the mode and times of the real one. @file is any descriptor of that,
 * and @real its resolved path. Errors spell paths from @cwd. */
C3Fd c3_copy_make (const char *cwd, int file, const char *real, const C3Mask *mask, GError **error);
/* The same by name. It follows no link. */
C3Fd c3_copy_make_by_name (const char *cwd, const char *real, const C3Mask *mask, GError **error);
/* C3KeyNote, for the file at the resolved path @real. With a @binder, only for its credentials. */
GArray *c3_copy_list_keys (const C3Plan *plan, const char *real, C3MaskKind format, C3Binder binder,
                           GError **error);
