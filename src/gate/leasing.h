/* What `c3 locks` asks for, as data, so that an MCP server or a supervisor can do it for its caller. */
#pragma once

#include "gate/gate.h"
#include "stores/leases/service.h"

/* @request is a JSON object:
 *   "action"  "list", "acquire", "renew", "release", "verify" or "sweep"
 *   "paths"   an array; without it, renew and release mean all that the caller holds in the project
 *   "intent", "ttl_s" for acquire and renew, and "token" for verify
 * The holder is the gate's caller, whatever the request says, and nothing here forces a release.
 *
 * Returns the object that `c3 locks ACTION --json` prints. When its "ok" is false, "reason" is a refusal for
 * a model. A malformed request, a path outside the project or a corrupt config gives NULL and @error. */
char *c3_gate_serve_locks (C3Gate *self, JsonNode *request, GError **error);
/* The same for a request that needs no parsing. */
char *c3_gate_run_locks (C3Gate *self, const C3LocksRequest *request, GError **error);
