#include "audit/harness.h"

#include "stores/audit/log.h"

char *
c3_harness_append (C3HarnessLog log, const char *verdict, const char *path, const char *rule,
                   const char *client, const char *session)
{
  const C3AuditRecord record = {
    .event = c3_event_name (C3_EVENT_ACCESS),
    .verdict = verdict,
    .op = "write",
    .path = path,
    .rule = rule,
    .client = client,
    .session = session,
  };
  g_autoptr (GError) error = NULL;
  c3_audit_append (&(C3AuditLog){ log.folder, log.max_bytes, log.journal_socket }, &record, 1, &error,
                   &error);
  return g_strdup (error != NULL ? error->message : "");
}
