#include "policy/template.h"

#include <glib.h>

char *
c3_template_find (const char *file)
{
  static const char *const endings[] = { ".example", ".sample", ".template", ".dist" };
  g_autofree char *name = g_path_get_basename (file);
  if (g_ascii_strncasecmp (name, ".env", 4) != 0)
    return NULL;

  g_autofree char *folder = g_path_get_dirname (file);
  const char *const stems[] = { name, ".env" };
  for (gsize i = 0; i < G_N_ELEMENTS (stems); i++)
    for (gsize j = 0; j < G_N_ELEMENTS (endings); j++)
      {
        g_autofree char *template = g_strconcat (folder, "/", stems[i], endings[j], NULL);
        if (g_file_test (template, G_FILE_TEST_IS_REGULAR) && !g_file_test (template, G_FILE_TEST_IS_SYMLINK))
          return g_steal_pointer (&template);
      }
  return NULL;
}
