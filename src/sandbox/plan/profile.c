#include "sandbox/plan/profile.h"

#include "base/path.h"

#include <fnmatch.h>
#include <string.h>

static const char *const launchers[] = { "env", "npx", "bunx", "pnpx", NULL };

/* Without its folder, a package's scope or a version. */
static char *
program_name (const char *word)
{
  const char *name = c3_last_name (word);
  return g_strndup (name, strcspn (name, "@"));
}

const C3Profile *
c3_profile_find (const char *const *command)
{
  for (; command != NULL && *command != NULL; command++)
    {
      g_autofree char *name = program_name (*command);
      if (g_strv_contains (launchers, name) || **command == '-' || strchr (*command, '=') != NULL)
        continue;
      for (const C3Profile *profile = c3_client_profiles; profile->name != NULL; profile++)
        if (g_strv_contains (profile->programs, name))
          return profile;
      break;
    }
  return NULL;
}

gboolean
c3_profile_is_probe (const char *path)
{
  g_autofree char *name = g_path_get_basename (path);
  for (const char *const *pattern = c3_base_profile.probes; *pattern != NULL; pattern++)
    if (fnmatch (*pattern, name, 0) == 0)
      return TRUE;
  return FALSE;
}
