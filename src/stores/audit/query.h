/* Reading the audit log: every host's records, merged by time. It takes no lock and writes nothing. */
#pragma once

#include "stores/audit/record.h"

/* A record must match every field that is set. The texts must outlive the query. */
typedef struct
{
  gint64 since; /* Microseconds since the epoch. */
  const char *event;
  const char *verdict;
  const char *rule; /* In any spelling that the config would take. */
  const char *project;
  const char *client;
  const char *session;
  guint limit; /* Start at this many matches before the end. 0: at the first. */
  /* May be NULL. A cheap test of the raw line, which spares the parser those that the caller has no use for.
   */
  gboolean (*wants) (const char *line, gsize length, gpointer data);
  gpointer data;
} C3AuditFilter;

typedef struct C3AuditQuery C3AuditQuery;

/* A missing folder is an empty log. With a limit, the time taken does not grow with the log. */
C3AuditQuery *c3_audit_query_new (const char *folder, const C3AuditFilter *filter, GError **error);
void c3_audit_query_free (C3AuditQuery *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (C3AuditQuery, c3_audit_query_free)

/* The next match, oldest first, which the caller frees. NULL at the end, or with @error set. */
C3AuditEntry *c3_audit_query_next (C3AuditQuery *self, GError **error);
/* After the end: looks for new segments and hosts, so that the query can go on. */
gboolean c3_audit_query_refresh (C3AuditQuery *self, GError **error);

/* Whether the limit left out older matches. */
gboolean c3_audit_query_has_older (const C3AuditQuery *self);
/* Whether a line that is no record was passed over. */
gboolean c3_audit_query_met_damage (const C3AuditQuery *self);
