/* `c3 secrets scan`. */
#include "secrets/scan.h"
#include "base/error.h"
#include "base/expand.h"
#include "base/i18n.h"
#include "base/identity.h"
#include "base/json-writer.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/secrets/secrets.h"
#include "secrets/known.h"

#include <stdio.h>
#include <unistd.h>

static GStrv
name_usual_places (C3Cli *cli)
{
  g_autoptr (GStrvBuilder) paths = g_strv_builder_new ();
  g_strv_builder_add (paths, c3_policy_get_project (c3_cli_get_policy (cli))->path);
  for (const C3ClientMarks *client = c3_client_marks; client->name != NULL; client++)
    for (const char *const *place = client->transcripts; place != NULL && *place != NULL; place++)
      {
        g_autofree char *path = c3_path_expand (*place, c3_cli_get_home (cli));
        if (g_file_test (path, G_FILE_TEST_EXISTS))
          g_strv_builder_add (paths, path);
      }
  return g_strv_builder_end (paths);
}

static void
print_json (const GArray *leaks, const GPtrArray *problems)
{
  g_autoptr (GString) json = c3_json_output_new ();
  c3_json_begin_array (json, "found");
  for (guint i = 0; i < leaks->len; i++)
    {
      const C3Leak *leak = &g_array_index (leaks, C3Leak, i);
      c3_json_begin_object (json, NULL);
      c3_json_add_string (json, "key", leak->secret->key);
      c3_json_add_string (json, "file", leak->secret->file);
      c3_json_add_string (json, "path", leak->file);
      c3_json_add_integer (json, "line", (gint64) leak->line);
      c3_json_end_object (json);
    }
  c3_json_end_array (json);
  c3_json_add_strings (json, "problems", problems);
  c3_print_json (json);
}

static void
print_table (C3Cli *cli, const GArray *leaks)
{
  g_autoptr (C3Table) table = c3_table_new (C3_HEADINGS (N_ ("KEY"), N_ ("OF"), N_ ("FOUND IN")));
  for (guint i = 0; i < leaks->len; i++)
    {
      const C3Leak *leak = &g_array_index (leaks, C3Leak, i);
      g_autofree char *source = c3_cli_abbreviate (cli, leak->secret->file);
      g_autofree char *name = c3_cli_abbreviate (cli, leak->file);
      g_autofree char *place = g_strdup_printf ("%s:%" G_GUINT64_FORMAT, name, leak->line);
      c3_table_add (table, C3_STYLE_BAD, leak->secret->key);
      c3_table_add (table, C3_STYLE_FAINT, source);
      c3_table_add (table, C3_STYLE_PLAIN, place);
    }
  c3_table_print (table);
  putchar ('\n');
  c3_print_line (
      C3_STYLE_WARNING, "%s",
      _ ("Rotate these secrets. Deleting a file does not take back what was already sent to a model."));
}

int
c3_order_scan (C3Cli *cli, const C3Order *order, GError **error)
{
  C3Policy *policy = c3_cli_get_policy (cli);
  if (!c3_cli_require_sound_config (cli, error))
    return C3_EXIT_ERROR;
  g_auto (GStrv) paths = order->paths[0] != NULL ? g_strdupv (order->paths) : name_usual_places (cli);
  for (char **path = paths; *path != NULL; path++)
    if (access (*path, R_OK) != 0)
      {
        c3_fail_errno (error, _ ("Cannot read %s"), *path);
        return C3_EXIT_ERROR;
      }

  g_autoptr (GArray) secrets = c3_secrets_new ();
  g_autoptr (GPtrArray) problems = g_ptr_array_new_with_free_func (g_free);
  c3_secrets_gather (policy, secrets, problems);
  g_autoptr (C3Redactor) redactor = c3_redactor_new (secrets);
  g_autoptr (GArray) leaks = c3_secrets_scan (policy, redactor, (const char *const *) paths, problems);
  for (guint i = 0; !order->json && i < problems->len; i++)
    c3_print_problem ("%s", (const char *) problems->pdata[i]);
  if (order->json)
    print_json (leaks, problems);
  else if (leaks->len > 0)
    print_table (cli, leaks);
  else
    c3_print_line (C3_STYLE_GOOD, "%s",
                   secrets->len == 0 ? _ (
                       "c3 found no secret in the protected files here, so there is nothing to search for.")
                   : problems->len == 0 ? _ ("No secret was found in other files.")
                                        : _ ("No secret was found in the files that could be searched."));
  return leaks->len > 0 ? C3_EXIT_REFUSED : C3_EXIT_OK;
}

static int
run (C3Cli *cli, GError **error)
{
  if (!c3_cli_parse (cli, NULL, 0, C3_ANY_NUMBER, error))
    return C3_EXIT_ERROR;
  g_auto (C3Order) order = { C3_ORDER_SCAN,
                             cli->operands[0] != NULL ? c3_secrets_name_files (cli, cli->operands)
                                                      : g_new0 (char *, 1),
                             .json = cli->json };
  return c3_secrets_dispatch (cli, &order, error);
}

const C3Command c3_secrets_scan_command = {
  .name = "scan",
  .summary = N_ (
      "Find secrets that have leaked into other files (default: the project and the clients' transcripts)"),
  .operands = "[PATH...]",
  .example = "c3 secrets scan dist",
  .run = run,
  .reports = TRUE,
};
