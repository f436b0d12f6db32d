/* The file system of a run, as a list of bubblewrap's options. A later mount covers an earlier one. */
#include "sandbox/mount/mount.h"

#include "base/path.h"
#include "sandbox/landlock/ruleset.h"
#include "sandbox/mount/rootfs.h"
#include "sandbox/mount/runtime.h"
#include "sandbox/plan/temporary.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_SOCKET_TABLE_SIZE (16 * C3_MIB)

void
c3_mount_add_words (GPtrArray *options, const char *const *words)
{
  for (; *words != NULL; words++)
    g_ptr_array_add (options, g_strdup (*words));
}

static void
add_namespaces (GPtrArray *options, const C3Plan *plan)
{
  C3_ADD (options, "--unshare-pid", "--as-pid-1", "--unshare-ipc", "--chdir", "/", "--cap-drop", "ALL");
  if (plan->network != C3_NETWORK_OPEN)
    C3_ADD (options, "--unshare-net");
  if (geteuid () != 0)
    return;

  /* Root's tar and npm change owners. Overriding modes is kept only where root needs it, as it also makes a
   * hidden folder look empty rather than closed. */
  C3_ADD (options, "--cap-add", "CAP_CHOWN", "--cap-add", "CAP_FOWNER", "--cap-add", "CAP_FSETID");
  if (plan->overrides_modes)
    C3_ADD (options, "--cap-add", "CAP_DAC_OVERRIDE");
}

static void
add_readable (GPtrArray *options, const C3Plan *plan, const char *program)
{
  for (guint i = 0; i < plan->readable->len; i++)
    if (strcmp (C3_PLACE_AT (plan->readable, i)->path, "/proc") != 0)
      C3_ADD (options, "--ro-bind", C3_PLACE_AT (plan->readable, i)->path,
              C3_PLACE_AT (plan->readable, i)->path);
  C3_ADD (options, "--dev", "/dev", "--proc", "/proc");
  /* A project may lie in /dev/shm. */
  if (plan->reach != C3_REACH_PROJECT || g_str_has_prefix (program, "/dev/"))
    C3_ADD (options, "--ro-bind", program, program);
  if (plan->reach == C3_REACH_PROJECT)
    return;

  /* The plan has only their targets. */
  static const char *const links[] = { "/bin", "/sbin", "/lib", "/lib32", "/lib64" };
  for (gsize i = 0; i < G_N_ELEMENTS (links); i++)
    {
      g_autofree char *target = g_file_read_link (links[i], NULL);
      if (target != NULL)
        C3_ADD (options, "--symlink", target, links[i]);
    }
}

/* A tool makes its folder anew, and another run's TMPDIR is none of this one's business. */
static gboolean
is_left_out (const C3Plan *plan, const char *path, const char *name)
{
  g_autofree char *inside = g_strconcat (path, "/", NULL);
  return (c3_temporary_find_fixture (name) != C3_FIXTURE_NONE
          || c3_temporary_is_foreign (plan->temporary, inside))
         && c3_path_below (path, plan->home) == NULL && !c3_places_any_within (plan->writable, path)
         && !c3_places_any_within (plan->sockets, path) && !c3_places_any_within (plan->opened, path)
         && (plan->callers_temporary == NULL || strcmp (plan->callers_temporary, path) != 0);
}

/* A folder in memory, in which each entry of the real one is a mount. In an image it is empty. */
static void
add_shared (GPtrArray *options, const C3Plan *plan, const char *folder)
{
  C3_ADD (options, "--perms", c3_path_below (plan->home, folder) != NULL ? "0700" : "1777", "--tmpfs",
          folder);
  g_autoptr (C3Listing) listing = plan->image == NULL ? c3_listing_new (folder) : NULL;
  for (guint i = 0; listing != NULL && i < listing->children->len; i++)
    {
      const C3Child *child = &g_array_index (listing->children, C3Child, i);
      g_autofree char *path = c3_path_join (folder, child->name);
      g_autofree char *target = child->type == C3_FILE_LINK ? g_file_read_link (path, NULL) : NULL;
      if (target != NULL)
        C3_ADD (options, "--symlink", target, path);
      else if (!is_left_out (plan, path, child->name))
        C3_ADD (options, "--ro-bind-try", path, path);
    }
}

static void
collect_folders_above (const GArray *within, const GArray *places, GHashTable *folders)
{
  for (guint i = 0; i < places->len; i++)
    {
      g_autofree char *folder = g_path_get_dirname (C3_PLACE_AT (places, i)->path);
      for (char *slash = NULL; (slash = strrchr (folder, '/')) > folder; *slash = '\0')
        {
          g_autofree char *parent = g_strndup (folder, slash - folder);
          if (c3_places_find (within, parent) == NULL || !g_hash_table_add (folders, g_strdup (folder)))
            break;
        }
    }
}

static int
deepest_first (gconstpointer a, gconstpointer b)
{
  return strcmp (b, a);
}

/* Renaming a folder would free the protected names in it. The kernel renames no folder that has a mount on
 * it, even one that a later mount has covered; and a covered one does not stop files from moving in and out.
 */
static void
add_anchors (GPtrArray *options, const C3Plan *plan)
{
  g_autoptr (GHashTable) folders = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  collect_folders_above (plan->writable, plan->hidden, folders);
  collect_folders_above (plan->writable, plan->read_only, folders);
  collect_folders_above (plan->writable, plan->writable, folders);
  g_autoptr (GList) sorted = g_list_sort (g_hash_table_get_keys (folders), deepest_first);
  for (guint i = 0; plan->image != NULL && sorted != NULL && i < plan->writable->len; i++)
    {
      /* They must sit on the real folders, which an image lacks. */
      const C3Place *place = C3_PLACE_AT (plan->writable, i);
      if (place->kind != C3_PLACE_DEVICE && !c3_mount_is_within_another (plan->writable, place))
        C3_ADD (options, "--ro-bind-try", place->path, place->path);
    }
  for (const GList *folder = sorted; folder != NULL; folder = folder->next)
    C3_ADD (options, "--tmpfs", folder->data);
}

gboolean
c3_mount_is_within_another (const GArray *places, const C3Place *place)
{
  for (const C3Place *other = C3_PLACE_AT (places, 0); other < C3_PLACE_AT (places, places->len); other++)
    {
      const char *below = other->kind != C3_PLACE_DEVICE ? c3_path_below (other->path, place->path) : NULL;
      if (below != NULL && (*below != '\0' || other < place))
        return TRUE;
    }
  return FALSE;
}

static void
show (GPtrArray *options, const C3Plan *plan, const GArray *places)
{
  for (guint i = 0; i < places->len; i++)
    {
      const C3Place *place = C3_PLACE_AT (places, i);
      g_autofree char *folder = g_path_get_dirname (place->path);
      g_autofree char *target = place->kind != C3_PLACE_SYSTEM ? g_file_read_link (place->path, NULL) : NULL;
      if (c3_plan_reaches (plan, folder) || c3_mount_is_within_another (places, place))
        continue;
      if (target != NULL)
        C3_ADD (options, "--symlink", target, place->path);
      else
        C3_ADD (options, "--ro-bind-try", place->path, place->path);
    }
}

static void
add_shown (GPtrArray *options, const C3Plan *plan)
{
  show (options, plan, plan->shown);
  show (options, plan, plan->opened);
  show (options, plan, plan->sockets);
}

/* A second mount inside one would only keep files from moving between the two. */
static void
add_writable (GPtrArray *options, const GArray *places)
{
  for (const C3Place *place = C3_PLACE_AT (places, 0); place < C3_PLACE_AT (places, places->len); place++)
    if (place->kind != C3_PLACE_DEVICE && !c3_mount_is_within_another (places, place))
      C3_ADD (options, place->kind == C3_PLACE_CACHE ? "--bind-try" : "--bind", place->path, place->path);
  for (const C3Place *place = C3_PLACE_AT (places, 0); place < C3_PLACE_AT (places, places->len); place++)
    if (c3_places_find (places, place->path)->kind == C3_PLACE_SESSIONS)
      C3_ADD (options, "--tmpfs", place->path);
}

/* A device on a mount without devices cannot be opened, where an empty file would pass for the real one. */
static void
hide (GPtrArray *options, const char *path, C3FileType type)
{
  if (type == C3_FILE_FOLDER)
    C3_ADD (options, "--perms", "0000", "--tmpfs", path, "--remount-ro", path);
  else
    C3_ADD (options, "--ro-bind", "/dev/null", path);
}

static void
add_protected (GPtrArray *options, const C3Plan *plan, const int *copies)
{
  for (guint i = 0; i < plan->read_only->len; i++)
    if (C3_PLACE_AT (plan->read_only, i)->type != C3_FILE_LINK)
      C3_ADD (options, "--ro-bind", C3_PLACE_AT (plan->read_only, i)->path,
              C3_PLACE_AT (plan->read_only, i)->path);

  for (guint i = 0; i < plan->hidden->len; i++)
    {
      const C3Place *place = C3_PLACE_AT (plan->hidden, i);
      g_autofree char *copy = g_strdup_printf ("%d", copies[i]);
      if (copies[i] >= 0)
        C3_ADD (options, "--ro-bind-data", copy, place->path);
      else
        hide (options, place->path, place->type);
    }
}

static void
hide_socket (GPtrArray *options, const C3Plan *plan, const char *path, GHashTable *seen)
{
  g_autofree char *real = realpath (path, NULL);
  struct stat info;
  if (real != NULL && stat (real, &info) == 0 && S_ISSOCK (info.st_mode) && !g_str_has_prefix (real, "/dev/")
      && faccessat (AT_FDCWD, real, W_OK, AT_EACCESS) == 0 && c3_places_find (plan->sockets, real) == NULL
      && c3_plan_reaches (plan, real) && c3_places_find (plan->hidden, real) == NULL
      && g_hash_table_add (seen, g_strdup (real)))
    hide (options, real, C3_FILE_SPECIAL);
}

/* For a kernel whose Landlock cannot: those that the kernel lists, and those that a container is usually
 * given. */
static gboolean
hide_sockets (GPtrArray *options, const C3Plan *plan, GError **error)
{
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autofree char *bus = g_strdup_printf ("/run/user/%u/bus", getuid ());
  const char *const usual[] = { bus, "/run/dbus/system_bus_socket", "/var/run/docker.sock" };
  for (gsize i = 0; i < G_N_ELEMENTS (usual); i++)
    hide_socket (options, plan, usual[i], seen);

  g_autoptr (GString) table = c3_file_read ("/proc/net/unix", MAX_SOCKET_TABLE_SIZE, error);
  if (table == NULL)
    return FALSE;
  g_auto (GStrv) lines = g_strsplit (table->str, "\n", -1);
  for (char **line = lines; *line != NULL; line++)
    {
      const char *path = strstr (*line, " /");
      if (path != NULL)
        hide_socket (options, plan, path + 1, seen);
    }
  return TRUE;
}

static void
add_machine (GPtrArray *options, const C3Plan *plan, const char *program, const int *copies)
{
  add_readable (options, plan, program);
  for (guint i = 0; i < plan->shared->len; i++)
    add_shared (options, plan, C3_PLACE_AT (plan->shared, i)->path);
  if (plan->reach == C3_REACH_PROJECT)
    add_anchors (options, plan);
  /* It comes after the anchors, which must sit on the real folders. */
  if (plan->hides_home)
    {
      C3_ADD (options, "--tmpfs", plan->home);
      add_shown (options, plan);
    }
  add_writable (options, plan->writable);
  add_protected (options, plan, copies);
  if (plan->hides_home)
    C3_ADD (options, "--remount-ro", plan->home);
  if (plan->reach != C3_REACH_PROJECT)
    C3_ADD (options, "--remount-ro", "/");
}

/* Home and /tmp are writable in an image. Hooks find their rules and the project by name, so each folder on
 * the way is a mount, which cannot be renamed. Those of c3's state join @sealed. */
static void
add_own_folders (GPtrArray *options, const C3Plan *plan, GPtrArray *sealed)
{
  g_autoptr (GHashTable) folders = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  const GArray *const lists[] = { plan->shared, plan->writable, plan->shown, plan->opened, plan->sockets };
  for (gsize i = 0; i < G_N_ELEMENTS (lists); i++)
    collect_folders_above (plan->shared, lists[i], folders);
  for (guint i = 0; i < plan->shared->len; i++)
    g_hash_table_add (folders, g_strdup (C3_PLACE_AT (plan->shared, i)->path));
  g_autofree char *state = c3_path_normalize (plan->image->rootfs, "../..");
  if (c3_places_find (plan->shared, state) != NULL)
    g_hash_table_add (folders, g_strdup (state));

  g_autoptr (GList) sorted = g_list_sort (g_hash_table_get_keys (folders), (GCompareFunc) strcmp);
  for (const GList *folder = sorted; folder != NULL; folder = folder->next)
    {
      add_shared (options, plan, folder->data);
      if (c3_path_below (state, folder->data) != NULL && !c3_plan_reaches (plan, folder->data))
        g_ptr_array_add (sealed, g_strdup (folder->data));
    }
}

static gboolean
add_image (GPtrArray *options, const C3Plan *plan, const char *program, const int *copies, GArray *fds,
           GError **error)
{
  g_autoptr (GPtrArray) sealed = c3_mount_add_rootfs (options, plan, program, error);
  if (sealed == NULL || !c3_mount_add_system_files (options, fds, plan, error))
    return FALSE;
  C3_ADD (options, "--dev", "/dev", "--proc", "/proc");
  add_own_folders (options, plan, sealed);
  add_shown (options, plan);
  if (plan->callers_temporary != NULL)
    C3_ADD (options, "--ro-bind-try", plan->callers_temporary, plan->callers_temporary);
  add_anchors (options, plan);
  add_writable (options, plan->writable);
  add_protected (options, plan, copies);
  if (!c3_mount_add_runtime (options, fds, program, error))
    return FALSE;
  for (guint i = 0; i < sealed->len; i++)
    C3_ADD (options, "--remount-ro", sealed->pdata[i]);
  return TRUE;
}

GPtrArray *
c3_mount_list_arguments (const C3Plan *plan, const char *program, const int *copies, GArray *fds,
                         GError **error)
{
  g_autoptr (GPtrArray) options = g_ptr_array_new_with_free_func (g_free);
  add_namespaces (options, plan);
  if (plan->image == NULL)
    add_machine (options, plan, program, copies);
  else if (!add_image (options, plan, program, copies, fds, error))
    return NULL;
  if (plan->reach == C3_REACH_PROJECT && plan->landlock_abi < C3_ABI_SOCKET_PATHS
      && !hide_sockets (options, plan, error))
    return NULL;
  if (plan->image != NULL)
    C3_ADD (options, C3_RUNTIME_COMMAND (program));
  else
    C3_ADD (options, program);
  return g_steal_pointer (&options);
}
