/* Git commands that read chosen files, or list them. */
#include "shell/programs/handlers.h"

#include "base/path.h"
#include "shell/eval/fresh.h"
#include "shell/programs/narrow.h"
#include "shell/programs/patch.h"
#include "shell/programs/staging.h"

#include <stdlib.h>
#include <string.h>

/* Before "--", a word that names no file is a revision. */
static C3Fields
list_paths_among_revisions (const C3ProgramCall *call)
{
  C3Fields paths = { 0 };
  C3_EACH_ARGUMENT (argument, call)
    if (argument->role == C3_ROLE_PATH
        && (argument->after_dashes || *argument->value == ':' || strchr (argument->value, '*') != NULL
            || c3_place_get_type (&call->place, argument->value) != C3_FILE_MISSING))
      c3_fields_add (call->shell, &paths, argument->value, NULL);
  return paths;
}

static void
read_selected (const C3ProgramCall *call, guint wanted, C3Fields pathspecs)
{
  /* Plain files need no walk. */
  gboolean are_files = pathspecs.n > 0;
  for (guint i = 0; i < pathspecs.n && are_files; i++)
    are_files = c3_place_get_type (&call->place, pathspecs.items[i].text) == C3_FILE_REGULAR;
  C3Selection *selection =
      are_files && wanted >= C3_GIT_UNTRACKED ? NULL : c3_selection_new_of (call, wanted, pathspecs, FALSE);
  if (selection != NULL)
    c3_selection_read (selection);
}

/* Git stores a link as a link. */
static void
read_named (const C3ShellPlace *place, C3Fields paths)
{
  for (guint i = 0; i < paths.n; i++)
    {
      g_autoptr (C3Names) names =
          *paths.items[i].text != ':' ? c3_place_resolve (place, paths.items[i].text) : NULL;
      if (names != NULL && names->entry_type != C3_FILE_LINK && strchr (names->typed, '*') == NULL)
        c3_place_touch (place, paths.items[i].text, C3_OP_READ);
    }
}

void
c3_follow_git_add (C3ProgramCall *call)
{
  const C3Fields pathspecs = c3_call_list_pathspecs (call);
  const gboolean only_tracked = c3_call_has (call, "-u") || c3_call_has (call, "-p");
  if (pathspecs.n == 0 && !only_tracked && !c3_call_has (call, "-A"))
    return;
  read_named (&call->place, pathspecs);
  const guint others = only_tracked ? 0 : C3_GIT_UNTRACKED | (c3_call_has (call, "-f") ? C3_GIT_IGNORED : 0);
  read_selected (call, C3_GIT_CHANGED | others, pathspecs);
  C3Selection *added = others != 0 ? c3_selection_new_of (call, others, pathspecs, FALSE) : NULL;
  if (added != NULL)
    c3_selection_note_added (added);
}

void
c3_follow_git_commit (C3ProgramCall *call)
{
  const C3Fields pathspecs = c3_call_list_pathspecs (call);
  if (pathspecs.n > 0 || c3_call_has (call, "-a"))
    read_selected (call, C3_GIT_CHANGED, pathspecs);
  C3Selection *selection = pathspecs.n == 0 ? c3_selection_new (call, 0) : NULL;
  if (selection != NULL)
    c3_selection_note_commit (selection);
}

/* REVISION:PATH names a file in history by its place in the work tree. */
static void
read_from_history (const C3ProgramCall *call)
{
  C3_EACH_ARGUMENT (argument, call)
    {
      const gboolean names_object = (argument->role == C3_ROLE_PATH && !argument->after_dashes)
                                    || g_strcmp0 (argument->option, "-L") == 0;
      const char *colon = names_object && argument->value[strspn (argument->value, ":")] != '('
                              ? strrchr (argument->value, ':')
                              : NULL;
      if (colon == NULL || strchr ("/!^", colon[1]) != NULL)
        continue;
      /* A clone that the command makes is not there yet. */
      const C3Selection *selection = c3_selection_new (call, 0);
      const gboolean is_from_here = selection == NULL || (colon[1] == '.' && strchr ("./", colon[2]) != NULL);
      read_named (is_from_here ? &call->place : &selection->top, c3_fields_single (call->shell, colon + 1));
    }
}

void
c3_follow_git_show (C3ProgramCall *call)
{
  read_from_history (call);
  if (!c3_call_is (call, C3_FLAG_LISTS))
    read_named (&call->place, list_paths_among_revisions (call));
}

void
c3_follow_git_diff (C3ProgramCall *call)
{
  const C3Fields paths = list_paths_among_revisions (call);
  const C3Selection *selection = paths.n == 2 ? c3_selection_new (call, 0) : NULL;
  gboolean compares_files = c3_call_has (call, "--no-index");
  for (guint i = 0; selection != NULL && i < paths.n; i++)
    compares_files |=
        c3_path_below (selection->top.folder, c3_place_enter (&call->place, paths.items[i].text).folder)
        == NULL;
  for (guint i = 0; compares_files && i < paths.n; i++)
    c3_place_touch_tree (&call->place, paths.items[i].text, C3_OP_READ, NULL);
  if (compares_files || c3_call_is (call, C3_FLAG_LISTS))
    return;

  read_from_history (call);
  gboolean are_files = paths.n > 0;
  for (guint i = 0; i < paths.n; i++)
    are_files &= c3_place_get_type (&call->place, paths.items[i].text) == C3_FILE_REGULAR;
  if (are_files || !c3_call_has (call, "--cached"))
    read_selected (call, are_files ? C3_GIT_TRACKED : C3_GIT_CHANGED, paths);
}

static C3Selection *
select_searched (const C3ProgramCall *call)
{
  const gboolean has_others = c3_call_has (call, "--untracked") || c3_call_has (call, "--no-index");
  const gboolean has_ignored =
      c3_call_has (call, "--no-exclude-standard")
      || (c3_call_has (call, "--no-index") && !c3_call_has (call, "--exclude-standard"));
  C3Selection *selection = c3_selection_new_of (
      call, C3_GIT_TRACKED | (has_others ? C3_GIT_UNTRACKED | (has_ignored ? C3_GIT_IGNORED : 0) : 0),
      list_paths_among_revisions (call), TRUE);
  if (selection != NULL && selection->enters_submodules == C3_GIT_NO
      && !c3_call_has (call, "--no-recurse-submodules"))
    selection->enters_submodules = c3_selection_has_setting (selection, "submodule.recurse");
  return selection;
}

void
c3_follow_git_grep (C3ProgramCall *call)
{
  const C3Selection *selection = select_searched (call);
  if (selection != NULL)
    c3_follow_search_of (selection->filter, c3_fields_single (call->shell, "."),
                         call->argv.items[call->argv.n - 1].origin);
}

/* Spelled from the working directory. */
static C3Fields
list_from_here (C3Selection *selection)
{
  C3Fields paths = c3_selection_list (selection);
  const char *prefix = selection->filter->prefix;
  for (guint i = 0; *prefix != '\0' && i < paths.n; i++)
    {
      const char *below = c3_path_below (prefix, paths.items[i].text);
      paths.items[i].text =
          below != NULL ? below : c3_place_join (&selection->top, selection->top.folder, paths.items[i].text);
    }
  return paths;
}

void
c3_print_git_grep (const C3ProgramCall *call, GString *out)
{
  C3Selection *selection =
      c3_call_has (call, "-l") || c3_call_has (call, "-L") ? select_searched (call) : NULL;
  if (selection != NULL)
    c3_print_matching_files (call, list_from_here (selection), out);
  else
    g_string_append (out, C3_UNKNOWN "\n");
}

void
c3_print_git_ls_files (const C3ProgramCall *call, GString *out)
{
  guint wanted = c3_call_has (call, "-i")
                     ? C3_GIT_IGNORED
                     : C3_GIT_UNTRACKED | (c3_call_has (call, "--exclude-standard") ? 0 : C3_GIT_IGNORED);
  wanted = (c3_call_has (call, "-o") ? wanted : 0) | (c3_call_has (call, "-m") ? C3_GIT_CHANGED : 0);
  wanted |= wanted == 0 || c3_call_has (call, "-c") ? C3_GIT_TRACKED : 0;
  C3Selection *selection = c3_selection_new_of (call, wanted, c3_call_list_pathspecs (call), TRUE);
  c3_append_names (call->shell, out,
                   selection != NULL ? list_from_here (selection)
                                     : c3_fields_single (call->shell, C3_UNKNOWN));
}

void
c3_print_git_status (const C3ProgramCall *call, GString *out)
{
  static const struct
  {
    C3GitState state;
    char mark[4];
  } kinds[] = { { C3_GIT_CHANGED, " M " }, { C3_GIT_UNTRACKED, "?? " }, { C3_GIT_IGNORED, "!! " } };
  for (gsize i = 0; c3_call_has (call, "-s") && i < G_N_ELEMENTS (kinds) - !c3_call_has (call, "--ignored");
       i++)
    {
      C3Selection *selection =
          c3_selection_new_of (call, kinds[i].state, c3_call_list_pathspecs (call), FALSE);
      const C3Fields paths = selection != NULL ? list_from_here (selection) : (C3Fields){ 0 };
      for (guint j = 0; j < paths.n; j++)
        c3_append_name (call->shell, g_string_append (out, kinds[i].mark), paths.items[j].text);
    }
  c3_append_line (out, C3_UNKNOWN);
}

/* What differs between revisions is not known. */
void
c3_print_git_diff (const C3ProgramCall *call, GString *out)
{
  C3Selection *selection =
      c3_call_has (call, "--name-only") && !c3_call_has (call, "--cached")
          ? c3_selection_new_of (call, C3_GIT_CHANGED, list_paths_among_revisions (call), FALSE)
          : NULL;
  if (selection != NULL)
    c3_append_names (call->shell, out, c3_selection_list (selection));
  g_string_append (out, C3_UNKNOWN "\n");
}

void
c3_print_git_rev_parse (const C3ProgramCall *call, GString *out)
{
  if (c3_call_has (call, "--show-current"))
    {
      c3_print_git_branch (call, out);
      return;
    }
  const C3Selection *selection = c3_selection_new (call, 0);
  const char *answer = C3_UNKNOWN;
  if (selection != NULL && c3_call_has (call, "--show-toplevel"))
    answer = selection->top.folder;
  else if (selection != NULL
           && (g_strcmp0 (c3_call_get (call, "--git-dir"), "") == 0 || c3_call_has (call, "--git-path")))
    answer = c3_place_join (&call->place, c3_selection_find_git_folder (selection),
                            c3_call_get_or (call, "--git-path", ""));
  c3_append_line (out, answer);
}

void
c3_follow_git_apply (C3ProgramCall *call)
{
  const C3Selection *selection = c3_selection_new (call, 0);
  const char *strip = c3_call_get (call, "-p");
  if (selection == NULL || c3_call_is (call, C3_FLAG_LISTS))
    return;
  const C3ShellPlace place = c3_place_enter (&selection->top, c3_call_get_or (call, "--directory", "."));
  c3_follow_diff (&place, c3_call_read_all (call, C3_ROLE_READ),
                  strip != NULL ? (int) strtol (strip, NULL, 10) : 1);
}

void
c3_follow_git_init (C3ProgramCall *call)
{
  const C3Fields folders = c3_call_list (call, C3_ROLE_FOLDER);
  const char *folder = c3_fields_first (folders, ".");
  /* A .git that is a file or a link leads to another repository. */
  const char *git = c3_place_join (&call->place, folder, ".git");
  const gboolean is_own =
      c3_place_get_type (&call->place, git) != C3_FILE_REGULAR && c3_place_get_marks (&call->place, git) != 0;
  c3_place_mark (&call->place, folder, is_own ? C3_MARK_REPOSITORY : C3_MARK_BORROWED);
}

void
c3_follow_git_clone (C3ProgramCall *call)
{
  C3_EACH_ARGUMENT (argument, call)
    if (g_strcmp0 (argument->option, "--config") == 0)
      c3_judge_git_setting (call, argument->value);
  const C3Fields operands = c3_call_list_operands (call);
  if (operands.n == 0 || (operands.n == 1 && c3_is_one_of (operands.items[0].text, ". ..")))
    return;
  g_autofree char *name = g_path_get_basename (operands.items[0].text);
  const char *folder = operands.n > 1
                           ? operands.items[1].text
                           : c3_arena_copy (call->shell->arena, name,
                                            strlen (name) - (g_str_has_suffix (name, ".git") ? 4 : 0));
  c3_place_assume_folder (&call->place, folder);
  c3_place_mark (&call->place, folder, C3_MARK_REPOSITORY | C3_MARK_FILLED);
}

void
c3_follow_git_fetch (C3ProgramCall *call)
{
  c3_place_mark (&call->place, ".", C3_MARK_FILLED);
}

/* Its hooks and its config are those of the main checkout. */
void
c3_follow_git_worktree_add (C3ProgramCall *call)
{
  const C3Fields folders = c3_call_list (call, C3_ROLE_FOLDER);
  if (folders.n > 0)
    c3_place_mark (&call->place, folders.items[0].text, C3_MARK_FILLED | C3_MARK_BORROWED);
}

/* Its status matters where it picks the names of a loop. */
void
c3_follow_git_check_ignore (C3ProgramCall *call)
{
  const C3Fields paths = c3_call_list_operands (call);
  g_autoptr (C3Names) names =
      paths.n == 1 && call->shell->n_loops > 0 ? c3_place_resolve (&call->place, paths.items[0].text) : NULL;
  C3Selection *selection = names != NULL && names->problem == NULL ? c3_selection_new (call, 0) : NULL;
  if (selection != NULL)
    call->states->items[0].status = c3_selection_ignores (selection, names);
}
