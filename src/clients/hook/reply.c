#include "clients/hook/reply.h"

#include "base/json-scan.h"
#include "base/json-writer.h"
#include "policy/refusal.h"

#include <string.h>

#define BLOCKING_STATUS 2
/* As much of a large output as Gemini CLI shows. */
#define MAX_HEAD 8000
#define MAX_TAIL 32000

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

static void
append_shortened (GString *out, const char *text)
{
  const gsize length = strlen (text);
  if (length <= MAX_HEAD + MAX_TAIL)
    {
      g_string_append (out, text);
      return;
    }
  const char *head_end = g_utf8_find_prev_char (text, text + MAX_HEAD);
  const char *tail = g_utf8_find_next_char (text + length - MAX_TAIL, NULL);
  g_string_append_len (out, text, head_end - text);
  g_string_append_printf (out, "\n[c3 has left out %td bytes here. Ask for less output to see them.]\n%s",
                          tail - head_end, tail);
}

/* A value that is no string is shown as its JSON. */
static char *
join (const C3Client *client, const char *note, const char *value)
{
  g_autoptr (GString) text = g_string_new (note);
  g_autofree char *string = value != NULL && value[0] == '"' ? c3_json_decode_string (value) : NULL;
  if (value != NULL && client->templates.needs_shortening)
    append_shortened (g_string_append_c (text, '\n'), string != NULL ? string : value);
  else if (value != NULL)
    g_string_append (g_string_append_c (text, '\n'), string != NULL ? string : value);
  return c3_json_quote (text->str);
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
        g_autofree char *text = join (client, note, *at == 'T' ? value : NULL);
        g_string_append (self->out, text);
      }
  if (template != NULL)
    g_string_append_c (self->out, '\n');
  if (warning != NULL)
    append_warning (self, client, warning);
  return self;
}

C3Reply *
c3_reply_new_silent (const C3Client *client, const char *warning)
{
  return c3_reply_new_filled (client, NULL, NULL, NULL, warning);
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
  C3Reply *self = c3_reply_new_silent (client, is_allowed ? answer->warning : NULL);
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
