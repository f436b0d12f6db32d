#include "stores/audit/journal.h"

#include "base/error.h"
#include "base/file.h"
#include "base/i18n.h"

#include <sys/socket.h>
#include <sys/time.h>
#include <sys/un.h>

#define SEND_TIMEOUT_US 200000

/* Not g_log_writer_journald(), which can block for good and tells nothing of a failure's cause. */
gboolean
c3_journal_send (const char *socket_path, const char *records, GError **error)
{
  struct sockaddr_un address = { .sun_family = AF_UNIX };
  g_strlcpy (address.sun_path, socket_path, sizeof address.sun_path);
  const struct timeval timeout = { 0, SEND_TIMEOUT_US };
  g_auto (C3Fd) fd = socket (AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
  gboolean sent = fd >= 0 && setsockopt (fd, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout) == 0
                  && connect (fd, (const struct sockaddr *) &address, sizeof address) == 0;

  g_autoptr (GString) entry = g_string_new (NULL);
  while (sent && *records != '\0')
    {
      const gsize length = strcspn (records, "\n") + 1;
      g_string_assign (entry, "SYSLOG_IDENTIFIER=c3\nPRIORITY=5\nMESSAGE=");
      g_string_append_len (entry, records, (gssize) length);
      sent = send (fd, entry->str, entry->len, MSG_NOSIGNAL) >= 0;
      records += length;
    }
  return sent
         || c3_fail_errno (error, _ ("The record is in the audit log, but journald did not get it at %s"),
                           socket_path);
}
