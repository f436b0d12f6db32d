#include "base/expand.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

char *
c3_path_expand (const char *path, const char *home)
{
  g_auto (GStrv) choices = g_strsplit (path, "|", -1);
  char **choice = choices;
  for (; *choice != NULL && **choice == '$'; choice++)
    {
      const char *rest = *choice + strcspn (*choice, "/");
      g_autofree char *name = g_strndup (*choice + 1, rest - *choice - 1);
      const char *value = g_getenv (name);
      if (value == NULL || value[0] != '/')
        continue;
      g_auto (GStrv) list = g_strsplit (value, ":/", 2);
      return g_strconcat (list[0], rest, NULL);
    }
  return *choice != NULL && **choice == '~' ? g_strconcat (home, *choice + 1, NULL) : g_strdup (*choice);
}

char *
c3_path_expand_real (const char *path, const char *home)
{
  g_autofree char *expanded = c3_path_expand (path, home);
  char *real = expanded != NULL ? realpath (expanded, NULL) : NULL;
  return real != NULL ? real : g_steal_pointer (&expanded);
}
