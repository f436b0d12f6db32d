/* The .env files that git tracks, which a run may read while they are just as git holds them. */
#include "sandbox/plan/plan-private.h"

#include "base/i18n.h"
#include "base/path.h"

#include <string.h>
#include <sys/stat.h>

static gboolean
waives_env_files (const C3Rule *rule, const char *name, C3Op op G_GNUC_UNUSED, gpointer path)
{
  return rule->builtin != NULL && strcmp (rule->text, C3_ENV_BUILTIN) == 0 && strcmp (name, path) == 0;
}

static gboolean
allows (C3Policy *policy, const C3Names *names, C3Op op)
{
  g_autoptr (C3Decision) decision = c3_policy_decide_alone (policy, names, op);
  return decision->verdict == C3_VERDICT_ALLOW;
}

static gboolean
is_hidden_only_as_env_file (C3Policy *policy, const C3Names *names)
{
  if (allows (policy, names, C3_OP_READ))
    return FALSE;
  c3_policy_set_exemptions (policy, &(C3Exemptions){ .waives = waives_env_files, .data = names->real });
  const gboolean is_open = allows (policy, names, C3_OP_READ);
  c3_policy_set_exemptions (policy, NULL);
  return is_open;
}

/* Asked of every tracked file, where strcasestr() would cost more than all the rest. */
static gboolean
mentions_env (const char *name)
{
  for (const char *dot = name; (dot = strchr (dot, '.')) != NULL; dot++)
    if ((dot[1] == 'e' || dot[1] == 'E') && g_ascii_strncasecmp (dot, ".env", 4) == 0)
      return TRUE;
  return FALSE;
}

typedef struct
{
  const C3Planner *planner;
  const char *path;
} Checkout;

static void
open_if_env_file (const C3TrackedFile *file, gpointer data)
{
  const C3Planner *self = ((const Checkout *) data)->planner;
  const char *checkout = ((const Checkout *) data)->path;
  if (!S_ISREG (file->mode) || !mentions_env (file->name))
    return;
  g_autoptr (C3Names) names = c3_view_resolve (c3_policy_get_view (self->policy), checkout, file->name);
  if (names->type != C3_FILE_REGULAR || strcmp (names->real, names->absolute) != 0
      || c3_path_below (checkout, names->real) == NULL
      || c3_places_find (self->plan->opened, names->real) != NULL
      || !is_hidden_only_as_env_file (self->policy, names))
    return;

  if (c3_git_is_unchanged (file, names->real))
    c3_places_add (self->plan->opened, names->real, C3_PLACE_TRACKED, names->type,
                   _ ("git tracks the file, so git's history shows its content anyway"));
  else
    c3_plan_add_gap (self->plan, C3_GAP_KNOWN,
                     _ ("%s differs from the version in git, so it stays hidden, and `git add -A` and `git "
                        "stash` fail. If the file holds no secret, stage it outside the run."),
                     c3_path_below (self->checkout->path, names->real));
}

/* Those inside the checkout, where agents put theirs. */
static void
open_in_worktrees (const C3Planner *self)
{
  g_autofree char *records = c3_path_join (self->git.common, "worktrees");
  g_autoptr (C3Listing) listing = c3_listing_new (records);
  for (guint i = 0; listing != NULL && i < listing->children->len; i++)
    {
      g_autofree char *own = c3_path_join (records, g_array_index (listing->children, C3Child, i).name);
      g_autofree char *path = c3_git_find_worktree (own);
      const char *name = path != NULL ? c3_path_below (self->checkout->path, path) : NULL;
      if (name == NULL || *name == '\0')
        continue;
      g_autoptr (C3GitIndex) index =
          c3_git_index_load (&(C3GitSource){ 0 }, &(C3GitFolders){ own, self->git.common });
      c3_git_index_list (index, open_if_env_file, &(Checkout){ self, path });
    }
}

gboolean
c3_plan_tracked_env_files (C3Planner *self)
{
  if (self->checkout == NULL)
    return TRUE;
  self->index = c3_git_index_load (&(C3GitSource){ 0 }, &self->git);
  c3_git_index_list (self->index, open_if_env_file, &(Checkout){ self, self->checkout->path });
  open_in_worktrees (self);
  if (self->index == NULL)
    c3_plan_add_gap (self->plan, C3_GAP_KNOWN, "%s",
                     _ ("c3 cannot read git's index, so the .env files that git tracks stay hidden."));
  return TRUE;
}
