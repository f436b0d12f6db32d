#include "shell/eval/state.h"

#include <string.h>

#define MAX_STEPS 1000000
#define MAX_MEMORY (256 * C3_MIB)
#define TIME_AFTER_WALKS_US ((gint64) 3 * G_USEC_PER_SEC / 2)
#define STEPS_PER_CLOCK_CHECK 16
/* Enough to explain an answer. Questions and writes are all kept, for approvals and leases. */
#define MAX_REFUSALS 64
#define MAX_ALLOWED_READS 1000

gboolean
c3_is_known (const char *text)
{
  return strchr (text, *C3_UNKNOWN) == NULL;
}

void
c3_shell_init (C3Shell *self, C3Policy *policy)
{
  *self = (C3Shell){
    .policy = policy,
    .view = c3_policy_get_view (policy),
    .arena = c3_arena_new (),
    .decisions = g_ptr_array_new_with_free_func ((GDestroyNotify) c3_decision_free),
    .walk_deadline = g_get_monotonic_time () + C3_WALK_BUDGET_US,
  };
}

void
c3_shell_clear (C3Shell *self)
{
  g_clear_pointer (&self->decisions, g_ptr_array_unref);
  g_clear_pointer (&self->amendments, g_ptr_array_unref);
  g_clear_pointer (&self->judged, g_hash_table_unref);
  g_clear_pointer (&self->guessed, g_hash_table_unref);
  g_clear_pointer (&self->marks, g_hash_table_unref);
  g_clear_pointer (&self->made, g_hash_table_unref);
  g_clear_pointer (&self->arena, c3_arena_free);
}

void
c3_shell_record (C3Shell *self, C3Decision *decision)
{
  const gboolean is_plain_read =
      decision->verdict == C3_VERDICT_ALLOW && decision->op == C3_OP_READ && decision->lifted == NULL;
  if (self->is_stopped || (is_plain_read && ++self->n_allowed_reads > MAX_ALLOWED_READS))
    {
      c3_decision_free (decision);
      return;
    }
  g_ptr_array_add (self->decisions, decision);
  self->is_stopped = decision->verdict == C3_VERDICT_DENY && ++self->n_refusals >= MAX_REFUSALS;
}

void
c3_shell_prefer (C3Shell *self, guint first, C3Alternative wanted)
{
  for (guint i = first; self->n_refusals > 0 && i < self->decisions->len; i++)
    c3_decision_prefer (self->decisions->pdata[i], wanted);
}

void
c3_shell_exceed (C3Shell *self, const char *excess)
{
  c3_shell_record (self, c3_decision_new_finding (C3_VERDICT_DENY, C3_CAUSE_INPUT,
                                                  "c3 refuses a command that %s. Split it into simpler ones.",
                                                  excess));
  self->is_stopped = TRUE;
}

void
c3_shell_exceed_nesting (C3Shell *self)
{
  c3_shell_exceed (self, "is nested deeper than the limit of " G_STRINGIFY (C3_MAX_NESTING));
}

void
c3_shell_ask (C3Shell *self, const char *reason)
{
  if (self->question != reason)
    c3_shell_record (self, c3_decision_new_finding (C3_VERDICT_ASK, C3_CAUSE_UNKNOWN,
                                                    "The user must approve this command: c3 cannot tell "
                                                    "which files it uses, as %s. Simplify it if you can.",
                                                    reason));
  self->question = reason;
}

const char *
c3_shell_give_up (C3Shell *self, const char *limit)
{
  self->limit = limit;
  return C3_UNKNOWN;
}

void
c3_shell_rely_on (C3Shell *self, const char *text)
{
  if (self->limit != NULL && !c3_is_known (text))
    c3_shell_ask (self, self->limit);
}

void
c3_shell_note_text (C3Shell *self, const char *text)
{
  self->spells_unknown |= !c3_is_known (text);
}

const char *
c3_shell_append_escape (C3Shell *self, GString *out, const char *at)
{
  at = c3_append_escape (out, at);
  c3_shell_note_text (self, out->str + out->len - 1);
  return at;
}

gboolean
c3_shell_step (C3Shell *self)
{
  if (self->is_stopped)
    return FALSE;
  if (++self->n_steps > MAX_STEPS)
    c3_shell_exceed (self, "takes more than the limit of 1,000,000 steps to follow");
  else if (c3_arena_get_size (self->arena) > MAX_MEMORY)
    c3_shell_exceed (self, "expands past the limit of 256 MiB");
  else if (self->n_steps % STEPS_PER_CLOCK_CHECK == 0
           && g_get_monotonic_time () > self->walk_deadline + TIME_AFTER_WALKS_US)
    {
      /* What takes this long is a large tree, which asks. */
      c3_shell_record (
          self, c3_decision_new_finding (C3_VERDICT_ASK, C3_CAUSE_UNKNOWN,
                                         "The user must approve this command: c3 could not follow all of it "
                                         "within the limit of 3.5 seconds. Name fewer files if you can."));
      self->is_stopped = TRUE;
    }
  return !self->is_stopped;
}

gboolean
c3_shell_has_room (C3Shell *self, const GString *text)
{
  if (text->len > C3_MAX_VALUE_LENGTH && !self->is_stopped)
    c3_shell_exceed (self, "builds a value longer than the limit of 16 MiB");
  return !self->is_stopped;
}

C3Truth
c3_truth (gboolean value)
{
  return value ? C3_TRUTH_TRUE : C3_TRUTH_FALSE;
}

C3Truth
c3_truth_not (C3Truth self)
{
  return self == C3_TRUTH_UNKNOWN ? self : c3_truth (self == C3_TRUTH_FALSE);
}

C3Truth
c3_truth_and (C3Truth a, C3Truth b)
{
  return a == C3_TRUTH_FALSE || b == C3_TRUTH_FALSE ? C3_TRUTH_FALSE : a == b ? a : C3_TRUTH_UNKNOWN;
}

C3Truth
c3_truth_or (C3Truth a, C3Truth b)
{
  return c3_truth_not (c3_truth_and (c3_truth_not (a), c3_truth_not (b)));
}
