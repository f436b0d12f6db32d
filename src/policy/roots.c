#include "policy/roots.h"

#include "base/path.h"

#include <string.h>
#include <sys/stat.h>

#define MAX_REMEMBERED_FOLDERS 65536
#define MAX_GIT_POINTER_SIZE (8 * C3_KIB)

struct C3Roots
{
  const C3View *view;
  GHashTable *roots;     /* Path to C3Root, owned. */
  GHashTable *innermost; /* Any folder to its C3Root or NULL. */
  GHashTable *configs;   /* File to C3Config, owned. */
  GString *scratch;
};

static void
free_root (C3Root *root)
{
  g_free (root->path);
  c3_key_free (root->key);
  g_ptr_array_unref (root->configs);
  g_free (root);
}

C3Roots *
c3_roots_new (const C3View *view)
{
  C3Roots *self = g_new (C3Roots, 1);
  self->view = view;
  self->roots = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, (GDestroyNotify) free_root);
  self->innermost = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->configs = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, (GDestroyNotify) c3_config_free);
  self->scratch = g_string_new (NULL);
  return self;
}

void
c3_roots_free (C3Roots *self)
{
  g_hash_table_unref (self->roots);
  g_hash_table_unref (self->innermost);
  g_hash_table_unref (self->configs);
  g_string_free (self->scratch, TRUE);
  g_free (self);
}

gboolean
c3_roots_has_marker (const C3Listing *listing)
{
  return c3_listing_find (listing, ".git") != NULL || c3_listing_find (listing, C3_STATE_FOLDER) != NULL
         || c3_listing_find (listing, C3_AGENT_LOCK) != NULL;
}

static C3FileType
marker_type (const char *folder, const char *name)
{
  g_autofree char *path = c3_path_join (folder, name);
  struct stat info;
  return lstat (path, &info) == 0 ? c3_file_type_from_mode (info.st_mode) : C3_FILE_MISSING;
}

static gboolean
has_project_state (const C3Roots *self, const char *folder)
{
  const C3FileType type = marker_type (folder, C3_STATE_FOLDER);
  if (type != C3_FILE_FOLDER && type != C3_FILE_LINK)
    return FALSE;

  /* By identity, as home has other names too. */
  g_autofree char *own = c3_path_join (folder, C3_STATE_FOLDER);
  g_autofree char *global = c3_path_join (c3_view_get_home (self->view)->real, C3_STATE_FOLDER);
  struct stat own_info;
  struct stat global_info;
  return stat (own, &own_info) == 0 && S_ISDIR (own_info.st_mode)
         && (stat (global, &global_info) != 0 || own_info.st_ino != global_info.st_ino
             || own_info.st_dev != global_info.st_dev);
}

static gboolean
has_agent_lock (const char *folder)
{
  const C3FileType type = marker_type (folder, C3_AGENT_LOCK);
  return type != C3_FILE_MISSING && type != C3_FILE_FOLDER;
}

static void
add_config (C3Roots *self, C3Root *root, const char *folder, const char *name)
{
  g_autofree char *file = c3_path_join (folder, name);
  C3Config *config = g_hash_table_lookup (self->configs, file);
  if (config == NULL)
    {
      config = strcmp (name, C3_AGENT_LOCK) == 0 ? c3_config_load_agent_lock (file)
                                                 : c3_config_load (file, C3_SCOPE_PROJECT);
      g_hash_table_insert (self->configs, config->file, config);
    }
  if (config->exists)
    g_ptr_array_add (root->configs, config);
}

/* The path that one of git's one-line files points at. */
static char *
read_git_pointer (const char *folder, const char *name, const char *prefix)
{
  g_autofree char *file = c3_path_join (folder, name);
  g_autoptr (GString) text = c3_file_read (file, MAX_GIT_POINTER_SIZE, NULL);
  if (text == NULL || !g_str_has_prefix (text->str, prefix))
    return NULL;
  return c3_path_normalize (folder, g_strstrip (text->str + strlen (prefix)));
}

/* NULL unless @folder is a linked worktree of a repository that has a checkout. */
static char *
find_main_checkout (const char *folder)
{
  g_autofree char *git_folder = read_git_pointer (folder, ".git", "gitdir:");
  if (git_folder == NULL)
    return NULL;
  g_autofree char *common = read_git_pointer (git_folder, "commondir", "");
  if (common == NULL && strstr (git_folder, "/.git/worktrees/") != NULL)
    common = c3_path_normalize (git_folder, "../..");
  return common != NULL && g_str_has_suffix (common, "/.git") ? g_path_get_dirname (common) : NULL;
}

static C3Root *
add_root (C3Roots *self, const char *folder, const C3Root *parent)
{
  C3Root *root = g_new (C3Root, 1);
  *root = (C3Root){ g_strdup (folder), c3_key_new (folder), parent, g_ptr_array_new () };
  g_hash_table_insert (self->roots, root->path, root);
  return root;
}

static const C3Root *
probe (C3Roots *self, const char *folder, const C3Root *parent)
{
  if (c3_view_knows_missing (self->view, folder))
    return parent;
  const C3FileType git = marker_type (folder, ".git");
  const gboolean has_state = has_project_state (self, folder);
  const gboolean has_lock = has_agent_lock (folder);
  if (git == C3_FILE_MISSING && !has_state && !has_lock)
    return parent;

  C3Root *root = add_root (self, folder, parent);
  root->has_state = has_state;
  root->has_git = git != C3_FILE_MISSING;
  if (has_state)
    add_config (self, root, folder, C3_CONFIG_FILE);
  if (has_lock)
    add_config (self, root, folder, C3_AGENT_LOCK);

  g_autofree char *checkout = git == C3_FILE_REGULAR ? find_main_checkout (folder) : NULL;
  if (checkout != NULL && has_project_state (self, checkout))
    add_config (self, root, checkout, C3_CONFIG_FILE);
  if (checkout != NULL && has_agent_lock (checkout))
    add_config (self, root, checkout, C3_AGENT_LOCK);
  return root;
}

/* The length of a path bounds the recursion. */
const C3Root *
c3_roots_find (C3Roots *self, const char *folder)
{
  gpointer known = NULL;
  if (g_hash_table_lookup_extended (self->innermost, folder, NULL, &known)
      || (known = g_hash_table_lookup (self->roots, folder)) != NULL)
    return known;

  char *own = g_strdup (folder); /* @folder may be the scratch text. */
  const C3Root *root = probe (self, own, c3_roots_find_above (self, own));
  if (g_hash_table_size (self->innermost) >= MAX_REMEMBERED_FOLDERS)
    g_hash_table_remove_all (self->innermost);
  g_hash_table_insert (self->innermost, own, (gpointer) root);
  return root;
}

const C3Root *
c3_roots_find_above (C3Roots *self, const char *path)
{
  if (path[1] == '\0')
    return NULL;
  g_string_append_len (g_string_truncate (self->scratch, 0), path, MAX (strrchr (path, '/') - path, 1));
  return c3_roots_find (self, self->scratch->str);
}

GPtrArray *
c3_roots_list_below (const C3Roots *self, const char *folder)
{
  GPtrArray *found = g_ptr_array_new ();
  GHashTableIter iter;
  g_hash_table_iter_init (&iter, self->roots);
  for (gpointer path, root; g_hash_table_iter_next (&iter, &path, &root);)
    if (c3_path_below (folder, path) != NULL)
      g_ptr_array_add (found, root);
  return found;
}

const C3Root *
c3_roots_add_bare (C3Roots *self, const char *folder)
{
  const C3Root *root = add_root (self, folder, NULL);
  g_hash_table_remove_all (self->innermost);
  return root;
}
