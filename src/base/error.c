#include "base/error.h"

#include "base/i18n.h"

#include <errno.h>

GQuark
c3_error_quark (void)
{
  return g_quark_from_static_string ("c3-error");
}

gboolean
c3_fail (GError **error, C3Error code, const char *format, ...)
{
  va_list args;
  va_start (args, format);
  g_autofree char *message = g_strdup_vprintf (format, args);
  va_end (args);

  g_set_error_literal (error, C3_ERROR, code, message);
  return FALSE;
}

gboolean
c3_fail_errno (GError **error, const char *format, ...)
{
  const int cause = errno;
  va_list args;
  va_start (args, format);
  g_autofree char *message = g_strdup_vprintf (format, args);
  va_end (args);

  /* g_strerror() loads the charset tables, and each hook call meets a config that is not there. */
  return c3_fail (error, cause == ENOENT ? C3_ERROR_NOT_FOUND : C3_ERROR_FAILED, "%s: %s", message,
                  cause == ENOENT ? _ ("No such file or directory") : g_strerror (cause));
}

gboolean
c3_lookup_is_fault (int cause)
{
  static const int answers[] = { ENOENT, ENOTDIR, EACCES, EPERM, ELOOP, ENAMETOOLONG, EINVAL, EILSEQ, ESRCH };
  for (gsize i = 0; i < G_N_ELEMENTS (answers); i++)
    if (cause == answers[i])
      return FALSE;
  return TRUE;
}
