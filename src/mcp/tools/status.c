/* status, which only reads c3's own state and so needs no sandbox. */
#include "mcp/tools/fetch.h"

#include "base/json-writer.h"
#include "gate/leasing.h"

/* Each list has its share of the result, so that a long one does not push out the others. It also
 * gets what those before it have left, as the builtins alone need more than one share. */
typedef struct
{
  GString *out;
  gsize limit;
  gboolean *is_cut;
} List;

static List
begin_list (GString *out, const char *key, gsize position, gboolean *is_cut)
{
  c3_json_begin_array (out, key);
  return (List){ out, position * (C3_MCP_MAX_OUTPUT / 4), is_cut };
}

static gboolean
has_room (const List *list)
{
  *list->is_cut |= list->out->len >= list->limit;
  return list->out->len < list->limit;
}

static void
add_rule (GString *out, C3Policy *policy, const C3Rule *rule)
{
  const C3Mode mode = rule->builtin != NULL ? c3_policy_get_mode (policy, rule->builtin) : C3_MODE_DENY;
  c3_json_begin_object (out, NULL);
  c3_json_add_string (out, "glob", rule->text);
  c3_json_add_string (out, "kind", c3_kind_name (c3_policy_get_kind (policy, rule)));
  c3_json_add_string (out, "scope", c3_scope_name (rule->scope));
  if (mode != C3_MODE_DENY)
    c3_json_add_string (out, "state", mode == C3_MODE_ALLOW ? "off" : "ask");
  c3_json_end_object (out);
}

/* The nearest scope first, as its rules are the least expected. */
static void
add_rules (GString *out, C3Policy *policy, gboolean *is_cut)
{
  const List list = begin_list (out, "rules", 3, is_cut);
  g_autoptr (GArray) sources = c3_policy_list_sources (policy, NULL);
  for (guint i = sources->len; i-- > 0;)
    {
      const GArray *rules = g_array_index (sources, C3Source, i).config->rules;
      for (guint j = 0; j < rules->len && has_room (&list); j++)
        add_rule (out, policy, &g_array_index (rules, C3Rule, j));
    }
  c3_json_end_array (out);
}

static void
add_hosts (GString *out, C3Policy *policy, gboolean *is_cut)
{
  const List list = begin_list (out, "hosts", 1, is_cut);
  g_autoptr (GPtrArray) hosts = c3_fetch_list_hosts (policy);
  for (guint i = 0; i < hosts->len && has_room (&list); i++)
    c3_json_add_string (out, NULL, hosts->pdata[i]);
  c3_json_end_array (out);
}

/* Leases that cannot be read are null, never an empty list. */
static void
add_leases (GString *out, C3Gate *gate, gboolean *is_cut)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *reply =
      c3_gate_run_locks (gate, &(C3LocksRequest){ C3_LOCKS_LIST, (char *[]){ NULL } }, &error);
  g_autoptr (GString) text = g_string_new (reply);
  g_autoptr (JsonNode) root = c3_json_parse (text, C3_JSON_STRICT, NULL);
  JsonNode *leases = c3_json_member (root, "locks");
  if (!c3_json_is_array (leases))
    {
      c3_json_add_string (out, "leases", NULL);
      c3_json_add_string (out, "leases_problem",
                          error != NULL ? error->message : c3_json_member_string (root, "reason"));
      return;
    }

  const List list = begin_list (out, "leases", 2, is_cut);
  for (guint i = 0; i < c3_json_length (leases) && has_room (&list); i++)
    {
      g_autofree char *lease = json_to_string (c3_json_element (leases, i), FALSE);
      c3_json_add_raw (out, NULL, lease);
    }
  c3_json_end_array (out);
}

static void
status (C3McpCall *call)
{
  const C3Config *corrupt = c3_policy_find_corrupt (call->policy);
  if (corrupt != NULL)
    {
      g_autoptr (C3Decision) refusal = c3_policy_refuse_corrupt (corrupt);
      g_autofree char *reason = c3_policy_word (call->policy, refusal);
      c3_mcp_call_fail (call, "%s", reason);
      return;
    }

  const C3Backend *backend = call->setup->runtime.backend;
  GString *out = call->result->text;
  gboolean is_cut = FALSE;
  c3_json_begin_object (out, NULL);
  c3_json_add_string (out, "project", c3_policy_get_project (call->policy)->path);
  c3_json_add_string (out, "cwd", c3_view_get_cwd (c3_policy_get_view (call->policy))->real);
  c3_json_add_string (out, "session", call->setup->session);
  c3_json_add_string (out, "sandbox", backend != NULL ? backend->name : NULL);
  c3_json_add_boolean (out, "masks", c3_policy_masks (call->policy, call->setup->masking, NULL));
  c3_json_begin_object (out, "label");
  c3_taint_add_to_json (call->project_taint, out);
  c3_json_end_object (out);
  c3_json_add_boolean (out, "fetch_needs_approval", call->project_taint == C3_TAINT_BOTH);
  add_hosts (out, call->policy, &is_cut);
  add_leases (out, call->gate, &is_cut);
  add_rules (out, call->policy, &is_cut);
  c3_json_end_object (out);
  if (is_cut)
    c3_mcp_call_note_truncation (call, "There are more hosts, rules or leases than these.");
}

const C3McpTool c3_status_tool = {
  .name = "status",
  .title = "Show the rules in force",
  .description =
      "Show, as JSON, the working directory, the project's label, the access rules, the hosts that "
      "http_fetch may reach and who holds which leases. Call it to understand a refusal. Only the "
      "user can change the rules or reset the label.",
  .traits = C3_TRAIT_READ_ONLY | C3_TRAIT_IDEMPOTENT,
  .parameters = (const C3McpParameter[]){ { NULL } },
  .run = status,
};
