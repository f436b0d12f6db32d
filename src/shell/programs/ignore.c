#include "shell/programs/ignore.h"

#include "policy/git-source.h"

static C3GitAnswer
locate (const char *path, C3GitFile *file, gpointer data)
{
  C3Shell *shell = data;
  const C3GitSource stored = c3_policy_get_git_source (shell->policy);
  const C3GitAnswer exists = c3_git_locate (&stored, path, file);
  C3Stream *written = c3_place_find_written (&(C3ShellPlace){ shell, "/" }, path);
  if (written == NULL)
    return exists;
  file->text = c3_stream_peek (written);
  return c3_is_known (file->text) ? C3_GIT_YES : C3_GIT_UNKNOWN;
}

C3GitSource
c3_shell_get_git_source (C3Shell *shell)
{
  return (C3GitSource){ c3_view_get_home (shell->view)->real, locate, shell, shell->made };
}

C3Ignores *
c3_shell_new_ignores (C3Shell *shell, const C3IgnoreOptions *options)
{
  const C3GitSource source = c3_shell_get_git_source (shell);
  return c3_arena_own (shell->arena, c3_ignores_new (&source, options), (GDestroyNotify) c3_ignores_free);
}
