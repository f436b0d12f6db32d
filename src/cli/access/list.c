#include "base/i18n.h"
#include "base/json-writer.h"
#include "cli/access/builtin.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "stores/keyring/switches.h"

/* A rule that is no builtin is always on. */
static C3Mode
mode_of (C3Policy *policy, const C3Rule *rule)
{
  return rule->builtin != NULL ? c3_policy_get_mode (policy, rule->builtin) : C3_MODE_DENY;
}

static void
add_to_json (GString *out, C3Policy *policy, const C3Source *source, const C3Rule *rule)
{
  c3_json_begin_object (out, NULL);
  c3_json_add_string (out, "glob", rule->text);
  c3_json_add_string (out, "kind", c3_kind_name (c3_policy_get_kind (policy, rule)));
  c3_json_add_string (out, "scope", c3_scope_name (rule->scope));
  if (source->config->file == NULL)
    c3_json_add_integer (out, "tier", rule->scope == C3_SCOPE_ABSOLUTE ? 0 : 1);
  c3_json_add_string (out, "state", c3_builtin_state_name (mode_of (policy, rule)));
  c3_json_add_string (out, "file", source->config->file);
  c3_json_add_string (out, "root", source->root != NULL ? source->root->path : NULL);
  c3_json_add_string (out, "extended_by",
                      source->config->owner != NULL ? source->config->extended_by->file : NULL);
  if (rule->line != NULL)
    c3_json_add_integer (out, "line", rule->line->number);
  if (rule->is_optional)
    c3_json_add_boolean (out, "optional", TRUE);
  c3_json_add_strings (out, "except", rule->except_texts);
  c3_json_end_object (out);
}

static char *
word_origin (C3Policy *policy, const C3Config *config, const C3Rule *rule)
{
  if (config->file == NULL)
    return g_strdup (rule->scope == C3_SCOPE_ABSOLUTE ? _ ("tier 0") : _ ("tier 1"));
  g_autofree char *file = c3_view_abbreviate (c3_policy_get_view (policy),
                                              (rule->guards_source ? config->extended_by : config)->file);
  return rule->guards_source  ? g_strdup_printf (_ ("%s, which extends this file"), file)
         : rule->line != NULL ? g_strdup_printf ("%s:%u", file, rule->line->number)
                              : g_steal_pointer (&file);
}

/* A line that starts with "!" is no rule, but shows what narrows the lines before it. */
static void
list_negations (C3Table *table, GString *json, C3Policy *policy, const C3Config *config)
{
  for (guint i = 0; config->ignore_file != NULL && i < config->ignore_file->lines->len; i++)
    {
      const C3IgnoreLine *line = &g_array_index (config->ignore_file->lines, C3IgnoreLine, i);
      if (!line->pattern.is_negated)
        continue;
      c3_json_begin_object (json, NULL);
      c3_json_add_string (json, "pattern", line->written);
      c3_json_add_string (json, "file", config->file);
      c3_json_add_integer (json, "line", line->number);
      c3_json_end_object (json);

      g_autofree char *origin = word_origin (policy, config, &(C3Rule){ .line = line });
      c3_table_add (table, C3_STYLE_FAINT, _ ("except"));
      c3_table_add (table, C3_STYLE_PLAIN, line->written);
      c3_table_add (table, C3_STYLE_PLAIN, c3_scope_name (config->scope));
      c3_table_add (table, C3_STYLE_FAINT, NULL);
      c3_table_add (table, C3_STYLE_FAINT, origin);
    }
}

static void
add_to_table (C3Table *table, C3Policy *policy, const GArray *switches, const C3Source *source,
              const C3Rule *rule)
{
  static const C3Style styles[] = { C3_STYLE_BAD, C3_STYLE_WARNING, C3_STYLE_PLAIN };
  const C3BuiltinState state =
      rule->builtin != NULL ? c3_builtin_state_read (policy, switches, rule->builtin) : (C3BuiltinState){ 0 };
  const C3Mode mode = state.mode;
  const gboolean is_partly_open = mode == C3_MODE_DENY && state.has_open_part;
  g_autofree char *file = word_origin (policy, source->config, rule);
  g_autoptr (GString) glob = g_string_new (rule->text);
  for (guint i = 0; rule->builtin == NULL && rule->except_texts != NULL && i < rule->except_texts->len; i++)
    g_string_append_printf (glob, i == 0 ? _ (" except %s") : ", %s",
                            (const char *) rule->except_texts->pdata[i]);

  const C3Kind kind = c3_policy_get_kind (policy, rule);
  c3_table_add (table, styles[kind], c3_kind_name (kind));
  c3_table_add (table, C3_STYLE_PLAIN, glob->str);
  c3_table_add (table, C3_STYLE_PLAIN, c3_scope_name (rule->scope));
  c3_table_add (table, mode != C3_MODE_DENY || is_partly_open ? C3_STYLE_BAD : C3_STYLE_FAINT,
                is_partly_open ? _ ("partly") : c3_builtin_state_name (mode));
  c3_table_add (table, C3_STYLE_FAINT, file);
}

/* A large group gets one line for each kind, and only its members that differ get their own. */
static void
add_group (C3Table *table, C3Policy *policy, const GArray *switches, const C3Source *source,
           const C3Builtin *group)
{
  const C3BuiltinState whole = c3_builtin_state_read (policy, switches, group);
  guint n_folded[C3_KIND_CONFIRM + 1] = { 0 };
  for (const C3Builtin *member = c3_tier1_builtins; member->glob != NULL; member++)
    {
      if (member->group != group)
        continue;
      const C3BuiltinState state = c3_builtin_state_read (policy, switches, member);
      if (c3_builtin_state_is_folded (&state, &whole))
        n_folded[member->kind]++;
      else
        add_to_table (
            table, policy, switches, source,
            &(C3Rule){
                .kind = member->kind, .scope = C3_SCOPE_BUILTIN, .text = member->glob, .builtin = member });
    }
  for (C3Kind kind = C3_KIND_DENY; kind <= C3_KIND_CONFIRM; kind++)
    {
      g_autofree char *text = g_strdup_printf (_ ("(%u in the group %s)"), n_folded[kind], group->glob);
      if (n_folded[kind] > 0)
        add_to_table (table, policy, switches, source,
                      &(C3Rule){ .kind = kind, .scope = C3_SCOPE_BUILTIN, .text = text, .builtin = group });
    }
}

static int
run (C3Cli *cli, GError **error)
{
  if (!c3_cli_parse (cli, NULL, 0, 0, error) || !c3_cli_require_sound_config (cli, error))
    return C3_EXIT_ERROR;

  C3Policy *policy = c3_cli_get_policy (cli);
  g_autoptr (GArray) sources = c3_policy_list_sources (policy, NULL);
  g_autoptr (GArray) switches = cli->json ? NULL : c3_switches_list (policy);
  g_autoptr (C3Table) table =
      c3_table_new (C3_HEADINGS (N_ ("KIND"), N_ ("GLOB"), N_ ("SCOPE"), N_ ("STATE"), N_ ("FROM")));
  g_autoptr (GString) json = c3_json_output_new ();
  g_autoptr (GString) negations = g_string_new (NULL);
  c3_json_begin_array (negations, NULL);
  c3_json_begin_array (json, "rules");
  for (guint i = 0; i < sources->len; i++)
    {
      const C3Source *source = &g_array_index (sources, C3Source, i);
      for (guint j = 0; j < source->config->rules->len; j++)
        if (cli->json)
          add_to_json (json, policy, source, &g_array_index (source->config->rules, C3Rule, j));
        else if (g_array_index (source->config->rules, C3Rule, j).builtin == NULL)
          add_to_table (table, policy, switches, source, &g_array_index (source->config->rules, C3Rule, j));
      list_negations (table, negations, policy, source->config);
      for (const C3Builtin *group = c3_builtin_groups; !cli->json && i == 0 && group->glob != NULL; group++)
        add_group (table, policy, switches, source, group);
    }
  c3_json_end_array (json);
  c3_json_end_array (negations);
  c3_json_add_raw (json, "negations", negations->str);

  if (cli->json)
    c3_print_json (json);
  else
    c3_table_print (table);
  return C3_EXIT_OK;
}

const C3Command c3_access_list_command = {
  .name = "list",
  .summary = N_ ("List the rules in force here, with their scope and file"),
  .example = "c3 access list --path ~/app",
  .run = run,
  .reports = TRUE,
};
