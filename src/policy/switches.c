/* Whether a builtin is on: the system's pins, the global config's claims and the keyring's answers. */
#include "policy/policy-private.h"

#include "base/path.h"

static gboolean
has_switch (const C3Config *config, const C3Builtin *builtin, gboolean loosening)
{
  for (guint i = 0; builtin != NULL && i < config->switches->len; i++)
    {
      const C3Switch *entry = &g_array_index (config->switches, C3Switch, i);
      if (entry->builtin == builtin && (entry->mode != C3_MODE_DENY) == loosening)
        return TRUE;
    }
  return FALSE;
}

gboolean
c3_policy_is_pinned (const C3Policy *self, const C3Builtin *builtin)
{
  return has_switch (self->system, builtin, FALSE);
}

gboolean
c3_policy_lists_as_off (const C3Policy *self, const C3Builtin *builtin)
{
  return has_switch (self->global, builtin, TRUE) && !c3_policy_is_pinned (self, builtin);
}

C3Kind
c3_policy_get_kind (const C3Policy *self, const C3Rule *rule)
{
  const gboolean says_deny =
      c3_policy_is_pinned (self, rule->builtin) || has_switch (self->global, rule->builtin, FALSE);
  return says_deny ? MIN (rule->kind, C3_KIND_READ_ONLY) : rule->kind;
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

C3Mode
c3_policy_get_mode_for (C3Policy *self, const C3Builtin *builtin, const char *name,
                        C3Attestation *attestation)
{
  C3Mode mode = C3_MODE_DENY;
  *attestation = C3_ATTESTATION_VALID;
  for (guint i = 0; i < self->global->switches->len && !c3_policy_is_pinned (self, builtin); i++)
    {
      const C3Switch *entry = &g_array_index (self->global->switches, C3Switch, i);
      if (entry->builtin != builtin || entry->mode <= mode || !covers (self, entry, name))
        continue;
      const C3Claim claim = { builtin->glob, entry->mode, self->global->file, entry->only };
      *attestation =
          self->attest != NULL ? self->attest (&claim, self->attest_data) : C3_ATTESTATION_NO_KEYRING;
      if (*attestation == C3_ATTESTATION_VALID)
        mode = entry->mode;
    }
  return mode;
}

C3Mode
c3_policy_get_mode (C3Policy *self, const C3Builtin *builtin)
{
  C3Attestation attestation = C3_ATTESTATION_VALID;
  return c3_policy_get_mode_for (self, builtin, NULL, &attestation);
}
