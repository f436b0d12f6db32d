/* Waiting for a person who has `c3 requests watch` open. It comes before a call passes the gate, and settles
 * nothing. Anything may change meanwhile, so a call that has waited is judged afresh, by a new gate. */
#pragma once

#include "gate/gate.h"
#include "stores/approvals/watchers.h"

/* How long one call may wait in all. */
typedef struct
{
  gint64 deadline; /* As g_get_monotonic_time(). */
  int cancel_fd;   /* Once it is readable, the wait ends. May be -1. */
} C3Patience;

C3Patience c3_patience_make (guint seconds, int cancel_fd);

/* Whether @decisions (C3Decision) raise a question that the caller cannot put to its user. */
gboolean c3_gate_needs_approval (const C3Gate *self, const GPtrArray *decisions);

/* If they do and a watcher is open, files the request and waits. Returns whether it has waited. Any end but a
 * yes uses up @patience, so the next round passes the gate and is refused there. @preview may be NULL. */
gboolean c3_gate_await (C3Gate *self, const GPtrArray *decisions, const char *preview, C3Patience *patience);
/* Its first half, for a thread that may not block and a gate that is not remote. NULL: nothing to wait for.
 */
C3Inquiry *c3_gate_inquire (C3Gate *self, const GPtrArray *decisions, const char *preview, gint64 deadline);
