#include "policy/decision.h"

#include "policy/refusal.h"

#include <string.h>

/* Every text that a decision owns. */
static const gsize text_offsets[] = {
  offsetof (C3Decision, remedy.argument),
  offsetof (C3Decision, path),
  offsetof (C3Decision, file),
  offsetof (C3Decision, tree),
  offsetof (C3Decision, source),
  offsetof (C3Decision, root),
  offsetof (C3Decision, endpoint),
  offsetof (C3Decision, rule),
  offsetof (C3Decision, match.subject),
  offsetof (C3Decision, match.within),
  offsetof (C3Decision, match.name),
  offsetof (C3Decision, match.file),
  offsetof (C3Decision, match.extended_by),
  offsetof (C3Decision, lifted),
  offsetof (C3Decision, approval.request),
  offsetof (C3Decision, approval.failure),
  offsetof (C3Decision, mask.columns),
  offsetof (C3Decision, mask_failure),
  offsetof (C3Decision, order),
  offsetof (C3Decision, finding),
  offsetof (C3Decision, advice),
  offsetof (C3Decision, public_reason),
};

static void set_finding (C3Decision *self, const char *format, va_list args) G_GNUC_PRINTF (2, 0);

static void
set_finding (C3Decision *self, const char *format, va_list args)
{
  g_autofree char *text = g_strdup_vprintf (format, args);
  g_free (self->finding);
  self->finding = c3_refusal_tag (self->kind, text);
}

C3Decision *
c3_decision_new_finding (C3Verdict verdict, C3Cause cause, const char *format, ...)
{
  C3Decision *self = g_new (C3Decision, 1);
  *self = (C3Decision){ verdict, cause, .kind = verdict == C3_VERDICT_ASK ? C3_KIND_CONFIRM : C3_KIND_DENY };
  va_list args;
  va_start (args, format);
  set_finding (self, format, args);
  va_end (args);
  return self;
}

void
c3_decision_set_finding (C3Decision *self, const char *format, ...)
{
  va_list args;
  va_start (args, format);
  set_finding (self, format, args);
  va_end (args);
}

C3Decision *
c3_decision_new_outside (C3Op op, const char *file, C3Remedy remedy)
{
  C3Decision *self = g_new (C3Decision, 1);
  *self = (C3Decision){ C3_VERDICT_DENY, C3_CAUSE_SANDBOX, remedy, op, g_strdup (file), g_strdup (file) };
  return self;
}

C3Decision *
c3_decision_new_unreachable (const char *endpoint, C3Remedy remedy)
{
  C3Decision *self = g_new (C3Decision, 1);
  *self = (C3Decision){ C3_VERDICT_DENY, C3_CAUSE_SANDBOX, remedy, .endpoint = g_strdup (endpoint) };
  return self;
}

C3Decision *
c3_decision_copy (const C3Decision *self)
{
  C3Decision *copy = g_memdup2 (self, sizeof *self);
  for (gsize i = 0; i < G_N_ELEMENTS (text_offsets); i++)
    G_STRUCT_MEMBER (char *, copy, text_offsets[i]) =
        g_strdup (G_STRUCT_MEMBER (char *, self, text_offsets[i]));
  return copy;
}

void
c3_decision_free (C3Decision *self)
{
  /* Most are NULL, and the broker frees a decision for each call. */
  for (gsize i = 0; self != NULL && i < G_N_ELEMENTS (text_offsets); i++)
    g_clear_pointer (&G_STRUCT_MEMBER (char *, self, text_offsets[i]), g_free);
  g_free (self);
}

void
c3_decision_overrule (C3Decision *self, C3Verdict verdict, C3Cause cause)
{
  self->verdict = verdict;
  self->cause = cause;
  self->remedy.kind = C3_REMEDY_NONE;
  self->effect = C3_EFFECT_PASS;
  self->mask.kind = C3_MASK_NONE;
  self->alternative = C3_ALTERNATIVE_NONE;
  g_clear_pointer (&self->rule, g_free);
  g_clear_pointer (&self->finding, g_free);
  g_clear_pointer (&self->advice, g_free);
}

gboolean
c3_decision_is_open (const C3Decision *self)
{
  return self->verdict == C3_VERDICT_ALLOW && self->lifted == NULL;
}

gboolean
c3_decision_admits_orders (const C3Decision *self)
{
  return self->verdict == C3_VERDICT_ALLOW
         || (self->op == C3_OP_READ ? self->mask.kind != C3_MASK_NONE : self->mask.kind == C3_MASK_DOTENV);
}

gboolean
c3_decision_is_of_dotenv (const C3Decision *self)
{
  return self->mask.kind == C3_MASK_DOTENV
         && c3_mask_guess_format (self->file, C3_MASK_DOTENV) == C3_MASK_DOTENV;
}

void
c3_decision_prefer (C3Decision *self, C3Alternative wanted)
{
  if (self->alternative == C3_ALTERNATIVE_SHOW
      && (wanted == C3_ALTERNATIVE_LIST ? !c3_mask_is_preset (self->mask.kind)
                                        : c3_decision_is_of_dotenv (self)))
    self->alternative = wanted;
}

const char *
c3_decision_get_action (const C3Decision *self)
{
  return self->endpoint != NULL ? "connect" : self->path != NULL ? c3_op_name (self->op) : NULL;
}

const char *
c3_decision_get_resource (const C3Decision *self)
{
  return self->endpoint != NULL ? self->endpoint : self->file != NULL ? self->file : self->path;
}

gboolean
c3_decision_changes_file (const C3Decision *self)
{
  return self->op != C3_OP_READ && self->file != NULL && !g_str_has_prefix (self->file, "/dev/")
         && !g_str_has_prefix (self->file, "/proc/");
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

const C3Decision *
c3_decisions_find_strictest (const GPtrArray *decisions)
{
  const C3Decision *strictest = NULL;
  for (guint i = 0; i < decisions->len; i++)
    if (c3_decision_outranks (decisions->pdata[i], strictest))
      strictest = decisions->pdata[i];
  return strictest;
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
  return self->public_reason;
}
