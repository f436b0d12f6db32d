#pragma once

#include "mcp/runtime/runtime.h"

/* Runs the spec's program, or c3 itself for a job, in a process that @backend confines. */
void c3_run_in_process (const C3Backend *backend, const C3RunSpec *spec, const C3RunTerms *terms,
                        C3Outcome *outcome);
