/* The outside copy of the log. */
#pragma once

#include <glib.h>

#define C3_JOURNAL_SOCKET "/run/systemd/journal/socket"

/* Sends each of the newline-terminated @records as one entry, in journald's native protocol. */
gboolean c3_journal_send (const char *socket_path, const char *records, GError **error);
