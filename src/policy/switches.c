/* Whether a builtin is on: the pins of the system and the projects, the global config's claims and the
 * keyring's answers. */
#include "policy/policy-private.h"

#include "base/path.h"

static gboolean
has_switch (const C3Config *config, const C3Builtin *builtin, gboolean loosening)
{
  for (guint i = 0; builtin != NULL && i < config->switches->len; i++)
    {
      const C3Switch *entry = &g_array_index (config->switches, C3Switch, i);
      if (c3_builtin_includes (entry->builtin, builtin) && (entry->mode != C3_MODE_DENY) == loosening)
        return TRUE;
    }
  return FALSE;
}

static const C3Config *
find_project_pin (const C3Root *root, const C3Builtin *builtin)
{
  for (; root != NULL; root = root->parent)
    for (guint i = 0; i < root->configs->len; i++)
      if (has_switch (root->configs->pdata[i], builtin, FALSE))
        return root->configs->pdata[i];
  return NULL;
}

const C3Config *
c3_policy_find_pin (const C3Policy *self, const C3Builtin *builtin, const C3Root *root)
{
  for (guint i = 0; builtin != NULL && i < self->everywhere->len; i++)
    if (self->everywhere->pdata[i] != self->global && has_switch (self->everywhere->pdata[i], builtin, FALSE))
      return self->everywhere->pdata[i];
  const C3Config *pin = find_project_pin (root, builtin);
  for (guint i = 0; pin == NULL && i < self->working_roots->len; i++)
    pin = find_project_pin (self->working_roots->pdata[i], builtin);
  return pin;
}

gboolean
c3_policy_is_pinned (const C3Policy *self, const C3Builtin *builtin)
{
  return c3_policy_find_pin (self, builtin, NULL) != NULL;
}

gboolean
c3_policy_lists_as_off (const C3Policy *self, const C3Builtin *builtin)
{
  return has_switch (self->global, builtin, TRUE);
}

C3Kind
c3_policy_get_kind_in (const C3Policy *self, const C3Rule *rule, const C3Root *root)
{
  const gboolean says_deny = c3_policy_find_pin (self, rule->builtin, root) != NULL
                             || has_switch (self->global, rule->builtin, FALSE);
  return says_deny ? MIN (rule->kind, C3_KIND_READ_ONLY) : rule->kind;
}

C3Kind
c3_policy_get_kind (const C3Policy *self, const C3Rule *rule)
{
  return c3_policy_get_kind_in (self, rule, NULL);
}

/* Judged for each name apart, so that a link made at an opened path opens nothing else. */
static gboolean
covers (C3Policy *self, const C3Switch *entry, const char *name)
{
  if (entry->only == NULL || name == NULL)
    return entry->only == NULL;
  g_autoptr (C3Names) names = c3_view_resolve (self->view, "/", name);
  return c3_path_below (entry->only, names->entry) != NULL;
}

C3Attestation
c3_policy_attest (const C3Policy *self, const C3Claim *claim)
{
  return self->attest != NULL ? self->attest (claim, self->attest_data) : C3_ATTESTATION_NO_KEYRING;
}

C3Mode
c3_policy_get_mode_for (C3Policy *self, const C3Builtin *builtin, const char *name, const char *file,
                        C3Attestation *attestation)
{
  C3Mode mode = C3_MODE_DENY;
  *attestation = C3_ATTESTATION_VALID;
  for (guint i = 0; i < self->global->switches->len && !c3_policy_is_pinned (self, builtin); i++)
    {
      const C3Switch *entry = &g_array_index (self->global->switches, C3Switch, i);
      if (!c3_builtin_includes (entry->builtin, builtin) || entry->mode <= mode
          || !(covers (self, entry, name) || covers (self, entry, file)))
        continue;
      const C3Claim claim = { entry->builtin->glob, entry->mode, self->global->file, entry->only };
      *attestation = c3_policy_attest (self, &claim);
      if (*attestation == C3_ATTESTATION_VALID)
        mode = entry->mode;
    }
  return mode;
}

C3Mode
c3_policy_get_mode (C3Policy *self, const C3Builtin *builtin)
{
  C3Attestation attestation = C3_ATTESTATION_VALID;
  return c3_policy_get_mode_for (self, builtin, NULL, NULL, &attestation);
}
