/* The back end that answers each call on a path itself, so that a glob also covers the files made later.
 *
 *   supervisor   the gate's thread (not confined): keyring, approvals, leases, audit log
 *   ┌ outer Landlock domain ─────────────────────────────────────────────────┐
 *   │ the workers, which are threads of the supervisor; the reaper           │
 *   │ ┌ inner domain, and the seccomp filter ─────────────────────────────┐  │
 *   │ │ the command                                                       │  │
 *
 * Landlock keeps the workers' own calls within the plan. It lets them look into the inner domain, and nothing
 * look out of it.
 */
#pragma once

#include "sandbox/launch/backend.h"

extern const C3Backend c3_broker_backend;
