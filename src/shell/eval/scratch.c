#include "shell/eval/scratch.h"

#include "base/expand.h"
#include "base/path.h"
#include "base/text.h"
#include "git/generated.h"

#include <string.h>

static const GPtrArray *
list_scratch_folders (C3Shell *self)
{
  if (self->scratch_folders != NULL)
    return self->scratch_folders;
  self->scratch_folders =
      c3_arena_own (self->arena, g_ptr_array_new_with_free_func (g_free), (GDestroyNotify) g_ptr_array_unref);
  g_auto (GStrv) places = g_strsplit (c3_list_scratch_folders + 1, " ", -1);
  for (char **place = places; **place != '\0'; place++)
    {
      g_autofree char *path = c3_path_expand (*place, c3_view_get_home (self->view)->real);
      g_autoptr (C3Names) names = path != NULL ? c3_view_resolve (self->view, "/", path) : NULL;
      if (names != NULL && strcmp (names->real, "/") != 0)
        g_ptr_array_add (self->scratch_folders, g_strdup (names->real));
    }
  return self->scratch_folders;
}

/* Whether @path holds the folder @kept, or lies in it and that in @scratch. */
static gboolean
touches_kept (const char *kept, const char *scratch, const char *path)
{
  return c3_path_below (path, kept) != NULL
         || (c3_path_below (scratch, kept) != NULL && c3_path_below (kept, path) != NULL);
}

static gboolean
is_spare_part (const C3Shell *self, const char *scratch, const char *path)
{
  if (c3_path_below (scratch, path) == NULL)
    return FALSE;
  const C3Root *project = c3_policy_get_project (self->policy);
  return !touches_kept (c3_view_get_home (self->view)->real, scratch, path)
         && !((project->has_git || project->has_state) && touches_kept (project->path, scratch, path));
}

gboolean
c3_shell_is_scratch (C3Shell *self, const char *path)
{
  const GPtrArray *folders = list_scratch_folders (self);
  for (guint i = 0; i < folders->len; i++)
    if (is_spare_part (self, folders->pdata[i], path))
      return TRUE;
  return FALSE;
}

gboolean
c3_shell_is_scratch_top (C3Shell *self, const char *folder)
{
  return c3_texts_contain (list_scratch_folders (self), folder);
}

static gboolean
holds_one_of (const char *folder, const char *list)
{
  g_auto (GStrv) names = g_strsplit (list + 1, " ", -1);
  for (char **name = names; **name != '\0'; name++)
    {
      g_autofree char *path = c3_path_join (folder, *name);
      if (g_file_test (path, G_FILE_TEST_EXISTS))
        return TRUE;
    }
  return FALSE;
}

gboolean
c3_shell_is_generated (C3Shell *self, const char *folder)
{
  if (self->generated == NULL)
    self->generated = c3_arena_own (self->arena, c3_generated_new (c3_view_get_home (self->view)->real),
                                    (GDestroyNotify) c3_generated_free);
  /* As a project's top, the home would make a person's own ~/build count. */
  return c3_generated_has (self->generated, "", folder)
         || (holds_one_of (folder, c3_list_build_marks) && !holds_one_of (folder, c3_list_source_marks));
}

gboolean
c3_shell_is_dispensable (C3Shell *self, const char *path)
{
  if (c3_shell_is_scratch (self, path))
    return TRUE;
  g_autofree char *folder = g_strdup (path);
  for (; *folder != '\0'; *strrchr (folder, '/') = '\0')
    if (is_spare_part (self, folder, path) && c3_shell_is_generated (self, folder))
      return TRUE;
  return FALSE;
}
