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
} Vetting;

static gboolean
note_obstacle (const C3Subject *subject G_GNUC_UNUSED, const C3Config *config, const C3Rule *rule,
               gpointer data)
{
  Vetting *self = data;
  if (config == self->config || (rule == NULL && config->top != NULL)
      || (self->is_plainly_rules && config->file != NULL))
    return TRUE;
  self->obstacle = config;
  self->rule = rule;
  return FALSE;
}

static gboolean
check_open (C3Policy *self, const C3Config *config, const C3Names *names, GError **error)
{
  Vetting vetting = { config, config->ignore_file != NULL
                                  ? c3_ignore_file_is_named_so (names->real) && names->n_links == 1
                                  : config->has_access_section && config->problem == NULL };
  g_autoptr (GPtrArray) spellings = c3_policy_spell (self, names, C3_OP_READ);
  for (guint i = 0; i < spellings->len && vetting.obstacle == NULL; i++)
    {
      const C3Subject subject = c3_policy_subject (self, spellings->pdata[i], C3_OP_READ);
      c3_policy_match (self, &subject, note_obstacle, &vetting);
    }

  const char *by = config->extended_by->file;
  if (vetting.rule != NULL)
    return c3_fail (error, C3_ERROR_REFUSED,
                    _ ("%s: it extends %s, which the %s rule '%s' keeps from agents, so c3 takes no rules "
                       "from it; remove the entry"),
                    by, config->file, c3_scope_name (vetting.rule->scope), vetting.rule->text);
  if (vetting.obstacle != NULL || names->problem != NULL)
    return c3_fail (error, C3_ERROR_REFUSED,
                    _ ("%s: it extends %s, which may be a secret for all that c3 knows: %s"), by,
                    config->file, vetting.obstacle != NULL ? vetting.obstacle->problem : names->problem);
  /* A run may be kept from a file that no rule denies. */
  const char *project = config->top->project;
  return project == NULL || vetting.is_plainly_rules || config->problem != NULL
         || c3_path_below (project, names->real) != NULL
         || c3_fail (
             error, C3_ERROR_REFUSED,
             _ ("%s: it extends %s, but a file outside the project must be a config with an \"access\" "
                "section, or have one name only, which ends in \"ignore\" or \"exclude\""),
             by, config->file);
}

static void
vet (C3Policy *self, C3Config *config)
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
c3_policy_vet_extended (C3Policy *self)
{
  if (self->unvetted->len == 0)
    return;
  const C3Exemptions exemptions = self->exemptions;
  self->exemptions = (C3Exemptions){ 0 };
  /* The way to a file may lead through more projects. */
  while (self->unvetted->len > 0)
    {
      C3Config *config = g_ptr_array_steal_index (self->unvetted, 0);
      if (config->was_read)
        vet (self, config);
    }
  self->exemptions = exemptions;
}

GPtrArray *
c3_policy_list_extenders (C3Policy *self, const char *file)
{
  GPtrArray *tops = g_ptr_array_new ();
  g_autofree char *folder = g_path_get_dirname (file);
  g_autoptr (GArray) sources = c3_policy_list_sources (self, folder);
  for (guint i = 0; i < sources->len; i++)
    {
      const C3Config *config = g_array_index (sources, C3Source, i).config;
      if (config->top != NULL
          && (c3_path_below (file, config->file) != NULL || g_strcmp0 (config->real_file, file) == 0))
        g_ptr_array_add (tops, (gpointer) config->top);
    }
  return tops;
}

C3Config *
c3_policy_load_config (C3Policy *self, const char *file, C3Scope scope)
{
  C3Config *config = c3_roots_load_config (self->roots, file, scope);
  c3_policy_vet_extended (self);
  return config;
}
