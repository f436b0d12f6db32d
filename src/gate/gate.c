#include "gate/gate-private.h"

#include "base/os/program.h"
#include "base/text.h"
#include "stores/audit/segments.h"

C3Attestation
c3_gate_attest (const C3Claim *claim, gpointer gate)
{
  C3Gate *self = gate;
  if (c3_gate_is_remote (self))
    return c3_gate_forward_claim (self, claim);
  if (self->keyring == NULL)
    self->keyring = c3_keyring_read (claim->config);
  return c3_keyring_check (self->keyring, claim, NULL);
}

C3Gate *
c3_gate_new (const C3Caller *caller)
{
  g_auto (GStrv) programs = c3_programs_list ();
  C3Gate *self = g_new0 (C3Gate, 1);
  const C3PolicyOptions options = {
    .cwd = caller->cwd,
    .programs = (const char *const *) programs,
    .attest = c3_gate_attest,
    .attest_data = self,
    .former_configs = caller->former_configs != NULL ? g_atomic_pointer_get (caller->former_configs) : NULL,
  };

  self->caller = *caller;
  self->policy = c3_policy_new (&options);
  self->audit_folder = c3_audit_folder (c3_view_get_home (c3_policy_get_view (self->policy))->real);
  self->supervisor = c3_gate_find_supervisor (c3_policy_get_view (self->policy));
  self->caller.can_ask &= !c3_gate_is_remote (self);
  return self;
}

void
c3_gate_free (C3Gate *self)
{
  if (self == NULL)
    return;
  c3_policy_free (self->policy);
  c3_keyring_free (self->keyring);
  g_free (self->audit_folder);
  g_free (self->supervisor);
  g_free (self);
}

C3Policy *
c3_gate_get_policy (C3Gate *self)
{
  return self->policy;
}

const char *
c3_gate_get_audit_folder (const C3Gate *self)
{
  return self->audit_folder;
}

void
c3_answer_free (C3Answer *self)
{
  if (self == NULL)
    return;
  g_free (self->reason);
  g_free (self->warning);
  g_free (self);
}

void
c3_answer_warn (C3Answer *self, const char *warning)
{
  g_autofree char *earlier = self->warning;
  g_autofree char *safe = c3_text_safe (warning);
  self->warning = earlier != NULL ? g_strconcat (earlier, " ", safe, NULL) : g_steal_pointer (&safe);
}

static C3Verdict
find_verdict (const GPtrArray *decisions)
{
  const C3Decision *strictest = c3_decisions_find_strictest (decisions);
  return strictest != NULL ? strictest->verdict : C3_VERDICT_ALLOW;
}

static void
take_strictest (const C3Gate *self, const GPtrArray *decisions, C3Answer *answer)
{
  const C3Decision *strictest = c3_decisions_find_strictest (decisions);
  answer->verdict = strictest != NULL ? strictest->verdict : C3_VERDICT_ALLOW;
  answer->reason = strictest != NULL ? c3_policy_word (self->policy, strictest) : NULL;
}

static void
ask_about_loss (const C3Gate *self, C3Decision *decision)
{
  g_autofree char *name = c3_view_abbreviate (c3_policy_get_view (self->policy),
                                              decision->tree != NULL ? decision->tree : decision->file);
  c3_decision_overrule (decision, C3_VERDICT_ASK, C3_CAUSE_LOSS);
  decision->kind = C3_KIND_CONFIRM;
  c3_decision_set_finding (
      decision,
      "The user must approve this command: it discards the content of %s, and c3 cannot save that content "
      "for `c3 undo`. Do not work around this with another tool, path or command.",
      name);
}

/* Also while the user is being asked, as no later event comes before the change. */
static void
save_old_files (C3Gate *self, const GPtrArray *decisions, C3Answer *answer)
{
  g_autoptr (GError) warning = NULL;
  g_autoptr (GPtrArray) lost = self->caller.saver != NULL
                                   ? c3_saver_save (self->caller.saver, self->policy, decisions, &warning)
                                   : NULL;
  if (warning != NULL)
    c3_answer_warn (answer, warning->message);

  gboolean asks = FALSE;
  for (guint i = 0; lost != NULL && i < lost->len; i++)
    {
      C3Decision *decision = lost->pdata[i];
      if (!decision->discards || decision->cause != C3_CAUSE_NONE)
        continue;
      ask_about_loss (self, decision);
      asks = TRUE;
    }
  if (asks)
    {
      answer->verdict = C3_VERDICT_ASK;
      c3_gate_apply_approvals (self, decisions, answer);
    }
}

C3Answer *
c3_gate_settle (C3Gate *self, const GPtrArray *decisions)
{
  static void (*const stages[]) (C3Gate *, const GPtrArray *, C3Answer *) = {
    c3_gate_apply_approvals,
    c3_gate_apply_leases,
    save_old_files,
  };
  C3Answer *answer = g_new0 (C3Answer, 1);
  for (gsize i = 0;
       i < G_N_ELEMENTS (stages) && (answer->verdict = find_verdict (decisions)) != C3_VERDICT_DENY; i++)
    stages[i](self, decisions, answer);
  take_strictest (self, decisions, answer);
  return answer;
}

static C3Answer *
pass_remotely (C3Gate *self, const GPtrArray *decisions, GError **error)
{
  g_autoptr (C3Answer) answer = g_new0 (C3Answer, 1);
  take_strictest (self, decisions, answer);
  return c3_gate_forward_call (self, decisions, answer, error) ? g_steal_pointer (&answer) : NULL;
}

C3Answer *
c3_gate_pass (C3Gate *self, const GPtrArray *decisions)
{
  g_autoptr (GError) error = NULL;
  C3Answer *answer = c3_gate_is_remote (self) ? pass_remotely (self, decisions, &error) : NULL;
  if (answer != NULL)
    return answer;

  /* Without its supervisor a gate does what it would do outside, so naming a false one gains nothing. */
  answer = c3_gate_settle (self, decisions);
  if (error != NULL)
    c3_answer_warn (answer, error->message);
  c3_gate_record_call (self, decisions, answer);
  return answer;
}

void
c3_gate_finish_call (C3Gate *self, GString *output)
{
  const C3Stages *stages = self->caller.stages;
  if (stages != NULL && stages->after_call != NULL)
    stages->after_call (output, stages->data);
}

gboolean
c3_gate_end_call (C3Gate *self, GError **error)
{
  return c3_gate_is_remote (self) || c3_saver_end_call (self->caller.saver, self->policy, error);
}

gboolean
c3_gate_end_turn (C3Gate *self, GError **error)
{
  if (c3_gate_is_remote (self))
    return c3_gate_forward_end_turn (self, error);
  const gboolean is_released = c3_gate_release_turn (self, error);
  return (self->caller.saver == NULL
          || c3_saver_end_turn (self->caller.saver, self->policy, is_released ? error : NULL))
         && is_released;
}
