#include "deck/history.h"

#include "base/clock.h"
#include "policy/config/rule.h"
#include "stores/audit/access.h"
#include "stores/audit/query.h"

#define PROJECT_KEY ",\"project\":\""
#define REFUSAL_MEMBER ",\"verdict\":\"deny\""

struct C3History
{
  char *folder;
  C3AuditQuery *query;
  GHashTable *projects;
  GString *scratch;
};

static void
free_activity (C3Activity *self)
{
  c3_audit_entry_free (self->last_refusal);
  g_free (self);
}

C3History *
c3_history_new (const char *audit_folder)
{
  C3History *self = g_new0 (C3History, 1);
  self->folder = g_strdup (audit_folder);
  self->projects = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) free_activity);
  self->scratch = g_string_new (NULL);
  return self;
}

void
c3_history_free (C3History *self)
{
  if (self == NULL)
    return;
  c3_audit_query_free (self->query);
  g_hash_table_unref (self->projects);
  g_string_free (self->scratch, TRUE);
  g_free (self->folder);
  g_free (self);
}

static gsize
slot_of (gint64 start)
{
  return (guint64) (start / C3_HOUR_S) % (gsize) C3_HISTORY_HOURS;
}

C3Hour
c3_activity_get_hour (const C3Activity *self, gint64 start)
{
  const C3Hour hour = self->hours[slot_of (start)];
  return hour.start == start ? hour : (C3Hour){ start };
}

/* Most records are allowed writes in a project that is already known. */
static gboolean
tells_news (const char *line, gsize length, gpointer data)
{
  C3History *self = data;
  const char *key = memmem (line, length, PROJECT_KEY, strlen (PROJECT_KEY));
  const char *project = key != NULL ? key + strlen (PROJECT_KEY) : NULL;
  const char *end = project != NULL ? memchr (project, '"', line + length - project) : NULL;
  if (end == NULL || memmem (line, length, REFUSAL_MEMBER, strlen (REFUSAL_MEMBER)) != NULL)
    return TRUE;
  g_string_append_len (g_string_truncate (self->scratch, 0), project, end - project);
  return !g_hash_table_contains (self->projects, self->scratch->str);
}

/* Takes @entry. */
static void
count (C3History *self, C3AuditEntry *entry)
{
  g_autoptr (C3AuditEntry) owned = entry;
  const C3AuditRecord *record = &entry->record;
  /* A change to the user's own config tells only where the user happened to stand. */
  const gboolean is_of_no_project = strcmp (record->event, c3_event_name (C3_EVENT_POLICY)) == 0
                                    && g_strcmp0 (record->scope, c3_scope_name (C3_SCOPE_PROJECT)) != 0;
  if (record->project == NULL || record->project[0] != '/' || is_of_no_project)
    return;
  C3Activity *activity = g_hash_table_lookup (self->projects, record->project);
  if (activity == NULL)
    {
      activity = g_new0 (C3Activity, 1);
      g_hash_table_insert (self->projects, g_strdup (record->project), activity);
    }
  if (strcmp (record->event, c3_event_name (C3_EVENT_ACCESS)) != 0
      || g_strcmp0 (record->verdict, c3_verdict_name (C3_VERDICT_DENY)) != 0)
    return;

  const gint64 time = c3_audit_time_parse (entry->time) / G_USEC_PER_SEC;
  C3Hour hour = c3_activity_get_hour (activity, time - time % C3_HOUR_S);
  ++*(c3_audit_is_lease_refusal (record) ? &hour.by_lease : &hour.by_rule);
  activity->hours[slot_of (hour.start)] = hour;
  c3_audit_entry_free (activity->last_refusal);
  activity->last_refusal = g_steal_pointer (&owned);
}

gboolean
c3_history_update (C3History *self, GError **error)
{
  const C3AuditFilter filter = {
    .since = (c3_clock_now () / C3_HOUR_S + 1 - (gint64) C3_HISTORY_HOURS) * C3_HOUR_S * G_USEC_PER_SEC,
    .wants = tells_news,
    .data = self,
  };
  if (self->query != NULL && !c3_audit_query_refresh (self->query, error))
    return FALSE;
  if (self->query == NULL && (self->query = c3_audit_query_new (self->folder, &filter, error)) == NULL)
    return FALSE;

  GError *cause = NULL;
  for (C3AuditEntry *entry; (entry = c3_audit_query_next (self->query, &cause)) != NULL;)
    count (self, entry);
  if (cause != NULL)
    g_propagate_error (error, cause);
  return cause == NULL;
}

gboolean
c3_history_met_damage (const C3History *self)
{
  return self->query != NULL && c3_audit_query_met_damage (self->query);
}

GHashTable *
c3_history_get_projects (C3History *self)
{
  return self->projects;
}
