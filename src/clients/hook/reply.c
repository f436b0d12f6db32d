#include "clients/hook/reply.h"

#include "base/json-writer.h"
#include "policy/refusal.h"

#define BLOCKING_STATUS 2

/* No key may be added: Codex runs the call when it meets one that it does not know. */
static const struct
{
  const char *wrapper;
  const char *verdict_key;
  const char *reason_keys[2];
} formats[] = {
  [C3_REPLY_CLAUDE] = { "hookSpecificOutput", "permissionDecision", { "permissionDecisionReason" } },
  [C3_REPLY_GEMINI] = { NULL, "decision", { "reason" } },
  [C3_REPLY_COPILOT] = { NULL, "permissionDecision", { "permissionDecisionReason" } },
  [C3_REPLY_CURSOR] = { NULL, "permission", { "user_message", "agent_message" } },
};

static void
append_verdict (GString *out, C3ReplyFormat format, C3Verdict verdict, const char *reason)
{
  c3_json_begin_object (out, NULL);
  if (formats[format].wrapper != NULL)
    {
      c3_json_begin_object (out, formats[format].wrapper);
      c3_json_add_string (out, "hookEventName", "PreToolUse");
    }
  c3_json_add_string (out, formats[format].verdict_key, c3_verdict_name (verdict));
  for (guint i = 0; i < 2 && formats[format].reason_keys[i] != NULL; i++)
    c3_json_add_string (out, formats[format].reason_keys[i], reason);
  if (formats[format].wrapper != NULL)
    c3_json_end_object (out);
  c3_json_end_object (out);
  g_string_append_c (out, '\n');
}

static void
append_warning (C3Reply *self, const C3Client *client, const char *warning)
{
  g_autofree char *line = g_strconcat ("c3: ", warning, NULL);
  g_string_append_printf (self->err, "%s\n", line);
  if (!client->shows_warnings)
    return;
  c3_json_begin_object (self->out, NULL);
  c3_json_add_string (self->out, "systemMessage", line);
  c3_json_end_object (self->out);
  g_string_append_c (self->out, '\n');
}

C3Reply *
c3_reply_new (const C3Client *client, const C3Answer *answer)
{
  C3Reply *self = g_new (C3Reply, 1);
  *self = (C3Reply){ g_string_new (NULL), g_string_new (NULL), 0 };
  if (answer->verdict == C3_VERDICT_ALLOW)
    {
      if (answer->warning != NULL)
        append_warning (self, client, answer->warning);
      return self;
    }

  const C3Verdict verdict = client->can_ask ? answer->verdict : C3_VERDICT_DENY;
  g_autofree char *reason =
      answer->warning != NULL ? g_strdup_printf ("%s (%s)", answer->reason, answer->warning) : NULL;
  const char *text = reason != NULL ? reason : answer->reason;
  if (client->reply != C3_REPLY_PLAIN)
    append_verdict (self->out, client->reply, verdict, text);
  /* All three ways at once, as each is lost in some client or set-up. */
  if (verdict == C3_VERDICT_DENY)
    {
      g_string_append_c (g_string_append (self->err, text), '\n');
      self->status = client->refuses_with_zero ? 0 : BLOCKING_STATUS;
    }
  return self;
}

C3Reply *
c3_reply_new_refusal (const C3Client *client, const char *text)
{
  g_autofree char *reason = c3_refusal_tag (C3_KIND_DENY, text);
  return c3_reply_new (client, &(C3Answer){ .verdict = C3_VERDICT_DENY, .reason = reason });
}

void
c3_reply_free (C3Reply *self)
{
  if (self == NULL)
    return;
  g_string_free (self->out, TRUE);
  g_string_free (self->err, TRUE);
  c3_gate_free (self->spent);
  g_free (self);
}
