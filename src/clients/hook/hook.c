#include "clients/hook/hook.h"

#include "base/identity.h"
#include "base/text.h"
#include "clients/hook/call.h"
#include "clients/hook/events.h"

#include <string.h>
#include <unistd.h>

/* The rest of a hook's time is for its answer. */
#define SAVING_TIME_US ((gint64) (C3_HOOK_DEADLINE_S - 2) * G_USEC_PER_SEC)

#define NARROWED_NOTE "c3 has left the protected files out of this search."

const char *
c3_hook_role_word (C3HookRole role)
{
  static const char *const words[C3_N_HOOK_ROLES] = { NULL, "wait", "output", "event" };
  return words[role];
}

C3HookRole
c3_hook_role_parse (const char *word)
{
  C3HookRole role = C3_N_HOOK_ROLES - 1;
  while (role > C3_HOOK_FOR_CALL && g_strcmp0 (word, c3_hook_role_word (role)) != 0)
    role--;
  return role;
}

C3Reply *
c3_hook_fail (const C3Client *client, C3HookRole role, const char *cause)
{
  if (role == C3_HOOK_FOR_EVENT || (role == C3_HOOK_FOR_OUTPUT && client->templates.replacing == NULL))
    {
      g_autofree char *safe = c3_text_safe (cause);
      g_autofree char *warning = g_strdup_printf ("%s, so a text went to the model unchecked.", safe);
      return c3_reply_new_silent (client, warning);
    }
  const gboolean is_after = role == C3_HOOK_FOR_OUTPUT;
  g_autofree char *text = g_strdup_printf (
      "%s, so c3 %s. Try a smaller call, or ask the user to run `c3 doctor`.", cause,
      is_after ? "withholds the output of this call, which has already run" : "refuses this call");
  return (is_after ? c3_reply_new_withholding : c3_reply_new_refusal) (client, text);
}

static C3Saver *
new_saver (const C3Payload *payload, C3CallText text)
{
  return c3_saver_new (&(C3SaverOptions){ payload->session, payload->client->name, payload->call_id,
                                          g_get_monotonic_time () + SAVING_TIME_US, TRUE, .text = text });
}

static C3Caller
describe_caller (const C3Payload *payload)
{
  const C3Client *client = payload->client;
  const char *attended = client->attended_variable != NULL ? g_getenv (client->attended_variable) : NULL;
  return (C3Caller){
    .cwd = payload->cwd,
    .client = client->name,
    .session = payload->session,
    .tool = payload->tool,
    .can_ask = client->can_ask && g_strcmp0 (attended, "0") != 0,
  };
}

/* What a person approves when a question names no file. A model words a command's description anew each time,
 * and a file tool's content may be large. */
static char *
describe_call (const C3Payload *payload, const C3Tool *tool)
{
  if (tool->kind == C3_TOOL_SHELL)
    return g_strdup (c3_json_member_string (payload->arguments, "command"));
  const gboolean walks =
      tool->kind == C3_TOOL_SEARCH || tool->kind == C3_TOOL_DELETE || tool->kind == C3_TOOL_OTHER;
  return walks && payload->arguments != NULL ? json_to_string (payload->arguments, FALSE) : NULL;
}

static gboolean
is_careless_with (const C3Client *client, const char *path)
{
  g_autofree char *name = g_path_get_basename (path);
  for (const char *const *start = client->careless_names; *start != NULL; start++)
    if (g_ascii_strncasecmp (name, *start, strlen (*start)) == 0)
      return TRUE;
  return name[0] == '.' || strstr (path, "/.") != NULL;
}

/* Whether the call raises a question that the client would never put to its user. */
static gboolean
would_drop_question (const C3Payload *payload, const GPtrArray *decisions)
{
  if (payload->mode == NULL || g_strcmp0 (payload->mode, payload->client->careless_mode) != 0)
    return FALSE;
  gboolean asks = FALSE;
  for (guint i = 0; i < decisions->len; i++)
    asks |= ((const C3Decision *) decisions->pdata[i])->verdict == C3_VERDICT_ASK;
  for (guint i = 0; asks && i < decisions->len; i++)
    {
      const C3Decision *decision = decisions->pdata[i];
      if (decision->op != C3_OP_READ && decision->file != NULL && decision->path != NULL
          && (is_careless_with (payload->client, decision->file)
              || is_careless_with (payload->client, decision->path)))
        return TRUE;
    }
  return FALSE;
}

static C3Decision *
refuse_unreadable (const GError *cause)
{
  return c3_decision_new_finding (C3_VERDICT_DENY, C3_CAUSE_INPUT,
                                  "c3 cannot read this tool call, so it refuses it: %s. Do not work around "
                                  "this. If a plain call fails too, ask the user to run `c3 doctor`.",
                                  cause->message);
}

typedef struct
{
  const C3HookTerms *terms;
  gint64 deadline; /* From the hook's start, so that judging again after a wait adds nothing to it. */
} MoveTime;

static gint64
grant_move_time (gconstpointer data)
{
  const MoveTime *self = data;
  const gint64 left = self->deadline - g_get_monotonic_time ();
  if (left > 0)
    self->terms->move_deadline ((guint) (left / G_USEC_PER_SEC) + C3_HOOK_DEADLINE_S);
  return self->deadline;
}

static gboolean
await_approval (C3Gate *gate, const C3ToolCall *call, const C3HookTerms *terms, C3Patience *patience)
{
  if (!c3_gate_needs_approval (gate, call->decisions))
    return FALSE;
  const C3CallText text = c3_tool_call_get_text (call);
  g_autofree char *preview = c3_call_text_preview (&text, call->policy, call->decisions);
  if (terms->move_deadline != NULL)
    terms->move_deadline (C3_MAX_WAIT_S + C3_HOOK_DEADLINE_S);
  const gboolean has_waited = c3_gate_await (gate, call->decisions, preview, patience);
  if (terms->move_deadline != NULL)
    terms->move_deadline (C3_HOOK_DEADLINE_S);
  return has_waited;
}

static gboolean
can_narrow (const C3Payload *payload)
{
  const C3Templates *templates = &payload->client->templates;
  return templates->narrowing != NULL
         && (templates->narrows_if == NULL || c3_json_member (payload->root, templates->narrows_if) != NULL);
}

/* A question about what a file tool writes is told from others by its own words. */
static const char *
find_content_question (const GPtrArray *decisions)
{
  for (guint i = 0; i < decisions->len; i++)
    if (((const C3Decision *) decisions->pdata[i])->cause == C3_CAUSE_CONTENT)
      return ((const C3Decision *) decisions->pdata[i])->order;
  return NULL;
}

/* @unreadable is why there is no call to judge, or NULL. Returns NULL if it has only waited for a person. */
static C3Reply *
answer_call (const C3Payload *payload, const GError *unreadable, const C3HookTerms *terms,
             C3Patience *patience, const MoveTime *move_time)
{
  const C3Tool *tool = c3_client_find_tool (payload->client, payload->tool != NULL ? payload->tool : "");
  const gboolean edits =
      tool->kind == C3_TOOL_WRITE || tool->kind == C3_TOOL_PATCH || tool->kind == C3_TOOL_DELETE;
  g_autofree char *call = describe_call (payload, tool);
  C3Caller caller = describe_caller (payload);
  g_autoptr (C3Saver) saver = new_saver (
      payload, tool->kind == C3_TOOL_WRITE ? c3_tool_call_get_text (&(C3ToolCall){ NULL, payload, tool })
                                           : (C3CallText){ 0 });
  caller.saver = saver;
  caller.call = call;
  caller.leasing = edits ? C3_LEASING_TAKE : C3_LEASING_HONOUR;
  caller.is_probe = terms->is_probe && tool->kind == C3_TOOL_READ;
  g_autoptr (C3Gate) gate = c3_gate_new (&caller);
  c3_policy_set_move_time (c3_gate_get_policy (gate), grant_move_time, move_time);

  g_autoptr (GPtrArray) decisions = g_ptr_array_new_with_free_func ((GDestroyNotify) c3_decision_free);
  g_autoptr (GError) error = NULL;
  g_autofree char *narrowed = NULL;
  const C3ToolCall judged = { c3_gate_get_policy (gate), payload, tool, decisions,
                              .narrowed = can_narrow (payload) ? &narrowed : NULL };
  if (unreadable != NULL || !c3_tool_call_judge (&judged, &error))
    g_ptr_array_add (decisions, refuse_unreadable (unreadable != NULL ? unreadable : error));
  c3_tool_call_judge_content (&judged, gate);

  const gboolean drops_question = caller.can_ask && would_drop_question (payload, decisions);
  caller.call = call != NULL ? call : find_content_question (decisions);
  if (drops_question || caller.call != call)
    {
      caller.can_ask &= !drops_question;
      c3_gate_free (gate);
      gate = c3_gate_new (&caller);
    }
  if (await_approval (gate, &(C3ToolCall){ c3_gate_get_policy (gate), payload, tool, decisions }, terms,
                      patience))
    return NULL;
  g_autoptr (C3Answer) answer = c3_gate_pass (gate, decisions);
  C3Reply *reply = narrowed != NULL && answer->verdict == C3_VERDICT_ALLOW
                       ? c3_reply_new_filled (payload->client, payload->client->templates.narrowing, narrowed,
                                              NARROWED_NOTE, answer->warning)
                       : c3_reply_new (payload->client, answer);
  reply->spent = g_steal_pointer (&gate);
  return reply;
}

/* Never a refusal, which a client takes as an order to go on with its turn. */
static C3Reply *
answer_turn_end (const C3HookInput *input)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *warning = !c3_gate_end_turn (input->gate, &error) ? c3_text_safe (error->message) : NULL;
  return c3_reply_new_silent (input->payload->client, warning);
}

static C3Reply *
answer_event (const C3Payload *payload, const char *text, const C3HookTerms *terms)
{
  static C3Reply *(*const answers[C3_HOOK_OTHER_EVENT + 1]) (const C3HookInput *) = {
    [C3_HOOK_CALL_END] = c3_answer_call_end, [C3_HOOK_BATCH_END] = c3_answer_batch_end,
    [C3_HOOK_PROMPT] = c3_answer_prompt,     [C3_HOOK_SESSION_START] = c3_answer_session_start,
    [C3_HOOK_TURN_END] = answer_turn_end,
  };
  if (answers[payload->event] == NULL)
    return c3_reply_new_silent (payload->client, NULL);
  g_autoptr (C3Saver) saver = new_saver (payload, (C3CallText){ 0 });
  C3Caller caller = describe_caller (payload);
  caller.saver = saver;
  caller.is_probe = terms->is_probe;
  C3Gate *gate = c3_gate_new (&caller);
  C3Reply *reply = answers[payload->event](&(C3HookInput){ gate, payload, text });
  reply->spent = gate;
  return reply;
}

/* A client that cannot finish writing may count the hook as failed, and then run the call. */
static void
drain (int fd)
{
  char unwanted[64 * C3_KIB];
  while (read (fd, unwanted, sizeof unwanted) > 0)
    ;
}

C3Reply *
c3_hook_answer (const C3Client *client, int fd, const C3HookTerms *terms)
{
  const C3Patience brief = c3_patience_make (C3_HOOK_DEADLINE_S - 1, -1);
  g_autoptr (GError) error = NULL;
  g_autoptr (GString) text = c3_fd_read (fd, "it", C3_PAYLOAD_MAX_SIZE, &error);
  if (text == NULL)
    drain (fd);
  g_autoptr (JsonNode) root = text != NULL ? c3_json_parse (text, C3_JSON_MESSAGE, &error) : NULL;

  C3Payload payload = { .client = client };
  const gboolean is_read = root != NULL && c3_payload_read (&payload, client, root, &error);
  g_autofree char *session = c3_identity_of_hook (payload.session);
  payload.session = session;
  if (is_read && payload.event != C3_HOOK_TOOL_CALL)
    return answer_event (&payload, text->str, terms);
  if (terms->role == C3_HOOK_FOR_OUTPUT || terms->role == C3_HOOK_FOR_EVENT)
    {
      g_autofree char *cause = g_strdup_printf ("c3 cannot read what the client has sent (%s)",
                                                error != NULL ? error->message : "the hook event is unknown");
      return c3_hook_fail (payload.client, terms->role, cause);
    }
  /* A client that runs another's hook may not obey its timeout, and would run the call when it gives up. */
  const gboolean may_wait = terms->move_deadline != NULL && payload.client == client;
  C3Patience patience =
      may_wait ? c3_patience_make (client->max_wait_s != 0 ? client->max_wait_s : C3_MAX_WAIT_S, -1) : brief;
  const MoveTime move_time = { terms, may_wait ? g_get_monotonic_time () + C3_MOVE_BUDGET_US : 0 };
  C3Reply *reply = NULL;
  while (reply == NULL)
    reply = answer_call (&payload, error, terms, &patience, &move_time);
  return reply;
}
