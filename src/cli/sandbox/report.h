/* What a person is told on standard error as a run starts and ends. */
#pragma once

#include "cli/sandbox/options.h"
#include "sandbox/run.h"

void c3_report_start (const C3Plan *plan, const C3RunOptions *options);
void c3_report_end (const C3Plan *plan, const C3Run *run, const C3RunOptions *options);
/* Whether programs do without it, so that only the audit log has it. */
gboolean c3_refusal_is_housekeeping (const C3Plan *plan, const C3Refusal *refusal);
