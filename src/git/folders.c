#include "git/folders.h"

#include "base/file.h"
#include "base/path.h"

#include <string.h>

#define MAX_POINTER_SIZE (8 * C3_KIB)

void
c3_git_folders_clear (C3GitFolders *self)
{
  g_free (self->own);
  g_free (self->common);
}

char *
c3_git_read_pointer (const char *folder, const char *name, GError **error)
{
  const char *prefix = strcmp (name, ".git") == 0 ? "gitdir:" : "";
  g_autofree char *file = c3_path_join (folder, name);
  g_autoptr (GString) line = c3_file_read (file, MAX_POINTER_SIZE, error);
  if (line == NULL || !g_str_has_prefix (line->str, prefix))
    return NULL;
  return c3_path_normalize (folder, g_strstrip (line->str + strlen (prefix)));
}
