/* Which files have a masked copy in a run. copies.c makes them. */
#include "sandbox/plan/plan-private.h"

#include "base/i18n.h"
#include "base/path.h"
#include "git/ignore.h"
#include "sandbox/plan/copies.h"

gboolean
c3_plan_masking (C3Planner *self)
{
  const C3PlanRequest *request = self->request;
  const C3Masking wanted = request->masking == C3_MASKING_AS_CONFIGURED && request->secrets != NULL
                               ? C3_MASKING_ON
                               : request->masking;
  const C3Config *veto = NULL;
  self->plan->masks = c3_policy_masks (self->policy, wanted, &veto);
  self->plan->may_mask = veto == NULL;
  if (wanted == C3_MASKING_ON && veto != NULL)
    c3_plan_add_gap (self->plan, C3_GAP_KNOWN, _ ("Masking stays off, because %s sets \"mask\" to false."),
                     veto->file);
  return TRUE;
}

gboolean
c3_plan_gives_copy (const C3Plan *self, const C3Decision *decision)
{
  if (decision->effect != C3_EFFECT_MASK)
    return FALSE;
  /* Without its copy, the tool would lose its settings too. */
  gboolean gives = self->masks || c3_plan_binds_builtin (self, decision->match.builtin);
  for (guint i = 0; !gives && i < self->bindings->len; i++)
    gives = g_strcmp0 (C3_BINDING_AT (self, i)->file, decision->file) == 0;
  return gives;
}

/* Whether `git add -A` could take the file. */
static gboolean
is_seen_by_git (const C3Planner *self, const char *path)
{
  g_autofree char *folder = g_path_get_dirname (path);
  const C3Root *checkout = c3_policy_find_checkout (self->policy, folder);
  if (checkout == NULL)
    return FALSE;

  const C3GitSource disk = { 0 };
  const char *name = c3_path_below (checkout->path, path);
  g_auto (C3GitFolders) folders = c3_git_find_real_folders (checkout->path);
  /* A monorepo has many such files and one large index, which the planner has read already. */
  const gboolean is_own = checkout == self->checkout;
  g_autoptr (C3GitIndex) other = is_own ? NULL : c3_git_index_load (&disk, &folders);
  g_autoptr (C3Ignores) ignores = c3_ignores_new (&disk, &(C3IgnoreOptions){ C3_IGNORE_AS_GIT });
  C3TrackedFile tracked;
  return c3_git_index_find (is_own ? self->index : other, name, &tracked) != C3_GIT_NO
         || c3_ignores_cover (ignores, &(C3Entry){ .path = path, .relative = name, .type = C3_FILE_REGULAR })
                != C3_GIT_YES;
}

gboolean
c3_plan_copies (C3Planner *self)
{
  C3Plan *plan = self->plan;
  for (guint i = 0; i < plan->hidden->len; i++)
    {
      C3Place *place = C3_PLACE_AT (plan->hidden, i);
      g_autoptr (C3Decision) decision =
          place->type == C3_FILE_REGULAR ? c3_policy_check (self->policy, place->path, C3_OP_READ) : NULL;
      if (decision == NULL || !c3_plan_gives_copy (plan, decision))
        continue;
      place->kind = C3_PLACE_MASKED;
      place->mask = decision->mask;
      place->mask.columns = g_strdup (decision->mask.columns);
      place->is_seen_by_git =
          c3_places_find (plan->writable, place->path) != NULL && is_seen_by_git (self, place->path);
    }
  return TRUE;
}

void
c3_plan_withhold_copies (C3Plan *self, gboolean only_from_git)
{
  g_autoptr (GPtrArray) withheld = g_ptr_array_new ();
  for (guint i = 0; i < self->hidden->len; i++)
    {
      C3Place *place = C3_PLACE_AT (self->hidden, i);
      if (place->kind != C3_PLACE_MASKED || (only_from_git && !place->is_seen_by_git))
        continue;
      place->kind = C3_PLACE_RULE;
      g_ptr_array_add (withheld, place->path);
    }
  g_autofree char *names = c3_plan_name_some (self, withheld);
  if (withheld->len > 0)
    c3_plan_add_gap (self, C3_GAP_KNOWN,
                     only_from_git ? _ ("These files stay hidden, because git could commit their masked "
                                        "copies: %s. Have git ignore them, or use --backend broker.")
                                   : _ ("This back end cannot serve masked copies of %s. Use --backend "
                                        "broker, or let programs read a real file with --allow-read."),
                     names);
}
