#include "base/i18n.h"
#include "base/json-writer.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "policy/config/binding.h"
#include "policy/config/strays.h"

typedef struct
{
  GPtrArray *files;
  GPtrArray *errors;
  GPtrArray *idle; /* Globs. */
  GPtrArray *warnings;
  GPtrArray *notes; /* These never change the exit status. */
} Findings;

static void
print_json (const Findings *found)
{
  g_autoptr (GString) json = c3_json_output_new ();
  c3_json_add_boolean (json, "valid", found->errors->len == 0);
  c3_json_add_strings (json, "files", found->files);
  c3_json_add_strings (json, "errors", found->errors);
  c3_json_add_strings (json, "idle", found->idle);
  c3_json_add_strings (json, "warnings", found->warnings);
  c3_json_add_strings (json, "notes", found->notes);
  c3_print_json (json);
}

static void
print_text (const Findings *found)
{
  for (guint i = 0; i < found->errors->len; i++)
    c3_print_line (C3_STYLE_BAD, _ ("error: %s"), (const char *) found->errors->pdata[i]);
  for (guint i = 0; i < found->warnings->len; i++)
    c3_print_line (C3_STYLE_WARNING, _ ("warning: %s"), (const char *) found->warnings->pdata[i]);
  for (guint i = 0; i < found->notes->len; i++)
    c3_print_line (C3_STYLE_PLAIN, _ ("note: %s"), (const char *) found->notes->pdata[i]);
  for (guint i = 0; found->errors->len == 0 && i < found->files->len; i++)
    c3_print_line (C3_STYLE_GOOD, _ ("valid: %s"), (const char *) found->files->pdata[i]);
  if (found->files->len == 0)
    c3_print_line (C3_STYLE_PLAIN, _ ("There is no config here, so only the builtins apply."));
}

static void
examine_extended (C3Policy *policy, const C3Config *config, const Findings *found)
{
  if (config->owner == NULL || config->problem != NULL)
    return;
  if (config->ignore_file == NULL && !config->has_access_section)
    g_ptr_array_add (found->warnings,
                     g_strdup_printf (_ ("%s has no \"access\" section, so it adds no rules. For another "
                                         "tool's settings, use `c3 access import`."),
                                      config->file));
  /* A decision knows only the projects above the file and above the working directory. */
  g_autoptr (C3Decision) writing = c3_policy_check (policy, config->file, C3_OP_WRITE);
  if (writing->verdict != C3_VERDICT_DENY)
    g_ptr_array_add (
        found->warnings,
        g_strdup_printf (
            _ ("%s: an agent that works in this folder may change %s, because that file lies outside the "
               "project that extends it; to protect the file, extend it in this folder's config too"),
            config->owner->file, config->file));
}

static void
examine (C3Policy *policy, const C3Config *config, GHashTable *idle_rules, const Findings *found)
{
  g_ptr_array_add (found->files, config->file);
  if (config->problem != NULL)
    g_ptr_array_add (found->errors, config->problem);
  c3_config_list_strays (config, C3_STRAY_SLIP, found->warnings);
  c3_config_list_strays (config, C3_STRAY_INERT, found->warnings);
  examine_extended (policy, config, found);
  c3_config_list_strays (config, C3_STRAY_UNKNOWN, found->notes);
  for (guint i = 0; i < config->switches->len; i++)
    if (g_array_index (config->switches, C3Switch, i).builtin == NULL)
      g_ptr_array_add (found->warnings,
                       g_strdup_printf (_ ("%s: '%s' is not a tier-1 builtin, so the entry has no effect"),
                                        config->file, g_array_index (config->switches, C3Switch, i).name));
  for (guint i = 0; i < config->bindings->len; i++)
    {
      const C3BindingEntry *entry = &g_array_index (config->bindings, C3BindingEntry, i);
      if (entry->file != NULL && !g_file_test (entry->file, G_FILE_TEST_EXISTS))
        g_ptr_array_add (found->warnings,
                         g_strdup_printf (_ ("%s: the binding of %s names the file %s, which does not exist"),
                                          config->file, entry->key, entry->file));
    }
  for (guint i = 0; i < config->rules->len; i++)
    {
      const C3Rule *rule = &g_array_index (config->rules, C3Rule, i);
      if (!g_hash_table_contains (idle_rules, rule))
        continue;
      g_ptr_array_add (found->idle, (gpointer) rule->text);
      g_ptr_array_add (
          found->warnings,
          g_strdup_printf (
              _ ("%s: '%s' matches no file yet; if that is expected, mark the rule \"optional\": true"),
              config->file, rule->text));
    }
}

static int
run (C3Cli *cli, GError **error)
{
  gboolean strict = FALSE;
  const GOptionEntry options[] = {
    { "strict", 0, 0, G_OPTION_ARG_NONE, &strict,
      N_ ("Exit with 1 on a warning, such as a glob that matches no file") },
    { NULL },
  };
  if (!c3_cli_parse (cli, options, 0, 0, error))
    return C3_EXIT_ERROR;

  g_autoptr (GPtrArray) files = g_ptr_array_new ();
  g_autoptr (GPtrArray) errors = g_ptr_array_new ();
  g_autoptr (GPtrArray) idle = g_ptr_array_new ();
  g_autoptr (GPtrArray) warnings = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GPtrArray) notes = g_ptr_array_new_with_free_func (g_free);
  const Findings found = { files, errors, idle, warnings, notes };

  C3Policy *policy = c3_cli_get_policy (cli);
  g_autoptr (GError) unsearched = NULL;
  g_autoptr (GHashTable) idle_rules = g_hash_table_new (NULL, NULL);
  g_autoptr (GArray) sources = c3_policy_survey (policy, idle_rules, &unsearched);
  if (unsearched != NULL)
    g_ptr_array_add (
        warnings, g_strdup_printf (
                      _ ("the search for nested configs and for globs that match no file was cut short: %s"),
                      unsearched->message));
  for (guint i = 0; i < sources->len; i++)
    if (g_array_index (sources, C3Source, i).config->file != NULL)
      examine (policy, g_array_index (sources, C3Source, i).config, idle_rules, &found);

  (cli->json ? print_json : print_text) (&found);
  return errors->len > 0 ? C3_EXIT_ERROR : strict && warnings->len > 0 ? C3_EXIT_REFUSED : C3_EXIT_OK;
}

const C3Command c3_access_validate_command = {
  .name = "validate",
  .summary = N_ ("Report errors in the configs, unknown keys, and globs that match no file"),
  .example = "c3 access validate --strict",
  .run = run,
  .reports = TRUE,
};
