/* Second names of protected files: the targets of protected symlinks, and hard links.
 * The search covers home, the roots, and the folders in them that rules name. It never covers the disk. */
#include "policy/policy-private.h"

#include "base/error.h"
#include "base/path.h"
#include "policy/labels.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

typedef struct
{
  char *link;
  char *target;
} Symlink;

typedef struct
{
  char *path;
  dev_t device;
  ino_t inode;
} HardLink;

struct C3Aliases
{
  C3Policy *policy;
  GHashTable *places; /* Folded, each from its base and starting with a slash. NULL until first needed. */
  GPtrArray *bases;   /* Folders whose places are covered. */
  GHashTable *roots;  /* The set of C3Root among them. */
  GArray *symlinks;
  /* Looked for only when a file has several names, as that takes a stat() for each protected file. */
  GArray *hard_links;
  guint n_bases_with_hard_links;
  char *fault;
};

static void
clear_symlink (Symlink *self)
{
  g_free (self->link);
  g_free (self->target);
}

static void
clear_hard_link (HardLink *self)
{
  g_free (self->path);
}

C3Aliases *
c3_aliases_new (C3Policy *policy)
{
  C3Aliases *self = g_new0 (C3Aliases, 1);
  self->policy = policy;
  self->bases = g_ptr_array_new ();
  self->roots = g_hash_table_new (NULL, NULL);
  self->symlinks = g_array_new (FALSE, FALSE, sizeof (Symlink));
  g_array_set_clear_func (self->symlinks, (GDestroyNotify) clear_symlink);
  self->hard_links = g_array_new (FALSE, FALSE, sizeof (HardLink));
  g_array_set_clear_func (self->hard_links, (GDestroyNotify) clear_hard_link);
  return self;
}

void
c3_aliases_free (C3Aliases *self)
{
  g_clear_pointer (&self->places, g_hash_table_unref);
  g_ptr_array_unref (self->bases);
  g_hash_table_unref (self->roots);
  g_array_unref (self->symlinks);
  g_array_unref (self->hard_links);
  g_free (self->fault);
  g_free (self);
}

static GHashTable *
builtin_places (const C3Policy *policy)
{
  GHashTable *places = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = 0; i < policy->builtins->rules->len; i++)
    {
      const C3Rule *rule = &g_array_index (policy->builtins->rules, C3Rule, i);
      if (rule->text[0] != '/')
        c3_glob_collect_folders (rule->glob, places);
      for (const char *const *place = rule->builtin != NULL ? rule->builtin->places : NULL;
           place != NULL && *place != NULL; place++)
        g_hash_table_add (places, g_strconcat ("/", *place, NULL));
    }
  return places;
}

/* For a look at @path that has just failed. */
static void
note_failure (C3Aliases *self, const char *path)
{
  if (self->fault == NULL && c3_lookup_is_fault (errno))
    self->fault = g_strdup_printf ("c3 cannot look for second names of protected files at %s (%s)", path,
                                   g_strerror (errno));
}

const char *
c3_aliases_get_fault (const C3Aliases *self)
{
  return self->fault;
}

static gboolean
is_protected (C3Aliases *self, const char *path)
{
  const C3Subject subject = c3_policy_subject (self->policy, path, C3_OP_WRITE);
  return c3_policy_matches_any (self->policy, &subject) || c3_policy_labels_name (self->policy, path);
}

static void
note_symlink (C3Aliases *self, const char *path, gboolean is_place)
{
  if (!is_place && !is_protected (self, path))
    return;
  g_autoptr (C3Names) names = c3_view_resolve (self->policy->view, "/", path);
  /* People link a file to /dev/null to silence it, which must not close /dev/null. */
  if (names->problem == NULL && names->type == C3_FILE_SPECIAL)
    return;
  const Symlink symlink = { g_strdup (path), g_strdup (names->real) };
  g_array_append_val (self->symlinks, symlink);
}

static void
note_hard_link (C3Aliases *self, const char *path, gboolean is_place G_GNUC_UNUSED)
{
  struct stat info;
  if (!is_protected (self, path))
    return;
  if (stat (path, &info) != 0)
    note_failure (self, path);
  else if (S_ISREG (info.st_mode) && info.st_nlink > 1)
    {
      const HardLink link = { g_strdup (path), info.st_dev, info.st_ino };
      g_array_append_val (self->hard_links, link);
    }
}

typedef struct
{
  GHashTable *places;
  gboolean wants_files; /* Links are always wanted. */
  void (*note) (C3Aliases *self, const char *path, gboolean is_place);
} Search;

/* The depth of the places bounds the recursion. */
static void
search_folder (C3Aliases *self, const Search *search, const char *folder, GString *place)
{
  g_autoptr (C3Listing) listing = c3_listing_new (folder);
  if (listing == NULL)
    note_failure (self, folder);
  const gsize place_length = place->len;
  for (guint i = 0; listing != NULL && i < listing->children->len; i++)
    {
      const C3Child *child = &g_array_index (listing->children, C3Child, i);
      const gboolean is_wanted =
          child->type == C3_FILE_LINK || (search->wants_files && child->type == C3_FILE_REGULAR);
      if (!is_wanted && child->type != C3_FILE_FOLDER)
        continue;
      c3_fold_append (g_string_append_c (g_string_truncate (place, place_length), '/'), child->name,
                      strlen (child->name));
      const gboolean is_place = g_hash_table_contains (search->places, place->str);
      g_autofree char *path = is_wanted || is_place ? c3_path_join (folder, child->name) : NULL;
      if (is_wanted)
        search->note (self, path, is_place);
      if (is_place && child->type != C3_FILE_REGULAR)
        search_folder (self, search, path, place);
    }
}

static void
search_base (C3Aliases *self, const Search *search, const char *base)
{
  g_autoptr (GString) place = g_string_new (NULL);
  search_folder (self, search, base, place);
}

static void
cover_base (C3Aliases *self, const char *base)
{
  if (g_ptr_array_find_with_equal_func (self->bases, base, g_str_equal, NULL))
    return;
  g_ptr_array_add (self->bases, (gpointer) base);
  search_base (self, &(Search){ self->places, FALSE, note_symlink }, base);
}

void
c3_aliases_cover (C3Aliases *self, const C3Root *innermost, C3Op op)
{
  if (op != C3_OP_READ)
    c3_git_aliases_cover (self->policy->git_aliases, innermost);
  if (self->places == NULL)
    {
      self->places = builtin_places (self->policy);
      c3_policy_collect_labelled_folders (self->policy, self->places);
      cover_base (self, c3_view_get_home (self->policy->view)->real);
      c3_aliases_cover (self, c3_policy_get_project (self->policy), C3_OP_READ);
    }
  for (const C3Root *root = innermost; root != NULL && g_hash_table_add (self->roots, (gpointer) root);
       root = root->parent)
    cover_base (self, root->path);
}

/* Here the folders that a user's own deny rules name count as places too. */
static void
find_hard_links (C3Aliases *self)
{
  while (self->n_bases_with_hard_links < self->bases->len)
    {
      const char *base = self->bases->pdata[self->n_bases_with_hard_links++];
      g_autoptr (GHashTable) places = builtin_places (self->policy);
      g_autoptr (GArray) sources = c3_policy_list_sources (self->policy, base);
      for (guint i = 1; i < sources->len; i++)
        {
          const GArray *rules = g_array_index (sources, C3Source, i).config->rules;
          for (guint j = 0; j < rules->len; j++)
            if (g_array_index (rules, C3Rule, j).kind == C3_KIND_DENY)
              c3_glob_collect_folders (g_array_index (rules, C3Rule, j).glob, places);
        }
      search_base (self, &(Search){ places, TRUE, note_hard_link }, base);
    }
}

void
c3_aliases_add_symlinks (const C3Aliases *self, const char *real, GPtrArray *names)
{
  for (guint i = 0; i < self->symlinks->len; i++)
    {
      const Symlink *symlink = &g_array_index (self->symlinks, Symlink, i);
      const char *rest = c3_path_below (symlink->target, real);
      if (rest != NULL)
        g_ptr_array_add (names, c3_path_normalize (symlink->link, rest));
    }
}

void
c3_aliases_add_hard_links (C3Aliases *self, dev_t device, ino_t inode, GPtrArray *names)
{
  find_hard_links (self);
  for (guint i = 0; i < self->hard_links->len; i++)
    {
      const HardLink *link = &g_array_index (self->hard_links, HardLink, i);
      if (link->device == device && link->inode == inode)
        g_ptr_array_add (names, g_strdup (link->path));
    }
}

gboolean
c3_aliases_may_include (C3Aliases *self, const char *real, ino_t inode)
{
  find_hard_links (self);
  for (guint i = 0; i < self->hard_links->len; i++)
    if (g_array_index (self->hard_links, HardLink, i).inode == inode)
      return TRUE;
  for (guint i = 0; i < self->symlinks->len; i++)
    if (c3_path_below (g_array_index (self->symlinks, Symlink, i).target, real) != NULL)
      return TRUE;
  return self->fault != NULL || c3_git_aliases_may_include (self->policy->git_aliases, real, inode);
}
