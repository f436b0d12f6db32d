/* What a call has printed, before the model sees it. */
#include "clients/hook/events.h"

#include "base/text.h"
#include "clients/hook/call.h"
#include "clients/hook/leaks.h"

typedef enum
{
  FATE_REDACTED,
  FATE_STOPPED, /* The turn ends before the model is called. */
  FATE_EXPOSED,
} Fate;

static const struct
{
  const char *op;
  C3Verdict verdict;
  const char *advice; /* For the person. */
} fates[] = {
  [FATE_REDACTED] = { "redact", C3_VERDICT_DENY, "The model got a stand-in instead." },
  [FATE_STOPPED] = { "stop", C3_VERDICT_DENY,
                     "This client does not let a hook change that output, so c3 has ended the turn. The "
                     "model has not seen the secret yet, but will see it with your next prompt. Rewind the "
                     "conversation or start a new one, or else rotate the secret." },
  [FATE_EXPOSED] = { "expose", C3_VERDICT_ALLOW,
                     "This client does not let a hook change that output, so the model sees the secret. "
                     "Rotate the secret." },
};

/* The call has run, so a person has approved each read that it asks about. */
static gboolean
excuse_approved (C3Gate *gate, const C3Payload *call, C3Leaks *leaks)
{
  g_autoptr (GPtrArray) decisions = g_ptr_array_new_with_free_func ((GDestroyNotify) c3_decision_free);
  if (call->tool != NULL)
    c3_tool_call_judge (&(C3ToolCall){ c3_gate_get_policy (gate), call,
                                       c3_client_find_tool (call->client, call->tool), decisions },
                        NULL);
  const C3Decision *strictest = c3_decisions_find_strictest (decisions);
  const gboolean has_asked = strictest != NULL && strictest->verdict == C3_VERDICT_ASK;
  for (guint i = 0; has_asked && i < decisions->len; i++)
    {
      const C3Decision *decision = decisions->pdata[i];
      if (decision->verdict == C3_VERDICT_ASK && decision->cause == C3_CAUSE_RULE
          && decision->op == C3_OP_READ)
        c3_leaks_excuse (leaks, decision->file);
    }
  return has_asked;
}

static GPtrArray *
search_call (const C3Payload *call, C3Leaks *leaks)
{
  GPtrArray *found = g_ptr_array_new ();
  c3_leaks_find_in_json (leaks, call->output, found);
  c3_leaks_find_in_json (leaks, call->failure, found);
  return found;
}

static GPtrArray *
find_secrets (C3Gate *gate, const C3Payload *call, C3Leaks *leaks)
{
  g_autoptr (GPtrArray) found = search_call (call, leaks);
  return found->len > 0 && excuse_approved (gate, call, leaks) ? search_call (call, leaks)
                                                               : g_steal_pointer (&found);
}

static void
add_sentence (GString *text, const char *sentence)
{
  c3_text_append_safe (text->len > 0 ? g_string_append_c (text, ' ') : text, sentence);
}

/* Logs it, and adds to @warning what the person should know. */
static void
report (const C3Payload *call, C3Leaks *leaks, const GPtrArray *found, Fate fate, GString *warning)
{
  g_autofree char *names = c3_leaks_name (leaks, found);
  g_autofree char *sentence =
      g_strdup_printf ("A tool's output held the value of %s. %s", names, fates[fate].advice);
  add_sentence (warning, sentence);
  g_autoptr (GError) error = NULL;
  const C3AuditRecord record = { .verdict = c3_verdict_name (fates[fate].verdict),
                                 .op = fates[fate].op,
                                 .tool = call->tool };
  if (!c3_leaks_record (leaks, found, record, &error))
    add_sentence (warning, error->message);
}

/* Several clients present a replaced output as an error, so the note says that it is none. */
static C3Reply *
reply_redacted (const C3Payload *call, C3Leaks *leaks, const GPtrArray *found, const char *warning)
{
  g_autofree char *names = c3_leaks_name (leaks, found);
  g_autofree char *note = g_strdup_printf (
      "[c3-redacted] The call has run. In its output, c3 has put a stand-in with \"" C3_STAND_IN_MARK
      "\" for the value of %s. The real value is unchanged. Do not try to get at it.",
      names);
  g_autofree char *output = c3_leaks_redact_json (leaks, call->output);
  return c3_reply_new_filled (call->client, call->client->templates.replacing, output, note, warning);
}

C3Reply *
c3_answer_call_end (const C3HookInput *input)
{
  const C3Payload *call = input->payload;
  const C3Templates *templates = &call->client->templates;
  const gboolean can_replace = call->output != NULL && templates->replacing != NULL;
  /* The hook after the batch can do more about a call that has failed. */
  const gboolean looks = can_replace || templates->batch == C3_BATCH_NONE;
  g_autoptr (C3Leaks) leaks = looks ? c3_leaks_new (input->gate, can_replace ? input->text : NULL) : NULL;
  g_autoptr (GPtrArray) found = looks ? find_secrets (input->gate, call, leaks) : g_ptr_array_new ();

  g_autoptr (GString) warning = g_string_new (NULL);
  if (found->len > 0)
    report (call, leaks, found, can_replace ? FATE_REDACTED : FATE_EXPOSED, warning);
  g_autoptr (GError) error = NULL;
  if (!c3_gate_end_call (input->gate, &error))
    add_sentence (warning, error->message);
  return found->len > 0 && can_replace
             ? reply_redacted (call, leaks, found, warning->str)
             : c3_reply_new_silent (call->client, warning->len > 0 ? warning->str : NULL);
}

/* It sees each output as the model would, so also one that the client has not let the earlier hook replace.
 */
C3Reply *
c3_answer_batch_end (const C3HookInput *input)
{
  const C3Client *client = input->payload->client;
  const gboolean ends_turn = client->templates.batch == C3_BATCH_ENDS_TURN;
  g_autoptr (C3Leaks) leaks = c3_leaks_new (input->gate, NULL);
  g_autoptr (GString) warning = g_string_new (NULL);
  C3Payload call;
  C3Payload next;
  for (guint i = 0; c3_payload_get_batched (input->payload, i, &call); i++)
    {
      g_autoptr (GPtrArray) found = find_secrets (input->gate, &call, leaks);
      const gboolean can_replace = client->templates.batch == C3_BATCH_REPLACES_LAST && call.output != NULL
                                   && !c3_payload_get_batched (input->payload, i + 1, &next);
      if (found->len == 0)
        continue;
      report (&call, leaks, found,
              can_replace ? FATE_REDACTED
              : ends_turn ? FATE_STOPPED
                          : FATE_EXPOSED,
              warning);
      call.output = c3_json_string (call.failure) != NULL ? call.failure : call.output;
      if (can_replace)
        return reply_redacted (&call, leaks, found, warning->str);
    }
  const char *said = warning->len > 0 ? warning->str : NULL;
  g_autofree char *reason = said != NULL && ends_turn ? g_strconcat ("c3: ", said, NULL) : NULL;
  return c3_reply_new_filled (client, reason != NULL ? client->templates.blocking : NULL, NULL, reason, said);
}
