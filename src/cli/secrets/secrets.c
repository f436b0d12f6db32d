#include "cli/secrets/secrets.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/path.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "secrets/load.h"

#define MAX_NAMED_LINES 10

GStrv
c3_secrets_name_files (C3Cli *cli, char *const *typed)
{
  C3Policy *policy = c3_cli_get_policy (cli);
  g_autoptr (GStrvBuilder) paths = g_strv_builder_new ();
  g_autofree char *fallback = c3_path_join (c3_policy_get_project (policy)->path, ".env");
  if (typed == NULL || *typed == NULL)
    g_strv_builder_add (paths, fallback);
  for (; typed != NULL && *typed != NULL; typed++)
    {
      /* Not normalized, as ".." after a link is the kernel's to follow. */
      g_autofree char *path = c3_path_join (c3_view_get_cwd (c3_policy_get_view (policy))->real, *typed);
      g_strv_builder_add (paths, path);
    }
  return g_strv_builder_end (paths);
}

static gboolean
lacks_default_file (C3Cli *cli, const C3Order *order)
{
  g_auto (GStrv) usual = c3_secrets_name_files (cli, NULL);
  return g_strv_equal ((const char *const *) order->paths, (const char *const *) usual)
         && !g_file_test (usual[0], G_FILE_TEST_EXISTS);
}

int
c3_secrets_perform (C3Cli *cli, const C3Order *order, GError **error)
{
  static int (*const performers[C3_N_ORDERS]) (C3Cli *, const C3Order *, GError **) = {
    [C3_ORDER_SHOW] = c3_order_show, [C3_ORDER_LIST] = c3_order_list, [C3_ORDER_SCAN] = c3_order_scan,
    [C3_ORDER_SET] = c3_order_set,   [C3_ORDER_RUN] = c3_order_run,
  };
  const int status = performers[order->kind](cli, order, error);
  if (g_error_matches (*error, C3_ERROR, C3_ERROR_NOT_FOUND) && lacks_default_file (cli, order))
    {
      g_autoptr (GError) cause = g_steal_pointer (error);
      c3_fail (
          error, C3_ERROR_NOT_FOUND,
          _ ("%s. If the keys are in another file, such as .env.local, name it. `c3 secrets run` takes it "
             "with --file."),
          cause->message);
    }
  return status;
}

int
c3_secrets_dispatch (C3Cli *cli, const C3Order *order, GError **error)
{
  return (c3_gate_is_remote (c3_cli_get_gate (cli)) ? c3_secrets_forward : c3_secrets_perform) (cli, order,
                                                                                                error);
}

void
c3_secrets_warn_of_lines (C3Cli *cli, const char *file, const GArray *lines)
{
  if (lines->len == 0)
    return;
  g_autoptr (GString) numbers = g_string_new (NULL);
  for (guint i = 0; i < MIN (lines->len, MAX_NAMED_LINES); i++)
    g_string_append_printf (numbers, i > 0 ? ", %u" : "%u", g_array_index (lines, guint, i));
  if (lines->len > MAX_NAMED_LINES)
    g_string_append_printf (numbers, _ (" and %u more"), lines->len - MAX_NAMED_LINES);
  g_autofree char *name = c3_cli_abbreviate (cli, file);
  c3_print_problem (_ ("%s: these lines are left out, as c3 does not understand them: %s"), name,
                    numbers->str);
}

C3Document *
c3_secrets_load (C3Cli *cli, const C3Decision *admitted, GError **error)
{
  const C3MaskKind kind = admitted->mask.kind;
  if (c3_mask_is_preset (kind))
    {
      g_autofree char *name = c3_cli_abbreviate (cli, admitted->file);
      c3_fail (
          error, C3_ERROR_REFUSED,
          _ ("%s is masked by the preset %s, so it has no keys. `c3 secrets show` prints its masked copy."),
          name, c3_mask_name (kind));
      return NULL;
    }
  C3Document *document = c3_document_load (c3_cli_get_policy (cli), admitted->file,
                                           kind != C3_MASK_NONE ? kind : C3_MASK_DOTENV, error);
  if (document != NULL)
    c3_secrets_warn_of_lines (cli, admitted->file, document->left_out);
  return document;
}

void
c3_secrets_record (C3Cli *cli, const C3Decision *admitted, const char *detail)
{
  const C3AuditRecord record = {
    .event = c3_event_name (C3_EVENT_ACCESS),
    .verdict = c3_verdict_name (C3_VERDICT_ALLOW),
    .op = c3_op_name (admitted->op),
    .path = admitted->file,
    .project = admitted->root,
    .detail = detail,
  };
  c3_cli_record (cli, &record);
}

const C3Command c3_secrets_command = {
  .name = "secrets",
  .summary = N_ ("Work with a .env file without seeing its secrets"),
  .example = "c3 secrets run -- npm test",
  .children =
      (const C3Command *const[]){
          &c3_secrets_show_command,
          &c3_secrets_list_command,
          &c3_secrets_set_command,
          &c3_secrets_run_command,
          &c3_secrets_scan_command,
          &c3_secrets_bind_command,
          &c3_secrets_unbind_command,
          &c3_secrets_bindings_command,
          NULL,
      },
};
