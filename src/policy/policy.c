#include "policy/policy-private.h"

#include "base/path.h"
#include "policy/config/config-private.h"
#include "policy/refusal.h"

static void
add_roots (GPtrArray *list, const C3Root *innermost)
{
  for (const C3Root *root = innermost; root != NULL; root = root->parent)
    if (!g_ptr_array_find (list, root, NULL))
      g_ptr_array_add (list, (gpointer) root);
}

static void
add_working_roots (C3Policy *self, const char *cwd)
{
  const C3Root *root = c3_roots_find (self->roots, cwd);
  if (root == NULL && self->working_roots->len == 0)
    root = c3_roots_add_bare (self->roots, cwd);
  add_roots (self->working_roots, root);
}

/* A checkout can change what it extends, but not the file itself. */
static C3Config *
load_scope (C3Policy *self, const char *file, C3Scope scope, const GSList *former_configs)
{
  C3Config *config = c3_roots_load_config (self->roots, file, scope);
  g_ptr_array_add (self->everywhere, config);
  gboolean has_former = FALSE;
  for (const GSList *link = former_configs; link != NULL; link = link->next)
    if (((const C3Config *) link->data)->scope == scope)
      {
        has_former = TRUE;
        c3_config_list_extended (link->data, TRUE, self->everywhere);
      }
  c3_config_list_extended (config, has_former, self->everywhere);
  return config;
}

C3Policy *
c3_policy_new (const C3PolicyOptions *options)
{
  C3Policy *self = g_new0 (C3Policy, 1);
  self->view = c3_view_new (options->cwd, options->home);
  self->unchecked = g_ptr_array_new ();
  self->roots = c3_roots_new (self->view, options->former_configs, self->unchecked);
  self->attest = options->attest;
  self->attest_data = options->attest_data;
  self->key = c3_key_new ("/");
  self->path_roots = g_ptr_array_new ();
  self->bases = g_array_new (FALSE, FALSE, sizeof (C3Base));

  const C3Names *home = c3_view_get_home (self->view);
  self->homes[0] = c3_key_new (home->absolute);
  self->homes[1] = c3_key_new (home->real);

  g_autofree char *global = c3_path_join (home->real, C3_CONFIG_FILE);
  self->builtins = c3_config_new_builtins (options->programs);
  self->everywhere = g_ptr_array_new ();
  g_ptr_array_add (self->everywhere, self->builtins);
  self->system = load_scope (self, options->system_config != NULL ? options->system_config : C3_SYSTEM_CONFIG,
                             C3_SCOPE_SYSTEM, options->former_configs);
  self->global = load_scope (self, global, C3_SCOPE_GLOBAL, options->former_configs);

  self->working_roots = g_ptr_array_new ();
  add_working_roots (self, c3_view_get_cwd (self->view)->real);
  add_working_roots (self, c3_view_get_cwd (self->view)->absolute);
  self->moves = c3_moves_read (self);
  self->aliases = c3_aliases_new (self);
  self->git_aliases = c3_git_aliases_new (self);
  return self;
}

void
c3_policy_free (C3Policy *self)
{
  if (self == NULL)
    return;
  c3_aliases_free (self->aliases);
  c3_git_aliases_free (self->git_aliases);
  g_ptr_array_unref (self->working_roots);
  g_ptr_array_unref (self->path_roots);
  g_ptr_array_unref (self->everywhere);
  g_ptr_array_unref (self->unchecked);
  g_array_unref (self->bases);
  g_array_unref (self->moves);
  c3_config_free (self->builtins);
  c3_config_free (self->system);
  c3_config_free (self->global);
  c3_key_free (self->homes[0]);
  c3_key_free (self->homes[1]);
  c3_key_free (self->key);
  c3_roots_free (self->roots);
  c3_view_free (self->view);
  g_free (self);
}

char *
c3_policy_word (const C3Policy *self, const C3Decision *decision)
{
  return c3_refusal_word (decision, self->view);
}

void
c3_policy_set_exemptions (C3Policy *self, const C3Exemptions *exemptions)
{
  self->exemptions = exemptions != NULL ? *exemptions : (C3Exemptions){ 0 };
}

C3View *
c3_policy_get_view (C3Policy *self)
{
  return self->view;
}

const C3Root *
c3_policy_get_project (const C3Policy *self)
{
  return self->working_roots->pdata[0];
}

const C3Root *
c3_policy_find_root (C3Policy *self, const char *folder)
{
  const C3Root *root = c3_roots_find (self->roots, folder);
  c3_policy_check_extended (self);
  return root;
}

const C3Root *
c3_policy_find_checkout (C3Policy *self, const char *folder)
{
  const C3Root *root = c3_policy_find_root (self, folder);
  while (root != NULL && !root->has_git)
    root = root->parent;
  return root;
}

GPtrArray *
c3_policy_list_roots_below (const C3Policy *self, const char *folder)
{
  return c3_roots_list_below (self->roots, folder);
}

const C3Config *
c3_policy_get_global (const C3Policy *self)
{
  return self->global;
}

void
c3_policy_gather_roots (C3Policy *self, const C3Root *innermost)
{
  g_ptr_array_set_size (self->path_roots, 0);
  g_ptr_array_extend (self->path_roots, self->working_roots, NULL, NULL);
  if (innermost != c3_policy_get_project (self))
    add_roots (self->path_roots, innermost);
}

static void
add_source (GArray *sources, const C3Config *config, const C3Root *root)
{
  const C3Source source = { config, root };
  if (config->exists)
    g_array_append_val (sources, source);
}

/* A project that is reached through a link is a root under both names. */
static gboolean
repeats_real_root (C3Policy *self, const C3Root *root)
{
  g_autoptr (C3Names) names = c3_view_resolve (self->view, root->path, ".");
  const C3Root *real = c3_roots_find (self->roots, names->real);
  return real != root && g_ptr_array_find (self->path_roots, real, NULL);
}

GArray *
c3_policy_gather_sources (C3Policy *self, const char *folder)
{
  GArray *sources = g_array_new (FALSE, FALSE, sizeof (C3Source));
  for (guint i = 0; i < self->everywhere->len; i++)
    add_source (sources, self->everywhere->pdata[i], NULL);

  c3_policy_gather_roots (self, folder != NULL ? c3_roots_find (self->roots, folder) : NULL);
  for (guint i = 0; i < self->path_roots->len; i++)
    {
      const C3Root *root = self->path_roots->pdata[i];
      if (i > 0 && repeats_real_root (self, root))
        continue;
      for (guint j = 0; j < root->configs->len; j++)
        add_source (sources, root->configs->pdata[j], root);
    }
  return sources;
}

GArray *
c3_policy_list_sources (C3Policy *self, const char *folder)
{
  GArray *sources = c3_policy_gather_sources (self, folder);
  c3_policy_check_extended (self);
  return sources;
}

const C3Config *
c3_policy_find_corrupt (C3Policy *self)
{
  g_autoptr (GArray) sources = c3_policy_list_sources (self, NULL);
  for (guint i = 0; i < sources->len; i++)
    if (g_array_index (sources, C3Source, i).config->problem != NULL)
      return g_array_index (sources, C3Source, i).config;
  return NULL;
}

gint64
c3_policy_get_setting (const C3Policy *self, const C3Root *root, C3Setting setting)
{
  for (; root != NULL; root = root->parent)
    for (guint i = 0; i < root->configs->len; i++)
      {
        const C3Config *config = root->configs->pdata[i];
        if (config->settings[setting].is_set)
          return config->settings[setting].value;
      }

  const gboolean is_audit = setting == C3_SETTING_AUDIT_JOURNAL || setting == C3_SETTING_AUDIT_MAX_MB;
  const C3Config *const order[] = { is_audit ? self->system : self->global, self->global, self->system };
  for (gsize i = 0; i < G_N_ELEMENTS (order); i++)
    if (order[i]->settings[setting].is_set)
      return order[i]->settings[setting].value;
  return c3_setting_default (setting);
}

gboolean
c3_policy_masks (C3Policy *self, C3Masking wanted, const C3Config **veto)
{
  g_autoptr (GArray) sources = c3_policy_list_sources (self, NULL);
  const C3Config *against = NULL;
  gboolean is_on = wanted == C3_MASKING_ON;
  for (guint i = 0; i < sources->len; i++)
    {
      const C3Config *config = g_array_index (sources, C3Source, i).config;
      if (!config->settings[C3_SETTING_SECRETS_MASK].is_set)
        continue;
      if (!config->settings[C3_SETTING_SECRETS_MASK].value)
        against = config;
      is_on |= config->scope != C3_SCOPE_PROJECT;
    }
  if (veto != NULL)
    *veto = against;
  return is_on && against == NULL && wanted != C3_MASKING_OFF;
}
