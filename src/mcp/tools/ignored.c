#include "mcp/tools/ignored.h"

#include "policy/git-source.h"

#include <string.h>

C3Ignores *
c3_ignored_new (C3Policy *policy)
{
  static const char *const own_files[] = { ".ignore", NULL };
  const C3GitSource source = c3_policy_get_git_source (policy);
  return c3_ignores_new (&source, &(C3IgnoreOptions){ C3_IGNORE_AS_GIT, own_files });
}

gboolean
c3_ignored_has (C3Ignores *ignores, const C3Entry *entry)
{
  return strcmp (entry->name, ".git") == 0 || strcmp (entry->name, "node_modules") == 0
         || c3_ignores_match (ignores, entry->path, entry->type == C3_FILE_FOLDER, entry->siblings)
                == C3_IGNORE_EXCLUDED;
}
