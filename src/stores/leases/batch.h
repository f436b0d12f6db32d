/* The files of one call, sorted into the projects that keep their leases. */
#pragma once

#include "stores/leases/store.h"

/* The one function that makes a key. @file is absolute and resolved. Returns the root that keeps its lease
 * and fills in @target's key and path, or returns NULL when it is in no project with a .c3/. */
const C3Root *c3_lease_locate (C3Policy *policy, const char *file, C3LeaseTarget *target);

typedef struct
{
  const C3Root *root;
  GArray *targets;     /* C3LeaseTarget. */
  C3LeaseStore *store; /* These two once the batch is open. */
  C3LeaseTable *table;
} C3LeasePart;

/* C3LeasePart. Freeing it gives up the locks. */
GArray *c3_lease_batch_new (void);
/* Takes @target's texts. With NULL, only makes sure that @root is a part. */
void c3_lease_batch_add (GArray *batch, const C3Root *root, const C3LeaseTarget *target);
/* Opens every store, or opens it anew. All callers lock in one order, so none waits for another in a ring. */
gboolean c3_lease_batch_open (GArray *batch, C3StoreMode mode, GError **error);
gboolean c3_lease_batch_save (GArray *batch, GError **error);

typedef GArray *(*C3LeaseFinder) (C3LeaseTable *table, C3Holder *holder, const GArray *targets);
/* C3LeaseMatch, over all parts. */
GArray *c3_lease_batch_find (GArray *batch, C3LeaseFinder finder, C3Holder *holder);
