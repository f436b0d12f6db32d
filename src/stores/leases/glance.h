/* What last stood in one holder's way in each project, kept for as long as that project's state file is the
 * same. So a supervisor that sees every write need not read the leases for each. Safe from any thread. */
#pragma once

#include "stores/leases/batch.h"

typedef struct C3LeaseGlance C3LeaseGlance;

C3LeaseGlance *c3_lease_glance_new (void);
void c3_lease_glance_free (C3LeaseGlance *self);

/* @part has just been opened. */
void c3_lease_glance_note (C3LeaseGlance *self, const C3LeasePart *part, C3Holder *holder);
/* TRUE only if, as the leases of the project at @root stand now, @target meets no conflict and no loss. It
 * costs one lstat(), and reads nothing. */
gboolean c3_lease_glance_is_clear (C3LeaseGlance *self, const char *root, const C3LeaseTarget *target);
