/* How a call that needs approval reaches each open `c3 requests watch`.
 *
 * A watcher listens on a socket beside the store, where no run can make one. A call connects, sends its
 * request's id, a newline and a preview, shuts its side, and waits for as long as the watcher keeps sending a
 * pulse. The answer never crosses the socket: it is read from the store, so whoever poses as a watcher can
 * grant nothing.
 */
#pragma once

#include "base/file.h"

#define C3_MAX_WAIT_S 600
#define C3_PULSE_INTERVAL_MS 250
/* Of a longer preview one more byte is sent, which tells that it goes on. */
#define C3_MAX_PREVIEW (16 * C3_KIB)

/* Returns a socket that listens at *@path and does not block, or -1. Removes those of watchers that died. */
C3Fd c3_watcher_listen (const char *home, char **path, GError **error);

/* An inquiry, as the watcher sees it. Freeing it ends the wait. */
typedef struct
{
  C3Fd fd;
  char *id;
  const char *preview; /* Empty if it has none. */
} C3WaitingCall;

/* NULL when no call has come. Blocks for a moment while one files its request. */
C3WaitingCall *c3_watcher_accept (int listener);
/* Sends a pulse. Returns whether the call still waits. */
gboolean c3_waiting_call_hold (const C3WaitingCall *self);
void c3_waiting_call_free (C3WaitingCall *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (C3WaitingCall, c3_waiting_call_free)

/* One call's wait for an answer. */
typedef struct C3Inquiry C3Inquiry;

/* NULL when no watcher is open. @deadline is as g_get_monotonic_time(). */
C3Inquiry *c3_inquiry_new (const char *home, gint64 deadline);
void c3_inquiry_free (C3Inquiry *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (C3Inquiry, c3_inquiry_free)

/* @preview is what the call would do, and may be NULL. It is shown, and never stored. */
void c3_inquiry_send (C3Inquiry *self, const char *id, const char *preview);

typedef enum
{
  C3_INQUIRY_UNAPPROVED,
  C3_INQUIRY_APPROVED,
  C3_INQUIRY_INTERRUPTED, /* By a signal. The wait can be taken up again. */
} C3InquiryEnd;

/* Blocks until no watcher holds the call any more, the deadline passes or @cancel_fd (may be -1) is readable.
 */
C3InquiryEnd c3_inquiry_await (C3Inquiry *self, int cancel_fd);
