#include "stores/leases/batch.h"

#include "base/path.h"

#include <unistd.h>

static gboolean
exists (const char *path)
{
  return access (path, F_OK) == 0;
}

/* Models write "/src/a.c" for the project's src/a.c. A path that means something as it stands is left so. */
static char *
read_as_project_relative (C3Policy *policy, const char *file)
{
  const char *project = c3_policy_get_project (policy)->path;
  if (c3_path_below (project, file) != NULL || exists (file))
    return NULL;
  g_autoptr (C3Names) inside = c3_view_resolve (c3_policy_get_view (policy), project, file + 1);
  if (inside->problem != NULL)
    return NULL;
  const char *slash = strchr (file + 1, '/');
  g_autofree char *top = slash != NULL ? g_strndup (file, slash - file) : NULL;
  g_autofree char *folder = g_path_get_dirname (file);
  g_autofree char *folder_inside = g_path_get_dirname (inside->real);
  const gboolean is_meant = top == NULL || !exists (top) || inside->type != C3_FILE_MISSING
                            || (exists (folder_inside) && !exists (folder));
  return is_meant ? g_strdup (inside->real) : NULL;
}

static const C3Root *
find_home_above (C3Policy *policy, const char *file)
{
  g_autofree char *folder = g_path_get_dirname (file);
  return c3_leases_find_home (c3_policy_find_root (policy, folder));
}

const C3Root *
c3_lease_locate (C3Policy *policy, const char *file, C3LeaseTarget *target)
{
  const C3Root *root = find_home_above (policy, file);
  g_autofree char *meant = NULL;
  if (root == NULL && c3_leases_find_home (c3_policy_get_project (policy)) != NULL)
    meant = read_as_project_relative (policy, file);
  if (meant != NULL)
    root = find_home_above (policy, meant);
  if (root == NULL)
    return NULL;

  const char *relative = c3_path_below (root->path, meant != NULL ? meant : file);
  g_autofree char *folded = c3_fold (relative);
  target->key = c3_lease_storable (folded);
  target->path = c3_lease_storable (relative);
  return root;
}

static void
clear_part (C3LeasePart *self)
{
  g_array_unref (self->targets);
  c3_lease_store_free (self->store);
}

GArray *
c3_lease_batch_new (void)
{
  GArray *batch = g_array_new (FALSE, FALSE, sizeof (C3LeasePart));
  g_array_set_clear_func (batch, (GDestroyNotify) clear_part);
  return batch;
}

void
c3_lease_batch_add (GArray *batch, const C3Root *root, const C3LeaseTarget *target)
{
  guint i = 0;
  while (i < batch->len && strcmp (g_array_index (batch, C3LeasePart, i).root->path, root->path) < 0)
    i++;
  if (i == batch->len || g_array_index (batch, C3LeasePart, i).root != root)
    g_array_insert_vals (batch, i, &(C3LeasePart){ root, c3_lease_targets_new () }, 1);
  if (target != NULL)
    g_array_append_vals (g_array_index (batch, C3LeasePart, i).targets, target, 1);
}

gboolean
c3_lease_batch_open (GArray *batch, C3StoreMode mode, GError **error)
{
  for (guint i = 0; i < batch->len; i++)
    {
      C3LeasePart *part = &g_array_index (batch, C3LeasePart, i);
      c3_lease_store_free (part->store);
      part->store = c3_lease_store_open (part->root->path, mode, error);
      if (part->store == NULL)
        return FALSE;
      part->table = c3_lease_store_get_table (part->store);
    }
  return TRUE;
}

gboolean
c3_lease_batch_save (GArray *batch, GError **error)
{
  for (guint i = 0; i < batch->len; i++)
    if (!c3_lease_store_save (g_array_index (batch, C3LeasePart, i).store, error))
      return FALSE;
  return TRUE;
}

GArray *
c3_lease_batch_find (GArray *batch, C3LeaseFinder finder, C3Holder *holder)
{
  GArray *all = g_array_new (FALSE, FALSE, sizeof (C3LeaseMatch));
  for (guint i = 0; i < batch->len; i++)
    {
      const C3LeasePart *part = &g_array_index (batch, C3LeasePart, i);
      g_autoptr (GArray) matches = finder (part->table, holder, part->targets);
      g_array_append_vals (all, matches->data, matches->len);
    }
  return all;
}
