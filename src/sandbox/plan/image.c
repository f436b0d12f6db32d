/* What a run in an image gets of this machine, besides what a run with a hidden home gets. */
#include "sandbox/plan/plan-private.h"

#include "base/error.h"
#include "base/i18n.h"
#include "sandbox/plan/temporary.h"

#include <string.h>

static const struct
{
  const char *path;
  const char *reason;
} system_places[] = {
  { "/etc/resolv.conf", N_ ("to look up hosts") },
  { "/etc/hosts", N_ ("to look up hosts") },
  { "/sys", N_ ("facts about this machine") },
};

/* Tools keep their caches in home, so they get an empty one. It comes last, as it may lie in /tmp. */
static void
add_own_folders (C3Plan *plan)
{
  const char *reason = _ ("private to the run, kept in memory, and discarded at the end");
  for (const char *const *folder = (const char *const[]){ C3_SHARED_TEMPORARY, NULL }; *folder != NULL;
       folder++)
    if (!c3_plan_reaches (plan, *folder))
      c3_temporary_share (plan, *folder, reason);
  if (plan->hides_home)
    c3_places_add (plan->shared, plan->home, C3_PLACE_TEMPORARY, C3_FILE_FOLDER, reason);
}

gboolean
c3_plan_image (C3Planner *self)
{
  C3Plan *plan = self->plan;
  if (plan->image == NULL)
    return TRUE;
  if (c3_plan_reaches (plan, "/"))
    return c3_fail (self->error, C3_ERROR_REFUSED,
                    _ ("All of / cannot be granted in an image. Name the folders that the run needs."));
  plan->hides_home = !c3_plan_reaches (plan, plan->home) && strcmp (plan->home, "/") != 0;
  add_own_folders (plan);
  for (gsize i = 0; i < G_N_ELEMENTS (system_places); i++)
    {
      const char *path = system_places[i].path;
      g_autoptr (C3Names) names = c3_view_resolve (c3_policy_get_view (self->policy), "/", path);
      g_autoptr (C3Decision) decision = c3_policy_decide_alone (self->policy, names, C3_OP_READ);
      if (names->type != C3_FILE_MISSING && decision->verdict == C3_VERDICT_ALLOW)
        c3_places_add (plan->shown, path, C3_PLACE_SYSTEM, names->type, _ (system_places[i].reason));
    }
  g_autofree char *state = g_build_filename (plan->home, C3_STATE_FOLDER, NULL);
  if (plan->hides_home && g_file_test (state, G_FILE_TEST_IS_SYMLINK))
    c3_plan_add_gap (
        plan, C3_GAP_KNOWN, "%s",
        _ ("~/.c3 is a symlink. If the run replaces it, the hooks inside the run lose your global rules."));
  if (!plan->image->is_pinned && c3_plan_may_replace (plan, plan->image->layout))
    c3_plan_add_gap (
        plan, C3_GAP_KNOWN,
        _ ("The run can change the image that the next run will use. To pin the image, add @%s to its name."),
        plan->image->index != NULL ? plan->image->index : plan->image->digest);
  return TRUE;
}
