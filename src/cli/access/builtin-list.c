#include "base/clock.h"
#include "base/i18n.h"
#include "base/json-writer.h"
#include "cli/access/builtin.h"
#include "cli/output.h"
#include "stores/keyring/switches.h"

#include <stdio.h>

typedef struct
{
  const C3Builtin *builtin;
  int tier;
  C3Kind kind;
  C3Mode mode; /* Of the whole builtin. */
  gboolean has_open_part;
  gboolean pinned;
} Row;

static void
add_rows (GArray *rows, const C3Policy *policy, const GArray *switches, int tier)
{
  for (const C3Builtin *builtin = tier == 0 ? c3_tier0_builtins : c3_tier1_builtins; builtin->glob != NULL;
       builtin++)
    {
      Row row = {
        .builtin = builtin,
        .tier = tier,
        .kind = c3_policy_get_kind (policy, &(C3Rule){ .kind = builtin->kind, .builtin = builtin }),
        .has_open_part = c3_switches_open_part (switches, builtin),
        .pinned = c3_policy_is_pinned (policy, builtin),
      };
      for (guint i = 0; i < switches->len; i++)
        {
          const C3SwitchState *state = &g_array_index (switches, C3SwitchState, i);
          if (state->status == C3_SWITCH_IN_FORCE && state->only == NULL
              && strcmp (state->glob, builtin->glob) == 0)
            row.mode = MAX (row.mode, state->mode);
        }
      g_array_append_val (rows, row);
    }
}

static void
print_json (const GArray *rows, const GArray *switches, const C3Keyring *keyring)
{
  g_autoptr (GString) json = g_string_new (NULL);
  c3_json_begin_object (json, NULL);
  c3_json_add_string (json, "keyring",
                      keyring->state == C3_ATTESTATION_VALID ? "ready"
                                                             : c3_attestation_name (keyring->state));
  c3_json_begin_array (json, "builtins");
  for (guint i = 0; i < rows->len; i++)
    {
      const Row *row = &g_array_index (rows, Row, i);
      c3_json_begin_object (json, NULL);
      c3_json_add_string (json, "glob", row->builtin->glob);
      c3_json_add_integer (json, "tier", row->tier);
      c3_json_add_string (json, "kind", c3_kind_name (row->kind));
      c3_json_add_string (json, "state", c3_builtin_state_name (row->mode));
      c3_json_add_boolean (json, "pinned", row->pinned);
      c3_json_add_string (json, "about", row->builtin->about);
      c3_json_end_object (json);
    }
  c3_json_end_array (json);
  c3_switches_add_to_json (switches, json);
  c3_json_end_object (json);
  puts (json->str);
}

static void
print_builtins (const GArray *rows)
{
  g_autoptr (C3Table) table =
      c3_table_new (C3_HEADINGS (N_ ("TIER"), N_ ("KIND"), N_ ("STATE"), N_ ("GLOB"), N_ ("PROTECTS")));
  for (guint i = 0; i < rows->len; i++)
    {
      const Row *row = &g_array_index (rows, Row, i);
      const gboolean is_partly_open = row->mode == C3_MODE_DENY && row->has_open_part;
      c3_table_add (table, C3_STYLE_PLAIN, row->tier == 0 ? "0" : "1");
      c3_table_add (table, C3_STYLE_PLAIN, c3_kind_name (row->kind));
      c3_table_add (table, row->mode != C3_MODE_DENY || is_partly_open ? C3_STYLE_BAD : C3_STYLE_GOOD,
                    row->pinned      ? _ ("pinned")
                    : is_partly_open ? _ ("partly")
                                     : c3_builtin_state_name (row->mode));
      c3_table_add (table, C3_STYLE_PLAIN, row->builtin->glob);
      c3_table_add (table, C3_STYLE_FAINT, _ (row->builtin->about));
    }
  c3_table_print (table);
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
  if (!c3_cli_parse (cli, NULL, 0, 0, error) || !c3_cli_require_sound_config (cli, error))
    return C3_EXIT_ERROR;

  C3Policy *policy = c3_cli_get_policy (cli);
  g_autoptr (C3Keyring) keyring = c3_keyring_read (c3_policy_get_global (policy)->file);
  g_autoptr (GArray) switches = c3_switches_compare (policy, keyring);
  g_autoptr (GArray) rows = g_array_new (FALSE, FALSE, sizeof (Row));
  add_rows (rows, policy, switches, 0);
  add_rows (rows, policy, switches, 1);

  if (cli->json)
    print_json (rows, switches, keyring);
  else
    print_builtins (rows);
  if (!cli->json && switches->len > 0)
    print_switches (switches, c3_policy_get_view (policy));
  return C3_EXIT_OK;
}

const C3Command c3_access_builtin_list_command = {
  .name = "list",
  .summary = N_ ("List the built-in rules, which are off, and which key a switch lacks"),
  .example = "c3 access builtin list",
  .run = run,
  .reports = TRUE,
};
