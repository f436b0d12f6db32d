#include "stores/undo/committed.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/path.h"
#include "git/folders.h"
#include "git/objects.h"

#include <string.h>

/* An object is read whole into memory. */
#define MAX_OBJECT_SIZE (64 * C3_MIB)
#define HASH_SIZE (C3_DIGEST_LENGTH / 2)
#define HEAD_LIFETIME_US ((gint64) 2 * G_USEC_PER_SEC)

struct C3Committed
{
  char *project;
  char *checkout; /* NULL where the project has no repository. */
  C3GitFolders folders;
  C3GitObjects *objects;
  GHashTable *ids;    /* By path from the checkout, which is "." for its top. */
  GHashTable *listed; /* The folders whose entries are among those. */
  gint64 expires_at;
};

C3Committed *
c3_committed_new (void)
{
  C3Committed *self = g_new0 (C3Committed, 1);
  self->ids = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  self->listed = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  return self;
}

static void
leave_project (C3Committed *self)
{
  g_clear_pointer (&self->project, g_free);
  g_clear_pointer (&self->checkout, g_free);
  g_clear_pointer (&self->objects, c3_git_objects_free);
  c3_git_folders_clear (&self->folders);
  self->folders = (C3GitFolders){ 0 };
  self->expires_at = 0;
}

void
c3_committed_free (C3Committed *self)
{
  if (self == NULL)
    return;
  leave_project (self);
  g_hash_table_unref (self->ids);
  g_hash_table_unref (self->listed);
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
      if (self->checkout != NULL && c3_git_find_trusted_folders (self->checkout, &self->folders))
        self->objects = c3_git_objects_new (self->folders.common);
    }
  return self->objects != NULL;
}

static char *
read_git_file (const char *folder, const char *name)
{
  g_autofree char *path = c3_path_join (folder, name);
  GString *text = c3_file_read (path, MAX_OBJECT_SIZE, NULL);
  return text != NULL ? g_string_free (text, FALSE) : NULL;
}

/* NULL where it is unknown, as with references in a reftable. */
static char *
find_head (const C3GitFolders *folders)
{
  g_autofree char *head = read_git_file (folders->own, "HEAD");
  if (head == NULL || !g_str_has_prefix (g_strchomp (head), "ref: refs/"))
    return g_steal_pointer (&head);
  const char *name = head + strlen ("ref: ");
  char *loose = read_git_file (folders->common, name);
  if (loose != NULL)
    return g_strchomp (loose);
  g_autofree char *packed = read_git_file (folders->common, "packed-refs");
  g_autofree char *ending = g_strconcat (" ", name, "\n", NULL);
  const char *found = packed != NULL ? strstr (packed, ending) : NULL;
  return found != NULL && found - packed >= C3_DIGEST_LENGTH
             ? g_strndup (found - C3_DIGEST_LENGTH, C3_DIGEST_LENGTH)
             : NULL;
}

static void
refresh (C3Committed *self)
{
  if (g_get_monotonic_time () < self->expires_at)
    return;
  self->expires_at = g_get_monotonic_time () + HEAD_LIFETIME_US;
  g_hash_table_remove_all (self->ids);
  g_hash_table_remove_all (self->listed);
  g_autofree char *head = find_head (&self->folders);
  g_autoptr (GString) commit =
      head != NULL && strlen (head) == C3_DIGEST_LENGTH
          ? c3_git_objects_read (self->objects, head, C3_GIT_COMMIT, MAX_OBJECT_SIZE, NULL)
          : NULL;
  if (commit != NULL && g_str_has_prefix (commit->str, "tree "))
    g_hash_table_insert (self->ids, g_strdup ("."),
                         g_strndup (commit->str + strlen ("tree "), C3_DIGEST_LENGTH));
}

/* Each entry is a mode, a space, a name, a NUL and a hash. */
static void
list_tree (C3Committed *self, const char *folder, const char *id)
{
  g_autoptr (GString) tree = c3_git_objects_read (self->objects, id, C3_GIT_TREE, MAX_OBJECT_SIZE, NULL);
  for (gsize at = 0; tree != NULL && at < tree->len;)
    {
      const char *space = strchr (tree->str + at, ' ');
      at += strlen (tree->str + at) + 1 + HASH_SIZE;
      if (space == NULL || at > tree->len)
        return;
      char entry[C3_GIT_ID_SIZE];
      c3_git_format_id ((const guint8 *) tree->str + at - HASH_SIZE, HASH_SIZE, entry);
      if (strcmp (space + 1, ".") != 0)
        g_hash_table_insert (
            self->ids, strcmp (folder, ".") == 0 ? g_strdup (space + 1) : c3_path_join (folder, space + 1),
            g_strdup (entry));
    }
}

static char *
find_id (C3Committed *self, const char *name)
{
  g_autofree char *folder = g_path_get_dirname (name);
  if (strcmp (name, ".") != 0 && !g_hash_table_contains (self->listed, folder))
    {
      g_autofree char *id = find_id (self, folder);
      if (id != NULL)
        list_tree (self, folder, id);
      g_hash_table_add (self->listed, g_steal_pointer (&folder));
    }
  return g_strdup (g_hash_table_lookup (self->ids, name));
}

gboolean
c3_committed_holds (C3Committed *self, const char *path, guint project_length, const C3FileState *state)
{
  if (state->size > (gint64) MAX_OBJECT_SIZE || !enter_project (self, path, project_length))
    return FALSE;
  refresh (self);
  g_autofree char *id = find_id (self, c3_path_below (self->checkout, path));
  return g_strcmp0 (id, state->digest) == 0;
}

GString *
c3_committed_read (C3Committed *self, const char *path, guint project_length, const C3FileState *state,
                   GError **error)
{
  if (enter_project (self, path, project_length))
    return c3_git_objects_read (self->objects, state->digest, C3_GIT_BLOB, MAX_OBJECT_SIZE, error);
  c3_fail (error, C3_ERROR_NOT_FOUND, _ ("The repository of %s is gone"), self->project);
  return NULL;
}
