/* What the audit log says of each project lately. It reads each record once, however often it is updated. */
#pragma once

#include "stores/audit/record.h"

#define C3_HISTORY_HOURS (7 * 24)
#define C3_HOUR_S 3600

typedef struct
{
  gint64 start; /* Seconds since the epoch. */
  guint by_rule;
  guint by_lease;
} C3Hour;

typedef struct
{
  C3Hour hours[C3_HISTORY_HOURS]; /* A ring. */
  C3AuditEntry *last_refusal;     /* May be NULL. */
} C3Activity;

/* Zero counts when there were none. @start is a whole hour. */
C3Hour c3_activity_get_hour (const C3Activity *self, gint64 start);

typedef struct C3History C3History;

C3History *c3_history_new (const char *audit_folder);
void c3_history_free (C3History *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (C3History, c3_history_free)

gboolean c3_history_update (C3History *self, GError **error);
gboolean c3_history_met_damage (const C3History *self);
/* A project's root, as the log spells it, to its C3Activity. */
GHashTable *c3_history_get_projects (C3History *self);
