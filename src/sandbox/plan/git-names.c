#include "sandbox/plan/git-names.h"

#include "base/path.h"

char *
c3_plan_disguise_git_name (const C3Plan *plan, const char *path)
{
  const C3Place *place = c3_places_find (plan->writable, path);
  if (place == NULL || place->kind != C3_PLACE_GIT || c3_git_name_parse (path).part != C3_GIT_OUTSIDE)
    return NULL;
  g_autofree char *top = c3_path_join (place->path, ".git");
  return c3_path_normalize (top, c3_path_below (place->path, path));
}

C3GitName
c3_plan_parse_git_name (const C3Plan *plan, const char *path)
{
  g_autofree char *disguise = c3_plan_disguise_git_name (plan, path);
  return c3_git_name_parse (disguise != NULL ? disguise : path);
}
