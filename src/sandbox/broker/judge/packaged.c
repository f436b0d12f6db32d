#include "sandbox/broker/judge/packaged.h"

#include "base/path.h"
#include "git/ignore.h"
#include "sandbox/broker/judge/vendored.h"

#include <string.h>
#include <sys/stat.h>

gboolean
c3_is_packaged (const C3Plan *plan, const char *path)
{
  const char *rest = c3_path_below (plan->project, path);
  g_autofree char *slashed = rest != NULL ? g_strconcat (rest, "/", NULL) : NULL;
  const char *state = slashed != NULL ? strstr (slashed, "/" C3_STATE_FOLDER "/") : NULL;
  if (state == NULL)
    return FALSE;

  g_autofree char *folder = g_strndup (path, (rest - path) + (state - slashed));
  const char *relative = folder + (rest - path);
  g_autofree char *marker = c3_path_join (folder, ".git");
  const C3GitSource disk = { 0 };
  g_autoptr (C3Ignores) ignores = c3_ignores_new (&disk, &(C3IgnoreOptions){ C3_IGNORE_AS_GIT });
  return !g_file_test (marker, G_FILE_TEST_EXISTS)
         && c3_ignores_cover (ignores,
                              &(C3Entry){ .path = folder, .relative = relative, .type = C3_FILE_FOLDER })
                == C3_GIT_YES;
}

gboolean
c3_packaged_may_change (const C3Plan *plan, C3Provenance *provenance, const char *path)
{
  struct stat info;
  return c3_is_packaged (plan, path)
         && (lstat (path, &info) != 0 || S_ISDIR (info.st_mode)
             || c3_vendored_is_own_file (provenance, path));
}
