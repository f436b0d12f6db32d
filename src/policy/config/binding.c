#include "policy/config/binding.h"

#include "base/error.h"
#include "base/i18n.h"

gboolean
c3_bound_host_parse (const char *text, C3Host *host, GError **error)
{
  if (!c3_host_parse (text, host))
    return c3_fail (error, C3_ERROR_INVALID,
                    _ ("'%s' is no host. Give a name such as api.example.com or localhost:8443, without a "
                       "scheme or a path."),
                    text);
  return host->kind != C3_HOST_SUFFIX
         || c3_fail (error, C3_ERROR_INVALID,
                     _ ("'%s' stands for many hosts, and any of them could keep the secret. Name each host."),
                     text);
}
