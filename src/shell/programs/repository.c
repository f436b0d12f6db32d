#include "shell/programs/repository.h"

#include "base/path.h"

#include <string.h>
#include <sys/stat.h>

static C3GitFolders
find_folders (const C3Selection *self)
{
  const C3GitSource source = c3_shell_get_git_source (self->top.shell);
  return c3_git_find_folders (&source, self->top.folder, NULL);
}

const char *
c3_selection_find_git_folder (const C3Selection *self)
{
  g_auto (C3GitFolders) folders = find_folders (self);
  return folders.common != NULL ? c3_arena_dup (self->top.shell->arena, folders.common) : C3_UNKNOWN;
}

static const C3GitIndex *
get_index (C3Selection *self)
{
  if (self->has_read_index)
    return self->index;
  self->has_read_index = TRUE;
  const C3GitSource source = c3_shell_get_git_source (self->top.shell);
  g_auto (C3GitFolders) folders = find_folders (self);
  return self->index = c3_arena_own (self->top.shell->arena, c3_git_index_load (&source, &folders),
                                     (GDestroyNotify) c3_git_index_free);
}

static C3Truth
to_truth (C3GitAnswer answer)
{
  return answer == C3_GIT_UNKNOWN ? C3_TRUTH_UNKNOWN : c3_truth (answer == C3_GIT_YES);
}

C3Truth
c3_selection_tracks (C3Selection *self, const char *relative)
{
  C3TrackedFile file;
  return c3_truth_or (to_truth (c3_git_index_has_below (get_index (self), relative)),
                      to_truth (c3_git_index_find (get_index (self), relative, &file)));
}

static gboolean
wants_tracked (const C3Selection *self, const C3TrackedFile *entry)
{
  if ((self->states & C3_GIT_TRACKED) == C3_GIT_TRACKED || (self->states & C3_GIT_TRACKED) == 0)
    return (self->states & C3_GIT_TRACKED) != 0;
  g_autofree char *path = c3_path_join (self->top.folder, entry->name);
  struct stat info;
  const gboolean is_unchanged =
      entry->mode == C3_GIT_SUBMODULE_MODE
      || (lstat (path, &info) == 0 && (guint32) info.st_size == entry->stamp.size
          && (guint32) info.st_mtime == entry->stamp.seconds
          && (entry->stamp.nanoseconds == 0 || (guint32) info.st_mtim.tv_nsec == entry->stamp.nanoseconds));
  return (self->states & (is_unchanged ? C3_GIT_UNCHANGED : C3_GIT_CHANGED)) != 0;
}

static C3GitAnswer
is_ignored (C3Selection *self, const C3Entry *entry)
{
  if (self->ignores == NULL)
    self->ignores = c3_shell_new_ignores (self->top.shell,
                                          &(C3IgnoreOptions){ C3_IGNORE_AS_GIT, .top = self->top.folder });
  return c3_ignores_cover (self->ignores, entry);
}

C3Truth
c3_selection_ignores (C3Selection *self, const C3Names *names)
{
  const char *relative = c3_path_below (self->top.folder, names->entry);
  if (relative == NULL || *relative == '\0')
    return C3_TRUTH_FALSE;
  const C3Entry entry = { .path = names->entry, .relative = relative, .type = names->entry_type };
  return c3_truth_not (c3_truth_or (c3_selection_tracks (self, relative),
                                    c3_truth_not (to_truth (is_ignored (self, &entry)))));
}

static gboolean
wants_untracked (C3Selection *self, const C3Entry *entry)
{
  static const guint possible[] = { [C3_GIT_UNKNOWN] = C3_GIT_UNTRACKED | C3_GIT_IGNORED,
                                    [C3_GIT_NO] = C3_GIT_UNTRACKED,
                                    [C3_GIT_YES] = C3_GIT_IGNORED };
  return self->states > C3_GIT_TRACKED && (self->states & possible[is_ignored (self, entry)]) != 0;
}

static gboolean
admits (const C3Entry *entry, gpointer data)
{
  C3Selection *self = data;
  if (strcmp (entry->name, ".git") == 0)
    return FALSE;
  C3TrackedFile file;
  const C3GitAnswer is_tracked = c3_git_index_find (get_index (self), entry->relative, &file);
  if (entry->type != C3_FILE_FOLDER && is_tracked == C3_GIT_YES)
    return !self->skips_indexed && wants_tracked (self, &file);
  if (entry->type != C3_FILE_FOLDER)
    return (is_tracked == C3_GIT_UNKNOWN && (self->states & C3_GIT_TRACKED) != 0)
           || wants_untracked (self, entry);
  if (is_tracked == C3_GIT_YES && file.mode == C3_GIT_SUBMODULE_MODE)
    return FALSE;
  if (c3_git_index_has_below (get_index (self), entry->relative) != C3_GIT_NO)
    return TRUE;

  if (self->states <= C3_GIT_TRACKED || !self->enters_untracked
      || ((self->states & C3_GIT_IGNORED) == 0 && is_ignored (self, entry) == C3_GIT_YES))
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

typedef struct
{
  C3Selection *selection;
  C3Fields paths;
} Lister;

static void
list_if_wanted (const C3TrackedFile *file, gpointer data)
{
  Lister *self = data;
  C3Selection *selection = self->selection;
  if (!S_ISDIR (file->mode) && c3_filter_takes_path (selection->filter, file->name, FALSE)
      && wants_tracked (selection, file))
    c3_fields_add (selection->top.shell, &self->paths, file->name, NULL);
}

C3Fields
c3_selection_list (C3Selection *self)
{
  /* From the index, as a tracked file may be missing. A walk finds those that it does not name. */
  Lister tracked = { self };
  const gboolean is_whole = c3_git_index_list (get_index (self), list_if_wanted, &tracked);
  self->skips_indexed = TRUE;
  C3Fields paths =
      self->states > C3_GIT_TRACKED || !is_whole ? c3_filter_list (self->filter, "", FALSE) : (C3Fields){ 0 };
  self->skips_indexed = FALSE;
  c3_fields_add_all (self->top.shell, &paths, tracked.paths);
  if (!is_whole && (self->states & C3_GIT_TRACKED) != 0)
    c3_fields_add (self->top.shell, &paths, C3_UNKNOWN, NULL);
  return paths;
}

void
c3_selection_read (C3Selection *self)
{
  const C3TreeOptions options = c3_filter_begin (self->filter, ".");
  c3_place_touch_tree (&self->top, ".", C3_OP_READ, &options);
}
