#include "git/checkout.h"

#include "base/path.h"

#include <stdlib.h>
#include <string.h>

const char *
c3_git_below_folder (const char *path)
{
  for (const char *at = path; (at = strchr (at, '/')) != NULL; at++)
    if (g_ascii_strncasecmp (at, "/.git", 5) == 0 && (at[5] == '/' || at[5] == '\0'))
      return at + 5 + (at[5] == '/');
  return NULL;
}

static char *
follow (const char *folder, const char *name)
{
  g_autofree char *target = c3_git_read_pointer (folder, name, NULL);
  return target != NULL ? realpath (target, NULL) : NULL;
}

static gboolean
is_submodule_of_parent (const char *git_folder, const char *checkout)
{
  const char *modules = strstr (git_folder, "/.git/modules/");
  g_autofree char *parent = modules != NULL ? g_strndup (git_folder, modules - git_folder) : NULL;
  return parent != NULL && c3_path_below (parent, checkout) != NULL;
}

gboolean
c3_git_find_folders (const char *checkout, C3GitFolders *folders)
{
  g_autofree char *marker = c3_path_join (checkout, ".git");
  if (g_file_test (marker, G_FILE_TEST_IS_SYMLINK))
    return FALSE;
  g_autofree char *own =
      g_file_test (marker, G_FILE_TEST_IS_DIR) ? g_strdup (marker) : follow (checkout, ".git");
  if (own == NULL)
    return FALSE;

  g_autofree char *common = NULL;
  g_autofree char *back = follow (own, "gitdir");
  g_autofree char *parent = g_path_get_dirname (own);
  if (g_strcmp0 (back, marker) == 0 && g_str_has_suffix (parent, "/worktrees"))
    common = g_path_get_dirname (parent);
  else if (strcmp (own, marker) == 0 || is_submodule_of_parent (own, checkout))
    common = g_strdup (own);
  g_autofree char *head = common != NULL ? c3_path_join (common, "HEAD") : NULL;
  if (head == NULL || !g_file_test (head, G_FILE_TEST_IS_REGULAR))
    return FALSE;

  *folders = (C3GitFolders){ g_steal_pointer (&own), g_steal_pointer (&common) };
  return TRUE;
}
