/* The one seam: decisions, then a run spec, then a runtime. A spec is made only by passing the gate, and a
 * runtime takes only a spec, so none ever sees a refused call. */
#pragma once

#include "gate/gate.h"
#include "mcp/runtime/capture.h"
#include "sandbox/backends.h"

/* What a call wants done, and all that it needs for that. */
typedef struct
{
  C3Reach reach;
  const char *path; /* With C3_REACH_PATH. Resolved. */
  gboolean writes_path;
  C3Network network;
  C3Masking masking;
  const char *const *with;
  gboolean has_errands; /* The `c3 secrets` commands work in it, as they do in a run. */

  /* Either a serialized job. */
  GBytes *job;
  gboolean may_not_end; /* It needs a process, which unlike a thread can be killed. */
  /* Or a program. */
  const char *const *argv;
  C3CaptureLimits output;
  gboolean splits_errors; /* Its standard error is kept apart. */
} C3Work;

typedef struct C3RunSpec C3RunSpec;

/* Takes @decisions (C3Decision) through the gate, whose answer goes to *@answer. NULL unless that allows.
 * The gate and all that @work points to must outlive the spec. */
C3RunSpec *c3_run_spec_new (C3Gate *gate, const GPtrArray *decisions, const C3Work *work, C3Answer **answer);
void c3_run_spec_free (C3RunSpec *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (C3RunSpec, c3_run_spec_free)

/* For runtimes. */

const C3Work *c3_run_spec_get_work (const C3RunSpec *self);
/* A plan that grants what the work needs, and no more. */
C3Plan *c3_run_spec_plan (const C3RunSpec *self, const C3Backend *backend, GError **error);
/* For the run's audit record. */
C3Gate *c3_run_spec_get_gate (const C3RunSpec *self);
