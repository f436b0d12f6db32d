#include "mcp/runtime/spec.h"

struct C3RunSpec
{
  C3Gate *gate;
  C3Work work;
};

C3RunSpec *
c3_run_spec_new (C3Gate *gate, const GPtrArray *decisions, const C3Work *work, C3Answer **answer)
{
  *answer = c3_gate_pass (gate, decisions);
  return (*answer)->verdict == C3_VERDICT_ALLOW ? g_memdup2 (&(C3RunSpec){ gate, *work }, sizeof (C3RunSpec))
                                                : NULL;
}

void
c3_run_spec_free (C3RunSpec *self)
{
  g_free (self);
}

const C3Work *
c3_run_spec_get_work (const C3RunSpec *self)
{
  return &self->work;
}

C3Plan *
c3_run_spec_plan (const C3RunSpec *self, const C3Backend *backend, GError **error)
{
  const C3PlanRequest request = {
    .reach = self->work.reach,
    .path = self->work.path,
    .writes_path = self->work.writes_path,
    .network = self->work.network,
    .masking = self->work.masking,
    .with = self->work.with,
    .serves_hooks = self->work.has_errands,
    .is_one_of_many = TRUE,
  };
  if (backend->needs_names)
    c3_saver_make_folder (c3_gate_get_policy (self->gate));
  return c3_backend_plan (backend, c3_gate_get_policy (self->gate), &request, error);
}

C3Gate *
c3_run_spec_get_gate (const C3RunSpec *self)
{
  return self->gate;
}
