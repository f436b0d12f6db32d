#include "git/commit.h"

#include "base/file.h"

#include <string.h>

#define MAX_SIZE (16 * C3_MIB)

/* NULL unless the first line starts with @first. */
static GStrv
read_lines (C3GitObjects *objects, const char *id, C3GitObjectType type, const char *first)
{
  g_autoptr (GString) text = c3_git_objects_read (objects, id, type, MAX_SIZE, NULL);
  return text != NULL && g_str_has_prefix (text->str, first)
             ? g_strsplit (text->str + strlen (first), "\n", -1)
             : NULL;
}

C3GitCommit *
c3_git_commit_read (C3GitObjects *objects, const char *id)
{
  g_auto (GStrv) lines = read_lines (objects, id, C3_GIT_COMMIT, "tree ");
  if (lines == NULL || lines[0] == NULL)
    return NULL;
  g_autoptr (GStrvBuilder) parents = g_strv_builder_new ();
  for (char **line = lines + 1; *line != NULL && g_str_has_prefix (*line, "parent "); line++)
    g_strv_builder_add (parents, *line + strlen ("parent "));
  const C3GitCommit self = { g_strdup (lines[0]), g_strv_builder_end (parents) };
  return g_memdup2 (&self, sizeof self);
}

void
c3_git_commit_free (C3GitCommit *self)
{
  if (self == NULL)
    return;
  g_free (self->tree);
  g_strfreev (self->parents);
  g_free (self);
}

char *
c3_git_tag_read_target (C3GitObjects *objects, const char *id)
{
  g_auto (GStrv) lines = read_lines (objects, id, C3_GIT_TAG, "object ");
  return lines != NULL ? g_strdup (lines[0]) : NULL;
}
