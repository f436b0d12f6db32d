/* Appending to the audit log. */
#pragma once

#include "stores/audit/record.h"

typedef struct
{
  const char *folder;
  guint64 max_bytes;          /* For this host's segments together. */
  const char *journal_socket; /* NULL: no copy to journald. */
} C3AuditLog;

/* Appends all or none, under the host's lock. A failure of journald alone is no failure: it sets
 * *@journal_error, which may be NULL. */
gboolean c3_audit_append (const C3AuditLog *self, const C3AuditRecord *records, guint n_records,
                          GError **journal_error, GError **error);
