#include "base/path.h"

#include <string.h>

char *
c3_path_join (const char *folder, const char *path)
{
  if (path[0] == '/')
    return g_strdup (path);
  return g_strconcat (folder, g_str_has_suffix (folder, "/") ? "" : "/", path, NULL);
}

/* Not g_canonicalize_filename(), which keeps a leading "//" as a root of its own. */
char *
c3_path_normalize (const char *folder, const char *path)
{
  char *result = c3_path_join (folder, path);
  char *end = result;
  for (const char *at = result; *at != '\0';)
    {
      while (*at == '/')
        at++;
      const gsize length = strcspn (at, "/");
      if (length == 2 && at[0] == '.' && at[1] == '.')
        {
          while (end > result && *--end != '/')
            ;
        }
      else if (length > 1 || (length == 1 && at[0] != '.'))
        {
          *end++ = '/';
          if (end != at)
            memmove (end, at, length);
          end += length;
        }
      at += length;
    }
  if (end == result)
    *end++ = '/';
  *end = '\0';
  return result;
}

const char *
c3_path_below (const char *folder, const char *path)
{
  const gsize length = strcmp (folder, "/") == 0 ? 0 : strlen (folder);
  if (strncmp (folder, path, length) != 0)
    return NULL;
  if (path[length] == '/')
    return path + length + 1;
  return path[length] == '\0' ? path + length : NULL;
}

const char *
c3_last_name (const char *path)
{
  const char *slash = strrchr (path, '/');
  return slash != NULL ? slash + 1 : path;
}

char *
c3_path_abbreviate (const char *path, const char *cwd, const char *home)
{
  const char *rest = cwd != NULL && strcmp (cwd, "/") != 0 ? c3_path_below (cwd, path) : NULL;
  if (rest != NULL)
    return g_strdup (*rest != '\0' ? rest : ".");
  rest = home != NULL && strcmp (home, "/") != 0 ? c3_path_below (home, path) : NULL;
  if (rest != NULL)
    return g_strconcat (*rest != '\0' ? "~/" : "~", rest, NULL);
  return g_strdup (path);
}
