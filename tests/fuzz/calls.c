/* What an agent sends: a hook's payload, a patch, a command, and a request to the supervisor. */
#include "base/path.h"
#include "clients/hook/call.h"
#include "clients/hook/events.h"
#include "fuzz/subjects.h"
#include "gate/supervisor.h"
#include "gate/wire.h"
#include "secrets/secret.h"

/* A refusal always has a reason, which is one tagged line of safe text. Returns whether all was understood.
 */
static gboolean
check_decisions (const C3Policy *policy, const GPtrArray *decisions)
{
  gboolean is_understood = TRUE;
  for (guint i = 0; i < decisions->len; i++)
    {
      const C3Decision *decision = decisions->pdata[i];
      g_autofree char *reason = c3_policy_word (policy, decision);
      is_understood &= decision->cause == C3_CAUSE_NONE || decision->cause == C3_CAUSE_RULE;
      g_assert_true (decision->verdict == C3_VERDICT_ALLOW
                     || (g_str_has_prefix (reason, "[c3-") && g_utf8_validate (reason, -1, NULL)
                         && strpbrk (reason, "\033\n") == NULL));
    }
  return is_understood;
}

static gboolean
judge_call (C3Gate *gate, const C3Payload *payload)
{
  g_autoptr (GPtrArray) decisions = g_ptr_array_new_with_free_func ((GDestroyNotify) c3_decision_free);
  g_autoptr (GError) error = NULL;
  g_autofree char *narrowed = NULL;
  const C3ToolCall call = { c3_gate_get_policy (gate), payload,
                            c3_client_find_tool (payload->client, payload->tool), decisions,
                            .narrowed = &narrowed };
  const gboolean is_read = c3_tool_call_judge (&call, &error);
  c3_tool_call_judge_content (&call, gate);
  return is_read && check_decisions (call.policy, decisions);
}

/* The reply is JSON, and never passes the secret on. Returns whether it says anything. */
static gboolean
answer_event (const C3HookInput *input)
{
  const C3HookEvent event = input->payload->event;
  g_autoptr (C3Reply) reply = event == C3_HOOK_CALL_END    ? c3_answer_call_end (input)
                              : event == C3_HOOK_BATCH_END ? c3_answer_batch_end (input)
                              : event == C3_HOOK_PROMPT    ? c3_answer_prompt (input)
                                                           : NULL;
  if (reply == NULL)
    return FALSE;
  g_assert_null (strstr (reply->out->str, C3_FUZZ_TOKEN));
  g_assert_null (strstr (reply->err->str, C3_FUZZ_TOKEN));
  g_assert_true (reply->out->len == 0 || c3_json_scan (reply->out, C3_JSON_MESSAGE, NULL));

  const char *output = c3_json_string (input->payload->output);
  if (event == C3_HOOK_CALL_END && input->payload->client->templates.replacing != NULL && output != NULL
      && strstr (output, C3_FUZZ_TOKEN) != NULL)
    g_assert_nonnull (strstr (reply->out->str, C3_STAND_IN_MARK));
  return reply->out->len > 0;
}

/* A digit that picks the client, then its payload. */
int
c3_fuzz_payload (const char *text, size_t length, const char *home)
{
  static const char dotenv[] = "API_KEY=" C3_FUZZ_TOKEN "\n";
  g_autoptr (GString) json = c3_fuzz_rest (text, length);
  g_string_replace (json, C3_FUZZ_TOKEN_MARK, C3_FUZZ_TOKEN, 0);
  g_autoptr (JsonNode) root = c3_json_parse (json, C3_JSON_MESSAGE, NULL);
  C3Payload payload = { .client = &c3_clients[c3_fuzz_pick (text, C3_N_CLIENTS)] };
  if (root == NULL || !c3_payload_read (&payload, payload.client, root, NULL))
    return FALSE;
  g_autofree char *project = c3_path_join (home, "app");
  g_free (c3_fuzz_write (project, ".env", dotenv, strlen (dotenv)));
  g_autoptr (C3Saver) saver = c3_saver_new (&(C3SaverOptions){ "session", payload.client->name });
  g_autoptr (C3Gate) gate =
      c3_gate_new (&(C3Caller){ .cwd = project, .client = payload.client->name, .saver = saver });
  return payload.event == C3_HOOK_TOOL_CALL ? judge_call (gate, &payload)
                                            : answer_event (&(C3HookInput){ gate, &payload, json->str });
}

int
c3_fuzz_patch (const char *text, size_t length G_GNUC_UNUSED, const char *home)
{
  g_autoptr (C3Policy) policy = c3_fuzz_open_policy (home);
  g_autoptr (C3Judgement) judgement = c3_judge_patch (policy, NULL, text);
  g_autofree char *command = g_strconcat ("patch -p1 <<'END OF DIFF'\n", text, "\nEND OF DIFF\n", NULL);
  g_autoptr (C3Judgement) as_diff = c3_judge_command (policy, NULL, NULL, command);
  check_decisions (policy, as_diff->decisions);
  return check_decisions (policy, judgement->decisions) && c3_is_agent_patch (text);
}

int
c3_fuzz_shell (const char *text, size_t length G_GNUC_UNUSED, const char *home)
{
  g_autoptr (C3Policy) policy = c3_fuzz_open_policy (home);
  g_autoptr (C3Judgement) judgement = c3_judge_command (policy, NULL, "session", text);
  return check_decisions (policy, judgement->decisions);
}

static void
ignore_refusal (const C3Decision *decision G_GNUC_UNUSED, gpointer data G_GNUC_UNUSED)
{
}

/* A digit for the kind, then the body: as bytes, or in GVariant's text form, which mutates into more that is
 * well-formed. */
int
c3_fuzz_supervisor (const char *text, size_t length, const char *home)
{
  static const char *const types[C3_N_WIRE_KINDS + 1] = {
    [C3_WIRE_PASS] = (C3_WIRE_PASS_TYPE),
    [C3_WIRE_ATTEST] = "(yayay)",
    [C3_WIRE_LOCKS] = "(ayay)",
    [C3_WIRE_WAIT] = (C3_WIRE_WAIT_TYPE),
  };
  c3_supervisor_measure ((const guint8 *) text, length);
  if (length == 0)
    return FALSE;
  const C3WireKind kind = c3_fuzz_pick (text, C3_N_WIRE_KINDS + 1);
  g_autoptr (GVariant) parsed =
      g_utf8_validate_len (text, length, NULL) && types[kind] != NULL
          ? g_variant_parse (G_VARIANT_TYPE (types[kind]), text + 1, NULL, NULL, NULL)
          : NULL;
  g_autoptr (GBytes) request = c3_wire_pack (
      kind,
      parsed != NULL ? parsed : g_variant_new_fixed_array (G_VARIANT_TYPE_BYTE, text + 1, length - 1, 1));

  g_autofree char *project = c3_path_join (home, "app");
  const C3Supervisor supervisor = { &(C3Caller){ .cwd = project, .session = "run" }, project,
                                    ignore_refusal };
  g_autoptr (GBytes) reply =
      c3_supervisor_answer (&supervisor, g_bytes_get_data (request, NULL), g_bytes_get_size (request));
  const C3WireHeader *header = g_bytes_get_data (reply, NULL);
  g_assert_cmpuint (sizeof *header + header->size, ==, g_bytes_get_size (reply));
  return header->kind != C3_WIRE_FAILURE;
}
