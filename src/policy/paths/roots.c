#include "policy/paths/roots.h"

#include "base/error.h"
#include "base/file.h"
#include "base/i18n.h"
#include "base/path.h"
#include "git/folders.h"
#include "policy/config/config-private.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_REMEMBERED_FOLDERS 65536

struct C3Roots
{
  const C3View *view;
  const GSList *former_configs;
  GPtrArray *unchecked;
  GHashTable *roots;     /* Path to C3Root, owned. */
  GHashTable *innermost; /* Any folder to its C3Root or NULL. */
  GHashTable *configs;   /* File to C3Config, owned. */
  GPtrArray *faults;     /* C3Config, owned. */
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
c3_roots_new (const C3View *view, const GSList *former_configs, GPtrArray *unchecked)
{
  C3Roots *self = g_new (C3Roots, 1);
  self->view = view;
  self->unchecked = unchecked;
  self->former_configs = former_configs;
  self->roots = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, (GDestroyNotify) free_root);
  self->innermost = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->configs = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, (GDestroyNotify) c3_config_free);
  self->faults = g_ptr_array_new_with_free_func ((GDestroyNotify) c3_config_free);
  self->scratch = g_string_new (NULL);
  return self;
}

void
c3_roots_free (C3Roots *self)
{
  g_hash_table_unref (self->roots);
  g_hash_table_unref (self->innermost);
  g_hash_table_unref (self->configs);
  g_ptr_array_unref (self->faults);
  g_string_free (self->scratch, TRUE);
  g_free (self);
}

gboolean
c3_is_config_name (const char *path)
{
  return g_str_has_suffix (path, "/" C3_CONFIG_FILE) || g_str_has_suffix (path, "/" C3_AGENT_LOCK);
}

gboolean
c3_roots_has_marker (const C3Listing *listing)
{
  return c3_listing_find (listing, ".git") != NULL || c3_listing_find (listing, C3_STATE_FOLDER) != NULL
         || c3_listing_find (listing, C3_AGENT_LOCK) != NULL;
}

/* One look at a folder. */
typedef struct
{
  C3Roots *roots;
  C3Config *fault; /* The first file that could not be looked at, as a corrupt config. */
} Probe;

static void
note_fault (Probe *self, const char *file, const GError *error)
{
  if (self->fault != NULL)
    return;
  self->fault = c3_config_new (file, C3_SCOPE_PROJECT);
  c3_config_reject (self->fault, error);
}

/* Whoever owns a closed folder can open it again in the very command that is judged. */
static gboolean
is_closed_workplace (const Probe *self, const char *folder)
{
  struct stat info;
  return c3_path_below (folder, c3_view_get_cwd (self->roots->view)->real) != NULL
         && lstat (folder, &info) == 0 && info.st_uid == geteuid ();
}

/* @look is stat() or lstat(). */
static C3FileType
look_at (Probe *self, int (*look) (const char *, struct stat *), const char *folder, const char *name,
         struct stat *info)
{
  g_autofree char *path = c3_path_join (folder, name);
  if (look (path, info) == 0)
    return c3_file_type_from_mode (info->st_mode);

  const int cause = errno;
  if (c3_lookup_is_fault (cause) || (cause == EACCES && is_closed_workplace (self, folder)))
    {
      g_autoptr (GError) error = NULL;
      errno = cause;
      c3_fail_errno (&error, _ ("Cannot look for %s"), path);
      note_fault (self, path, error);
    }
  return C3_FILE_MISSING;
}

static C3FileType
marker_type (Probe *self, const char *folder, const char *name)
{
  struct stat info;
  return look_at (self, lstat, folder, name, &info);
}

static gboolean
has_project_state (Probe *self, const char *folder)
{
  struct stat own;
  if (look_at (self, stat, folder, C3_STATE_FOLDER, &own) != C3_FILE_FOLDER)
    return FALSE;

  /* By identity, as home has other names too. */
  struct stat global;
  const char *home = c3_view_get_home (self->roots->view)->real;
  return look_at (self, stat, home, C3_STATE_FOLDER, &global) != C3_FILE_FOLDER
         || !c3_is_same_file (&own, &global);
}

C3Config *
c3_roots_load_config (C3Roots *self, const char *file, C3Scope scope)
{
  if (g_str_has_suffix (file, "/" C3_AGENT_LOCK))
    return c3_config_load_agent_lock (file);
  C3Config *config = c3_config_load (file, scope);
  c3_config_load_extended (config, c3_view_get_home (self->view)->real);
  c3_config_list_extended (config, FALSE, self->unchecked);
  return config;
}

static C3Config *
load_config (C3Roots *self, const char *folder, const char *name)
{
  g_autofree char *file = c3_path_join (folder, name);
  C3Config *config = g_hash_table_lookup (self->configs, file);
  if (config == NULL)
    {
      config = c3_roots_load_config (self, file, C3_SCOPE_PROJECT);
      g_hash_table_insert (self->configs, config->file, config);
    }
  return config;
}

static gboolean
has_agent_lock (Probe *self, const char *folder)
{
  return marker_type (self, folder, C3_AGENT_LOCK) != C3_FILE_MISSING
         && load_config (self->roots, folder, C3_AGENT_LOCK)->exists;
}

/* Returns whether the file has any. @configs may be NULL. */
static gboolean
add_former_configs (const C3Roots *self, GPtrArray *configs, const char *folder, const char *name)
{
  gboolean has_any = FALSE;
  for (const GSList *link = self->former_configs; link != NULL; link = link->next)
    {
      C3Config *config = link->data;
      if (config->scope != C3_SCOPE_PROJECT || g_strcmp0 (c3_path_below (folder, config->file), name) != 0)
        continue;
      has_any = TRUE;
      if (configs == NULL || !config->exists || config->problem != NULL)
        continue;
      g_ptr_array_add (configs, config);
      c3_config_list_extended (config, TRUE, configs);
    }
  return has_any;
}

static void
add_config (C3Roots *self, C3Root *root, const char *folder, const char *name, gboolean may_exist)
{
  const gboolean has_former = add_former_configs (self, root->configs, folder, name);
  C3Config *config = may_exist ? load_config (self, folder, name) : NULL;
  /* Were a broken one to refuse all, no checkout could replace it again. */
  if (config == NULL || !config->exists || (has_former && config->problem != NULL))
    return;
  if (has_former)
    memset (config->settings, 0, sizeof config->settings);
  g_ptr_array_add (root->configs, config);
  c3_config_list_extended (config, has_former, root->configs);
}

/* A linked worktree lies in another folder, and starts without submodules and untracked files. So it may
 * lack a file that its config extends, if one of the main checkout's @configs, from @n_own on, stands in. */
static void
drop_replaced_entries (GPtrArray *configs, guint n_own)
{
  for (guint i = n_own; i-- > 0;)
    {
      const C3Config *own = configs->pdata[i];
      gboolean is_replaced = FALSE;
      for (guint j = n_own; own->owner != NULL && own->inode == 0 && j < configs->len; j++)
        is_replaced |= g_strcmp0 (((const C3Config *) configs->pdata[j])->entry, own->entry) == 0;
      if (!is_replaced)
        continue;
      g_ptr_array_remove_index (configs, i);
      n_own--;
    }
}

static C3GitAnswer
locate_git_pointer (const char *path, C3GitFile *file, gpointer probe)
{
  file->real = g_strdup (path);
  g_autofree char *folder = g_path_get_dirname (path);
  return marker_type (probe, folder, path) == C3_FILE_REGULAR ? C3_GIT_YES : C3_GIT_NO;
}

/* NULL unless @folder is a linked worktree of a repository that has a checkout. */
static char *
find_main_checkout (Probe *self, const char *folder)
{
  g_autoptr (GError) error = NULL;
  g_auto (C3GitFolders) git =
      c3_git_find_folders (&(C3GitSource){ .locate = locate_git_pointer, .data = self }, folder, &error);
  if (g_error_matches (error, C3_ERROR, C3_ERROR_FAILED))
    {
      g_autofree char *file =
          git.own != NULL ? c3_path_join (git.own, "commondir") : c3_path_join (folder, ".git");
      note_fault (self, file, error);
    }
  return c3_git_get_main_checkout (&git);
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
  const gboolean was_root = add_former_configs (self, NULL, folder, C3_CONFIG_FILE)
                            || add_former_configs (self, NULL, folder, C3_AGENT_LOCK);
  if (!was_root && c3_view_knows_missing (self->view, folder))
    return parent;
  Probe look = { self, NULL };
  const C3FileType git = marker_type (&look, folder, ".git");
  const gboolean has_state = has_project_state (&look, folder);
  const gboolean has_lock = has_agent_lock (&look, folder);
  if (git == C3_FILE_MISSING && !has_state && !has_lock && !was_root && look.fault == NULL)
    return parent;

  C3Root *root = add_root (self, folder, parent);
  root->has_state = has_state;
  root->has_git = git != C3_FILE_MISSING;
  add_config (self, root, folder, C3_CONFIG_FILE, has_state);
  add_config (self, root, folder, C3_AGENT_LOCK, has_lock);

  g_autofree char *checkout = git == C3_FILE_REGULAR ? find_main_checkout (&look, folder) : NULL;
  if (checkout != NULL)
    {
      const guint n_own = root->configs->len;
      add_config (self, root, checkout, C3_CONFIG_FILE, has_project_state (&look, checkout));
      drop_replaced_entries (root->configs, n_own);
      add_config (self, root, checkout, C3_AGENT_LOCK, has_agent_lock (&look, checkout));
    }

  /* Rules may lie behind what could not be seen, so the folder counts as a root with a corrupt config. */
  if (look.fault != NULL)
    {
      g_ptr_array_add (self->faults, look.fault);
      g_ptr_array_add (root->configs, look.fault);
    }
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
