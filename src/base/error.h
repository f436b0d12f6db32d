#pragma once

#include <glib.h>

#define C3_ERROR (c3_error_quark ())
typedef enum
{
  C3_ERROR_FAILED,
  C3_ERROR_INVALID, /* Malformed input, config or arguments. */
  C3_ERROR_LIMIT,
  C3_ERROR_NOT_FOUND,
  C3_ERROR_TIMED_OUT,
  C3_ERROR_REFUSED, /* Understood, and declined. */
} C3Error;

GQuark c3_error_quark (void);

/* Both return FALSE, so that a failure is one statement. */
gboolean c3_fail (GError **error, C3Error code, const char *format, ...) G_GNUC_PRINTF (3, 4);
/* Appends the text for errno. ENOENT gives C3_ERROR_NOT_FOUND. */
gboolean c3_fail_errno (GError **error, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* Whether a look at a path that failed with @cause leaves it unknown what the user would find there. */
gboolean c3_lookup_is_fault (int cause);
