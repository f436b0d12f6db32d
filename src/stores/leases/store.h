/* A project's leases on disk: .c3/locks.json, replaced whole under the lock on .c3/locks.lock. */
#pragma once

#include "base/file.h"
#include "policy/policy.h"
#include "stores/leases/table.h"

#include <sys/stat.h>

#define C3_LEASE_STATE_FILE C3_STATE_FOLDER "/locks.json"

/* The nearest root at or above @root (may be NULL) that holds a .c3/, or NULL. */
const C3Root *c3_leases_find_home (const C3Root *root);

typedef enum
{
  C3_LEASES_SOUND,
  C3_LEASES_NO_STATE, /* There is no .c3/. */
  C3_LEASES_DISABLED,
  C3_LEASES_DAMAGED,
} C3LeaseHealth;

/* Whether leases apply at @root, without reading them. *@explanation is a translated sentence with the fix,
 * or NULL when they are sound. @explanation may be NULL. */
C3LeaseHealth c3_leases_check_enabled (const C3Policy *policy, const C3Root *root, char **explanation);
/* The same, and reads them. Writes nothing. */
C3LeaseHealth c3_leases_check (const C3Policy *policy, const C3Root *root, char **explanation);

typedef struct C3LeaseStore C3LeaseStore;

typedef enum
{
  C3_STORE_READ, /* Takes no lock and makes no file. */
  /* Holds the lock until it is freed. Where the lock cannot be made, as on a full disk, only saving fails. */
  C3_STORE_WRITE,
  C3_STORE_REPAIR, /* The same, and sets a damaged file aside. */
} C3StoreMode;

/* Fails with C3_ERROR_TIMED_OUT while another keeps the lock, and with C3_ERROR_INVALID for damage. */
C3LeaseStore *c3_lease_store_open (const char *root, C3StoreMode mode, GError **error);
void c3_lease_store_free (C3LeaseStore *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (C3LeaseStore, c3_lease_store_free)

C3LeaseTable *c3_lease_store_get_table (C3LeaseStore *self);
/* The file that the table was read from, or -1 if there was none. @info is from before the read. */
C3Fd c3_lease_store_take_source (C3LeaseStore *self, struct stat *info);
/* Where a repair has put the damaged file, or NULL. */
const char *c3_lease_store_get_set_aside (const C3LeaseStore *self);
/* Does nothing when the table has not changed. */
gboolean c3_lease_store_save (C3LeaseStore *self, GError **error);
