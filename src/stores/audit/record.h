/* One line of the audit log. docs/audit.md has the format. */
#pragma once

#include <glib.h>

#define C3_AUDIT_HASH_LENGTH 64

typedef enum
{
  C3_EVENT_ACCESS,   /* An agent asked for a file. */
  C3_EVENT_POLICY,   /* A rule, builtin or hook was changed. */
  C3_EVENT_APPROVAL, /* A request was approved or denied. */
  C3_EVENT_LEASE,    /* A lease was forced. */
  C3_EVENT_RUN,      /* The summary of a sandboxed run. */
  C3_EVENT_EXPIRE,   /* The log's oldest segments were deleted. */
  C3_EVENT_REPAIR,   /* A torn line was cut off the log. */
  C3_EVENT_UNDO,     /* A person put a session's files back. */
} C3Event;

const char *c3_event_name (C3Event event);

/* Any may be NULL. None may hold file contents or command text, which hold secrets. */
typedef struct
{
  const char *event; /* c3_event_name(). Text, so that a later version's events can be listed. */
  const char *verdict;
  const char *op; /* The access, or the change that was made. */
  const char *path;
  const char *rule;
  const char *scope;
  const char *project;
  const char *client;
  const char *session;
  const char *tool;
  const char *detail;
} C3AuditRecord;

/* A record's place in its host's chain. */
typedef struct
{
  guint64 seq;
  char hash[C3_AUDIT_HASH_LENGTH + 1];
} C3ChainLink;

/* What the first record follows. */
C3ChainLink c3_chain_start (void);

/* Appends the record after *@link to @out, with its newline, and moves *@link on to it. */
void c3_audit_format (const C3AuditRecord *record, C3ChainLink *link, GString *out);

/* These three take a line without its newline. */

/* Reads only its two ends. @previous_hash may be NULL; else it is pointed into the line. */
gboolean c3_audit_read_link (const char *line, gsize length, C3ChainLink *link, const char **previous_hash);
/* For a line whose link was read: whether its hash is that of its content. */
gboolean c3_audit_is_intact (const char *line, gsize length);

typedef struct
{
  C3AuditRecord record;
  const char *time; /* UTC, as 2026-01-31T12:00:00.000Z. Sorts as text. */
  char *json;       /* The line, with any character that is unsafe in a terminal escaped. */
  GStringChunk *strings;
} C3AuditEntry;

/* NULL when the line is no record. */
C3AuditEntry *c3_audit_entry_parse (const char *line, gsize length);
void c3_audit_entry_free (C3AuditEntry *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (C3AuditEntry, c3_audit_entry_free)

/* Between the log's times and microseconds since the epoch. Parsing gives 0 for anything else. */
char *c3_audit_time_format (gint64 epoch_us);
gint64 c3_audit_time_parse (const char *time);
