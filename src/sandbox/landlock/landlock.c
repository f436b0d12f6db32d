#include "sandbox/landlock/landlock.h"

#include "base/i18n.h"
#include "sandbox/landlock/ruleset.h"
#include "sandbox/launch/confinement.h"

#define ALL_PARTS                                                                                            \
  (C3_CONFINE_WRITES | C3_CONFINE_READS | C3_CONFINE_SOCKETS | C3_CONFINE_SIGNALS | C3_CONFINE_TCP)

static void
assess_names (C3Plan *plan, const GArray *places, const char *problem)
{
  g_autoptr (GPtrArray) exposed = g_ptr_array_new ();
  for (guint i = 0; i < places->len; i++)
    if (c3_places_find (plan->writable, C3_PLACE_AT (places, i)->path) != NULL)
      g_ptr_array_add (exposed, C3_PLACE_AT (places, i)->path);
  g_autofree char *names = exposed->len > 0 ? c3_plan_name_some (plan, exposed) : NULL;
  if (names != NULL)
    c3_plan_add_gap (plan, C3_GAP_UNENFORCED, "%s %s.", problem, names);
}

static void
assess (C3Plan *plan)
{
  c3_plan_withhold_copies (plan, FALSE);
  c3_plan_withhold_bindings (plan);
  assess_names (plan, plan->hidden, _ ("Landlock cannot hide a file in a writable folder:"));
  assess_names (plan, plan->read_only, _ ("Landlock cannot keep a file read-only in a writable folder:"));
  if (plan->network == C3_NETWORK_HOSTS)
    c3_plan_add_gap (plan, C3_GAP_UNENFORCED, "%s",
                     plan->landlock_abi >= C3_ABI_TCP
                         ? _ ("Landlock filters by port, not by host, so programs can reach any host on the "
                              "proxy's port, and on each port that is listed for this machine.")
                         : _ ("Before Linux 6.7, Landlock cannot keep a program from ignoring the proxy."));
  c3_ruleset_add_gaps (plan, ALL_PARTS);
  /* In a project it misses every file that is made later, however few it misses at the start. */
  const gboolean is_partial = plan->gaps->len > 0 || plan->reach == C3_REACH_PROJECT;
  plan->enforcement = plan->landlock_abi == 0 ? C3_ENFORCEMENT_NONE
                      : is_partial            ? C3_ENFORCEMENT_PARTIAL
                                              : C3_ENFORCEMENT_FULL;

  c3_plan_add_gap (plan, C3_GAP_KNOWN, "%s",
                   _ ("Landlock does not stop changes to the mode, owner or times of files outside the "
                      "writable folders."));
  if (plan->reach == C3_REACH_PROJECT)
    c3_plan_add_naming_gaps (plan);
  if (plan->client != NULL)
    c3_plan_add_gap (
        plan, C3_GAP_KNOWN, "%s",
        _ ("All of the client's folder is writable, so a run can leave code there for a later session."));
}

static gpointer
prepare (const C3RunContext *context, GError **error)
{
  static const C3Sockets sockets[] = {
    [C3_NETWORK_NONE] = C3_SOCKETS_NONE,
    [C3_NETWORK_HOSTS] = C3_SOCKETS_TCP,
    [C3_NETWORK_OPEN] = C3_SOCKETS_ANY,
  };
  const C3Confinement confinement = { c3_ruleset_new (context->plan, ALL_PARTS, context->proxy_port, error),
                                      sockets[context->plan->network] };
  return confinement.ruleset >= 0 ? g_memdup2 (&confinement, sizeof confinement) : NULL;
}

static char *
finish (gpointer state)
{
  g_autofree C3Confinement *confinement = state;
  c3_fd_clear (&confinement->ruleset);
  return NULL;
}

const C3Backend c3_landlock_backend = {
  .name = "landlock",
  .needs_names = TRUE,
  .trial = c3_landlock_require,
  .assess = assess,
  .prepare = prepare,
  .confine = c3_confinement_apply,
  .finish = finish,
};
