#include "policy/harness.h"

#include "policy/policy.h"

const char *
c3_harness_glob (const char *glob, const char *path)
{
  g_autoptr (C3Glob) compiled = c3_glob_new (glob, NULL);
  if (compiled == NULL)
    return "invalid";
  g_autoptr (C3Key) key = c3_key_new (path);
  g_autoptr (C3Key) root_key = c3_key_new ("/app");
  g_autoptr (C3Key) home_key = c3_key_new ("/home");
  const C3Base root = { 1, c3_key_shared_depth (root_key, key) };
  const C3Base home = { 1, c3_key_shared_depth (home_key, key) };
  return c3_glob_match (compiled, key, &(C3Anchors){ &root, 1, &home, 1, &root }, 0) >= 0 ? "match" : "miss";
}

static C3Attestation
vouch (const C3Claim *claim G_GNUC_UNUSED, gpointer data G_GNUC_UNUSED)
{
  return C3_ATTESTATION_VALID;
}

char *
c3_harness_check (const char *cwd, const char *home, const char *system_config, int attested, const char *op,
                  const char *path)
{
  C3Op parsed = C3_OP_READ;
  const gboolean makes_link = strcmp (op, "link") == 0;
  if (!makes_link && !c3_op_parse (op, &parsed))
    return g_strdup ("no such op");
  g_autoptr (C3Policy) policy = c3_policy_new (&(C3PolicyOptions){
      .cwd = cwd, .home = home, .system_config = system_config, .attest = attested ? vouch : NULL });
  g_autoptr (C3Names) names = c3_view_resolve (c3_policy_get_view (policy), NULL, path);
  g_autoptr (C3Decision) decision =
      makes_link ? c3_policy_decide_link (policy, names, NULL) : c3_policy_decide (policy, names, parsed);
  const char *scope = c3_decision_get_scope (decision);
  return g_strconcat (decision->cause == C3_CAUSE_CONFIG ? "error" : c3_verdict_name (decision->verdict),
                      scope != NULL ? " by " : NULL, scope, NULL);
}

char *
c3_harness_check_counted (const char *cwd, const char *home, const char *folder, unsigned max_entries)
{
  g_autoptr (C3Policy) policy = c3_policy_new (&(C3PolicyOptions){ .cwd = cwd, .home = home });
  g_autoptr (C3Names) names = c3_view_resolve (c3_policy_get_view (policy), NULL, folder);
  g_autoptr (C3Decision) decision = c3_policy_decide_tree (
      policy, names, C3_OP_DELETE,
      &(C3TreeOptions){ .deadline = max_entries != 0 ? G_MAXINT64 : 1, .max_entries = max_entries });
  return decision->verdict == C3_VERDICT_ALLOW ? g_strdup ("allow") : c3_policy_word (policy, decision);
}
