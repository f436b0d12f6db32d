#include "stores/audit/verify.h"

#include "stores/audit/lines.h"
#include "stores/audit/segments.h"

#include <fcntl.h>

#define EXPIRE_MEMBER ",\"event\":\"expire\""

typedef struct
{
  C3ChainReport report;
  gboolean trusts_head; /* FALSE after a line whose own hash is wrong. */
  guint64 expired_seq;  /* The last record that the chain says has expired. */
  const char *file;
  guint64 line;
} Walk;

const char *
c3_finding_name (C3FindingKind kind)
{
  static const char *const names[] = { "edited", "removed", "reordered", "torn", "expired" };
  return names[kind];
}

gboolean
c3_finding_is_tampering (C3FindingKind kind)
{
  return kind != C3_FINDING_TORN && kind != C3_FINDING_EXPIRED;
}

static void
clear_finding (C3AuditFinding *self)
{
  g_free (self->file);
}

static void
clear_report (C3ChainReport *self)
{
  g_free (self->host);
  g_array_unref (self->findings);
}

static void
note (Walk *self, C3FindingKind kind, guint64 first_seq, guint64 last_seq)
{
  if (self->report.findings->len == C3_AUDIT_MAX_FINDINGS)
    return;
  const C3AuditFinding finding = { kind, g_strdup (self->file), self->line, first_seq, last_seq };
  g_array_append_val (self->report.findings, finding);
}

/* A record that turns up late was not removed after all. */
static void
note_late (Walk *self, guint64 seq)
{
  GArray *findings = self->report.findings;
  for (guint i = 0; i < findings->len; i++)
    {
      C3AuditFinding *gap = &g_array_index (findings, C3AuditFinding, i);
      if (gap->kind != C3_FINDING_REMOVED || (seq != gap->first_seq && seq != gap->last_seq))
        continue;
      if (gap->first_seq == gap->last_seq)
        g_array_remove_index (findings, i);
      else if (seq == gap->first_seq)
        gap->first_seq++;
      else
        gap->last_seq--;
      break;
    }
  note (self, C3_FINDING_REORDERED, seq, seq);
}

static void
note_expiry (Walk *self, const C3Line *line)
{
  if (memmem (line->text, line->length, EXPIRE_MEMBER, strlen (EXPIRE_MEMBER)) == NULL)
    return;
  g_autoptr (C3AuditEntry) entry = c3_audit_entry_parse (line->text, line->length);
  if (entry != NULL && entry->record.detail != NULL)
    self->expired_seq = g_ascii_strtoull (entry->record.detail, NULL, 10);
}

static void
check_line (Walk *self, const C3Line *line)
{
  C3ChainLink *head = &self->report.head;
  const guint64 expected = head->seq + 1;
  C3ChainLink link;
  const char *previous_hash = NULL;
  const gboolean is_record = c3_audit_read_link (line->text, line->length, &link, &previous_hash);
  self->report.n_records += is_record;
  if (!is_record || !c3_audit_is_intact (line->text, line->length))
    {
      note (self, C3_FINDING_EDITED, expected, expected);
      self->trusts_head = FALSE;
      return;
    }

  if (link.seq < expected)
    {
      note_late (self, link.seq);
      return;
    }
  /* An edited line stands for the record that it replaced. */
  if (link.seq > expected + !self->trusts_head)
    note (self, C3_FINDING_REMOVED, expected + !self->trusts_head, link.seq - 1);
  else if (self->trusts_head && memcmp (previous_hash, head->hash, C3_AUDIT_HASH_LENGTH) != 0)
    note (self, C3_FINDING_EDITED, head->seq, link.seq);
  *head = link;
  self->trusts_head = TRUE;
  note_expiry (self, line);
}

static gboolean
check_segment (Walk *self, const C3Segment *segment, gboolean is_newest, GError **error)
{
  g_autoptr (C3Lines) file = c3_lines_open (segment->path, O_RDONLY, error);
  if (file == NULL)
    return FALSE;
  /* Taken first, so that a record that is added meanwhile does not pass for a torn one. */
  const off_t size = c3_lines_get_size (file);
  self->file = segment->path;
  self->line = 1;
  C3Line line = { 0 };
  for (; line.end < size && c3_lines_read_after (file, line.end, &line); self->line++)
    check_line (self, &line);

  if (line.end < size && c3_lines_read_before (file, size, &line))
    {
      C3ChainLink link;
      if (is_newest && !c3_audit_read_link (line.text, line.length, &link, NULL))
        note (self, C3_FINDING_TORN, self->report.head.seq + 1, self->report.head.seq + 1);
      else
        check_line (self, &line);
    }
  return c3_lines_check (file, segment->path, error);
}

static void
conclude (Walk *self)
{
  GArray *findings = self->report.findings;
  self->report.is_intact = TRUE;
  for (guint i = 0; i < findings->len; i++)
    {
      C3AuditFinding *finding = &g_array_index (findings, C3AuditFinding, i);
      if (finding->kind == C3_FINDING_REMOVED && finding->first_seq == 1
          && finding->last_seq <= self->expired_seq)
        finding->kind = C3_FINDING_EXPIRED;
      else if (finding->kind == C3_FINDING_REMOVED && finding->first_seq == 1)
        finding->first_seq = self->expired_seq + 1;
      self->report.is_intact &= !c3_finding_is_tampering (finding->kind);
    }
}

/* Checks the host of segment *@index, and moves that on to the next host's. */
static gboolean
check_host (const GArray *segments, guint *index, GArray *reports, GError **error)
{
  const char *host = g_array_index (segments, C3Segment, *index).host;
  Walk self = {
    .report = { g_strdup (host), .head = c3_chain_start (),
                .findings = g_array_new (FALSE, FALSE, sizeof (C3AuditFinding)) },
    .trusts_head = TRUE,
  };
  g_array_set_clear_func (self.report.findings, (GDestroyNotify) clear_finding);

  gboolean was_read = TRUE;
  for (gboolean is_newest = FALSE; was_read && !is_newest; ++*index)
    {
      const C3Segment *segment = &g_array_index (segments, C3Segment, *index);
      is_newest = *index + 1 == segments->len || strcmp (segment[1].host, host) != 0;
      was_read = check_segment (&self, segment, is_newest, error);
    }
  conclude (&self);
  g_array_append_val (reports, self.report);
  return was_read;
}

GArray *
c3_audit_verify (const char *folder, GError **error)
{
  g_autoptr (GArray) segments = c3_segments_list (folder, NULL, error);
  if (segments == NULL)
    return NULL;
  g_autoptr (GArray) reports = g_array_new (FALSE, FALSE, sizeof (C3ChainReport));
  g_array_set_clear_func (reports, (GDestroyNotify) clear_report);
  for (guint index = 0; index < segments->len;)
    if (!check_host (segments, &index, reports, error))
      return NULL;
  return g_steal_pointer (&reports);
}
