/* Finds known secrets in a stream: as they stand, in base64 at any offset, in hex, with URL and JSON escapes,
 * and across the ends of chunks. */
#pragma once

#include "secrets/secret.h"

/* A shorter value would be found by chance. */
#define C3_REDACT_MIN_LENGTH 8

/* Immutable once built, so threads and streams may share one. */
typedef struct C3Redactor C3Redactor;

/* Keeps a reference to @secrets (C3Secret). */
C3Redactor *c3_redactor_new (GArray *secrets);
void c3_redactor_free (C3Redactor *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (C3Redactor, c3_redactor_free)

/* One stream on its way through. */
typedef struct C3Redaction C3Redaction;

/* @offset counts the bytes of the input before the secret, and never falls from one call to the next. A value
 * that several secrets share is reported for each. */
typedef void (*C3FoundFunc) (const C3Secret *secret, guint64 offset, gpointer data);

/* @redactor must outlive it. @found may be NULL. */
C3Redaction *c3_redaction_new (const C3Redactor *redactor, C3FoundFunc found, gpointer data);
void c3_redaction_free (C3Redaction *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (C3Redaction, c3_redaction_free)

/* Appends the redacted bytes to @out, which may be NULL. It holds back only an end that could be the start of
 * a secret, so a prompt or an event is not kept waiting. */
void c3_redaction_feed (C3Redaction *self, const void *bytes, gsize length, GString *out);
/* For a stream that has paused: appends what is held back if that is at most four bytes, such as the last
 * letter of a prompt. Should they turn out to start a secret, the rest of it is still replaced. */
void c3_redaction_flush (C3Redaction *self, GString *out);
/* The stream is over: appends what was held back. */
void c3_redaction_finish (C3Redaction *self, GString *out);

/* The same for a whole text, in place. Returns whether it held a secret. */
gboolean c3_redact (const C3Redactor *self, GString *text);
