#include "cli/setup/init-masking.h"

#include "base/i18n.h"
#include "base/json-writer.h"
#include "cli/output.h"
#include "policy/config/edit.h"

#include <stdio.h>

/* A person may have written "false" while the question was open. */
static gboolean
set_unless_present (C3JsonDoc *doc, gpointer data G_GNUC_UNUSED, GError **error)
{
  C3JsonPath where = C3_JSON_PATH ("secrets", "mask");
  return c3_json_doc_get (doc, where) != NULL || c3_json_doc_set (doc, where, "true", error);
}

static gboolean
turn_on (C3Cli *cli, gboolean *changed, GError **error)
{
  const char *file = c3_policy_get_global (c3_cli_get_policy (cli))->file;
  const C3AuditRecord record = {
    .event = c3_event_name (C3_EVENT_POLICY),
    .op = "set",
    .path = file,
    .scope = c3_scope_name (C3_SCOPE_GLOBAL),
    .detail = "secrets.mask",
  };
  if (!c3_config_edit (file, C3_SCOPE_GLOBAL, set_unless_present, NULL, changed, error))
    {
      g_prefix_error (error, "%s ", _ ("Masked copies stay off."));
      return FALSE;
    }
  if (*changed)
    c3_cli_record (cli, &record);
  return TRUE;
}

static gboolean
is_wanted (const C3Cli *cli)
{
  if (cli->json)
    return FALSE;
  printf ("\n%s\n",
          _ ("Inside `c3 run` and `c3 mcp`, programs cannot read .env files, so tests and builds may "
             "fail.\nWith masked copies they read the same keys, with a stand-in for each secret."));
  if (c3_has_terminal ())
    return c3_cli_confirm (_ ("Turn masked copies on for all your projects?"));
  c3_print_line (C3_STYLE_PLAIN, "%s", _ ("`c3 init --yes` turns masked copies on for all your projects."));
  return FALSE;
}

gboolean
c3_init_offer_masking (C3Cli *cli, gboolean takes, GString *json, GError **error)
{
  C3Policy *policy = c3_cli_get_policy (cli);
  const C3Config *veto = NULL;
  const gboolean was_on = c3_policy_masks (policy, C3_MASKING_AS_CONFIGURED, &veto);
  gboolean changed = FALSE;
  if (!was_on && veto == NULL && (takes || is_wanted (cli)) && !turn_on (cli, &changed, error))
    return FALSE;

  c3_json_add_boolean (json, "masks", was_on || changed);
  g_autofree char *file =
      c3_cli_abbreviate (cli, (veto != NULL ? veto : c3_policy_get_global (policy))->file);
  if (!cli->json && changed)
    c3_print_line (C3_STYLE_GOOD, _ ("Turned masked copies on in %s"), file);
  else if (!cli->json && veto != NULL)
    c3_print_line (C3_STYLE_PLAIN, _ ("Masking stays off, because %s sets \"mask\" to false."), file);
  return TRUE;
}
