#include "stores/keyring/switches.h"

#include "base/i18n.h"
#include "base/json-writer.h"
#include "base/text.h"
#include "policy/config/binding.h"

static void
clear_state (C3SwitchState *self)
{
  g_free (self->glob);
  g_free (self->only);
}

static C3SwitchState
judge (const C3Policy *policy, const C3Keyring *keyring, const C3Switch *entry)
{
  const C3Claim claim = { entry->builtin != NULL ? entry->builtin->glob : entry->name, entry->mode,
                          c3_policy_get_global (policy)->file, entry->only };
  C3SwitchState state = { g_strdup (claim.glob), g_strdup (claim.only), claim.mode, entry->builtin };
  state.attestation = c3_keyring_check (keyring, &claim, &state.expires_at);
  state.status = entry->builtin == NULL                         ? C3_SWITCH_NO_BUILTIN
                 : c3_policy_is_pinned (policy, entry->builtin) ? C3_SWITCH_PINNED
                 : state.attestation != C3_ATTESTATION_VALID    ? C3_SWITCH_UNATTESTED
                                                                : C3_SWITCH_IN_FORCE;
  return state;
}

static gboolean
is_of_note (const C3Switch *entry)
{
  return entry->mode != C3_MODE_DENY || entry->builtin == NULL;
}

static GArray *
judge_config (const C3Policy *policy, const C3Keyring *keyring)
{
  const GArray *switches = c3_policy_get_global (policy)->switches;
  GArray *states = g_array_new (FALSE, FALSE, sizeof (C3SwitchState));
  g_array_set_clear_func (states, (GDestroyNotify) clear_state);
  for (guint i = 0; i < switches->len; i++)
    if (is_of_note (&g_array_index (switches, C3Switch, i)))
      {
        const C3SwitchState state = judge (policy, keyring, &g_array_index (switches, C3Switch, i));
        g_array_append_val (states, state);
      }
  return states;
}

GArray *
c3_switches_list (const C3Policy *policy)
{
  const C3Config *global = c3_policy_get_global (policy);
  for (guint i = 0; i < global->switches->len; i++)
    if (is_of_note (&g_array_index (global->switches, C3Switch, i)))
      {
        g_autoptr (C3Keyring) keyring = c3_keyring_read (global->file);
        return judge_config (policy, keyring);
      }
  return g_array_new (FALSE, FALSE, sizeof (C3SwitchState));
}

static gboolean
is_listed (const GArray *states, const C3Attested *attested)
{
  for (guint i = 0; i < states->len; i++)
    {
      const C3SwitchState *state = &g_array_index (states, C3SwitchState, i);
      if (state->mode == attested->mode && strcmp (state->glob, attested->glob) == 0
          && g_strcmp0 (state->only, attested->only) == 0)
        return TRUE;
    }
  return FALSE;
}

GArray *
c3_switches_compare (const C3Policy *policy, const C3Keyring *keyring)
{
  GArray *states = judge_config (policy, keyring);
  for (guint i = 0; i < keyring->attested->len; i++)
    {
      const C3Attested *attested = &g_array_index (keyring->attested, C3Attested, i);
      if (c3_attested_has_expired (attested) || is_listed (states, attested)
          || g_str_has_prefix (attested->glob, C3_BINDING_NAME_PREFIX))
        continue;
      const C3SwitchState state = {
        .glob = g_strdup (attested->glob),
        .only = g_strdup (attested->only),
        .mode = attested->mode,
        .status = C3_SWITCH_UNLISTED,
        .attestation = C3_ATTESTATION_VALID,
        .expires_at = attested->expires_at,
      };
      g_array_append_val (states, state);
    }
  return states;
}

const char *
c3_switch_state_explain (const C3SwitchState *self)
{
  static const char *const texts[] = {
    [C3_SWITCH_NO_BUILTIN] = N_ ("The entry names no builtin that can be switched off, so it does nothing. "
                                 "`c3 access builtin enable` removes the entry."),
    [C3_SWITCH_PINNED] = N_ ("The config of the system or of this project pins the builtin on."),
    [C3_SWITCH_UNLISTED] = N_ ("The keyring attests that this builtin is off, but the config does not list "
                               "it as off. `c3 access builtin enable` removes the attestation."),
    [C3_SWITCH_IN_FORCE] = NULL,
  };
  return self->status == C3_SWITCH_UNATTESTED ? c3_attestation_explain (self->attestation)
                                              : texts[self->status];
}

char *
c3_switch_undo_command (const char *glob, const char *only)
{
  g_autofree char *glob_word = c3_text_shell_word (glob);
  g_autofree char *only_word = only != NULL ? c3_text_shell_word (only) : NULL;
  return g_strconcat ("c3 access builtin enable ", glob_word, only != NULL ? " --only " : NULL, only_word,
                      NULL);
}

static void
add_state (const C3SwitchState *self, GString *out)
{
  c3_json_add_string (out, "glob", self->glob);
  c3_json_add_string (out, "path", self->only);
  c3_json_add_string (out, "mode", c3_mode_name (self->mode));
  c3_json_add_boolean (out, "in_force", self->status == C3_SWITCH_IN_FORCE);
  c3_json_add_boolean (out, "in_config", self->status != C3_SWITCH_UNLISTED);
  c3_json_add_string (out, "attestation", c3_attestation_name (self->attestation));
  if (self->expires_at != 0)
    c3_json_add_integer (out, "expires_at", self->expires_at);
  else
    c3_json_add_raw (out, "expires_at", "null");
  c3_json_add_string (out, "problem", c3_switch_state_explain (self));
}

void
c3_switches_add_to_json (const GArray *switches, GString *out)
{
  c3_json_begin_array (out, "switches");
  for (guint i = 0; i < switches->len; i++)
    {
      c3_json_begin_object (out, NULL);
      add_state (&g_array_index (switches, C3SwitchState, i), out);
      c3_json_end_object (out);
    }
  c3_json_end_array (out);
}
