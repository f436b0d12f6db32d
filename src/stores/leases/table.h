/* One project's leases at one moment, and the rules for changing them. Nothing here touches a file. */
#pragma once

#include "stores/leases/lease.h"

#define C3_LEASE_MAX_TOKEN ((gint64) 1 << 53) /* Every JSON reader still counts exactly. */

typedef struct
{
  C3Moment now;
  gint64 fencing;    /* The highest token ever given out. */
  GPtrArray *leases; /* C3Lease, of every fate. */
  gboolean changed;

  GStringChunk *strings;
  GString *text;     /* What was parsed, or NULL. */
  GString *foreign;  /* The top-level members of other tools, each after a comma. */
  GHashTable *ended; /* C3Process to whether it has ended. */
} C3LeaseTable;

C3LeaseTable *c3_lease_table_new (const C3Moment *now);
void c3_lease_table_free (C3LeaseTable *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (C3LeaseTable, c3_lease_table_free)

/* Takes @text. Anything short of a whole table is an error. */
C3LeaseTable *c3_lease_table_parse (GString *text, const C3Moment *now, GError **error);
GString *c3_lease_table_format (const C3LeaseTable *self);

/* A file or folder that a caller names. */
typedef struct
{
  char *key; /* "" for the whole project. */
  char *path;
  gboolean with_contents; /* It also meets the leases below it. */
  gboolean takes;         /* It is to be granted, not only checked. */
  gpointer data;
} C3LeaseTarget;

void c3_lease_target_clear (C3LeaseTarget *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (C3LeaseTarget, c3_lease_target_clear)

/* Cuts @key to the folder above it, and last to "". FALSE after that. */
gboolean c3_lease_key_go_up (GString *key);

/* An empty array of C3LeaseTarget that frees their texts. */
GArray *c3_lease_targets_new (void);

typedef struct
{
  C3LeaseTable *table;
  C3Lease *lease;
  const C3LeaseTarget *target;
} C3LeaseMatch;

/* C3LeaseMatch: the leases in force that others hold on, above or below @targets. */
GArray *c3_lease_table_find_conflicts (C3LeaseTable *self, C3Holder *holder, const GArray *targets);
/* C3LeaseMatch: those that @holder lost by force or to another. */
GArray *c3_lease_table_find_losses (C3LeaseTable *self, C3Holder *holder, const GArray *targets);
/* Their holder has been told. */
void c3_lease_forget_losses (const GArray *losses);

/* These return C3Lease, by key. The table keeps them. */

/* All in force, or only those of @holder unless that is NULL. */
GPtrArray *c3_lease_table_list (C3LeaseTable *self, C3Holder *holder);
/* Those that have lapsed since the table was last saved. */
GPtrArray *c3_lease_table_sweep (C3LeaseTable *self);

typedef struct
{
  gint64 ttl;
  gboolean may_shorten;
  const char *intent; /* NULL: as it was, or none. */
  gboolean ends_with_turn;
} C3LeaseTerms;

/* Grants each target that takes, or extends the holder's own lease on it. There must be no conflict. */
GPtrArray *c3_lease_table_grant (C3LeaseTable *self, C3Holder *holder, const GArray *targets,
                                 const C3LeaseTerms *terms);
void c3_lease_table_extend (C3LeaseTable *self, C3Lease *lease, const C3LeaseTerms *terms);
/* @fate is C3_LEASE_GONE for a release. */
void c3_lease_table_end (C3LeaseTable *self, C3Lease *lease, C3LeaseFate fate);
void c3_lease_table_end_turn (C3LeaseTable *self, C3Holder *holder);
/* Before a save: lets the expired lapse, and forgets old losses. */
void c3_lease_table_tidy (C3LeaseTable *self);
