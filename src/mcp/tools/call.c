#include "mcp/tools/call.h"

#include "base/text.h"

C3McpResult
c3_mcp_result_make (void)
{
  return (C3McpResult){ g_string_new (NULL), g_string_new (NULL), .exit_status = -1 };
}

void
c3_mcp_result_clear (C3McpResult *self)
{
  g_string_free (self->text, TRUE);
  g_string_free (self->notes, TRUE);
  g_free (self->image);
}

const char *
c3_mcp_call_get_text (const C3McpCall *self, const char *name, const char *fallback)
{
  const char *text = c3_json_member_string (self->arguments, name);
  return text != NULL && text[0] != '\0' ? text : fallback;
}

gint64
c3_mcp_call_get_number (const C3McpCall *self, const char *name, gint64 fallback)
{
  return (gint64) c3_json_number (c3_json_member (self->arguments, name), (double) fallback);
}

gboolean
c3_mcp_call_get_flag (const C3McpCall *self, const char *name)
{
  return c3_json_boolean (c3_json_member (self->arguments, name), FALSE);
}

static void append_line (GString *out, const char *lead, const char *format, va_list args)
    G_GNUC_PRINTF (3, 0);

static void
append_line (GString *out, const char *lead, const char *format, va_list args)
{
  g_autofree char *text = g_strdup_vprintf (format, args);
  text[c3_cut_between_characters (text, strlen (text), C3_MCP_MAX_OUTPUT)] = '\0';
  g_string_append (g_string_append (out, out->len > 0 ? "\n" : ""), lead);
  c3_text_append_safe (out, text);
}

gboolean
c3_mcp_call_fail (C3McpCall *self, const char *format, ...)
{
  C3McpResult *result = self->result;
  g_clear_pointer (&result->image, g_free);
  g_string_truncate (result->notes, 0);
  result->is_error = TRUE;
  result->is_truncated = FALSE;
  va_list args;
  va_start (args, format);
  append_line (g_string_truncate (result->text, 0), "", format, args);
  va_end (args);
  return FALSE;
}

void
c3_mcp_call_note (C3McpCall *self, const char *format, ...)
{
  va_list args;
  va_start (args, format);
  append_line (self->result->notes, "[c3] ", format, args);
  va_end (args);
}

void
c3_mcp_call_note_truncation (C3McpCall *self, const char *format, ...)
{
  self->result->is_truncated = TRUE;
  va_list args;
  va_start (args, format);
  append_line (self->result->notes, "[c3] The output is truncated. ", format, args);
  va_end (args);
}

void
c3_mcp_call_taint (C3McpCall *self, C3Taint taint)
{
  if ((taint & ~self->result->taint) == 0)
    return;
  self->result->taint |= taint;
  g_autoptr (GError) error = NULL;
  if (c3_label_raise (self->policy, taint, &error))
    return;
  self->is_unlabelled = TRUE;
  self->setup->warn (error->message);
}

gboolean
c3_mcp_call_gets_copy (const C3McpCall *self, const C3Decision *decision)
{
  return decision->effect == C3_EFFECT_MASK && self->setup->runtime.backend != NULL
         && c3_policy_masks (self->policy, self->setup->masking, NULL);
}

void
c3_mcp_call_note_copy (C3McpCall *self, const C3Decision *decision)
{
  g_autofree char *name = c3_view_abbreviate (c3_policy_get_view (self->policy), decision->match.subject);
  c3_mcp_call_note (self, "%s is protected, so a read gets its masked copy, which %s.%s", name,
                    c3_mask_is_preset (decision->mask.kind)
                        ? "leaves out or replaces a part of it"
                        : "has no comments, and has a stand-in that contains c3mask in place of each secret",
                    c3_decision_is_of_dotenv (decision)
                        ? " Use the secrets tool to change a key, or to run a command with the real values."
                        : "");
}

void
c3_mcp_ask_by_rule (C3Decision *decision, const char *rule)
{
  decision->verdict = C3_VERDICT_ASK;
  decision->cause = C3_CAUSE_RULE;
  decision->rule = g_strdup (rule);
  decision->kind = C3_KIND_CONFIRM;
  decision->scope = C3_SCOPE_BUILTIN;
}

C3RunSpec *
c3_mcp_call_admit (C3McpCall *self, const C3Work *work)
{
  const C3Config *corrupt = c3_policy_find_corrupt (self->policy);
  if (corrupt != NULL)
    g_ptr_array_add (self->decisions, c3_policy_refuse_corrupt (corrupt));

  g_autofree char *preview = c3_gate_needs_approval (self->gate, self->decisions)
                                 ? c3_call_text_preview (&self->text, self->policy, self->decisions)
                                 : NULL;
  if ((self->has_waited = c3_gate_await (self->gate, self->decisions, preview, self->patience)))
    return NULL;

  g_autoptr (C3Answer) answer = NULL;
  C3RunSpec *spec = c3_run_spec_new (self->gate, self->decisions, work, &answer);
  if (spec == NULL)
    c3_mcp_call_fail (self, "%s", answer->reason);
  if (answer->warning != NULL)
    {
      self->setup->warn (answer->warning);
      c3_mcp_call_note (self, "Tell the user: %s", answer->warning);
    }
  return spec;
}

gboolean
c3_mcp_call_run (C3McpCall *self, const C3RunSpec *spec, C3Outcome *outcome)
{
  /* The cause may name what the model should not learn, so only the person gets it. */
  static const char *const sentences[] = {
    [C3_OUTCOME_FAILED] = "[c3-mcp:failed] The sandbox failed. The cause is in this server's log; ask the "
                          "user to look there, or to run `c3 doctor`.",
    [C3_OUTCOME_NO_SANDBOX] = "[c3-mcp:no_sandbox] c3 has no sandbox here, so it runs nothing. Do not work "
                              "around this; ask the user to run `c3 doctor`.",
    [C3_OUTCOME_UNENFORCED] =
        "[c3-mcp:no_sandbox] No sandbox on this machine can enforce the rules for this call, so the call was "
        "not run. Do not work around this; ask the user to run `c3 doctor`.",
    [C3_OUTCOME_NO_PROGRAM] = "[c3-mcp:failed] A program that this tool needs could not be started. This "
                              "server's log names it; ask the user to install it, or to restart this server "
                              "if c3 was upgraded.",
    [C3_OUTCOME_TIMED_OUT] = "[c3-mcp:timed_out] The call reached its deadline and was stopped.",
    [C3_OUTCOME_CANCELLED] = "[c3-mcp:cancelled] The call was cancelled.",
  };
  const C3Runtime *runtime = &self->setup->runtime;
  runtime->run (runtime, spec, &self->terms, outcome);
  if (outcome->problem != NULL)
    self->setup->warn (outcome->problem->message);
  return outcome->kind == C3_OUTCOME_ENDED || c3_mcp_call_fail (self, "%s", sentences[outcome->kind]);
}

gboolean
c3_mcp_call_run_job (C3McpCall *self, C3Work work, GVariant *job, C3Outcome *outcome)
{
  g_autoptr (GBytes) bytes = c3_file_job_serialize (job);
  work.reach = C3_REACH_PATH;
  work.job = bytes;
  g_autoptr (C3RunSpec) spec = c3_mcp_call_admit (self, &work);
  return spec != NULL && c3_mcp_call_run (self, spec, outcome);
}
