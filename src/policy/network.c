#include "policy/network.h"

C3Decision *
c3_decide_host (const GPtrArray *hosts, const C3Host *wanted, const C3Address *address)
{
  C3Decision *decision = g_new (C3Decision, 1);
  *decision = (C3Decision){ C3_VERDICT_ALLOW, .endpoint = c3_host_format (wanted) };
  const gboolean is_listed = c3_hosts_cover (hosts, wanted);
  if (is_listed && (address == NULL || c3_hosts_allow_address (hosts, wanted, address)))
    return decision;

  /* An address, which may be this machine's, is granted for one port only. */
  C3Host missing = is_listed ? c3_host_from_address (address, wanted->port) : *wanted;
  missing.port = missing.kind == C3_HOST_ADDRESS ? missing.port : 0;
  decision->verdict = C3_VERDICT_DENY;
  decision->cause = C3_CAUSE_NETWORK;
  decision->remedy = (C3Remedy){ C3_REMEDY_GRANT_HOST, c3_host_format (&missing) };
  return decision;
}
