#include "git/names.h"

#include "base/fold.h"
#include "base/path.h"

#include <string.h>

static gboolean
is (const char *component, const char *name)
{
  return g_strcmp0 (component, name) == 0;
}

static C3GitPart
find_part_in_repository (char **rest, gboolean is_worktree)
{
  if (rest[0] == NULL)
    return C3_GIT_DATA;
  if (is (rest[0], "hooks"))
    return rest[1] == NULL                                            ? C3_GIT_HOOK_FOLDER
           : rest[2] == NULL && g_str_has_suffix (rest[1], ".sample") ? C3_GIT_DATA
                                                                      : C3_GIT_CODE;
  if (rest[1] == NULL && (is (rest[0], "config") || is (rest[0], "config.worktree")))
    return C3_GIT_CONFIG;
  if (rest[1] == NULL && is (rest[0], "commondir"))
    return is_worktree ? C3_GIT_COMMON_DIR : C3_GIT_CODE;
  return C3_GIT_DATA;
}

static gboolean
may_be_hook (const char *name)
{
  static const char *const starts[] = { "applypatch-", "commit-",    "fsmonitor-w", "p4-",
                                        "post-",       "pre-",       "prepare-",    "proc-",
                                        "push-",       "reference-", "sendemail-",  "update" };
  g_autofree char *folded = c3_fold (name);
  for (gsize i = 0; i < G_N_ELEMENTS (starts); i++)
    if (g_str_has_prefix (folded, starts[i]))
      return TRUE;
  return FALSE;
}

gboolean
c3_git_is_module_name (const char *folder)
{
  g_autofree char *head = c3_path_normalize (folder, "../HEAD");
  g_autofree char *config = c3_path_normalize (folder, "../config");
  if (g_file_test (head, G_FILE_TEST_EXISTS) || g_file_test (config, G_FILE_TEST_IS_REGULAR)
      || g_file_test (folder, G_FILE_TEST_IS_SYMLINK))
    return FALSE;
  g_autoptr (C3Listing) listing = c3_listing_new (folder);
  for (guint i = 0; listing != NULL && i < listing->children->len; i++)
    if (may_be_hook (g_array_index (listing->children, C3Child, i).name))
      return FALSE;
  return listing != NULL;
}

/* Whether @rest, with which @real ends, starts with a submodule's name and leads to no hook. */
static gboolean
is_past_module_name (char **rest, const char *real)
{
  if (real == NULL || rest[1] == NULL || may_be_hook (rest[1]))
    return FALSE;
  g_autofree char *folder = g_strdup (real);
  for (char *slash = NULL; *++rest != NULL && (slash = strrchr (folder, '/')) != NULL;)
    *slash = '\0';
  return *folder != '\0' && c3_git_is_module_name (folder);
}

/* A submodule's name may hold slashes, so its repository may start at any depth, up to its refs. */
static C3GitPart
find_part_in_modules (char **rest, const char *real)
{
  for (guint i = 1; rest[0] != NULL && rest[i] != NULL; i++)
    {
      if (is (rest[i], "refs")
          && (is (rest[i + 1], "heads") || is (rest[i + 1], "remotes") || is (rest[i + 1], "tags")))
        break;
      const C3GitPart part = find_part_in_repository (rest + i, i >= 2 && is (rest[i - 2], "worktrees"));
      if (part != C3_GIT_DATA && !is_past_module_name (rest + i, real))
        return part;
    }
  return C3_GIT_DATA;
}

static C3GitName
parse_below_top (char **rest, guint depth, const char *real)
{
  C3GitName name = { C3_GIT_TOP, depth, .in_worktree = is (rest[0], "worktrees") && rest[1] != NULL };
  if (rest[0] == NULL)
    return name;
  rest += name.in_worktree ? 2 : 0;
  name.in_module = is (rest[0], "modules");
  name.part = name.in_module ? find_part_in_modules (rest + 1, real)
                             : find_part_in_repository (rest, name.in_worktree);
  return name;
}

C3GitName
c3_git_name_parse (const char *path)
{
  return c3_git_name_parse_at (path, NULL);
}

C3GitName
c3_git_name_parse_at (const char *path, const char *real)
{
  C3GitName name = { C3_GIT_OUTSIDE };
  if (strcasestr (path, "/.git") == NULL)
    return name;

  g_autofree char *folded = c3_fold (path);
  g_auto (GStrv) components = g_strsplit (folded + 1, "/", -1);
  for (guint i = 0; components[i] != NULL && name.part != C3_GIT_CODE; i++)
    if (is (components[i], ".git"))
      name = parse_below_top (components + i + 1, i + 1, real);
  return name;
}

const char *
c3_git_below_folder (const char *path)
{
  for (const char *at = path; (at = strchr (at, '/')) != NULL; at++)
    if (g_ascii_strncasecmp (at, "/.git", 5) == 0 && (at[5] == '/' || at[5] == '\0'))
      return at + 5 + (at[5] == '/');
  return NULL;
}

gboolean
c3_git_is_object (const char *path)
{
  const char *below = c3_git_below_folder (path);
  return below != NULL && (g_str_has_prefix (below, "objects/") || strstr (below, "/objects/") != NULL);
}

gboolean
c3_git_is_loose_store (const C3Entry *folder)
{
  return folder->type == C3_FILE_FOLDER && strlen (folder->name) == 2
         && g_pattern_match_simple ("*/objects/??", folder->path)
         && c3_listing_find (folder->siblings, "pack") != NULL;
}
