/* Git's files that have no ".git" in their path: what a ".git" file or link leads to, and the files that a
 * config includes. Each gets a second name below its checkout's ".git". Only a change needs them. */
#include "policy/policy-private.h"

#include "base/error.h"
#include "base/file.h"
#include "base/i18n.h"
#include "base/path.h"
#include "git/config.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define SHORT_CONFIG_SIZE 16384

typedef struct
{
  char *path; /* It stands for all below it. */
  char *name;
  const C3Root *root; /* The checkout that it is named for. */
  ino_t inode;        /* Of a file that has several names, else 0. */
} Alias;

struct C3GitAliases
{
  C3Policy *policy;
  GHashTable *roots;   /* C3Root that are covered, each to its C3GitFault. */
  GHashTable *configs; /* Each file that has been read, to the C3Root that it was read for. */
  GArray *aliases;
  const C3Root *current; /* The one that is being covered. */
};

static void
clear_alias (Alias *self)
{
  g_free (self->path);
  g_free (self->name);
}

static void
free_fault (gpointer fault)
{
  g_free (((C3GitFault *) fault)->path);
  g_free (fault);
}

C3GitAliases *
c3_git_aliases_new (C3Policy *policy)
{
  C3GitAliases *self = g_new (C3GitAliases, 1);
  *self = (C3GitAliases){ policy, g_hash_table_new_full (NULL, NULL, NULL, free_fault),
                          g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
                          g_array_new (FALSE, FALSE, sizeof (Alias)) };
  g_array_set_clear_func (self->aliases, (GDestroyNotify) clear_alias);
  return self;
}

void
c3_git_aliases_free (C3GitAliases *self)
{
  g_hash_table_unref (self->roots);
  g_hash_table_unref (self->configs);
  g_array_unref (self->aliases);
  g_free (self);
}

/* Also at each place that a link on the way stands for, as the link may be replaced. */
static void
add_alias (C3GitAliases *self, const char *path, const char *name)
{
  g_autoptr (C3Names) names = c3_view_resolve (self->policy->view, "/", path);
  if (names->problem == NULL && names->type == C3_FILE_SPECIAL)
    return;
  const ino_t inode = names->type == C3_FILE_REGULAR && names->n_links > 1 ? names->inode : 0;
  g_array_append_vals (self->aliases,
                       &(Alias){ g_strdup (names->real), g_strdup (name), self->current, inode }, 1);
  for (guint i = 0; names->via != NULL && i < names->via->len; i++)
    g_array_append_vals (self->aliases,
                         &(Alias){ g_strdup (names->via->pdata[i]), g_strdup (name), self->current }, 1);
}

static void
add_entry (C3GitAliases *self, const char *folder, const char *top, const char *entry)
{
  g_autofree char *path = c3_path_join (folder, entry);
  g_autofree char *name = c3_path_join (top, entry);
  add_alias (self, path, name);
}

static void
add_links (C3GitAliases *self, const char *folder, const char *top)
{
  g_autoptr (C3Listing) listing = c3_listing_new (folder);
  for (guint i = 0; listing != NULL && i < listing->children->len; i++)
    if (g_array_index (listing->children, C3Child, i).type == C3_FILE_LINK)
      add_entry (self, folder, top, g_array_index (listing->children, C3Child, i).name);
}

/* A checkout elsewhere may lie where the builtins do not reach. It adds names, but stands in for none. */
static gboolean
speaks_for (const C3GitAliases *self, const C3Root *root, const char *path)
{
  return root != NULL
         && (c3_path_below (root->path, path) != NULL
             || c3_path_below (root->path, c3_policy_get_project (self->policy)->path) != NULL);
}

static C3GitName
parse_name (const C3GitAliases *self, const char *real)
{
  C3GitName git = c3_git_name_parse_at (real, real);
  for (guint i = 0; git.part <= C3_GIT_DATA && i < self->aliases->len; i++)
    {
      const Alias *alias = &g_array_index (self->aliases, Alias, i);
      const char *rest = speaks_for (self, alias->root, real) ? c3_path_below (alias->path, real) : NULL;
      g_autofree char *name = rest != NULL ? c3_path_normalize (alias->name, rest) : NULL;
      git = name != NULL ? c3_git_name_parse_at (name, real) : git;
    }
  return git;
}

static void
add_folder (C3GitAliases *self, const char *folder, const char *checkout)
{
  static const char *const entries[] = { "HEAD",  "commondir",   "config",   "config.worktree", "hooks",
                                         "index", "info",        "logs",     "modules",         "objects",
                                         "refs",  "packed-refs", "worktrees" };
  g_autofree char *config = c3_path_join (folder, "config");
  if (parse_name (self, config).part == C3_GIT_CONFIG)
    return;

  /* People keep worktrees inside a bare repository, and those must stay writable. */
  g_autofree char *top = c3_path_join (checkout, ".git");
  if (c3_path_below (folder, checkout) == NULL)
    add_alias (self, folder, top);
  else
    for (gsize i = 0; i < G_N_ELEMENTS (entries); i++)
      add_entry (self, folder, top, entries[i]);

  g_autofree char *hooks = c3_path_join (folder, "hooks");
  g_autofree char *hooks_name = c3_path_join (top, "hooks");
  add_links (self, folder, top);
  add_links (self, hooks, hooks_name);
}

/* Every hook for a write comes here, and most configs are short and include nothing. What this user cannot
 * read, git cannot read either. */
static C3GitAnswer
locate_including (const char *path, C3GitFile *file, gpointer data)
{
  C3GitAliases *self = data;
  if (speaks_for (self, g_hash_table_lookup (self->configs, path), self->current->path))
    return C3_GIT_NO;
  g_hash_table_insert (self->configs, g_strdup (path), (gpointer) self->current);
  char start[SHORT_CONFIG_SIZE + 1];
  g_auto (C3Fd) fd = open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
  const ssize_t length = fd >= 0 ? pread (fd, start, SHORT_CONFIG_SIZE, 0) : -1;
  start[MAX (length, 0)] = '\0';
  if (length < 0 ? !c3_lookup_is_fault (errno) || errno == EISDIR
                 : length < SHORT_CONFIG_SIZE && strlen (start) == (gsize) length
                       && strcasestr (start, "[include") == NULL)
    return C3_GIT_NO;
  file->real = g_strdup (path);
  return C3_GIT_YES;
}

static void
add_includes (C3GitAliases *self, const C3GitFolders *folders)
{
  const C3GitSource source = { c3_view_get_home (self->policy->view)->real, locate_including, self };
  g_autoptr (GPtrArray) files = g_ptr_array_new_with_free_func (g_free);
  c3_git_config_list_files (&source, folders, C3_GIT_INCLUDED_FILES, files,
                            g_hash_table_lookup (self->roots, self->current));
  g_autofree char *name = files->len > 0 ? c3_path_join (self->current->path, ".git/config") : NULL;
  for (guint i = 0; i < files->len; i++)
    {
      /* Git reads no folder, and an alias would close all that it holds. */
      g_autoptr (C3Names) names = c3_view_resolve (self->policy->view, "/", files->pdata[i]);
      if (!g_file_test (names->real, G_FILE_TEST_IS_DIR))
        add_alias (self, files->pdata[i], name);
    }
}

static void add_repository (C3GitAliases *self, char *folder);

/* A submodule's name may hold slashes. The length of a path bounds the recursion. */
static void
add_repositories (C3GitAliases *self, const char *parent, const char *name)
{
  g_autofree char *folder = c3_path_join (parent, name);
  g_autoptr (C3Listing) listing = c3_listing_new (folder);
  C3GitFault *fault = g_hash_table_lookup (self->roots, self->current);
  if (listing == NULL && c3_lookup_is_fault (errno) && fault->path == NULL)
    *fault = (C3GitFault){ g_strdup (folder), N_ ("it cannot be read") };
  for (guint i = 0; listing != NULL && i < listing->children->len; i++)
    {
      const C3Child *child = &g_array_index (listing->children, C3Child, i);
      if (child->type != C3_FILE_FOLDER)
        continue;
      g_autofree char *path = c3_path_join (folder, child->name);
      g_autofree char *config = c3_path_join (path, "config");
      if (strcmp (name, "worktrees") == 0 || g_file_test (config, G_FILE_TEST_IS_REGULAR))
        add_repository (self, path);
      else
        add_repositories (self, folder, child->name);
    }
}

static void
add_repository (C3GitAliases *self, char *folder)
{
  add_includes (self, &(C3GitFolders){ folder, folder });
  add_repositories (self, folder, "modules");
  add_repositories (self, folder, "worktrees");
}

/* The outermost checkout gives a shared folder its name, as the rules of an inner one must not reach it. */
static void
cover (C3GitAliases *self, const C3Root *root)
{
  if (root == NULL || g_hash_table_contains (self->roots, root))
    return;
  cover (self, root->parent);
  g_hash_table_insert (self->roots, (gpointer) root, g_new0 (C3GitFault, 1));
  self->current = root;
  g_auto (C3GitFolders) git = root->has_git ? c3_git_find_real_folders (root->path) : (C3GitFolders){ 0 };
  char *const folders[] = { git.common, g_strcmp0 (git.own, git.common) != 0 ? git.own : NULL };
  if (git.common == NULL)
    add_includes (self, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (folders); i++)
    if (folders[i] != NULL && (i == 0 || git.common == NULL || c3_path_below (git.common, git.own) == NULL))
      {
        add_folder (self, folders[i], root->path);
        add_repository (self, folders[i]);
      }
}

void
c3_git_aliases_cover (C3GitAliases *self, const C3Root *innermost)
{
  cover (self, c3_policy_get_project (self->policy));
  cover (self, innermost);
}

void
c3_git_aliases_add (const C3GitAliases *self, const char *real, ino_t inode, GPtrArray *names)
{
  for (guint i = 0; i < self->aliases->len; i++)
    {
      const Alias *alias = &g_array_index (self->aliases, Alias, i);
      const char *rest = inode != 0 && alias->inode == inode ? "" : c3_path_below (alias->path, real);
      if (rest != NULL)
        g_ptr_array_add (names, c3_path_normalize (alias->name, rest));
    }
}

void
c3_git_aliases_add_behind (const C3GitAliases *self, const char *link, GPtrArray *names)
{
  for (guint i = 0; i < self->aliases->len; i++)
    if (c3_path_below (link, g_array_index (self->aliases, Alias, i).path) != NULL)
      g_ptr_array_add (names, g_strdup (g_array_index (self->aliases, Alias, i).name));
}

gboolean
c3_git_aliases_may_include (const C3GitAliases *self, const char *real, ino_t inode)
{
  for (guint i = 0; i < self->aliases->len; i++)
    if (g_array_index (self->aliases, Alias, i).inode == inode
        || c3_path_below (g_array_index (self->aliases, Alias, i).path, real) != NULL)
      return TRUE;
  return FALSE;
}

const char *
c3_policy_find_unclear_git_config (C3Policy *self, const C3Root *innermost, const char **cause)
{
  c3_git_aliases_cover (self->git_aliases, innermost);
  for (const C3Root *root = innermost; root != NULL; root = root->parent)
    {
      const C3GitFault *fault = g_hash_table_lookup (self->git_aliases->roots, root);
      *cause = fault->cause;
      if (fault->path != NULL)
        return fault->path;
    }
  return NULL;
}

C3GitName
c3_policy_parse_git_name (C3Policy *self, const char *real)
{
  c3_git_aliases_cover (self->git_aliases, c3_roots_find_above (self->roots, real));
  return parse_name (self->git_aliases, real);
}

GPtrArray *
c3_policy_list_git_paths (C3Policy *self)
{
  const GArray *aliases = self->git_aliases->aliases;
  GPtrArray *paths = g_ptr_array_new_with_free_func (g_free);
  for (guint i = 0; i < aliases->len; i++)
    g_ptr_array_add (paths, g_strdup (g_array_index (aliases, Alias, i).path));
  return paths;
}
