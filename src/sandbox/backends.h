/* The back ends, and choosing among them. */
#pragma once

#include "sandbox/launch/backend.h"

extern const C3Backend c3_none_backend;

/* NULL-terminated, best first. */
extern const C3Backend *const c3_backends[];

/* Its trial, which it must have. */
gboolean c3_backend_try (const C3Backend *backend, GError **error);
/* The one called @name if it works here. For a NULL @name, the first that works and is a boundary; then
 * @passed_over (may be NULL) gets a sentence for each better one that does not. */
const C3Backend *c3_backend_choose (const char *name, GPtrArray *passed_over, GError **error);
/* The plan for @request, with what @backend can enforce of it on this machine. Fails as c3_plan_new() does.
 */
C3Plan *c3_backend_plan (const C3Backend *backend, C3Policy *policy, const C3PlanRequest *request,
                         GError **error);
