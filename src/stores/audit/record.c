#include "stores/audit/record.h"

#include "base/json-scan.h"
#include "base/json-writer.h"

#include <stddef.h>
#include <string.h>

#define LINE_START "{\"v\":1,\"seq\":"
#define PREVIOUS_KEY ",\"prev\":\""
#define HASH_KEY ",\"hash\":\""
#define HASH_PART_LENGTH (sizeof HASH_KEY - 1 + C3_AUDIT_HASH_LENGTH + 2)
#define PREVIOUS_PART_LENGTH (sizeof PREVIOUS_KEY - 1 + C3_AUDIT_HASH_LENGTH + 1)
#define MAX_FIELD_LENGTH 4096 /* Agents choose some of the values. */

static const struct
{
  const char *key;
  gsize offset;
} fields[] = {
  { "event", offsetof (C3AuditRecord, event) },     { "verdict", offsetof (C3AuditRecord, verdict) },
  { "op", offsetof (C3AuditRecord, op) },           { "path", offsetof (C3AuditRecord, path) },
  { "rule", offsetof (C3AuditRecord, rule) },       { "scope", offsetof (C3AuditRecord, scope) },
  { "project", offsetof (C3AuditRecord, project) }, { "client", offsetof (C3AuditRecord, client) },
  { "session", offsetof (C3AuditRecord, session) }, { "tool", offsetof (C3AuditRecord, tool) },
  { "detail", offsetof (C3AuditRecord, detail) },
};

const char *
c3_event_name (C3Event event)
{
  static const char *const names[] = { "access", "policy", "approval", "lease",
                                       "run",    "expire", "repair",   "undo" };
  return names[event];
}

C3ChainLink
c3_chain_start (void)
{
  C3ChainLink link = { 0 };
  memset (link.hash, '0', C3_AUDIT_HASH_LENGTH);
  return link;
}

char *
c3_audit_time_format (gint64 epoch_us)
{
  /* By arithmetic: gmtime() would load the time zone database, on every hook call. */
  const gint64 seconds = MAX (epoch_us, 0) / G_USEC_PER_SEC;
  const guint32 epoch_day = 719163;
  GDate date = { 0 };
  g_date_set_julian (&date, epoch_day + (guint32) (seconds / 86400));
  return g_strdup_printf ("%04d-%02d-%02dT%02d:%02d:%02d.%03dZ", g_date_get_year (&date),
                          g_date_get_month (&date), g_date_get_day (&date), (int) (seconds / 3600 % 24),
                          (int) (seconds / 60 % 60), (int) (seconds % 60),
                          (int) (MAX (epoch_us, 0) / 1000 % 1000));
}

gint64
c3_audit_time_parse (const char *time)
{
  g_autoptr (GDateTime) moment = g_date_time_new_from_iso8601 (time, NULL);
  return moment != NULL ? g_date_time_to_unix (moment) * G_USEC_PER_SEC + g_date_time_get_microsecond (moment)
                        : 0;
}

static char *
hash_of (const char *text, gsize length)
{
  return g_compute_checksum_for_string (G_CHECKSUM_SHA256, text, (gssize) length);
}

void
c3_audit_format (const C3AuditRecord *record, C3ChainLink *link, GString *out)
{
  const gsize start = out->len;
  g_autofree char *time = c3_audit_time_format (g_get_real_time ());
  g_string_append_printf (out, LINE_START "%" G_GUINT64_FORMAT, ++link->seq);
  c3_json_add_string (out, "time", time);
  for (gsize i = 0; i < G_N_ELEMENTS (fields); i++)
    {
      const char *value = G_STRUCT_MEMBER (const char *, record, fields[i].offset);
      g_autofree char *bounded = value != NULL ? g_strndup (value, strnlen (value, MAX_FIELD_LENGTH)) : NULL;
      c3_json_add_string (out, fields[i].key, bounded);
    }
  c3_json_add_string (out, "prev", link->hash);

  g_autofree char *hash = hash_of (out->str + start, out->len - start);
  g_strlcpy (link->hash, hash, sizeof link->hash);
  c3_json_add_string (out, "hash", hash);
  g_string_append (out, "}\n");
}

static gboolean
holds_hash (const char *part, const char *key)
{
  const gsize key_length = strlen (key);
  for (gsize i = 0; i < C3_AUDIT_HASH_LENGTH; i++)
    if (!g_ascii_isxdigit (part[key_length + i]))
      return FALSE;
  return memcmp (part, key, key_length) == 0 && part[key_length + C3_AUDIT_HASH_LENGTH] == '"';
}

gboolean
c3_audit_read_link (const char *line, gsize length, C3ChainLink *link, const char **previous_hash)
{
  const gsize start_length = strlen (LINE_START);
  if (length <= start_length + PREVIOUS_PART_LENGTH + HASH_PART_LENGTH
      || memcmp (line, LINE_START, start_length) != 0)
    return FALSE;
  const char *hash_part = line + length - HASH_PART_LENGTH;
  const char *previous_part = hash_part - PREVIOUS_PART_LENGTH;
  if (line[length - 1] != '}' || !holds_hash (hash_part, HASH_KEY)
      || !holds_hash (previous_part, PREVIOUS_KEY))
    return FALSE;

  *link = (C3ChainLink){ .seq = g_ascii_strtoull (line + start_length, NULL, 10) };
  memcpy (link->hash, hash_part + strlen (HASH_KEY), C3_AUDIT_HASH_LENGTH);
  if (previous_hash != NULL)
    *previous_hash = previous_part + strlen (PREVIOUS_KEY);
  return TRUE;
}

gboolean
c3_audit_is_intact (const char *line, gsize length)
{
  g_autofree char *hash = hash_of (line, length - HASH_PART_LENGTH);
  return memcmp (hash, line + length - 2 - C3_AUDIT_HASH_LENGTH, C3_AUDIT_HASH_LENGTH) == 0;
}

static void
store_member (C3AuditEntry *self, const char *key, const char *value)
{
  const char *stored = g_string_chunk_insert (self->strings, value);
  if (strcmp (key, "time") == 0)
    self->time = stored;
  for (gsize i = 0; i < G_N_ELEMENTS (fields); i++)
    if (strcmp (key, fields[i].key) == 0)
      G_STRUCT_MEMBER (const char *, &self->record, fields[i].offset) = stored;
}

/* A record is flat, and a listing may read millions, so no tree is built. */
C3AuditEntry *
c3_audit_entry_parse (const char *line, gsize length)
{
  g_autoptr (GString) text = g_string_new_len (line, (gssize) length);
  if (text->str[0] != '{' || !c3_json_scan (text, C3_JSON_STRICT, NULL))
    return NULL;

  g_autoptr (C3AuditEntry) self = g_new0 (C3AuditEntry, 1);
  self->strings = g_string_chunk_new (512);
  g_autoptr (GString) json = g_string_sized_new (length);
  c3_json_begin_object (json, NULL);
  for (C3JsonItem item = { 0 }; c3_json_next_item (text->str, &item);)
    {
      const char *start = item.value;
      g_autofree char *key = c3_json_decode_string (item.start);
      g_autofree char *value =
          *start == '"' ? c3_json_decode_string (start) : g_strndup (start, item.end - start);
      if (*start == '"')
        {
          store_member (self, key, value);
          c3_json_add_string (json, key, value);
        }
      else if (*start != '{' && *start != '[')
        c3_json_add_raw (json, key, value);
    }
  c3_json_end_object (json);
  self->json = g_string_free (g_steal_pointer (&json), FALSE);
  return self->time != NULL && self->record.event != NULL ? g_steal_pointer (&self) : NULL;
}

void
c3_audit_entry_free (C3AuditEntry *self)
{
  if (self == NULL)
    return;
  g_string_chunk_free (self->strings);
  g_free (self->json);
  g_free (self);
}
