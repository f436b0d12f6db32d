#include "cli/setup/init-rules.h"

#include "base/i18n.h"
#include "base/json-writer.h"
#include "base/text.h"
#include "cli/access/import.h"
#include "cli/output.h"
#include "cli/setup/init-secrets.h"

#include <stdio.h>

#define SHOWN_FILES 3
#define GLOB_COLUMNS 24

/* @hint is for one who says no, or cannot be asked. */
static gboolean
offer (const C3Import *import, gboolean takes, const char *question, const char *hint, gboolean *is_taken,
       GError **error)
{
  C3Cli *cli = import->cli;
  if (!c3_import_has_news (import))
    return TRUE;
  *is_taken = takes || (!cli->json && c3_has_terminal () && c3_cli_confirm (question));
  if (*is_taken && !c3_import_store (import, error))
    return FALSE;
  if (!cli->json)
    c3_print_line (*is_taken ? C3_STYLE_GOOD : C3_STYLE_PLAIN, "%s",
                   *is_taken ? _ ("Added the rules to .c3/config.json") : hint);
  return TRUE;
}

static char *
name_some (C3Cli *cli, const GPtrArray *files)
{
  GString *names = g_string_new (NULL);
  for (guint i = 0; i < MIN (files->len, SHOWN_FILES); i++)
    {
      const char *file = files->pdata[i];
      g_autofree char *name = *file == '/' ? c3_cli_abbreviate (cli, file) : g_strdup (file);
      g_string_append_printf (names, "%s%s", i > 0 ? ", " : "", name);
    }
  if (files->len > SHOWN_FILES)
    g_string_append_printf (names, _ (" and %u more"), files->len - SHOWN_FILES);
  return g_string_free (names, FALSE);
}

/* What is left over is listed once, and again only beside new rules. */
static void
show_import (const C3Import *import)
{
  const gboolean has_news = c3_import_has_news (import);
  if (!has_news && import->leftovers->len == 0)
    return;
  g_autofree char *names = name_some (import->cli, import->files);
  putchar ('\n');
  if (!has_news && c3_policy_get_project (c3_cli_get_policy (import->cli))->has_state)
    {
      c3_print_line (C3_STYLE_PLAIN,
                     _ ("There are no new rules in %s. `c3 access import --dry-run` shows the lines that c3 "
                        "has left out."),
                     names);
      return;
    }
  c3_print_line (C3_STYLE_HEADING, _ ("This project has rules for other tools in %s."), names);
  c3_import_print_leftovers (import);
  if (has_news)
    c3_print_line (C3_STYLE_HEADING, "%s", _ ("c3 can enforce these rules for every client:"));
  c3_import_print_rules (import);
}

gboolean
c3_init_offer_import (C3Cli *cli, gboolean takes, GString *json, GError **error)
{
  g_autoptr (GPtrArray) files = c3_import_find_files (cli);
  g_autoptr (C3Import) import = c3_import_new (cli);
  import->spares_builds = TRUE;
  for (guint i = 0; i < files->len; i++)
    {
      g_autoptr (GError) cause = NULL;
      if (!c3_import_add_file (import, files->pdata[i], &cause))
        c3_print_problem (_ ("Not imported: %s"), cause->message);
    }

  if (!cli->json)
    show_import (import);
  gboolean is_taken = FALSE;
  if (!offer (import, takes, _ ("Import them?"), _ ("`c3 init --yes` adds these rules."), &is_taken, error))
    return FALSE;
  c3_json_begin_object (json, "import");
  c3_json_add_boolean (json, "changed", is_taken);
  c3_import_add_to_json (import, json);
  c3_json_end_object (json);
  return TRUE;
}

static void
add_groups (GString *json, const char *key, GTree *groups)
{
  c3_json_begin_array (json, key);
  for (GTreeNode *node = groups != NULL ? g_tree_node_first (groups) : NULL; node != NULL;
       node = g_tree_node_next (node))
    {
      g_autofree char *word = c3_text_shell_word (g_tree_node_key (node));
      g_autofree char *command = g_strdup_printf ("c3 access add %s --kind deny", word);
      c3_json_begin_object (json, NULL);
      c3_json_add_string (json, "glob", g_tree_node_key (node));
      c3_json_add_string (json, "command", command);
      c3_json_add_strings (json, "files", g_tree_node_value (node));
      c3_json_end_object (json);
    }
  c3_json_end_array (json);
}

/* For a file that agents may read: whether that is because a rule for it has an exception. */
static gboolean
is_open_on_purpose (C3Policy *policy, const char *relative)
{
  g_autofree char *path = g_strconcat ("/", relative, NULL);
  g_autoptr (C3Key) key = c3_key_new (path);
  const C3Base top = { 0, 0 };
  const GPtrArray *configs = c3_policy_get_project (policy)->configs;
  for (guint i = 0; i < configs->len; i++)
    {
      const GArray *rules = ((const C3Config *) configs->pdata[i])->rules;
      for (guint j = 0; j < rules->len; j++)
        {
          const C3Rule *rule = &g_array_index (rules, C3Rule, j);
          if (rule->kind == C3_KIND_DENY
              && c3_glob_match (c3_rule_get_glob (rule), key, &(C3Anchors){ &top, 1 }, 0) >= 0)
            return TRUE;
        }
    }
  return FALSE;
}

/* A new rule must not close what the project's own have left open. Takes those files out of @groups. */
static void
propose_rules (C3Import *import, GTree *groups)
{
  g_autoptr (GPtrArray) emptied = g_ptr_array_new ();
  for (GTreeNode *node = g_tree_node_first (groups); node != NULL; node = g_tree_node_next (node))
    {
      GPtrArray *files = g_tree_node_value (node);
      g_autoptr (GPtrArray) except = g_ptr_array_new_with_free_func (g_free);
      for (guint i = files->len; i-- > 0;)
        if (is_open_on_purpose (c3_cli_get_policy (import->cli), files->pdata[i]))
          {
            g_autofree char *glob = c3_glob_escape (files->pdata[i]);
            g_ptr_array_add (except, g_strconcat ("./", glob, NULL));
            g_ptr_array_remove_index (files, i);
          }
      if (files->len > 0)
        c3_import_add_rule (import, C3_KIND_DENY, g_tree_node_key (node), g_steal_pointer (&except));
      else
        g_ptr_array_add (emptied, g_tree_node_key (node));
    }
  for (guint i = 0; i < emptied->len; i++)
    g_tree_remove (groups, emptied->pdata[i]);
}

gboolean
c3_init_offer_rules (C3Cli *cli, gboolean takes, GString *json, GError **error)
{
  g_autoptr (GError) unsearched = NULL;
  g_autoptr (GTree) groups = c3_find_open_secrets (c3_cli_get_policy (cli), &unsearched);
  if (unsearched != NULL)
    c3_print_problem (_ ("Not all of the project was searched for secrets: %s"), unsearched->message);

  g_autoptr (C3Import) import = c3_import_new (cli);
  import->spares_builds = TRUE;
  propose_rules (import, groups);
  if (!cli->json && g_tree_nnodes (groups) > 0)
    {
      putchar ('\n');
      c3_print_line (
          C3_STYLE_WARNING, "%s",
          _ ("Some files seem to hold secrets, and no rule protects them. These rules would cover them:"));
    }
  for (GTreeNode *node = g_tree_node_first (groups); node != NULL && !cli->json;
       node = g_tree_node_next (node))
    {
      g_autofree char *names = name_some (cli, g_tree_node_value (node));
      c3_print_line (C3_STYLE_PLAIN, "  deny  %-*s  %s", GLOB_COLUMNS, (const char *) g_tree_node_key (node),
                     names);
    }
  if (!cli->json)
    c3_import_print_spared (import);

  gboolean is_taken = FALSE;
  if (!offer (import, takes, _ ("Add these rules?"),
              _ ("`c3 init --yes` adds them all, and `c3 access add GLOB --kind deny` adds one."), &is_taken,
              error))
    return FALSE;
  add_groups (json, "uncovered", is_taken ? NULL : groups);
  add_groups (json, "covered", is_taken ? groups : NULL);
  c3_json_add_boolean (json, "searched_all", unsearched == NULL);
  return TRUE;
}
