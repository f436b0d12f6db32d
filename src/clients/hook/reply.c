#include "clients/hook/reply.h"

#include "base/json-writer.h"
#include "policy/refusal.h"

#include <string.h>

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
  /* It joins the object that is there. */
  if (self->out->len > 0)
    g_string_truncate (self->out, self->out->len - strlen ("}\n"));
  else
    c3_json_begin_object (self->out, NULL);
  c3_json_add_string (self->out, "systemMessage", line);
  c3_json_end_object (self->out);
  g_string_append_c (self->out, '\n');
}

/* A value that is no string is shown as its JSON. */
static char *
join (const char *note, const char *value)
{
  if (value == NULL)
    return c3_json_quote (note);
  g_autofree char *line = g_strconcat (note, "\n", NULL);
  g_autofree char *start = c3_json_quote (line);
  g_autofree char *quoted = value[0] != '"' ? c3_json_quote (value) : NULL;
  start[strlen (start) - 1] = '\0';
  return g_strconcat (start, (quoted != NULL ? quoted : value) + 1, NULL);
}

C3Reply *
c3_reply_new_filled (const C3Client *client, const char *template, const char *value, const char *note,
                     const char *warning)
{
  C3Reply *self = g_new (C3Reply, 1);
  *self = (C3Reply){ g_string_new (NULL), g_string_new (NULL), 0 };
  for (const char *at = template; at != NULL && *at != '\0'; at++)
    if (*at != '$')
      g_string_append_c (self->out, *at);
    else if (*++at == 'V')
      g_string_append (self->out, value);
    else
      {
        g_autofree char *text = join (note, *at == 'T' ? value : NULL);
        g_string_append (self->out, text);
      }
  if (template != NULL)
    g_string_append_c (self->out, '\n');
  if (warning != NULL)
    append_warning (self, client, warning);
  return self;
}

C3Reply *
c3_reply_new_withholding (const C3Client *client, const char *why)
{
  g_autofree char *note = c3_refusal_tag (C3_KIND_DENY, why);
  return c3_reply_new_filled (client, client->templates.replacing, client->templates.no_output, note, NULL);
}

C3Reply *
c3_reply_new (const C3Client *client, const C3Answer *answer)
{
  const gboolean is_allowed = answer->verdict == C3_VERDICT_ALLOW;
  C3Reply *self = c3_reply_new_filled (client, NULL, NULL, NULL, is_allowed ? answer->warning : NULL);
  if (is_allowed)
    return self;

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
