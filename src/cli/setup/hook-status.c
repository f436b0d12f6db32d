/* `hook status`. */
#include "base/i18n.h"
#include "base/json-writer.h"
#include "cli/setup/hook-commands.h"

#include <stdio.h>

typedef struct
{
  C3Table *table;
  GString *json;
  GPtrArray *notes;
} Report;

static void
add_registration (C3Cli *cli, const Report *report, const C3Inspection *found, gboolean is_present)
{
  const C3Registration *registration = found->registration;
  const C3HookStatus *status = found->status;
  c3_json_begin_object (report->json, NULL);
  c3_hook_status_add_to_json (registration, status, report->json);
  c3_json_add_boolean (report->json, "found", is_present);
  c3_json_end_object (report->json);

  const gboolean is_missing = status->state == C3_HOOK_MISSING;
  const gboolean is_idle = is_missing && !is_present;
  g_autofree char *label = c3_cli_label_client (registration->client);
  g_autofree char *file = c3_cli_abbreviate (cli, registration->file);
  c3_table_add (report->table, C3_STYLE_PLAIN, label);
  c3_table_add (report->table, is_idle ? C3_STYLE_FAINT : c3_style_for_hook (status->state),
                is_idle ? _ ("no client") : c3_hook_state_name (status->state));
  c3_table_add (report->table, C3_STYLE_PLAIN, is_missing ? NULL : c3_level_name (registration->level));
  c3_table_add (report->table, C3_STYLE_PLAIN, is_missing ? NULL : file);
  if (status->problem != NULL && !is_idle)
    g_ptr_array_add (report->notes, g_strdup_printf (_ ("%s: %s Fix: %s"), registration->client->name,
                                                     status->problem, status->fix));
}

static int
run_status (C3Cli *cli, GError **error)
{
  if (!c3_cli_parse (cli, NULL, 0, C3_ANY_NUMBER, error))
    return C3_EXIT_ERROR;
  g_autoptr (GPtrArray) clients = c3_cli_choose_clients (cli, C3_UNNAMED_ALL, error);
  if (clients == NULL)
    return C3_EXIT_ERROR;

  g_autoptr (C3Table) table =
      c3_table_new (C3_HEADINGS (N_ ("CLIENT"), N_ ("HOOK"), N_ ("LEVEL"), N_ ("FILE")));
  g_autoptr (GString) json = c3_json_output_new ();
  g_autoptr (GPtrArray) notes = g_ptr_array_new_with_free_func (g_free);
  c3_json_begin_array (json, "hooks");
  for (guint i = 0; i < clients->len; i++)
    {
      const gboolean is_present = c3_client_is_present (clients->pdata[i], c3_cli_get_policy (cli));
      g_autoptr (GArray) found = c3_cli_inspect_client (cli, clients->pdata[i]);
      for (guint j = 0; j < found->len; j++)
        add_registration (cli, &(Report){ table, json, notes }, &g_array_index (found, C3Inspection, j),
                          is_present);
    }
  c3_json_end_array (json);
  if (cli->json)
    {
      c3_print_json (json);
      return C3_EXIT_OK;
    }

  c3_table_print (table);
  if (notes->len > 0)
    putchar ('\n');
  for (guint i = 0; i < notes->len; i++)
    c3_print_line (C3_STYLE_PLAIN, "%s", (const char *) notes->pdata[i]);
  return C3_EXIT_OK;
}

const C3Command c3_hook_status_command = {
  .name = "status",
  .summary = N_ ("Show where c3's hooks are registered, and whether the clients would run them"),
  .operands = "[CLIENT...]",
  .example = "c3 hook status",
  .run = run_status,
  .reports = TRUE,
};
