#include "shell/programs/repository.h"

#include "base/path.h"
#include "git/index.h"

#include <string.h>
#include <sys/stat.h>

typedef struct
{
  const char *name;
  C3GitStamp stamp;
  gboolean is_submodule;
} IndexEntry;

static void
add_entry (const C3TrackedFile *file, gpointer data)
{
  C3Selection *self = data;
  const IndexEntry entry = { c3_arena_dup (self->top.shell->arena, file->name), file->stamp,
                             file->mode == C3_GIT_SUBMODULE_MODE };
  g_array_append_val (self->index, entry);
}

static const GArray *
get_index (C3Selection *self)
{
  C3Shell *shell = self->top.shell;
  if (self->index != NULL)
    return self->index;
  self->index = c3_arena_own (shell->arena, g_array_new (FALSE, FALSE, sizeof (IndexEntry)),
                              (GDestroyNotify) g_array_unref);
  C3GitFolders folders = c3_shell_find_git (shell, self->top.folder);
  if (!c3_shell_may_open (shell, folders.common, "config"))
    folders.common = NULL;
  g_autoptr (C3GitIndex) index =
      c3_shell_may_open (shell, folders.own, "index") ? c3_git_index_load (&folders) : NULL;
  if (index != NULL)
    c3_git_index_list_all (index, add_entry, self);
  return self->index;
}

/* The first entry whose name starts with @prefix. */
static const IndexEntry *
find_entry (C3Selection *self, const char *prefix)
{
  const GArray *index = get_index (self);
  guint low = 0;
  for (guint high = index->len; low < high;)
    if (strcmp (g_array_index (index, IndexEntry, (low + high) / 2).name, prefix) < 0)
      low = (low + high) / 2 + 1;
    else
      high = (low + high) / 2;
  const IndexEntry *entry = low < index->len ? &g_array_index (index, IndexEntry, low) : NULL;
  return entry != NULL && g_str_has_prefix (entry->name, prefix) ? entry : NULL;
}

static const IndexEntry *
find_file (C3Selection *self, const char *relative)
{
  const IndexEntry *entry = find_entry (self, relative);
  return entry != NULL && strcmp (entry->name, relative) == 0 ? entry : NULL;
}

gboolean
c3_selection_tracks (C3Selection *self, const char *relative)
{
  g_autofree char *prefix = g_strconcat (relative, *relative != '\0' ? "/" : "", NULL);
  return find_entry (self, prefix) != NULL || find_file (self, relative) != NULL;
}

static gboolean
wants_tracked (const C3Selection *self, const IndexEntry *entry)
{
  if ((self->states & C3_GIT_TRACKED) == C3_GIT_TRACKED || (self->states & C3_GIT_TRACKED) == 0)
    return (self->states & C3_GIT_TRACKED) != 0;
  g_autofree char *path = c3_path_join (self->top.folder, entry->name);
  struct stat info;
  const gboolean is_unchanged =
      entry->is_submodule
      || (lstat (path, &info) == 0 && (guint32) info.st_size == entry->stamp.size
          && (guint32) info.st_mtime == entry->stamp.seconds
          && (entry->stamp.nanoseconds == 0 || (guint32) info.st_mtim.tv_nsec == entry->stamp.nanoseconds));
  return (self->states & (is_unchanged ? C3_GIT_UNCHANGED : C3_GIT_CHANGED)) != 0;
}

/* Nothing in an ignored folder can be taken back in. */
static gboolean
is_ignored (C3Selection *self, const C3Entry *entry)
{
  if (self->ignores == NULL)
    self->ignores = c3_ignores_new (self->top.shell, TRUE, "", self->top.folder);
  g_autofree char *folder = g_strdup (entry->path);
  for (char *at = folder + (entry->relative - entry->path); (at = strchr (at, '/')) != NULL; *at++ = '/')
    {
      *at = '\0';
      if (c3_ignores_judge (self->ignores, folder, TRUE, NULL) == C3_TRUTH_TRUE)
        return TRUE;
    }
  return c3_ignores_judge (self->ignores, entry->path, entry->type == C3_FILE_FOLDER, entry->siblings)
         == C3_TRUTH_TRUE;
}

gboolean
c3_selection_ignores (C3Selection *self, const C3Names *names)
{
  const char *relative = c3_path_below (self->top.folder, names->entry);
  return relative != NULL && *relative != '\0' && !c3_selection_tracks (self, relative)
         && is_ignored (self,
                        &(C3Entry){ .path = names->entry, .relative = relative, .type = names->entry_type });
}

static gboolean
admits (const C3Entry *entry, gpointer data)
{
  C3Selection *self = data;
  if (strcmp (entry->name, ".git") == 0)
    return FALSE;
  const IndexEntry *tracked = find_file (self, entry->relative);
  if (entry->type != C3_FILE_FOLDER)
    return tracked != NULL
               ? wants_tracked (self, tracked)
               : (self->states & (is_ignored (self, entry) ? C3_GIT_IGNORED : C3_GIT_UNTRACKED)) != 0;
  if (c3_selection_tracks (self, entry->relative))
    return tracked == NULL;

  if (self->states <= C3_GIT_TRACKED || !self->enters_untracked
      || ((self->states & C3_GIT_IGNORED) == 0 && is_ignored (self, entry)))
    return FALSE;
  g_autofree char *nested = c3_path_join (entry->path, ".git");
  return !g_file_test (nested, G_FILE_TEST_EXISTS);
}

C3Selection *
c3_selection_new (const C3ShellPlace *place, guint states)
{
  C3Shell *shell = place->shell;
  g_autoptr (C3Names) here = c3_place_resolve (place, ".");
  if (here == NULL || here->type != C3_FILE_FOLDER)
    return NULL;
  const C3Root *root = c3_policy_find_root (shell->policy, here->real);
  while (root != NULL && !root->has_git)
    root = root->parent;

  C3Selection *self = C3_ARENA_NEW (shell->arena, C3Selection);
  self->top = (C3ShellPlace){ shell, c3_arena_dup (shell->arena, root != NULL ? root->path : here->real) };
  self->states = states;
  self->enters_untracked = TRUE;
  self->filter = c3_filter_new_bare (&self->top, C3_DIALECT_GIT, C3_FLAG_RECURSIVE);
  self->filter->prefix = c3_arena_dup (shell->arena, c3_path_below (self->top.folder, here->real));
  self->filter->admits = admits;
  self->filter->data = self;
  return self;
}

C3Fields
c3_selection_list (C3Selection *self)
{
  const guint states = self->states;
  C3Fields paths = { 0 };
  if ((self->states &= ~(guint) C3_GIT_TRACKED) != 0)
    paths = c3_filter_list (self->filter, "", FALSE);
  self->states = states;

  /* From the index, as a tracked file may be missing. */
  const GArray *index = get_index (self);
  for (guint i = 0; i < index->len; i++)
    {
      const IndexEntry *entry = &g_array_index (index, IndexEntry, i);
      if (c3_filter_takes_path (self->filter, entry->name, FALSE) && wants_tracked (self, entry))
        c3_fields_add (self->top.shell, &paths, entry->name, NULL);
    }
  return paths;
}

void
c3_selection_read (C3Selection *self)
{
  const C3TreeOptions options = c3_filter_begin (self->filter, ".");
  c3_place_touch_tree (&self->top, ".", C3_OP_READ, &options);
}
