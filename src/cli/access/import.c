/* `c3 access import`, and the report of an import, which `c3 init` prints too. */
#include "cli/access/import.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/json-writer.h"
#include "base/text.h"
#include "cli/access/project.h"
#include "cli/commands.h"
#include "cli/output.h"

#include <string.h>

static int
compare_reasons (gconstpointer a, gconstpointer b)
{
  return strcmp (((const C3Leftover *) a)->reason, ((const C3Leftover *) b)->reason);
}

/* By reason, as Claude Code's settings often hold dozens of rules for commands. */
void
c3_import_print_leftovers (const C3Import *self)
{
  g_autoptr (GArray) sorted = g_array_new (FALSE, FALSE, sizeof (C3Leftover));
  g_array_sort (g_array_append_vals (sorted, self->leftovers->data, self->leftovers->len), compare_reasons);
  for (guint i = 0; i < sorted->len; i++)
    {
      const C3Leftover *leftover = &g_array_index (sorted, C3Leftover, i);
      if (i == 0 || compare_reasons (leftover - 1, leftover) != 0)
        c3_print_line (C3_STYLE_WARNING, _ ("Not carried over, because %s:"), leftover->reason);
      g_autofree char *file = c3_cli_abbreviate (self->cli, leftover->file);
      if (leftover->line == 0)
        c3_print_line (C3_STYLE_PLAIN, "  %s", file);
      else
        c3_print_line (C3_STYLE_PLAIN, "  %s:%u: %s", file, leftover->line,
                       leftover->text != NULL ? leftover->text : "");
    }
}

void
c3_import_print_spared (const C3Import *self)
{
  for (guint i = 0; i < self->rules->len; i++)
    if (c3_texts_contain (g_array_index (self->rules, C3NewRule, i).except, C3_PACKAGE_FOLDERS))
      {
        c3_print_line (C3_STYLE_FAINT, "  %s", _ ("Packages in node_modules and site-packages stay open."));
        return;
      }
}

void
c3_import_print_rules (const C3Import *self)
{
  for (guint i = 0; i < self->rules->len; i++)
    {
      const C3NewRule *rule = &g_array_index (self->rules, C3NewRule, i);
      g_autoptr (GString) glob = g_string_new (rule->glob);
      for (guint j = 0; j < rule->except->len; j++)
        if (strcmp (rule->except->pdata[j], C3_PACKAGE_FOLDERS) != 0)
          g_string_append_printf (glob, j == 0 ? _ (" except %s") : ", %s",
                                  (const char *) rule->except->pdata[j]);
      c3_print_line (C3_STYLE_PLAIN, "  %-9s  %s", c3_kind_name (rule->kind), glob->str);
    }
  for (guint i = 0; i < self->extends->len; i++)
    c3_print_line (C3_STYLE_PLAIN, "  %-9s  %s", "extends", (const char *) self->extends->pdata[i]);
  c3_import_print_spared (self);
  for (guint i = 0; c3_import_has_news (self) && i < self->warnings->len; i++)
    c3_print_line (C3_STYLE_WARNING, "%s", (const char *) self->warnings->pdata[i]);
}

void
c3_import_add_to_json (const C3Import *self, GString *json)
{
  c3_json_add_strings (json, "files", self->files);
  c3_json_begin_array (json, "rules");
  for (guint i = 0; i < self->rules->len; i++)
    {
      const C3NewRule *rule = &g_array_index (self->rules, C3NewRule, i);
      c3_json_begin_object (json, NULL);
      c3_json_add_string (json, "glob", rule->glob);
      c3_json_add_string (json, "kind", c3_kind_name (rule->kind));
      c3_json_add_strings (json, "except", rule->except);
      c3_json_end_object (json);
    }
  c3_json_end_array (json);
  c3_json_add_strings (json, "extends", self->extends);
  c3_json_begin_array (json, "skipped");
  for (guint i = 0; i < self->leftovers->len; i++)
    {
      const C3Leftover *leftover = &g_array_index (self->leftovers, C3Leftover, i);
      c3_json_begin_object (json, NULL);
      c3_json_add_string (json, "file", leftover->file);
      c3_json_add_integer (json, "line", leftover->line);
      c3_json_add_string (json, "text", leftover->text);
      c3_json_add_string (json, "reason", leftover->reason);
      c3_json_end_object (json);
    }
  c3_json_end_array (json);
  c3_json_add_strings (json, "warnings", self->warnings);
}

static void
report (const C3Import *import, const char *file, gboolean is_dry_run)
{
  const gboolean has_news = c3_import_has_news (import);
  if (import->cli->json)
    {
      g_autoptr (GString) json = c3_json_output_new ();
      c3_json_add_boolean (json, "changed", has_news && !is_dry_run);
      c3_json_add_string (json, "file", file);
      c3_import_add_to_json (import, json);
      c3_print_json (json);
      return;
    }
  g_autofree char *shown = c3_cli_abbreviate (import->cli, file);
  if (import->files->len == 0)
    c3_print_line (C3_STYLE_PLAIN, "%s",
                   _ ("There is nothing to import: this project has neither settings nor an ignore file of "
                      "an agent client."));
  else
    c3_print_line (has_news ? C3_STYLE_GOOD : C3_STYLE_PLAIN,
                   !has_news    ? _ ("There are no new rules to add to %s.")
                   : is_dry_run ? _ ("Would add to %s:")
                                : _ ("Added to %s:"),
                   shown);
  c3_import_print_rules (import);
  c3_import_print_leftovers (import);
}

static int
run (C3Cli *cli, GError **error)
{
  gboolean is_dry_run = FALSE;
  const GOptionEntry options[] = {
    { "dry-run", 'n', 0, G_OPTION_ARG_NONE, &is_dry_run, N_ ("Show the rules, and change nothing") },
    { NULL },
  };
  if (!c3_cli_parse (cli, options, 0, C3_ANY_NUMBER, error) || !c3_cli_require_sound_config (cli, error))
    return C3_EXIT_ERROR;
  g_autofree char *file = c3_cli_find_project_config (cli, error);
  if (file == NULL)
    return C3_EXIT_ERROR;

  g_autoptr (GPtrArray) paths = cli->operands[0] == NULL ? c3_import_find_files (cli) : g_ptr_array_new ();
  for (char **operand = cli->operands; *operand != NULL; operand++)
    g_ptr_array_add (paths, *operand);
  g_autoptr (C3Import) import = c3_import_new (cli);
  for (guint i = 0; i < paths->len; i++)
    if (!c3_import_add_file (import, paths->pdata[i], error))
      return C3_EXIT_ERROR;
  if (!is_dry_run && c3_import_has_news (import) && !c3_import_store (import, error))
    return C3_EXIT_ERROR;
  report (import, file, is_dry_run);
  return C3_EXIT_OK;
}

const C3Command c3_access_import_command = {
  .name = "import",
  .summary = N_ ("Import the deny rules and ignore files of clients such as Claude Code"),
  .operands = "[FILE...]",
  .example = "c3 access import --dry-run",
  .run = run,
  .reports = TRUE,
};
