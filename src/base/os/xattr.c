#include "base/os/xattr.h"

#include <errno.h>
#include <linux/limits.h>
#include <string.h>
#include <sys/xattr.h>

#define ACL_NAME "system.posix_acl_access"

/* They vouch for the old content, so the kernel drops or renews them at any write. */
static const char *const left_behind[] = { "security.capability", "security.ima", "security.evm", NULL };

gboolean
c3_xattrs_copy (int from, int to)
{
  g_autofree char *names = g_malloc (XATTR_LIST_MAX);
  g_autofree char *value = g_malloc (XATTR_SIZE_MAX);
  const ssize_t length = flistxattr (from, names, XATTR_LIST_MAX);
  if (length < 0)
    return errno == ENOTSUP;
  /* The folder may have handed down a list that the old file does not have. */
  fremovexattr (to, ACL_NAME);

  for (const char *name = names; name < names + length; name += strlen (name) + 1)
    {
      if (g_strv_contains (left_behind, name))
        continue;
      const ssize_t size = fgetxattr (from, name, value, XATTR_SIZE_MAX);
      /* A security module labels each new file, and may let nobody else do so. */
      if ((size < 0 || fsetxattr (to, name, value, size, 0) != 0) && !g_str_has_prefix (name, "security."))
        return FALSE;
    }
  return TRUE;
}
