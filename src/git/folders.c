#include "git/folders.h"

#include "base/path.h"
#include "git/config.h"
#include "git/names.h"

#include <stdlib.h>
#include <string.h>

#define POINTER_PREFIX "gitdir: "

void
c3_git_folders_clear (C3GitFolders *self)
{
  g_free (self->own);
  g_free (self->common);
}

typedef char *(*JoinFunc) (const char *folder, const char *path);

/* The path that one of git's one-line files names: @fallback if there is no such file, NULL if unknown. */
static char *
follow (const C3GitSource *source, const char *folder, const char *name, const char *fallback, JoinFunc join,
        GError **error)
{
  const char *prefix = strcmp (name, ".git") == 0 ? "gitdir:" : "";
  g_autofree char *file = c3_path_join (folder, name);
  g_autoptr (GString) line = NULL;
  if (c3_git_read (source, file, &line, error) == C3_GIT_NO)
    return g_strdup (fallback);
  if (line == NULL || !g_str_has_prefix (line->str, prefix))
    return NULL;
  const char *target = g_strstrip (line->str + strlen (prefix));
  return strlen (target) < PATH_MAX ? join (folder, target) : NULL;
}

C3GitFolders
c3_git_find_folders (const C3GitSource *source, const char *checkout, GError **error)
{
  g_autofree char *marker = c3_path_join (checkout, ".git");
  char *own = g_strcmp0 (checkout, source->checkout) == 0
                  ? g_strdup (source->git_folder)
                  : follow (source, checkout, ".git", marker, c3_path_normalize, error);
  return (C3GitFolders){ own, own != NULL ? follow (source, own, "commondir", own, c3_path_normalize, error)
                                          : NULL };
}

static char *
resolve (const char *folder, const char *path)
{
  g_autofree char *joined = c3_path_join (folder, path);
  char *real = realpath (joined, NULL);
  return real != NULL ? real : c3_path_normalize (folder, path);
}

C3GitFolders
c3_git_find_real_folders (const char *checkout)
{
  const C3GitSource disk = { 0 };
  g_autofree char *marker = c3_path_join (checkout, ".git");
  g_auto (C3GitFile) file = { 0 };
  char *own = c3_git_locate (&disk, marker, &file) != C3_GIT_NO
                  ? follow (&disk, checkout, ".git", NULL, resolve, NULL)
              : file.is_link ? resolve (checkout, marker)
                             : g_strdup (marker);
  return (C3GitFolders){ own, own != NULL ? follow (&disk, own, "commondir", own, resolve, NULL) : NULL };
}

static gboolean
is_submodule_of_parent (const char *git_folder, const char *checkout)
{
  const char *modules = strstr (git_folder, "/.git/modules/");
  g_autofree char *parent = modules != NULL ? g_strndup (git_folder, modules - git_folder) : NULL;
  return parent != NULL && c3_path_below (parent, checkout) != NULL;
}

/* Git records no way back from a folder that --separate-git-dir has made. So it has to be a repository that
 * wants a checkout, and that names no other, by its config or by lying in a ".git". */
static gboolean
may_belong_to (const char *git_folder, const char *checkout)
{
  g_autoptr (C3GitConfig) config = c3_git_config_load_file (&(C3GitSource){ 0 }, git_folder, "config");
  const char *value = NULL;
  if (c3_git_config_get (config, "core.repositoryformatversion", &value) != C3_GIT_YES
      || c3_git_config_get_boolean (config, "core.bare") != C3_GIT_NO
      || c3_path_below (git_folder, checkout) != NULL)
    return FALSE;
  if (c3_git_config_get (config, "core.worktree", &value) == C3_GIT_NO)
    return c3_git_below_folder (git_folder) == NULL;
  g_autofree char *named = value != NULL ? resolve (git_folder, value) : NULL;
  return g_strcmp0 (named, checkout) == 0;
}

gboolean
c3_git_find_trusted_folders (const char *checkout, C3GitFolders *folders)
{
  g_auto (C3GitFolders) claimed = c3_git_find_real_folders (checkout);
  g_autofree char *own = g_steal_pointer (&claimed.own);
  if (own == NULL)
    return FALSE;

  g_autofree char *common = NULL;
  g_autofree char *marker = c3_path_join (checkout, ".git");
  g_autofree char *back = follow (&(C3GitSource){ 0 }, own, "gitdir", NULL, resolve, NULL);
  g_autofree char *parent = g_path_get_dirname (own);
  if (g_strcmp0 (back, marker) == 0 && g_str_has_suffix (parent, "/worktrees"))
    common = g_path_get_dirname (parent);
  else if (c3_path_below (checkout, own) != NULL || is_submodule_of_parent (own, checkout)
           || may_belong_to (own, checkout))
    common = g_strdup (own);
  g_autofree char *head = common != NULL ? c3_path_join (common, "HEAD") : NULL;
  if (head == NULL || !g_file_test (head, G_FILE_TEST_IS_REGULAR))
    return FALSE;

  *folders = (C3GitFolders){ g_steal_pointer (&own), g_steal_pointer (&common) };
  return TRUE;
}

char *
c3_git_find_worktree (const char *own)
{
  g_autofree char *marker = follow (&(C3GitSource){ 0 }, own, "gitdir", NULL, resolve, NULL);
  g_autofree char *checkout = marker != NULL ? g_path_get_dirname (marker) : NULL;
  g_auto (C3GitFolders) folders =
      checkout != NULL ? c3_git_find_real_folders (checkout) : (C3GitFolders){ 0 };
  return g_strcmp0 (folders.own, own) == 0 ? g_steal_pointer (&checkout) : NULL;
}

char *
c3_git_get_main_checkout (const C3GitFolders *self)
{
  g_autofree char *common = NULL;
  if (self->common != NULL && strcmp (self->own, self->common) != 0)
    common = g_strdup (self->common);
  else if (self->own != NULL && strstr (self->own, "/.git/worktrees/") != NULL)
    common = c3_path_normalize (self->own, "../.."); /* Its "commondir" is lost. */
  return common != NULL && g_str_has_suffix (common, "/.git") ? g_path_get_dirname (common) : NULL;
}

char *
c3_git_parse_plain_pointer (const char *folder, const GString *text)
{
  if (strlen (text->str) != text->len || !g_str_has_prefix (text->str, POINTER_PREFIX))
    return NULL;
  g_autofree char *target =
      g_strndup (text->str + strlen (POINTER_PREFIX),
                 text->len - strlen (POINTER_PREFIX) - g_str_has_suffix (text->str, "\n"));
  /* After a name, which may be a link, text cannot tell where ".." leads. */
  const char *descent = target;
  while (g_str_has_prefix (descent, "../"))
    descent += strlen ("../");
  if (strpbrk (target, "\r\n") != NULL || strstr (descent, "/..") != NULL)
    return NULL;
  return c3_path_normalize (folder, target);
}

gboolean
c3_git_is_usual_common_dir (const GString *text)
{
  return text->len == strlen ("../..\n") && strcmp (text->str, "../..\n") == 0;
}

char *
c3_git_find_checkout (const char *folder)
{
  g_autofree char *marker = c3_path_join (folder, ".git");
  g_autofree char *parent = g_path_get_dirname (folder);
  if (g_file_test (marker, G_FILE_TEST_EXISTS))
    return g_strdup (folder);
  return strcmp (parent, folder) != 0 ? c3_git_find_checkout (parent) : NULL;
}
