#include "base/os/program.h"

#include "base/path.h"

#include <stdlib.h>

char *
c3_program_path (void)
{
  char *path = g_file_read_link ("/proc/self/exe", NULL);
  if (path != NULL || g_get_prgname () == NULL)
    return path;

  g_autofree char *found = g_find_program_in_path (g_get_prgname ());
  return found != NULL ? realpath (found, NULL) : NULL;
}

char *
c3_helper_path (void)
{
  g_autofree char *program = c3_program_path ();
  if (program == NULL)
    return NULL;
  g_autofree char *folder = g_path_get_dirname (program);
  return c3_path_join (folder, C3_HELPER_NAME);
}
