/* Deciding on a connection, for the egress proxy and for whatever wants its answer beforehand. */
#pragma once

#include "policy/config/host.h"
#include "policy/decision.h"

/* Whether the list @hosts (texts) lets a run reach @wanted, and then @address, which that resolved to.
 * @address may be NULL. Never NULL. */
C3Decision *c3_decide_host (const GPtrArray *hosts, const C3Host *wanted, const C3Address *address);
