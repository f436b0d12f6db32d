/* Finding the protected files that exist, for a sandbox that must be told their names. */
#pragma once

#include "policy/policy.h"

typedef struct
{
  const C3Names *names;
  const C3Decision *decision; /* Of reading it when that is not allowed, else of writing it. */
  gboolean has_exceptions;    /* It is a folder, and something in it may be open. */
} C3Found;

typedef struct
{
  C3Op op; /* C3_OP_READ finds only what is hidden. */
  /* For a folder, the result says whether to look inside. It may start another scan. */
  C3WalkStep (*found) (const C3Found *found, gpointer data);
  gboolean (*skips) (const C3Entry *folder, gpointer data); /* May be NULL. */
  gpointer data;
  gint64 deadline;
} C3Scan;

/* Looks at the absolute @top and all that it holds. */
gboolean c3_policy_scan (C3Policy *self, const C3Scan *scan, const char *top, GError **error);
/* Looks in home, the working roots and the folders that deny rules spell out, never through the disk. A scan
 * for writes takes the folders of people's other rules instead. */
gboolean c3_policy_scan_named_places (C3Policy *self, const C3Scan *scan, GError **error);
