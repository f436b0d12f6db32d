#include "policy/decision.h"

#include "base/json-writer.h"
#include "policy/refusal.h"

C3Decision *
c3_decision_new_finding (C3Verdict verdict, C3Cause cause, const char *format, ...)
{
  va_list args;
  va_start (args, format);
  g_autofree char *text = g_strdup_vprintf (format, args);
  va_end (args);

  C3Decision *self = g_new0 (C3Decision, 1);
  self->verdict = verdict;
  self->cause = cause;
  self->reason = c3_refusal_tag (verdict == C3_VERDICT_ASK ? C3_KIND_CONFIRM : C3_KIND_DENY, text);
  return self;
}

void
c3_decision_free (C3Decision *self)
{
  if (self == NULL)
    return;
  g_free (self->path);
  g_free (self->file);
  g_free (self->tree);
  g_free (self->root);
  g_free (self->rule);
  g_free (self->lifted);
  g_free (self->reason);
  g_free (self);
}

static int
rank (const C3Decision *self)
{
  if (self == NULL)
    return 0;
  if (self->verdict == C3_VERDICT_ALLOW)
    return self->lifted != NULL ? 2 : 1;
  return self->verdict == C3_VERDICT_ASK ? 3 : self->cause == C3_CAUSE_CONFIG ? 5 : 4;
}

gboolean
c3_decision_outranks (const C3Decision *self, const C3Decision *other)
{
  return rank (self) > rank (other);
}

void
c3_decision_keep_stricter (C3Decision **best, C3Decision *candidate)
{
  g_autoptr (C3Decision) loser = candidate;
  if (c3_decision_outranks (candidate, *best))
    {
      loser = *best;
      *best = candidate;
    }
}

C3Verdict
c3_decision_get_verdict (const C3Decision *self)
{
  return self->verdict;
}

const char *
c3_decision_get_rule (const C3Decision *self)
{
  return self->rule;
}

const char *
c3_decision_get_scope (const C3Decision *self)
{
  return self->rule != NULL || self->cause == C3_CAUSE_CONFIG ? c3_scope_name (self->scope) : NULL;
}

const char *
c3_decision_get_reason (const C3Decision *self)
{
  return self->reason;
}

void
c3_decision_add_to_json (const C3Decision *self, GString *out)
{
  c3_json_add_string (out, "verdict", c3_verdict_name (self->verdict));
  c3_json_add_string (out, "op", self->path != NULL ? c3_op_name (self->op) : NULL);
  c3_json_add_string (out, "path", self->path);
  c3_json_add_string (out, "rule", self->rule);
  c3_json_add_string (out, "scope", c3_decision_get_scope (self));
  c3_json_add_string (out, "reason", self->reason);
}
