/* Where the environment has put the files that builtins name. A value is a path and never a glob: a name
 * below it is matched as if it lay in the default place. */
#include "policy/policy-private.h"

#include "base/path.h"

#include <string.h>

static void
clear_move (C3Move *self)
{
  g_free (self->path);
  c3_key_free (self->key);
  g_free (self->origin);
}

static char *
expand_home (const C3Policy *policy, const char *place)
{
  return place[0] == '~'
             ? c3_path_normalize (c3_view_get_home (policy->view)->absolute, place + strlen ("~/"))
             : g_strdup (place);
}

static gboolean
is_shared (const C3Policy *policy, const char *folder)
{
  const C3Names *home = c3_view_get_home (policy->view);
  const C3Root *project = c3_policy_get_project (policy);
  const char *const crowded[] = {
    home->absolute, home->real, "/tmp", "/var/tmp", "/dev/shm", g_get_tmp_dir ()
  };
  for (gsize i = 0; i < G_N_ELEMENTS (crowded); i++)
    if (c3_path_below (folder, crowded[i]) != NULL)
      return TRUE;
  /* A password store is often a repository, and working in it must not open it. */
  g_autofree char *marker = c3_path_join (folder, ".gpg-id");
  return c3_path_below (folder, project->path) != NULL && !g_file_test (marker, G_FILE_TEST_EXISTS);
}

static void
add_move (GArray *moves, C3Move move, const char *path, const char *origin)
{
  move.path = g_strdup (path);
  move.key = c3_key_new (path);
  move.origin = g_strdup (origin);
  g_array_append_val (moves, move);
}

/* A relative value means another file in each folder, and a device such as /dev/null means no file at all. */
static void
read_value (C3Policy *policy, GArray *moves, const C3BuiltinMove *row, const char *value)
{
  if (value[0] != '/' && !g_str_has_prefix (value, "~/"))
    return;
  g_autofree char *folder = expand_home (policy, value);
  g_autofree char *path = c3_path_normalize (folder, row->below);
  g_autofree char *origin = expand_home (policy, row->from);
  if (strcmp (path, origin) == 0)
    return;
  g_autoptr (C3Names) names = c3_view_resolve (policy->view, "/", path);
  const gboolean exists = names->problem == NULL && names->type != C3_FILE_MISSING;
  if ((exists && names->type != (row->is_folder ? C3_FILE_FOLDER : C3_FILE_REGULAR))
      || g_str_has_prefix (names->real, "/proc/"))
    return;

  C3Move move = { row, .exists = exists, .is_shared = row->is_folder && is_shared (policy, names->real) };
  if (strcmp (path, names->real) != 0)
    add_move (moves, move, path, origin);
  move.is_real = TRUE;
  add_move (moves, move, names->real, origin);
}

GArray *
c3_moves_read (C3Policy *policy)
{
  GArray *moves = g_array_new (FALSE, FALSE, sizeof (C3Move));
  g_array_set_clear_func (moves, (GDestroyNotify) clear_move);
  for (const C3BuiltinMove *row = c3_builtin_moves; row->variable != NULL; row++)
    {
      const char *value = g_getenv (row->variable);
      g_auto (GStrv) values = value != NULL ? g_strsplit (value, ":", row->is_list ? -1 : 1) : NULL;
      for (char **each = values; each != NULL && *each != NULL; each++)
        read_value (policy, moves, row, *each);
    }
  return moves;
}

char *
c3_move_undo (const C3Move *self, const char *path)
{
  /* By components, as the two may differ in case. */
  for (guint i = 0; i < c3_key_get_depth (self->key); i++)
    path += 1 + strcspn (path + 1, "/");
  return g_strconcat (self->origin, strcmp (path, "/") != 0 ? path : "", NULL);
}

GPtrArray *
c3_policy_list_places (const C3Policy *self, const char *place)
{
  GPtrArray *paths = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *origin = expand_home (self, place);
  guint n_specific = 0;
  for (guint i = 0; i < self->moves->len; i++)
    {
      const C3Move *move = &g_array_index (self->moves, C3Move, i);
      const char *rest = move->is_real ? c3_path_below (move->origin, origin) : NULL;
      if (rest != NULL)
        g_ptr_array_insert (paths, g_str_has_prefix (move->row->variable, "XDG_") ? -1 : (int) n_specific++,
                            c3_path_normalize (move->path, rest));
    }
  g_ptr_array_add (paths, g_steal_pointer (&origin));
  return paths;
}
