#include "shell/programs/repository.h"

#include "base/path.h"

#include <string.h>
#include <sys/stat.h>

C3GitFolders
c3_selection_find_folders (const C3Selection *self)
{
  return c3_git_find_folders (&self->git->source, self->top.folder, NULL);
}

const char *
c3_selection_find_git_folder (const C3Selection *self)
{
  g_auto (C3GitFolders) folders = c3_selection_find_folders (self);
  return folders.common != NULL ? c3_arena_dup (self->top.shell->arena, folders.common) : C3_UNKNOWN;
}

C3GitConfig *
c3_selection_load_config (const C3Selection *self)
{
  g_auto (C3GitFolders) folders = c3_selection_find_folders (self);
  return c3_git_config_load (&self->git->source, &folders);
}

C3GitAnswer
c3_selection_has_setting (const C3Selection *self, const char *key)
{
  g_autoptr (C3GitConfig) config = c3_selection_load_config (self);
  return c3_git_config_get_boolean (config, key);
}

gboolean
c3_selection_is_merging (const C3Selection *self)
{
  static const char *const marks[] = { "MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge",
                                       "rebase-apply" };
  g_auto (C3GitFolders) folders = c3_selection_find_folders (self);
  for (gsize i = 0; folders.own != NULL && i < G_N_ELEMENTS (marks); i++)
    if (g_file_test (c3_place_join (&self->top, folders.own, marks[i]), G_FILE_TEST_EXISTS))
      return TRUE;
  return FALSE;
}

static const C3GitIndex *
get_index (C3Selection *self, const char *submodule)
{
  C3Arena *arena = self->top.shell->arena;
  if (self->indexes == NULL)
    self->indexes = c3_arena_new_table (arena);
  gpointer index = NULL;
  if (g_hash_table_lookup_extended (self->indexes, submodule, NULL, &index))
    return index;

  C3GitSource source = self->git->source;
  source.index_file = *submodule == '\0' ? source.index_file : NULL;
  g_auto (C3GitFolders) folders =
      c3_git_find_folders (&source, c3_place_join (&self->top, self->top.folder, submodule), NULL);
  index = c3_arena_own (arena, c3_git_index_load (&source, &folders), (GDestroyNotify) c3_git_index_free);
  g_hash_table_insert (self->indexes, c3_arena_dup (arena, submodule), index);
  return index;
}

const C3GitIndex *
c3_selection_get_index (C3Selection *self)
{
  return get_index (self, "");
}

/* The index that speaks for @relative. @name is set to what that index calls it. */
static const C3GitIndex *
find_index (C3Selection *self, const char *relative, const char **name)
{
  const C3GitIndex *index = get_index (self, "");
  *name = relative;
  for (const char *at = relative; self->enters_submodules != C3_GIT_NO && (at = strchr (at, '/')) != NULL;
       at++)
    {
      g_autofree char *folder = g_strndup (relative, at - relative);
      C3TrackedFile file;
      if (c3_git_index_find (index, folder + (*name - relative), &file) == C3_GIT_YES
          && file.mode == C3_GIT_SUBMODULE_MODE)
        {
          index = get_index (self, folder);
          *name = at + 1;
        }
    }
  return index;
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
  return c3_truth_or (to_truth (c3_git_index_has_below (get_index (self, ""), relative)),
                      to_truth (c3_git_index_find (get_index (self, ""), relative, &file)));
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
    self->ignores =
        c3_git_setup_new_ignores (self->git, &(C3IgnoreOptions){ C3_IGNORE_AS_GIT, .top = self->top.folder });
  const C3GitAnswer answer = c3_ignores_cover (self->ignores, entry);
  if (answer == C3_GIT_UNKNOWN)
    c3_git_setup_note_guess (self->git, entry->path, NULL);
  return answer;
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
  const char *name;
  const C3GitIndex *index = find_index (self, entry->relative, &name);
  const gboolean is_in_submodule = name != entry->relative;
  C3TrackedFile file;
  const C3GitAnswer is_tracked = c3_git_index_find (index, name, &file);
  file.name = entry->relative;
  if (is_in_submodule && self->enters_submodules == C3_GIT_UNKNOWN)
    c3_git_setup_note_guess (self->git, entry->path, NULL);
  if (entry->type != C3_FILE_FOLDER && is_tracked == C3_GIT_YES)
    return (!self->skips_indexed || is_in_submodule) && wants_tracked (self, &file);
  if (is_tracked == C3_GIT_UNKNOWN)
    c3_git_setup_note_guess (self->git, entry->path, "git's index");
  if (entry->type != C3_FILE_FOLDER)
    return (is_tracked == C3_GIT_UNKNOWN && (self->states & C3_GIT_TRACKED) != 0)
           || wants_untracked (self, entry);
  if (is_tracked == C3_GIT_YES && file.mode == C3_GIT_SUBMODULE_MODE)
    return self->enters_submodules != C3_GIT_NO;
  if (c3_git_index_has_below (index, name) != C3_GIT_NO)
    return TRUE;

  if (self->states <= C3_GIT_TRACKED || !self->enters_untracked
      || ((self->states & C3_GIT_IGNORED) == 0 && is_ignored (self, entry) == C3_GIT_YES))
    return FALSE;
  g_autofree char *nested = c3_path_join (entry->path, ".git");
  return self->enters_nested || !g_file_test (nested, G_FILE_TEST_EXISTS);
}

C3Selection *
c3_selection_new (const C3ProgramCall *call, guint states)
{
  C3Shell *shell = call->shell;
  g_autoptr (C3Names) here = c3_place_resolve (&call->place, ".");
  if (here == NULL || here->type != C3_FILE_FOLDER)
    return NULL;

  C3Selection *self = C3_ARENA_NEW (shell->arena, C3Selection);
  self->git = call->git != NULL ? call->git : c3_git_setup_new (shell);
  self->top = (C3ShellPlace){ shell, c3_git_setup_find_top (self->git, here->real) };
  self->states = states;
  self->enters_untracked = TRUE;
  self->enters_submodules = C3_GIT_NO;
  self->filter = c3_filter_new_bare (&self->top, C3_DIALECT_GIT, C3_FLAG_RECURSIVE);
  const char *prefix = c3_path_below (self->top.folder, here->real);
  self->filter->prefix = prefix != NULL ? c3_arena_dup (shell->arena, prefix) : "";
  self->filter->admits = admits;
  self->filter->data = self;
  return self;
}

C3Fields
c3_call_list_pathspecs (const C3ProgramCall *call)
{
  C3Fields paths = c3_call_list (call, C3_ROLE_PATH);
  if (c3_call_list (call, C3_ROLE_NAMES_FROM).n > 0)
    c3_fields_add_all (call->shell, &paths,
                       c3_fields_split (call->shell, c3_call_read_all (call, C3_ROLE_NAMES_FROM), "\n"));
  return paths;
}

C3Selection *
c3_selection_new_of (const C3ProgramCall *call, guint wanted, C3Fields pathspecs, gboolean stays_here)
{
  C3Selection *selection = c3_selection_new (call, wanted);
  if (selection == NULL)
    return NULL;
  selection->enters_nested = c3_call_has (call, "--no-index");
  if (selection->enters_nested || c3_call_has (call, "--recurse-submodules")
      || g_strcmp0 (c3_call_get (call, "--submodule"), "diff") == 0)
    selection->enters_submodules = C3_GIT_YES;
  const GArray *patterns = selection->filter->patterns;
  for (guint i = 0; i < pathspecs.n; i++)
    {
      c3_filter_add (selection->filter, C3_ROLE_GLOB, pathspecs.items[i].text);
      stays_here &= !g_array_index (patterns, C3Pattern, patterns->len - 1).includes;
    }
  if (stays_here)
    c3_filter_add (selection->filter, C3_ROLE_GLOB, ".");
  return selection;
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
  if (file->mode == C3_GIT_SUBMODULE_MODE && selection->enters_submodules != C3_GIT_NO)
    return;
  if (!S_ISDIR (file->mode) && c3_filter_takes_path (selection->filter, file->name, FALSE)
      && wants_tracked (selection, file))
    c3_fields_add (selection->top.shell, &self->paths, file->name, NULL);
}

C3Fields
c3_selection_list (C3Selection *self)
{
  /* From the index, as a tracked file may be missing. A walk finds those that it does not name. */
  Lister tracked = { self };
  const gboolean is_whole = c3_git_index_list (get_index (self, ""), list_if_wanted, &tracked);
  self->skips_indexed = TRUE;
  C3Fields paths = self->states > C3_GIT_TRACKED || !is_whole || self->enters_submodules != C3_GIT_NO
                       ? c3_filter_list (self->filter, "", FALSE)
                       : (C3Fields){ 0 };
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
