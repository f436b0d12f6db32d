#include "base/clock.h"
#include "base/i18n.h"
#include "base/json-writer.h"
#include "cli/access/builtin.h"
#include "cli/output.h"
#include "stores/keyring/switches.h"

#include <stdio.h>

typedef struct
{
  const C3Policy *policy;
  const GArray *switches;
  const C3Builtin *wanted; /* The one group or builtin to list, or NULL. */
  gboolean unfolds;
} Listing;

static gboolean
is_wanted (const Listing *self, const C3Builtin *builtin)
{
  return self->wanted == NULL || c3_builtin_includes (self->wanted, builtin)
         || c3_builtin_includes (builtin, self->wanted);
}

static void
add_to_json (const Listing *self, GString *json, const C3Builtin *table)
{
  for (const C3Builtin *builtin = table; builtin->glob != NULL; builtin++)
    {
      if (!is_wanted (self, builtin))
        continue;
      const C3BuiltinState state = c3_builtin_state_read (self->policy, self->switches, builtin);
      c3_json_begin_object (json, NULL);
      c3_json_add_string (json, table == c3_builtin_groups ? "name" : "glob", builtin->glob);
      if (table != c3_builtin_groups)
        {
          c3_json_add_integer (json, "tier", table == c3_tier1_builtins);
          c3_json_add_string (json, "kind", c3_kind_name (state.kind));
          c3_json_add_string (json, "group", builtin->group != NULL ? builtin->group->glob : NULL);
        }
      c3_json_add_string (json, "state", c3_builtin_state_name (state.mode));
      c3_json_add_boolean (json, "pinned", state.pinned);
      c3_json_add_string (json, "about", builtin->about);
      c3_json_end_object (json);
    }
}

static void
print_json (const Listing *self, const C3Keyring *keyring)
{
  g_autoptr (GString) json = c3_json_output_new ();
  c3_json_add_string (json, "keyring",
                      keyring->state == C3_ATTESTATION_VALID ? "ready"
                                                             : c3_attestation_name (keyring->state));
  c3_json_begin_array (json, "builtins");
  add_to_json (self, json, c3_tier0_builtins);
  add_to_json (self, json, c3_tier1_builtins);
  c3_json_end_array (json);
  c3_json_begin_array (json, "groups");
  add_to_json (self, json, c3_builtin_groups);
  c3_json_end_array (json);
  c3_switches_add_to_json (self->switches, json);
  c3_print_json (json);
}

static void
add_row (C3Table *table, const C3BuiltinState *state, int tier)
{
  const C3Builtin *builtin = state->builtin;
  const gboolean is_group = tier == 1 && builtin->group == NULL;
  const gboolean is_partly_open = state->mode == C3_MODE_DENY && state->has_open_part;
  g_autofree char *name = is_group ? g_strdup_printf ("%s (%u)", builtin->glob, state->n_members)
                                   : g_strconcat (tier == 1 ? "  " : "", builtin->glob, NULL);
  c3_table_add (table, C3_STYLE_PLAIN, tier == 0 ? "0" : "1");
  c3_table_add (table, C3_STYLE_PLAIN, is_group ? _ ("group") : c3_kind_name (state->kind));
  c3_table_add (table, state->mode != C3_MODE_DENY || is_partly_open ? C3_STYLE_BAD : C3_STYLE_GOOD,
                state->pinned    ? _ ("pinned")
                : is_partly_open ? _ ("partly")
                                 : c3_builtin_state_name (state->mode));
  c3_table_add (table, is_group ? C3_STYLE_HEADING : C3_STYLE_PLAIN, name);
  c3_table_add (table, C3_STYLE_FAINT, _ (builtin->about));
}

static void
add_group (const Listing *self, C3Table *table, const C3Builtin *group)
{
  const C3BuiltinState whole = c3_builtin_state_read (self->policy, self->switches, group);
  add_row (table, &whole, 1);
  for (const C3Builtin *member = c3_tier1_builtins; member->glob != NULL; member++)
    if (member->group == group && is_wanted (self, member))
      {
        const C3BuiltinState state = c3_builtin_state_read (self->policy, self->switches, member);
        if (self->unfolds || !c3_builtin_state_is_folded (&state, &whole))
          add_row (table, &state, 1);
      }
}

static void
print_builtins (const Listing *self)
{
  g_autoptr (C3Table) table =
      c3_table_new (C3_HEADINGS (N_ ("TIER"), N_ ("KIND"), N_ ("STATE"), N_ ("GLOB"), N_ ("PROTECTS")));
  for (const C3Builtin *builtin = c3_tier0_builtins; self->wanted == NULL && builtin->glob != NULL; builtin++)
    add_row (table, &(C3BuiltinState){ builtin, builtin->kind }, 0);
  for (const C3Builtin *group = c3_builtin_groups; group->glob != NULL; group++)
    if (is_wanted (self, group))
      add_group (self, table, group);
  c3_table_print (table);
  if (!self->unfolds)
    c3_print_line (C3_STYLE_FAINT, "%s",
                   _ ("To see the rules of a group, add the group's name or --all to this command."));
}

static void
print_switches (const GArray *switches, const C3View *view)
{
  g_autoptr (C3Table) table = c3_table_new (C3_HEADINGS (
      N_ ("SWITCH"), N_ ("ONLY"), N_ ("MODE"), N_ ("CONFIG"), N_ ("KEYRING"), N_ ("UNTIL"), N_ ("EFFECT")));
  for (guint i = 0; i < switches->len; i++)
    {
      const C3SwitchState *state = &g_array_index (switches, C3SwitchState, i);
      const gboolean is_listed = state->status != C3_SWITCH_UNLISTED;
      const gboolean in_force = state->status == C3_SWITCH_IN_FORCE;
      g_autofree char *only = state->only != NULL ? c3_view_abbreviate (view, state->only) : NULL;
      g_autofree char *until = state->expires_at != 0 ? c3_time_format (state->expires_at) : NULL;
      c3_table_add (table, C3_STYLE_PLAIN, state->glob);
      c3_table_add (table, C3_STYLE_PLAIN, only);
      c3_table_add (table, C3_STYLE_PLAIN, c3_builtin_state_name (state->mode));
      c3_table_add (table, is_listed ? C3_STYLE_PLAIN : C3_STYLE_WARNING,
                    is_listed ? _ ("listed") : _ ("missing"));
      c3_table_add (table, state->attestation == C3_ATTESTATION_VALID ? C3_STYLE_PLAIN : C3_STYLE_WARNING,
                    c3_attestation_name (state->attestation));
      c3_table_add (table, C3_STYLE_PLAIN, until);
      c3_table_add (table, in_force ? C3_STYLE_BAD : C3_STYLE_FAINT, in_force ? _ ("in force") : _ ("none"));
    }
  putchar ('\n');
  c3_table_print (table);

  for (guint i = 0; i < switches->len; i++)
    {
      const C3SwitchState *state = &g_array_index (switches, C3SwitchState, i);
      if (state->status != C3_SWITCH_IN_FORCE)
        c3_print_line (C3_STYLE_WARNING, "%s: %s", state->glob, _ (c3_switch_state_explain (state)));
    }
}

static int
run (C3Cli *cli, GError **error)
{
  gboolean all = FALSE;
  const GOptionEntry options[] = {
    { "all", 0, 0, G_OPTION_ARG_NONE, &all, N_ ("Show the rules of every group") },
    { NULL },
  };
  if (!c3_cli_parse (cli, options, 0, 1, error) || !c3_cli_require_sound_config (cli, error))
    return C3_EXIT_ERROR;
  const char *name = cli->operands[0];
  const C3Builtin *wanted = name != NULL ? c3_builtin_find (c3_tier1_builtins, name) : NULL;
  if (name != NULL && wanted == NULL)
    {
      c3_cli_fail_usage (cli, error,
                         _ ("'%s' is not a group of builtins. Leave the name out to list the groups."), name);
      return C3_EXIT_ERROR;
    }

  C3Policy *policy = c3_cli_get_policy (cli);
  g_autoptr (C3Keyring) keyring = c3_keyring_read (c3_policy_get_global (policy)->file);
  g_autoptr (GArray) switches = c3_switches_compare (policy, keyring);
  const Listing listing = { policy, switches, wanted, all || wanted != NULL };
  if (cli->json)
    print_json (&listing, keyring);
  else
    print_builtins (&listing);
  if (!cli->json && switches->len > 0)
    print_switches (switches, c3_policy_get_view (policy));
  return C3_EXIT_OK;
}

const C3Command c3_access_builtin_list_command = {
  .name = "list",
  .summary = N_ ("List the built-in rules, and show which are switched off in the config and in the keyring"),
  .operands = "[GROUP]",
  .example = "c3 access builtin list clouds",
  .run = run,
  .reports = TRUE,
};
