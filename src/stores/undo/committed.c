#include "stores/undo/committed.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/path.h"
#include "git/folders.h"
#include "git/trees.h"

/* An object is read whole into memory. */
#define MAX_OBJECT_SIZE (64 * C3_MIB)
#define HEAD_LIFETIME_US ((gint64) 2 * G_USEC_PER_SEC)

struct C3Committed
{
  char *project;
  char *checkout; /* NULL where the project has no repository. */
  C3GitObjects *objects;
  C3GitTrees *trees;
  char *tree; /* Of HEAD, or NULL. */
  gint64 expires_at;
};

C3Committed *
c3_committed_new (void)
{
  return g_new0 (C3Committed, 1);
}

static void
leave_project (C3Committed *self)
{
  g_clear_pointer (&self->trees, c3_git_trees_free);
  c3_git_objects_free (self->objects);
  g_free (self->project);
  g_free (self->checkout);
  g_free (self->tree);
  *self = (C3Committed){ 0 };
}

void
c3_committed_free (C3Committed *self)
{
  if (self != NULL)
    leave_project (self);
  g_free (self);
}

static gboolean
enter_project (C3Committed *self, const char *path, guint project_length)
{
  g_autofree char *project = g_strndup (path, project_length);
  if (g_strcmp0 (project, self->project) != 0)
    {
      leave_project (self);
      self->project = g_steal_pointer (&project);
      self->checkout = c3_git_find_checkout (self->project);
      g_auto (C3GitFolders) folders = { 0 };
      if (self->checkout != NULL && c3_git_find_trusted_folders (self->checkout, &folders))
        self->trees = c3_git_trees_new (self->objects = c3_git_objects_new (folders.own));
    }
  return self->objects != NULL;
}

gboolean
c3_committed_holds (C3Committed *self, const char *path, guint project_length, const C3FileState *state)
{
  if (state->size > (gint64) MAX_OBJECT_SIZE || !enter_project (self, path, project_length))
    return FALSE;
  if (g_get_monotonic_time () >= self->expires_at)
    {
      g_free (self->tree);
      self->tree = c3_git_objects_resolve (self->objects, "HEAD^{tree}");
      self->expires_at = g_get_monotonic_time () + HEAD_LIFETIME_US;
    }
  const char *entry = self->tree != NULL
                          ? c3_git_trees_find (self->trees, self->tree, c3_path_below (self->checkout, path))
                          : NULL;
  return entry != NULL && g_str_has_suffix (entry, state->digest);
}

GString *
c3_committed_read (C3Committed *self, const char *path, guint project_length, const C3FileState *state,
                   GError **error)
{
  if (enter_project (self, path, project_length))
    return c3_git_objects_read (self->objects, state->digest, C3_GIT_BLOB, MAX_OBJECT_SIZE, error);
  c3_fail (error, C3_ERROR_NOT_FOUND, _ ("The git repository of %s no longer exists"), self->project);
  return NULL;
}
