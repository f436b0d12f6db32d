/* `c3 access import`, and what it shares with `c3 init`. */
#include "cli/access/import.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/json-writer.h"
#include "base/path.h"
#include "cli/access/project.h"
#include "cli/commands.h"
#include "cli/output.h"

#include <stdio.h>
#include <string.h>

/* Packages hold files such as "cacert.pem" and folders such as "data". */
#define PACKAGE_FOLDERS "{node_modules,site-packages}"

static void
clear_leftover (C3Leftover *self)
{
  g_free (self->file);
  g_free (self->text);
  g_free (self->reason);
}

C3Import *
c3_import_new (C3Cli *cli)
{
  C3Import *self = g_new (C3Import, 1);
  *self = (C3Import){ cli,
                      .files = g_ptr_array_new_with_free_func (g_free),
                      .rules = g_array_new (FALSE, FALSE, sizeof (C3NewRule)),
                      .extends = g_ptr_array_new_with_free_func (g_free),
                      .leftovers = g_array_new (FALSE, FALSE, sizeof (C3Leftover)),
                      .warnings = g_ptr_array_new_with_free_func (g_free) };
  g_array_set_clear_func (self->rules, (GDestroyNotify) c3_new_rule_clear);
  g_array_set_clear_func (self->leftovers, (GDestroyNotify) clear_leftover);
  return self;
}

void
c3_import_free (C3Import *self)
{
  if (self == NULL)
    return;
  g_ptr_array_unref (self->files);
  g_array_unref (self->rules);
  g_ptr_array_unref (self->extends);
  g_array_unref (self->leftovers);
  g_ptr_array_unref (self->warnings);
  g_free (self);
}

void
c3_import_leave (C3Import *self, const char *file, guint line, const char *text, const char *reason)
{
  const C3Leftover leftover = { g_strdup (file), line, g_strdup (text), g_strdup (reason) };
  g_array_append_val (self->leftovers, leftover);
}

/* As "*.env" does. A rule for a whole folder is meant to close all that it holds. */
static gboolean
also_names_env_files (const char *glob)
{
  const char *name = c3_last_name (glob);
  g_autoptr (C3Glob) compiled = name[strspn (name, "*")] != '\0' ? c3_glob_new (name, NULL) : NULL;
  g_autoptr (C3Key) samples = c3_key_new ("/.env/.env.local");
  return compiled != NULL && !g_str_has_prefix (name, ".env")
         && (c3_glob_matches_component (compiled, samples, 0)
             || c3_glob_matches_component (compiled, samples, 1));
}

/* As "logs" does, which would break git inside a run. */
static gboolean
also_names_git_files (const char *glob)
{
  static const char *const samples[] = { "/.git/config",
                                         "/.git/index.lock",
                                         "/.git/index",
                                         "/.git/info/exclude",
                                         "/.git/hooks/pre-push.sample",
                                         "/.git/logs/refs/heads/main",
                                         "/.git/objects/pack/tmp_pack",
                                         "/.git/objects/pack/a.pack",
                                         "/.git/objects/pack/a.idx",
                                         "/.git/refs/tags/v1.0.0",
                                         "/.git/HEAD",
                                         "/.git/modules/main",
                                         "/.git/worktrees/main",
                                         "/.git/lfs/cache/main",
                                         "/.git/lfs/tmp/main" };
  const C3Base top = { 0, 0 };
  g_autoptr (C3Glob) compiled = !c3_glob_names_git (glob) ? c3_glob_new (glob, NULL) : NULL;
  for (gsize i = 0; compiled != NULL && i < G_N_ELEMENTS (samples); i++)
    {
      g_autoptr (C3Key) key = c3_key_new (samples[i]);
      if (c3_glob_match (compiled, key, &(C3Anchors){ &top, 1 }, 0) >= 0)
        return TRUE;
    }
  return FALSE;
}

static gboolean
also_names_packages (const char *glob)
{
  return (strchr (glob, '/') == NULL || strstr (glob, "**/") != NULL) && strstr (glob, "node_modules") == NULL
         && strstr (glob, "site-packages") == NULL;
}

void
c3_import_add_rule (C3Import *self, C3Kind kind, const char *glob, GPtrArray *except)
{
  g_auto (C3NewRule) rule = { kind, g_strdup (glob),
                              except != NULL ? except : g_ptr_array_new_with_free_func (g_free),
                              .is_optional = TRUE };
  if (also_names_env_files (glob))
    g_ptr_array_add (rule.except, g_strdup (".env*"));
  if (also_names_git_files (glob))
    g_ptr_array_add (rule.except, g_strdup (".git"));
  /* For now also if it is not to stay, so that the rule which `c3 init` has added is not added again. */
  const gboolean names_packages = also_names_packages (glob);
  if (names_packages)
    g_ptr_array_add (rule.except, g_strdup (PACKAGE_FOLDERS));

  const GPtrArray *configs = c3_policy_get_project (c3_cli_get_policy (self->cli))->configs;
  for (guint i = 0; i < configs->len; i++)
    if (c3_config_holds_rule (configs->pdata[i], &rule))
      return;
  for (guint i = 0; i < self->rules->len; i++)
    {
      const C3NewRule *other = &g_array_index (self->rules, C3NewRule, i);
      if (other->kind <= kind && c3_new_rule_is_within (&rule, other->glob, other->except))
        return;
    }
  if (names_packages && !self->spares_builds)
    g_ptr_array_remove_index (rule.except, rule.except->len - 1);
  g_array_append_val (self->rules, rule);
  rule = (C3NewRule){ 0 };
}

gboolean
c3_import_has_news (const C3Import *self)
{
  return self->rules->len > 0 || self->extends->len > 0;
}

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
    if (g_ptr_array_find_with_equal_func (g_array_index (self->rules, C3NewRule, i).except, PACKAGE_FOLDERS,
                                          g_str_equal, NULL))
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
        if (strcmp (rule->except->pdata[j], PACKAGE_FOLDERS) != 0)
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

gboolean
c3_import_store (const C3Import *self, GError **error)
{
  g_autofree char *file = c3_cli_find_project_config (self->cli, error);
  if (file == NULL || !c3_config_file_add (file, C3_SCOPE_PROJECT, self->rules, self->extends, NULL, error))
    return FALSE;
  for (guint i = 0; i < self->rules->len + self->extends->len; i++)
    {
      const C3NewRule *rule = i < self->rules->len ? &g_array_index (self->rules, C3NewRule, i) : NULL;
      const C3AuditRecord record = {
        .event = c3_event_name (C3_EVENT_POLICY),
        .op = "add",
        .path = file,
        .rule = rule != NULL ? rule->glob : self->extends->pdata[i - self->rules->len],
        .scope = c3_scope_name (C3_SCOPE_PROJECT),
        .detail = rule != NULL ? c3_kind_name (rule->kind) : "extends",
      };
      c3_cli_record (self->cli, &record);
    }
  c3_cli_ignore_new_state (self->cli);
  g_clear_pointer (&self->cli->gate, c3_gate_free);
  return TRUE;
}

static void
report (const C3Import *import, const char *file, gboolean is_dry_run)
{
  const gboolean has_news = c3_import_has_news (import);
  if (import->cli->json)
    {
      g_autoptr (GString) json = g_string_new (NULL);
      c3_json_begin_object (json, NULL);
      c3_json_add_boolean (json, "changed", has_news && !is_dry_run);
      c3_json_add_string (json, "file", file);
      c3_import_add_to_json (import, json);
      c3_json_end_object (json);
      puts (json->str);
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
