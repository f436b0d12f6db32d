/* Without the sandbox there is no `c3 run` that could serve masked copies, or that a shell could start. */
#include "base/json-writer.h"
#include "cli/setup/init-masking.h"
#include "cli/setup/shell-init.h"

gboolean
c3_init_offer_masking (C3Cli *cli G_GNUC_UNUSED, gboolean takes G_GNUC_UNUSED, GString *json,
                       GError **error G_GNUC_UNUSED)
{
  c3_json_add_boolean (json, "masks", FALSE);
  return TRUE;
}

gboolean
c3_init_offer_shell (C3Cli *cli G_GNUC_UNUSED, gboolean may_ask G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
  return TRUE;
}
