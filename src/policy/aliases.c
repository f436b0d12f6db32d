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

/* A listing takes this many system calls, and a look at one name takes one. */
#define LISTING_COST 4

/* A file or folder that is yet to be looked at. */
typedef struct
{
  char *path;
  const C3BuiltinPlace *place; /* May be NULL. */
  C3FileType type;             /* C3_FILE_MISSING: not known yet. */
} Visit;

/* One kind of alias. Places that matter only to a change wait until there is one. */
typedef struct
{
  C3Aliases *aliases;
  GHashTable *folders;  /* More places: folded, each from its base and starting with a slash. May be NULL. */
  gboolean wants_files; /* Links are always wanted. */
  void (*note) (C3Aliases *self, const char *path, gboolean is_place);
  GArray *postponed; /* Visit. */
  guint n_bases;     /* Of those that it has been through. */
} Search;

struct C3Aliases
{
  C3Policy *policy;
  GArray *bases; /* Visit: where each search starts. */
  gboolean covers_changes;
  Search for_symlinks;
  Search for_hard_links;
  GHashTable *roots; /* The set of C3Root among the bases. */
  GArray *symlinks;
  /* Looked for only when a file has several names, as that takes a stat() for each protected file. */
  GArray *hard_links;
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

static void
clear_visit (Visit *self)
{
  g_free (self->path);
}

static GArray *
new_visits (void)
{
  GArray *visits = g_array_new (FALSE, FALSE, sizeof (Visit));
  g_array_set_clear_func (visits, (GDestroyNotify) clear_visit);
  return visits;
}

static void
add_visit (GArray *visits, const char *path, const C3BuiltinPlace *place, C3FileType type)
{
  const Visit visit = { g_strdup (path), place, type };
  g_array_append_val (visits, visit);
}

static void note_symlink (C3Aliases *self, const char *path, gboolean is_place);
static void note_hard_link (C3Aliases *self, const char *path, gboolean is_place);

C3Aliases *
c3_aliases_new (C3Policy *policy)
{
  C3Aliases *self = g_new0 (C3Aliases, 1);
  self->policy = policy;
  self->bases = new_visits ();
  self->for_symlinks = (Search){ self, NULL, FALSE, note_symlink, new_visits () };
  self->for_hard_links = (Search){ self, NULL, TRUE, note_hard_link, new_visits () };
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
  g_clear_pointer (&self->for_symlinks.folders, g_hash_table_unref);
  g_array_unref (self->for_symlinks.postponed);
  g_array_unref (self->for_hard_links.postponed);
  g_array_unref (self->bases);
  g_hash_table_unref (self->roots);
  g_array_unref (self->symlinks);
  g_array_unref (self->hard_links);
  g_free (self->fault);
  g_free (self);
}

/* For a look at @path that has just failed. */
static void
note_failure (C3Aliases *self, const char *path)
{
  if (self->fault == NULL && c3_lookup_is_fault (errno))
    self->fault =
        g_strdup_printf ("c3 cannot look for links to protected files at %s (%s)", path, g_strerror (errno));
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

static void search_folder (Search *search, const char *folder, const C3BuiltinPlace *place, GString *way);

static gboolean
is_wanted (const Search *search, C3FileType type)
{
  return type == C3_FILE_LINK || (search->wants_files && type == C3_FILE_REGULAR);
}

/* @way is the folded path from the base while it is among the search's own folders, and else NULL. */
static void
search_place (Search *search, Visit visit, GString *way)
{
  if (way == NULL && visit.place != NULL && !visit.place->is_for_reads && !search->aliases->covers_changes)
    {
      add_visit (search->postponed, visit.path, visit.place, visit.type);
      /* A person's own rule may deny it. */
      if (is_wanted (search, visit.type))
        search->note (search->aliases, visit.path, FALSE);
      return;
    }
  struct stat info;
  if (visit.type == C3_FILE_MISSING && lstat (visit.path, &info) == 0)
    visit.type = c3_file_type_from_mode (info.st_mode);
  else if (visit.type == C3_FILE_MISSING)
    note_failure (search->aliases, visit.path);
  if (is_wanted (search, visit.type))
    search->note (search->aliases, visit.path, TRUE);
  if (visit.type == C3_FILE_FOLDER || visit.type == C3_FILE_LINK)
    search_folder (search, visit.path, visit.place, way);
}

static void
search_listing (Search *search, const char *folder, const C3BuiltinPlace *place, GString *way)
{
  g_autoptr (C3Listing) listing = c3_listing_new (folder);
  if (listing == NULL)
    note_failure (search->aliases, folder);
  const gsize way_length = way != NULL ? way->len : 0;
  for (guint i = 0; listing != NULL && i < listing->children->len; i++)
    {
      const C3Child *child = &g_array_index (listing->children, C3Child, i);
      if (!is_wanted (search, child->type) && child->type != C3_FILE_FOLDER)
        continue;
      if (way != NULL)
        c3_fold_append (g_string_append_c (g_string_truncate (way, way_length), '/'), child->name,
                        strlen (child->name));
      GString *way_on = way != NULL && g_hash_table_contains (search->folders, way->str) ? way : NULL;
      const C3BuiltinPlace *inner = c3_builtin_place_find_child (place, child->name);
      if (inner == NULL && way_on == NULL && child->type == C3_FILE_FOLDER)
        continue;
      g_autofree char *path = c3_path_join (folder, child->name);
      if (inner != NULL || way_on != NULL)
        search_place (search, (Visit){ path, inner, child->type }, way_on);
      else
        search->note (search->aliases, path, FALSE);
    }
}

/* The depth of the places bounds the recursion. */
static void
search_folder (Search *search, const char *folder, const C3BuiltinPlace *place, GString *way)
{
  if (way != NULL || (place != NULL && (place->is_listed || place->n_children > LISTING_COST)))
    {
      search_listing (search, folder, place, way);
      return;
    }
  for (guint i = 0; place != NULL && i < place->n_children; i++)
    {
      const C3BuiltinPlace *inner = &c3_builtin_places[place->first_child + i];
      g_autofree char *path = c3_path_join (folder, inner->name);
      search_place (search, (Visit){ path, inner }, NULL);
    }
}

/* Home and the roots are known to be folders. A moved place may be anything. */
static void
search_next_base (Search *search)
{
  const Visit base = g_array_index (search->aliases->bases, Visit, search->n_bases++);
  g_autoptr (GString) way = g_hash_table_size (search->folders) > 0 ? g_string_new (NULL) : NULL;
  if (base.type == C3_FILE_FOLDER)
    search_folder (search, base.path, base.place, way);
  else
    search_place (search, base, NULL);
}

static void
search_postponed (Search *search)
{
  if (!search->aliases->covers_changes || search->postponed->len == 0)
    return;
  for (guint i = 0; i < search->postponed->len; i++)
    search_place (search, g_array_index (search->postponed, Visit, i), NULL);
  g_array_set_size (search->postponed, 0);
}

static const C3BuiltinPlace *
find_origin (const C3Move *move)
{
  g_auto (GStrv) names = g_strsplit (move->row->from, "/", -1);
  const C3BuiltinPlace *place = move->row->from[0] == '~' ? C3_PLACES_IN_HOME : NULL;
  for (char **name = names + 1; *name != NULL; name++)
    place = c3_builtin_place_find_child (place, *name);
  return place;
}

static void
add_roots (C3Aliases *self, const C3Root *innermost)
{
  for (const C3Root *root = innermost; root != NULL && g_hash_table_add (self->roots, (gpointer) root);
       root = root->parent)
    if (strcmp (root->path, c3_view_get_home (self->policy->view)->real) != 0)
      add_visit (self->bases, root->path, C3_PLACES_IN_ROOT, C3_FILE_FOLDER);
}

static void
add_first_bases (C3Aliases *self)
{
  C3Policy *policy = self->policy;
  self->for_symlinks.folders = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  c3_policy_collect_labelled_folders (policy, self->for_symlinks.folders);
  add_visit (self->bases, c3_view_get_home (policy->view)->real, C3_PLACES_IN_HOME, C3_FILE_FOLDER);
  for (guint i = 0; i < policy->moves->len; i++)
    {
      const C3Move *move = &g_array_index (policy->moves, C3Move, i);
      if (move->is_real && move->exists)
        add_visit (self->bases, move->path, find_origin (move), C3_FILE_MISSING);
    }
  add_roots (self, c3_policy_get_project (policy));
}

void
c3_aliases_cover (C3Aliases *self, const C3Root *innermost, C3Op op)
{
  if (op != C3_OP_READ)
    c3_git_aliases_cover (self->policy->git_aliases, innermost);
  self->covers_changes |= op != C3_OP_READ;
  if (self->bases->len == 0)
    add_first_bases (self);
  add_roots (self, innermost);
  search_postponed (&self->for_symlinks);
  while (self->for_symlinks.n_bases < self->bases->len)
    search_next_base (&self->for_symlinks);
}

/* Here the folders that a user's own deny rules name count as places too. */
static void
find_hard_links (C3Aliases *self)
{
  Search *search = &self->for_hard_links;
  search_postponed (search);
  while (search->n_bases < self->bases->len)
    {
      g_autoptr (GHashTable) folders = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
      g_autoptr (GArray) sources =
          c3_policy_gather_sources (self->policy, g_array_index (self->bases, Visit, search->n_bases).path);
      for (guint i = 1; i < sources->len; i++)
        {
          const GArray *rules = g_array_index (sources, C3Source, i).config->rules;
          for (guint j = 0; j < rules->len; j++)
            if (g_array_index (rules, C3Rule, j).kind == C3_KIND_DENY)
              c3_glob_collect_folders (c3_rule_get_glob (&g_array_index (rules, C3Rule, j)), folders);
        }
      search->folders = folders;
      search_next_base (search);
      search->folders = NULL;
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
