/* What it takes the whole policy to know of an extended file. Listings and refusals show its lines, and any
 * repository can name any file, so one that an agent may not read must not count as rules. */
#include "policy/policy-private.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/path.h"
#include "policy/config/config-private.h"

#include <string.h>

typedef struct
{
  const C3Config *config;
  /* Then it holds no secret, and only builtins count: an ignore file may well list another. */
  gboolean is_plainly_rules;
  const C3Config *obstacle;
  const C3Rule *rule;
} Search;

static gboolean
note_obstacle (const C3Config *config, const C3Rule *rule, gpointer data)
{
  Search *self = data;
  if (config == self->config || (rule == NULL && config->owner != NULL)
      || (self->is_plainly_rules && config->file != NULL))
    return TRUE;
  self->obstacle = config;
  self->rule = rule;
  return FALSE;
}

static gboolean
check_open (C3Policy *self, const C3Config *config, const C3Names *names, GError **error)
{
  Search search = { config, config->ignore_file != NULL
                                ? c3_ignore_file_is_named_so (names->real) && names->n_links == 1
                                : config->has_access_section && config->problem == NULL };
  g_autoptr (GPtrArray) spellings = c3_policy_spell (self, names, C3_OP_READ);
  for (guint i = 0; i < spellings->len && search.obstacle == NULL; i++)
    {
      const C3Subject subject = c3_policy_subject (self, spellings->pdata[i], C3_OP_READ);
      c3_policy_match (self, &subject, note_obstacle, &search);
    }

  const char *by = config->extended_by->file;
  if (search.rule != NULL)
    return c3_fail (error, C3_ERROR_REFUSED,
                    _ ("%s extends %s, but the %s rule '%s' keeps that file from agents, so c3 takes no "
                       "rules from it; remove the entry from \"extends\""),
                    by, config->file, c3_scope_name (search.rule->scope), search.rule->text);
  if (search.obstacle != NULL || names->problem != NULL)
    return c3_fail (error, C3_ERROR_REFUSED,
                    _ ("%s extends %s, and c3 cannot rule out that the extended file is a secret: %s"), by,
                    config->file, search.obstacle != NULL ? search.obstacle->problem : names->problem);
  /* A run may be kept from a file that no rule denies. */
  const char *project = config->owner->project;
  return project == NULL || search.is_plainly_rules || config->problem != NULL
         || c3_path_below (project, names->real) != NULL
         || c3_fail (
             error, C3_ERROR_REFUSED,
             _ ("%s extends %s, but a file outside the project must either be a config with an \"access\" "
                "section, or have no hard link and a name that ends in \"ignore\" or \"exclude\""),
             by, config->file);
}

static void
check_file (C3Policy *self, C3Config *config)
{
  g_autoptr (C3Names) names = c3_view_resolve (self->view, "/", config->file);
  g_autoptr (GError) error = NULL;
  if (!check_open (self, config, names, &error))
    {
      c3_config_reject (config, error);
      config->was_read = FALSE;
    }
  if (config->problem != NULL)
    return;
  for (guint i = 0; names->via != NULL && i < names->via->len; i++)
    c3_config_guard_name (config, names->via->pdata[i]);
  c3_config_guard_name (config, names->real);
  config->real_file = g_strdup (names->real);
}

void
c3_policy_check_extended (C3Policy *self)
{
  if (self->unchecked->len == 0)
    return;
  const C3Exemptions exemptions = self->exemptions;
  self->exemptions = (C3Exemptions){ 0 };
  /* The way to a file may lead through more projects. */
  while (self->unchecked->len > 0)
    {
      C3Config *config = g_ptr_array_steal_index (self->unchecked, 0);
      if (config->was_read)
        check_file (self, config);
    }
  self->exemptions = exemptions;
}

void
c3_policy_add_extended_names (C3Policy *self, const C3Names *names, GPtrArray *spellings)
{
  g_autoptr (GArray) sources = c3_policy_gather_sources (self, names->real);
  for (guint i = 0; i < sources->len; i++)
    {
      const C3Config *config = g_array_index (sources, C3Source, i).config;
      if (config->owner != NULL && config->device == names->device && config->inode == names->inode)
        g_ptr_array_add (spellings, g_strdup (config->file));
    }
}

GPtrArray *
c3_policy_list_extenders (C3Policy *self, const char *file)
{
  GPtrArray *owners = g_ptr_array_new ();
  g_autofree char *folder = g_path_get_dirname (file);
  g_autoptr (GArray) sources = c3_policy_list_sources (self, folder);
  for (guint i = 0; i < sources->len; i++)
    {
      const C3Config *config = g_array_index (sources, C3Source, i).config;
      if (config->owner != NULL
          && (c3_path_below (file, config->file) != NULL || g_strcmp0 (config->real_file, file) == 0))
        g_ptr_array_add (owners, (gpointer) config->owner);
    }
  return owners;
}

C3Config *
c3_policy_load_config (C3Policy *self, const char *file, C3Scope scope)
{
  C3Config *config = c3_roots_load_config (self->roots, file, scope);
  c3_policy_check_extended (self);
  return config;
}
