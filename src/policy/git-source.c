#include "policy/git-source.h"

#include "base/path.h"

#include <string.h>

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

  g_autoptr (C3Decision) decision = c3_policy_decide_alone (policy, names, C3_OP_READ);
  if (decision->verdict != C3_VERDICT_ALLOW || decision->lifted != NULL)
    return C3_GIT_UNKNOWN;
  file->real = g_strdup (names->real);
  return C3_GIT_YES;
}

C3GitSource
c3_policy_get_git_source (C3Policy *policy)
{
  return (C3GitSource){ c3_view_get_home (c3_policy_get_view (policy))->real, locate, policy };
}
