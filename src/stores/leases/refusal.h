/* What a model is told about a lease: one safe line of English, after a stable tag. */
#pragma once

#include "stores/leases/table.h"

/* @conflicts and @losses hold C3LeaseMatch. The one that a function is named for is not empty. */
char *c3_lease_refusal_held (const GArray *conflicts);
char *c3_lease_refusal_stale (const GArray *losses, const GArray *conflicts);
/* The caller counts on a lease that it does not have. @current is the one in force, or NULL. */
char *c3_lease_refusal_not_held (const char *path, const C3Lease *current, const C3Moment *now);
char *c3_lease_refusal_unavailable (const GError *cause);
