#include "sandbox/mount/leftovers.h"

#include "base/file.h"
#include "base/path.h"
#include "git/config.h"
#include "git/keys.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define WALK_BUDGET_US ((gint64) 30 * G_USEC_PER_SEC)

typedef struct
{
  char *path;
  C3PlaceKind kind;
  struct stat before;
} Place;

struct C3Leftovers
{
  GArray *places;
  char *mark;            /* The run cannot know it, and so cannot pass a name off as set aside. */
  GHashTable *before;    /* Each path that was there, to its target if it is a link. */
  GHashTable *sealed;    /* Folders of hooks that were there, which are read-only. */
  GHashTable *worktrees; /* Each config that was there, to its core.worktree. */
  gboolean has_ended;
  GArray *notices;
};

static void
tell (const C3Leftovers *self, C3NoticeKind kind, const char *path)
{
  if (self->notices != NULL)
    g_array_append_vals (self->notices, &(C3Notice){ kind, g_strdup (path) }, 1);
}

/* "" if a person has switched the builtin off for @path, the way down if for something in it, else NULL. */
static const char *
find_opened (const C3Leftovers *self, const char *path)
{
  const char *way = NULL;
  for (guint i = 0; i < self->places->len && g_strcmp0 (way, "") != 0; i++)
    {
      const Place *place = &g_array_index (self->places, Place, i);
      const char *rest = place->kind == C3_PLACE_GRANT ? c3_path_below (path, place->path) : NULL;
      way = rest != NULL ? rest : way;
    }
  return way;
}

/* The run may have closed a folder to keep what it holds. */
static void
open_folder (const char *folder)
{
  struct stat info;
  if (lstat (folder, &info) == 0 && S_ISDIR (info.st_mode) && (info.st_mode & S_IRWXU) != S_IRWXU)
    chmod (folder, (info.st_mode & ALLPERMS) | S_IRWXU);
}

/* A link that was there before is put back. */
static void
set_aside (const C3Leftovers *self, const char *path)
{
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *aside =
      g_strdup_printf ("%s/%.200s%s%08x", folder, strrchr (path, '/') + 1, self->mark, g_random_int ());
  const char *target = g_hash_table_lookup (self->before, path);
  open_folder (folder);
  const gboolean is_renamed = rename (path, aside) == 0;
  if (!(is_renamed || errno == ENOENT) || (target != NULL && symlink (target, path) != 0))
    tell (self, C3_NOTICE_LEFT, path);
  else if (is_renamed || target != NULL)
    tell (self, is_renamed ? C3_NOTICE_SET_ASIDE : C3_NOTICE_PUT_BACK, path);
}

static gboolean
has_other_target (const C3Leftovers *self, const char *path)
{
  g_autofree char *target = g_file_read_link (path, NULL);
  return g_strcmp0 (target, g_hash_table_lookup (self->before, path)) != 0;
}

static char *
read_worktree (const char *config)
{
  g_autoptr (C3GitConfig) settings = c3_git_config_load_file (&(C3GitSource){ 0 }, NULL, config);
  const char *value = NULL;
  c3_git_config_get (settings, "core.worktree", &value);
  return g_strdup (value);
}

/* NULL unless it is a regular file that has no other name. */
static GString *
read_plain (const char *path)
{
  struct stat info;
  GString *text = NULL;
  if (lstat (path, &info) == 0 && S_ISREG (info.st_mode) && info.st_nlink == 1)
    c3_git_read (&(C3GitSource){ 0 }, path, &text, NULL);
  return text;
}

static gboolean
runs_no_code (const char *config, gboolean may_name_worktree)
{
  g_autoptr (GString) nothing = g_string_new (NULL);
  g_autoptr (GString) text = read_plain (config);
  return text != NULL && c3_git_config_runs_same_code (nothing, text, may_name_worktree);
}

/* Git makes one for a sparse checkout, and moves core.worktree into it from the repository's config. */
static gboolean
is_harmless_worktree_config (const C3Leftovers *self, const char *path, const char *name, C3GitName git)
{
  g_autofree char *pointer = c3_path_normalize (name, "../commondir");
  const gboolean is_linked = c3_git_name_parse (pointer).part == C3_GIT_COMMON_DIR;
  g_autofree char *config = c3_path_normalize (path, is_linked ? "../../../config" : "../config");
  g_autoptr (C3GitConfig) settings = c3_git_config_load_file (&(C3GitSource){ 0 }, NULL, config);
  g_autofree char *worktree = read_worktree (path);
  return c3_git_config_get_boolean (settings, "extensions.worktreeconfig") == C3_GIT_YES
         && runs_no_code (
             path, git.in_module || g_strcmp0 (worktree, g_hash_table_lookup (self->worktrees, config)) == 0);
}

/* A worktree or submodule that the run has added keeps what the broker would have let it write. */
static gboolean
may_stay (const C3Leftovers *self, const C3Entry *entry, const char *name, C3GitName git)
{
  g_autofree char *head = c3_path_normalize (entry->path, "../HEAD");
  if (g_hash_table_contains (self->before, entry->path))
    return TRUE;
  /* A path too long to list would end the walk. */
  if (strlen (entry->path) > PATH_MAX / 2)
    return FALSE;
  if (git.part == C3_GIT_DATA || (entry->type == C3_FILE_FOLDER && find_opened (self, entry->path) != NULL))
    return TRUE;
  if (git.part == C3_GIT_CONFIG && strcmp (entry->name, "config.worktree") == 0)
    return is_harmless_worktree_config (self, entry->path, name, git);
  if (entry->depth == 1 || g_hash_table_contains (self->before, head))
    return FALSE;
  if (entry->type == C3_FILE_FOLDER)
    return TRUE;
  g_autoptr (GString) pointer = git.part == C3_GIT_COMMON_DIR ? read_plain (entry->path) : NULL;
  return git.part == C3_GIT_CONFIG ? runs_no_code (entry->path, git.in_module)
                                   : pointer != NULL && c3_git_is_usual_common_dir (pointer);
}

static void
note (C3Leftovers *self, const C3Entry *entry, C3GitName git)
{
  g_hash_table_insert (self->before, g_strdup (entry->path),
                       entry->type == C3_FILE_LINK ? g_file_read_link (entry->path, NULL) : NULL);
  if (git.part == C3_GIT_CONFIG)
    g_hash_table_insert (self->worktrees, g_strdup (entry->path), read_worktree (entry->path));
  if (git.part == C3_GIT_HOOK_FOLDER && find_opened (self, entry->path) == NULL
      && !(git.in_module && c3_git_is_module_name (entry->path)))
    g_hash_table_add (self->sealed, g_strdup (entry->path));
}

static C3WalkStep
visit (const C3Entry *entry, gpointer data)
{
  C3Leftovers *self = data;
  if (strstr (entry->name, self->mark) != NULL || g_strcmp0 (find_opened (self, entry->path), "") == 0)
    return C3_WALK_PRUNE;
  g_autofree char *name = c3_path_join ("/.git", entry->relative);
  const C3GitName git = c3_git_name_parse_at (name, entry->path);
  if (git.part == C3_GIT_DATA
      && (entry->depth == 1 ? strcmp (entry->name, "modules") != 0 && strcmp (entry->name, "worktrees") != 0
                            : c3_git_is_loose_store (entry)))
    return C3_WALK_PRUNE;

  if (!self->has_ended)
    note (self, entry, git);
  else if ((entry->type == C3_FILE_LINK && has_other_target (self, entry->path))
           || !may_stay (self, entry, name, git))
    {
      set_aside (self, entry->path);
      return C3_WALK_PRUNE;
    }
  else if (entry->type == C3_FILE_FOLDER)
    open_folder (entry->path);
  return g_hash_table_contains (self->sealed, entry->path) ? C3_WALK_PRUNE : C3_WALK_CONTINUE;
}

static gboolean
walk (C3Leftovers *self, const char *folder, GError **error)
{
  return c3_walk (&(C3Walk){ visit, .data = self, .deadline = g_get_monotonic_time () + WALK_BUDGET_US },
                  folder, error);
}

GVariant *
c3_leftovers_make_orders (const C3Plan *plan)
{
  GVariantBuilder places = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a(yay)"));
  for (guint i = 0; i < plan->git_places->len; i++)
    g_variant_builder_add (&places, "(y^ay)", C3_PLACE_AT (plan->git_places, i)->kind,
                           C3_PLACE_AT (plan->git_places, i)->path);
  return g_variant_ref_sink (g_variant_new (C3_LEFTOVERS_ORDERS_TYPE, g_random_int (), &places));
}

C3Leftovers *
c3_leftovers_new (GVariant *orders, GError **error)
{
  guint32 mark = 0;
  g_autoptr (GVariantIter) places = NULL;
  g_variant_get (orders, C3_LEFTOVERS_ORDERS_TYPE, &mark, &places);
  C3Leftovers *self = g_new (C3Leftovers, 1);
  *self = (C3Leftovers){ g_array_new (FALSE, FALSE, sizeof (Place)), g_strdup_printf (".refused-%08x", mark),
                         g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free),
                         g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
                         g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free) };
  char *path = NULL;
  for (guchar kind = 0; g_variant_iter_next (places, "(y^ay)", &kind, &path);)
    g_array_append_vals (self->places, &(Place){ path, kind }, 1);
  for (guint i = 0; self != NULL && i < self->places->len; i++)
    {
      Place *place = &g_array_index (self->places, Place, i);
      if (place->kind == C3_PLACE_GRANT || lstat (place->path, &place->before) != 0)
        continue;
      g_hash_table_insert (self->before, g_strdup (place->path), g_file_read_link (place->path, NULL));
      if (S_ISDIR (place->before.st_mode) && !walk (self, place->path, error))
        g_clear_pointer (&self, c3_leftovers_free);
    }
  return self;
}

void
c3_leftovers_free (C3Leftovers *self)
{
  if (self == NULL)
    return;
  for (guint i = 0; i < self->places->len; i++)
    g_free (g_array_index (self->places, Place, i).path);
  g_array_unref (self->places);
  g_free (self->mark);
  g_hash_table_unref (self->before);
  g_hash_table_unref (self->sealed);
  g_hash_table_unref (self->worktrees);
  g_free (self);
}

/* No link led to a place at the start, and one that does now must not take c3 out of the project. But a
 * person may have moved a repository and left a link, which leads to the very same folder. */
static void
check_place (C3Leftovers *self, const Place *place)
{
  const char *path = place->path;
  struct stat info;
  const gboolean is_same =
      S_ISDIR (place->before.st_mode) && lstat (path, &info) == 0 && c3_is_same_file (&info, &place->before);
  for (const char *end = path; *end != '\0';)
    {
      end += 1 + strcspn (end + 1, "/");
      g_autofree char *way = g_strndup (path, end - path);
      if (!is_same && has_other_target (self, way))
        {
          set_aside (self, way);
          return;
        }
      if (access (way, X_OK) != 0)
        open_folder (way);
    }
  if (lstat (path, &info) != 0)
    return;
  if (!g_hash_table_contains (self->before, path)
      && !(place->kind == C3_PLACE_GIT_CONFIG && runs_no_code (path, FALSE)))
    set_aside (self, path);
  else if (S_ISDIR (info.st_mode))
    {
      open_folder (path);
      if (!walk (self, path, NULL))
        tell (self, C3_NOTICE_LEFT, path);
    }
}

void
c3_leftovers_set_aside (C3Leftovers *self, GArray *notices)
{
  self->has_ended = TRUE;
  self->notices = notices;
  for (guint i = 0; i < self->places->len; i++)
    if (g_array_index (self->places, Place, i).kind != C3_PLACE_GRANT)
      check_place (self, &g_array_index (self->places, Place, i));
}
