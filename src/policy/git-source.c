#include "policy/git-source.h"

#include "base/path.h"
#include "git/config.h"
#include "git/names.h"

#include <fnmatch.h>
#include <string.h>

static gboolean
is_in_git_folder (const char *real, gboolean is_for_rules)
{
  static const char *const names[] = {
    "*/.git", "*/HEAD", "*/commondir", "*/config", "*/config.worktree", "*/index", "*/sharedindex.*"
  };
  if (c3_git_below_folder (real) == NULL)
    return FALSE;
  if (is_for_rules)
    return g_str_has_suffix (real, "/info/exclude");
  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    if (fnmatch (names[i], real, 0) == 0)
      return TRUE;
  return FALSE;
}

/* By c3's own variables, as a command could point them at any folder. */
static gboolean
is_global (C3Policy *policy, const char *file, gboolean is_for_rules)
{
  const C3GitSource source = c3_policy_get_git_source (policy);
  g_autofree char *xdg = c3_git_name_xdg_file (&source, is_for_rules ? "ignore" : "config");
  const char *const names[] = { xdg, "~/.gitconfig", "/etc/gitconfig" };
  for (gsize i = 0; i < (is_for_rules ? 1 : G_N_ELEMENTS (names)); i++)
    {
      g_autofree char *path = c3_git_expand_path (&source, NULL, names[i]);
      if (g_strcmp0 (path, file) == 0)
        return TRUE;
    }
  return FALSE;
}

/* Whether the file lies where git keeps it, and is asked for as what it is. A link makes no secret git's. */
static gboolean
is_gits_own (C3Policy *policy, const C3Names *names, gboolean is_for_rules)
{
  /* The user's config is often a link among dotfiles, and only git's settings in it count. */
  if (!is_for_rules && is_global (policy, names->typed, FALSE))
    return TRUE;
  return names->entry_type == C3_FILE_REGULAR && names->n_links == 1
         && (is_in_git_folder (names->real, is_for_rules) || is_global (policy, names->real, is_for_rules));
}

static gboolean
is_open (C3Policy *policy, const C3Names *names)
{
  g_autoptr (C3Decision) decision = c3_policy_decide_alone (policy, names, C3_OP_READ);
  return c3_decision_is_open (decision);
}

static C3GitAnswer
locate (const char *path, C3GitFile *file, gpointer policy)
{
  g_autoptr (C3Names) names = c3_view_resolve (c3_policy_get_view (policy), "/", path);
  file->is_link = names->entry_type == C3_FILE_LINK;
  if (names->problem != NULL)
    return C3_GIT_UNKNOWN;
  if (names->type == C3_FILE_MISSING || names->type == C3_FILE_FOLDER
      || strcmp (names->real, "/dev/null") == 0)
    return C3_GIT_NO;
  if (names->type != C3_FILE_REGULAR || c3_path_below ("/proc", names->real) != NULL)
    return C3_GIT_UNKNOWN;

  if (!is_gits_own (policy, names, file->is_for_rules) && !is_open (policy, names))
    return C3_GIT_UNKNOWN;
  file->real = g_strdup (names->real);
  return C3_GIT_YES;
}

C3GitSource
c3_policy_get_git_source (C3Policy *policy)
{
  return (C3GitSource){ c3_view_get_home (c3_policy_get_view (policy))->real, locate, policy };
}
