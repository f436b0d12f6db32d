#include "sandbox/mount/rootfs.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/path.h"
#include "base/text.h"
#include "sandbox/mount/mount.h"
#include "sandbox/mount/runtime.h"

#include <string.h>
#include <sys/stat.h>

#define MAX_ENTRIES 1000

static C3FileType
find_type (const char *rootfs, const char *path)
{
  g_autofree char *whole = g_strconcat (rootfs, path, NULL);
  struct stat info;
  return lstat (whole, &info) == 0 ? c3_file_type_from_mode (info.st_mode) : C3_FILE_MISSING;
}

static void
add_point (GArray *points, const char *path, C3FileType type)
{
  g_array_append_vals (points, &(C3Place){ (char *) path, .type = type }, 1);
}

/* C3Place, with borrowed paths: where something will be mounted, or a symlink made. */
static GArray *
list_points (const C3Plan *plan, const char *program)
{
  GArray *points = g_array_new (FALSE, FALSE, sizeof (C3Place));
  const GArray *const lists[] = { plan->writable, plan->shared, plan->shown, plan->opened, plan->sockets };
  for (gsize i = 0; i < G_N_ELEMENTS (lists); i++)
    for (const C3Place *place = C3_PLACE_AT (lists[i], 0); place < C3_PLACE_AT (lists[i], lists[i]->len);
         place++)
      if (place->kind != C3_PLACE_DEVICE)
        add_point (points, place->path,
                   place->type != C3_FILE_MISSING ? place->type : find_type ("", place->path));
  add_point (points, "/dev", C3_FILE_FOLDER);
  add_point (points, "/proc", C3_FILE_FOLDER);
  add_point (points, C3_IMAGE_RUNTIME, C3_FILE_FOLDER);
  add_point (points, C3_USERS_FILE, C3_FILE_REGULAR);
  add_point (points, C3_GROUPS_FILE, C3_FILE_REGULAR);
  add_point (points, program, C3_FILE_REGULAR);
  if (plan->callers_temporary != NULL)
    add_point (points, plan->callers_temporary, C3_FILE_FOLDER);
  if (c3_mount_find_roots_to_lend (plan) != NULL)
    add_point (points, C3_ROOTS_FILE, C3_FILE_REGULAR);
  return points;
}

/* The first name on the way to @point that is missing, a symlink or of the wrong type, or NULL. */
static char *
find_obstacle (const char *rootfs, const C3Place *point)
{
  for (const char *end = point->path; *end != '\0';)
    {
      end += 1 + strcspn (end + 1, "/");
      g_autofree char *way = g_strndup (point->path, end - point->path);
      const C3FileType type = find_type (rootfs, way);
      if (type == C3_FILE_LINK || type != (*end != '\0' ? C3_FILE_FOLDER : point->type))
        return g_steal_pointer (&way);
    }
  return NULL;
}

static gboolean
remake (GPtrArray *options, const char *rootfs, const char *folder, GHashTable *obstacles, GError **error)
{
  g_autofree char *source = g_strconcat (rootfs, folder, NULL);
  g_autoptr (C3Listing) listing = c3_listing_new (source);
  if (listing == NULL)
    return c3_fail_errno (error, _ ("Cannot read %s"), source);
  if (listing->children->len > MAX_ENTRIES)
    return c3_fail (error, C3_ERROR_LIMIT,
                    _ ("The run needs a mount point in the image's %s, but that folder has more than the "
                       "limit of 1,000 entries."),
                    folder);
  C3_ADD (options, "--tmpfs", folder);
  for (guint i = 0; i < listing->children->len; i++)
    {
      const char *name = g_array_index (listing->children, C3Child, i).name;
      g_autofree char *from = c3_path_join (source, name);
      g_autofree char *to = g_build_filename (folder, name, NULL);
      g_autofree char *target = g_file_read_link (from, NULL);
      if (!g_hash_table_contains (obstacles, to))
        C3_ADD (options, target != NULL ? "--symlink" : "--ro-bind", target != NULL ? target : from, to);
    }
  return TRUE;
}

GPtrArray *
c3_mount_add_rootfs (GPtrArray *options, const C3Plan *plan, const char *program, GError **error)
{
  const char *rootfs = plan->image->rootfs;
  g_autoptr (GArray) points = list_points (plan, program);
  g_autoptr (GHashTable) obstacles = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GPtrArray) folders = g_ptr_array_new_with_free_func (g_free);
  for (const C3Place *point = C3_PLACE_AT (points, 0); point < C3_PLACE_AT (points, points->len); point++)
    {
      char *obstacle = c3_mount_is_within_another (points, point) ? NULL : find_obstacle (rootfs, point);
      if (obstacle == NULL)
        continue;
      g_autofree char *folder = g_path_get_dirname (obstacle);
      g_hash_table_add (obstacles, obstacle);
      if (!c3_texts_contain (folders, folder))
        g_ptr_array_add (folders, g_steal_pointer (&folder));
    }

  c3_texts_sort (folders);
  if (folders->len == 0 || strcmp (folders->pdata[0], "/") != 0)
    C3_ADD (options, "--ro-bind", rootfs, "/");
  for (guint i = 0; i < folders->len; i++)
    if (!remake (options, rootfs, folders->pdata[i], obstacles, error))
      return NULL;
  return g_steal_pointer (&folders);
}
