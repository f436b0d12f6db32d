/* Checking the hash chains. */
#pragma once

#include "stores/audit/record.h"

#define C3_AUDIT_MAX_FINDINGS 100 /* For each host. */

typedef enum
{
  C3_FINDING_EDITED,
  C3_FINDING_REMOVED,
  C3_FINDING_REORDERED,
  C3_FINDING_TORN,    /* No tampering: a writer died in mid-line. */
  C3_FINDING_EXPIRED, /* No tampering: the chain itself says that its oldest records were deleted. */
} C3FindingKind;

const char *c3_finding_name (C3FindingKind kind);
gboolean c3_finding_is_tampering (C3FindingKind kind);

typedef struct
{
  C3FindingKind kind;
  char *file;
  guint64 line; /* For missing records, the line after them. */
  guint64 first_seq;
  guint64 last_seq;
} C3AuditFinding;

typedef struct
{
  char *host;
  guint64 n_records;
  C3ChainLink head; /* The last record, to compare with an outside copy. */
  GArray *findings; /* C3AuditFinding. */
  gboolean is_intact;
} C3ChainReport;

/* C3ChainReport, one for each host. NULL when the log cannot be read. */
GArray *c3_audit_verify (const char *folder, GError **error);
