/* Without the sandbox there is no `c3 run` for a shell to start a client in. */
#include "cli/setup/shell-init.h"

gboolean
c3_init_offer_shell (C3Cli *cli G_GNUC_UNUSED, gboolean may_ask G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
  return TRUE;
}
