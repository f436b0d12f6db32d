/* Finding the files to import, and reading them. */
#include "cli/access/import.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/path.h"
#include "base/text.h"
#include "cli/output.h"
#include "clients/setup/import-lists.h"

#include <string.h>

#define WALK_BUDGET_US ((gint64) 10 * G_USEC_PER_SEC)
/* A longer file would bury the config's own rules. */
#define MAX_COPIED_LINES 200

/* The folder may be a link, which the walk does not follow. */
static void
add_settings (const char *folder, GPtrArray *files)
{
  g_autoptr (C3Listing) listing = c3_listing_new (folder);
  for (guint i = 0; listing != NULL && i < listing->children->len; i++)
    {
      const char *name = g_array_index (listing->children, C3Child, i).name;
      if (c3_is_one_of (name, c3_list_permission_files))
        g_ptr_array_add (files, c3_path_join (folder, name));
    }
}

static C3WalkStep
visit (const C3Entry *entry, gpointer files)
{
  /* A nested repository is another project. */
  if (entry->depth > 1 && c3_listing_find (entry->siblings, ".git") != NULL)
    return C3_WALK_PRUNE;
  if (c3_is_one_of (entry->name, c3_list_permission_folders))
    add_settings (entry->path, files);
  if (entry->type == C3_FILE_FOLDER)
    return c3_is_one_of (entry->name, ".git node_modules site-packages") ? C3_WALK_PRUNE : C3_WALK_CONTINUE;
  if (c3_is_one_of (entry->name, c3_list_ignore_files))
    g_ptr_array_add (files, g_strdup (entry->path));
  return C3_WALK_CONTINUE;
}

GPtrArray *
c3_import_find_files (C3Cli *cli)
{
  GPtrArray *files = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GError) error = NULL;
  const C3Walk walk = { visit, .data = files, .deadline = g_get_monotonic_time () + WALK_BUDGET_US };
  if (!c3_walk (&walk, c3_policy_get_project (c3_cli_get_policy (cli))->path, &error))
    c3_print_problem (_ ("Not all of the project was searched for rules to import: %s"), error->message);
  c3_texts_sort (files);
  return files;
}

static void
add_to_extends (C3Import *self, const char *file)
{
  C3Policy *policy = c3_cli_get_policy (self->cli);
  const char *project = c3_policy_get_project (policy)->path;
  g_autofree char *short_name = c3_path_abbreviate (file, project, c3_cli_get_home (self->cli));
  g_ptr_array_add (self->extends,
                   g_strconcat (c3_path_below (project, file) != NULL ? "../" : "", short_name, NULL));
  g_ptr_array_add (self->warnings,
                   g_strdup_printf (_ ("%s is too long or too complex to copy into rules, so the config now "
                                       "extends that file. Keep it with the project. The files that it lists "
                                       "get no masked copy, and builds cannot use them inside `c3 run`."),
                                    short_name));
}

/* Takes the lines that cannot be copied out of @patterns, and names them. */
static void
leave_intricate_lines (C3Import *self, const char *file, GArray *patterns)
{
  for (guint i = 0; i < patterns->len;)
    if (c3_import_can_express (self, patterns, i, TRUE))
      i++;
    else
      {
        const C3ClientRule *rule = &g_array_index (patterns, C3ClientRule, i);
        c3_import_leave (
            self, file, rule->line, rule->written,
            _ ("no c3 rule has exactly the same effect; `c3 access import` enforces the whole file"));
        g_array_remove_index (patterns, i);
      }
}

static gboolean
copy_or_extend (C3Import *self, const char *file, GArray *patterns, GError **error)
{
  const gboolean is_long = patterns->len > MAX_COPIED_LINES;
  gboolean is_copyable = !is_long;
  for (guint i = 0; is_copyable && i < patterns->len; i++)
    is_copyable = c3_import_can_express (self, patterns, i, FALSE);
  gboolean breaks_builds = FALSE;
  for (guint i = 0; self->spares_builds && !breaks_builds && i < patterns->len; i++)
    breaks_builds = c3_import_is_in_the_way (self, &g_array_index (patterns, C3ClientRule, i));

  if (!is_copyable && !breaks_builds && c3_ignore_file_is_named_so (file))
    add_to_extends (self, file);
  else if (is_long && breaks_builds)
    c3_import_leave (self, file, 0, NULL,
                     _ ("the file is too long to copy, and lists files that builds need; `c3 access import` "
                        "enforces all of it"));
  else if (is_long)
    return c3_fail (
        error, C3_ERROR_LIMIT,
        _ ("%s has more than 200 patterns; list the file under \"extends\" in the config instead"), file);
  else
    {
      if (breaks_builds)
        leave_intricate_lines (self, file, patterns);
      c3_import_add_patterns (self, file, patterns);
    }
  return TRUE;
}

static gboolean
read_ignore_file (C3Import *self, const char *file, GError **error)
{
  g_autoptr (GString) text = c3_file_read (file, C3_CONFIG_MAX_SIZE, error);
  if (text == NULL)
    return FALSE;
  g_autofree char *folder =
      c3_ignore_file_find_folder (file, c3_policy_get_project (c3_cli_get_policy (self->cli))->path);
  g_autoptr (C3IgnoreFile) ignore_file = c3_ignore_file_new (text, folder, error);
  if (ignore_file == NULL)
    {
      g_prefix_error (error, "%s: ", file);
      return FALSE;
    }
  if (ignore_file->lines->len == 0 && c3_is_one_of (c3_last_name (file), c3_list_unclear_when_empty))
    c3_import_leave (self, file, 0, NULL,
                     _ ("the file is empty, which some tools take to mean its whole folder; if you mean "
                        "that, write * in it"));

  g_autoptr (GArray) patterns = g_array_new (FALSE, FALSE, sizeof (C3ClientRule));
  for (guint i = 0; i < ignore_file->lines->len; i++)
    {
      const C3IgnoreLine *line = &g_array_index (ignore_file->lines, C3IgnoreLine, i);
      const char *doubt = c3_ignore_line_find_doubt (line);
      const C3ClientRule entry = { line->number, line->written, C3_KIND_DENY, line->pattern, folder };
      if (doubt != NULL)
        c3_import_leave (self, file, line->number, line->written, doubt);
      else
        g_array_append_val (patterns, entry);
    }
  return copy_or_extend (self, file, patterns, error);
}

static gboolean
read_settings (C3Import *self, const char *file, GError **error)
{
  C3Policy *policy = c3_cli_get_policy (self->cli);
  g_autoptr (GStringChunk) texts = g_string_chunk_new (C3_KIB);
  g_autoptr (GArray) rules = c3_permissions_read (file, c3_policy_get_project (policy)->path,
                                                  c3_cli_get_home (self->cli), texts, error);
  if (rules == NULL)
    return FALSE;
  if (rules->len == 0 && !c3_permissions_are_in (file))
    c3_import_leave (self, file, 0, NULL, _ ("the file has no \"permissions.deny\" list"));

  g_autoptr (GArray) patterns = g_array_new (FALSE, FALSE, sizeof (C3ClientRule));
  for (guint i = 0; i < rules->len; i++)
    {
      const C3ClientRule *rule = &g_array_index (rules, C3ClientRule, i);
      if (rule->objection != NULL)
        c3_import_leave (self, file, rule->line, rule->written, rule->objection);
      else
        g_array_append_vals (patterns, rule, 1);
    }
  c3_import_add_patterns (self, file, patterns);
  return TRUE;
}

gboolean
c3_import_add_file (C3Import *self, const char *path, GError **error)
{
  C3Policy *policy = c3_cli_get_policy (self->cli);
  g_autoptr (C3Names) names = c3_view_resolve (c3_policy_get_view (policy), NULL, path);
  g_autofree char *name = g_ascii_strdown (strrchr (names->entry, '/'), -1);
  const gboolean is_json = strstr (name, ".json") != NULL && !c3_ignore_file_is_named_so (name);
  /* An agent may run this command, which prints lines. An ignore file may well list itself. */
  g_autoptr (C3Decision) reading = c3_policy_decide_alone (policy, names, C3_OP_READ);
  const gboolean is_plainly_rules =
      (c3_permissions_are_in (names->real) || c3_ignore_file_is_named_so (names->real))
      && names->n_links == 1;
  if (reading->verdict != C3_VERDICT_ALLOW
      && (reading->cause != C3_CAUSE_RULE || reading->scope <= C3_SCOPE_BUILTIN || !is_plainly_rules))
    return c3_fail (error, C3_ERROR_INVALID,
                    _ ("c3 imports no rules from %s, because agents may not read that file. `c3 access "
                       "check` shows why."),
                    names->entry);

  g_autoptr (GPtrArray) extenders = c3_policy_list_extenders (policy, names->entry);
  if (c3_texts_contain (self->files, names->entry))
    return TRUE;
  g_ptr_array_add (self->files, g_strdup (names->entry));
  return extenders->len > 0 || (is_json ? read_settings : read_ignore_file) (self, names->entry, error);
}
