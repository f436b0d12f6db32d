#include "git/source.h"

#include "base/file.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#define MAX_FILE_SIZE (4 * C3_MIB)

void
c3_git_file_clear (C3GitFile *self)
{
  g_free (self->real);
}

const char *
c3_git_get_variable (const C3GitSource *source, const char *name)
{
  gpointer value = NULL;
  return source->variables != NULL && g_hash_table_lookup_extended (source->variables, name, NULL, &value)
             ? value
             : g_getenv (name);
}

C3GitAnswer
c3_git_locate (const C3GitSource *source, const char *path, C3GitFile *file)
{
  if (strcmp (path, "/dev/null") == 0)
    return C3_GIT_NO;
  if (source->locate != NULL)
    return source->locate (path, file, source->data);

  struct stat info;
  if (lstat (path, &info) != 0 || ((file->is_link = S_ISLNK (info.st_mode)) && stat (path, &info) != 0))
    return errno == ENOENT || errno == ENOTDIR ? C3_GIT_NO : C3_GIT_UNKNOWN;
  file->real = g_strdup (path);
  return S_ISREG (info.st_mode) ? C3_GIT_YES : S_ISDIR (info.st_mode) ? C3_GIT_NO : C3_GIT_UNKNOWN;
}

GString *
c3_git_file_read (const C3GitFile *self, GError **error)
{
  return self->text != NULL ? g_string_new (self->text) : c3_file_read (self->real, MAX_FILE_SIZE, error);
}

C3GitAnswer
c3_git_read (const C3GitSource *source, const char *path, GString **text, GError **error)
{
  g_auto (C3GitFile) file = { 0 };
  const C3GitAnswer exists = c3_git_locate (source, path, &file);
  return exists == C3_GIT_YES && (*text = c3_git_file_read (&file, error)) == NULL ? C3_GIT_UNKNOWN : exists;
}
