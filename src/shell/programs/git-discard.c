/* Git commands that throw changes away. */
#include "shell/programs/handlers.h"

#include "base/path.h"
#include "shell/eval/losses.h"
#include "shell/programs/discard.h"

#include <string.h>

#define NO_FIELDS ((C3Fields){ 0 })

static C3Selection *
select_paths (const C3ProgramCall *call, C3Fields pathspecs)
{
  return c3_selection_new_of (call, C3_GIT_TRACKED, pathspecs, FALSE);
}

static void
recurse_if_asked (const C3ProgramCall *call, const C3Selection *selection, C3Fields pathspecs)
{
  if (selection != NULL && !c3_call_has (call, "--no-recurse-submodules")
      && (c3_call_has (call, "--recurse-submodules")
          || c3_selection_has_setting (selection, "submodule.recurse") != C3_GIT_NO))
    c3_call_reset_submodules (call, pathspecs, TRUE);
}

/* Splits "[REVISION] [--] PATH...". Returns the revision, or NULL. */
static const char *
split_operands (const C3ProgramCall *call, C3Fields *paths)
{
  *paths = c3_call_list_pathspecs (call);
  const C3Argument *first = NULL;
  gboolean has_dashes = FALSE;
  C3_EACH_ARGUMENT (argument, call)
    {
      first = first == NULL && argument->option == NULL ? argument : first;
      has_dashes |= argument->after_dashes;
    }
  if (first == NULL || first->after_dashes)
    return NULL;

  /* A word that is both is a revision. */
  const char *word = first->value;
  C3Selection *selection = has_dashes ? NULL : c3_selection_new (call, 0);
  if (selection != NULL && (*word == ':' || strchr (word, '*') != NULL))
    return NULL;
  if (selection != NULL && c3_place_get_type (&call->place, word) != C3_FILE_MISSING)
    {
      const char *relative =
          c3_path_below (selection->top.folder, c3_place_enter (&call->place, word).folder);
      if ((relative == NULL || c3_selection_tracks (selection, relative) != C3_TRUTH_FALSE)
          && !c3_selection_has_revision (selection, word))
        return NULL;
    }
  *paths = c3_fields_from (*paths, 1);
  return strcmp (word, "-") == 0 ? "@{-1}" : word;
}

void
c3_follow_git_reset (C3ProgramCall *call)
{
  C3Fields paths;
  const char *named = split_operands (call, &paths);
  const char *revision = named != NULL ? named : "HEAD";
  C3Selection *selection = select_paths (call, paths);
  if (selection == NULL)
    return;
  if (c3_call_has (call, "--hard"))
    {
      c3_selection_revert (selection, revision, C3_DISCARD_MOVES_HEAD);
      recurse_if_asked (call, selection, NO_FIELDS);
    }
  else if (c3_call_has (call, "--merge") || c3_call_has (call, "--keep"))
    c3_selection_revert (selection, revision,
                         C3_DISCARD_MOVES_HEAD | C3_DISCARD_KEEPS_UNSTAGED
                             | (c3_call_has (call, "--keep") ? C3_DISCARD_KEEPS_STAGED : 0));
  c3_selection_note_unstaged (selection, revision);
}

/* A rebase or a series of patches is given up with a hard reset, and the others with `reset --merge`. */
void
c3_follow_git_abort (C3ProgramCall *call)
{
  C3Selection *selection = c3_call_has (call, "--abort") ? select_paths (call, NO_FIELDS) : NULL;
  if (selection != NULL && c3_selection_is_merging (selection))
    c3_selection_revert (
        selection, "HEAD",
        C3_DISCARD_MOVES_HEAD
            | (strcmp (call->program->name, "git/rebase") == 0 ? 0 : C3_DISCARD_KEEPS_UNSTAGED));
}

void
c3_follow_git_read_tree (C3ProgramCall *call)
{
  const C3Fields trees = c3_call_list_operands (call);
  if (trees.n > 0 && c3_call_has (call, "--reset") && c3_call_has (call, "-u"))
    c3_selection_revert (select_paths (call, NO_FIELDS), trees.items[trees.n - 1].text, 0);
}

void
c3_follow_git_checkout_index (C3ProgramCall *call)
{
  const C3Fields paths = c3_call_list_pathspecs (call);
  if (c3_call_has (call, "-f") && (paths.n > 0 || c3_call_has (call, "-a")))
    c3_selection_revert (c3_selection_new_of (call, C3_GIT_TRACKED, paths, TRUE), NULL, 0);
}

static void
restore (const C3ProgramCall *call, const char *revision, C3Fields pathspecs, C3DiscardFlags flags)
{
  C3Selection *selection = pathspecs.n > 0 ? select_paths (call, pathspecs) : NULL;
  const gboolean is_unknown =
      revision != NULL && (selection == NULL || c3_selection_load_snapshot (selection, revision) == NULL);
  gboolean are_paths_known = TRUE;
  /* To name a protected file is to ask for a write to it, whatever it holds now. */
  for (guint i = 0; i < pathspecs.n; i++)
    {
      const char *path = pathspecs.items[i].text;
      are_paths_known &= c3_is_known (path);
      if (is_unknown && c3_place_get_type (&call->place, path) == C3_FILE_REGULAR)
        c3_place_touch (&call->place, path, C3_OP_WRITE);
      else if (*path != ':')
        c3_place_write_if_refused (&call->place, path);
    }
  c3_selection_revert (selection, revision, flags);
  if (!are_paths_known)
    c3_selection_revert (select_paths (call, NO_FIELDS), revision, flags | C3_DISCARD_IS_GUESS);
  recurse_if_asked (call, selection, pathspecs);
}

void
c3_follow_git_restore (C3ProgramCall *call)
{
  const C3Fields pathspecs = c3_call_list_pathspecs (call);
  const gboolean unstages = c3_call_has (call, "-S");
  const char *revision = c3_call_get_or (call, "-s", unstages ? "HEAD" : NULL);
  if (!unstages || c3_call_has (call, "-W"))
    restore (call, revision, pathspecs, c3_call_has (call, "--overlay") ? C3_DISCARD_OVERLAYS : 0);
  C3Selection *selection = unstages && pathspecs.n > 0 ? select_paths (call, pathspecs) : NULL;
  if (selection != NULL)
    c3_selection_note_unstaged (selection, revision);
}

/* @revision may be NULL. */
static void
switch_branch (const C3ProgramCall *call, const char *revision)
{
  C3Selection *selection = select_paths (call, NO_FIELDS);
  if (selection == NULL)
    return;
  const char *created =
      c3_call_get (call, "--orphan") != NULL ? c3_call_get (call, "--orphan") : c3_call_get (call, "-b");
  if (created != NULL)
    c3_selection_note_branch (selection, created);
  else if (revision != NULL)
    c3_selection_note_branch (selection, *revision == '@' ? C3_UNKNOWN : revision);
  if (!c3_call_has (call, "-f"))
    return;
  /* Git makes a branch that only the remote has yet. */
  if (revision != NULL && !c3_selection_has_revision (selection, revision))
    revision = c3_arena_concat (call->shell->arena, "origin/", revision, "");
  c3_selection_revert (selection, revision != NULL ? revision : "HEAD", C3_DISCARD_MOVES_HEAD);
  recurse_if_asked (call, selection, NO_FIELDS);
}

void
c3_follow_git_checkout (C3ProgramCall *call)
{
  C3Fields paths;
  const char *revision = split_operands (call, &paths);
  if (paths.n == 0)
    switch_branch (call, revision);
  else if (!c3_call_has (call, "-b"))
    restore (call, revision, paths, c3_call_has (call, "--no-overlay") ? 0 : C3_DISCARD_OVERLAYS);
}

void
c3_follow_git_switch (C3ProgramCall *call)
{
  const C3Fields operands = c3_call_list_operands (call);
  const char *revision = c3_fields_first (operands, NULL);
  switch_branch (call, g_strcmp0 (revision, "-") == 0 ? "@{-1}" : revision);
}

void
c3_follow_git_stash (C3ProgramCall *call)
{
  const C3Fields pathspecs = c3_call_list_pathspecs (call);
  const gboolean keeps_index = c3_call_has (call, "-k");
  c3_selection_revert (select_paths (call, pathspecs), keeps_index ? NULL : "HEAD",
                       C3_DISCARD_STASHES | (c3_call_has (call, "-S") ? C3_DISCARD_KEEPS_UNSTAGED : 0));
  const gboolean takes_ignored = c3_call_has (call, "-a");
  C3Selection *others = takes_ignored || c3_call_has (call, "-u") ? c3_selection_new_of (
                            call, C3_GIT_UNTRACKED | (takes_ignored ? C3_GIT_IGNORED : 0), pathspecs, FALSE)
                                                                  : NULL;
  if (others == NULL)
    return;
  /* They would be put where `git stash show` reads them. */
  c3_selection_read (others);
  c3_selection_clean (others, NO_FIELDS, !takes_ignored, C3_DISCARD_STASHES);
}

void
c3_follow_git_clean (C3ProgramCall *call)
{
  const C3Fields pathspecs = c3_call_list_pathspecs (call);
  C3Selection *selection = c3_selection_new_of (
      call, c3_call_has (call, "-X") ? C3_GIT_IGNORED : C3_GIT_UNTRACKED, pathspecs, TRUE);
  if (selection == NULL)
    return;
  selection->enters_untracked = c3_call_has (call, "-d") || pathspecs.n > 0;
  c3_selection_clean (selection, c3_call_list (call, C3_ROLE_EXCLUDE), !c3_call_has (call, "-x"),
                      c3_call_count (call, "-f") > 1 ? C3_DISCARD_TAKES_REPOSITORIES : 0);
}

/* Judges what the checkout in @folder holds beyond its commit. Git refuses to remove one with changes unless
 * it is forced, but takes ignored files either way. */
static void
remove_checkout (const C3ProgramCall *call, const char *folder)
{
  C3ProgramCall inside = *call;
  inside.place = c3_place_enter (&call->place, folder);
  inside.git = NULL;
  g_autoptr (C3Names) names = c3_place_resolve (&inside.place, ".");
  C3Selection *selection =
      c3_selection_new (&inside, c3_call_has (call, "-f") ? C3_GIT_UNTRACKED : C3_GIT_IGNORED);
  if (selection == NULL || strcmp (selection->top.folder, names->real) != 0
      || c3_place_get_type (&inside.place, ".git") != C3_FILE_REGULAR)
    return;
  /* c3's own state there is of no use without the checkout. */
  c3_filter_add (selection->filter, C3_ROLE_GLOB, ":!" C3_STATE_FOLDER);
  if (c3_call_has (call, "-f"))
    c3_selection_revert (selection, "HEAD", C3_DISCARD_MOVES_HEAD);
  c3_selection_clean (selection, NO_FIELDS, !c3_call_has (call, "-f"), C3_DISCARD_TAKES_REPOSITORIES);

  /* The other files go without a loss, but not from under a lease. */
  C3Decision *whole = c3_policy_decide_alone (call->shell->policy, names, C3_OP_DELETE);
  whole->tree = g_strdup (names->real);
  c3_selection_record_discard (selection, whole, C3_DISCARD_STASHES);
}

/* A worktree may be given by the last part of its path. */
static const char *
find_worktree (const C3ProgramCall *call, const char *word)
{
  const C3Selection *selection = c3_selection_new (call, 0);
  g_autofree char *pointer = selection != NULL ? g_strconcat (c3_selection_find_git_folder (selection),
                                                              "/worktrees/", word, "/gitdir", NULL)
                                               : NULL;
  g_autoptr (GString) marker = NULL;
  return pointer != NULL && strchr (word, '/') == NULL
                 && c3_git_read (&call->git->source, pointer, &marker, NULL) == C3_GIT_YES
             ? c3_arena_take (call->shell->arena, g_path_get_dirname (g_strchomp (marker->str)))
             : word;
}

void
c3_follow_git_worktree_remove (C3ProgramCall *call)
{
  C3_EACH_ARGUMENT (argument, call)
    if (argument->option == NULL)
      remove_checkout (call, find_worktree (call, argument->value));
}

void
c3_follow_git_rm (C3ProgramCall *call)
{
  const C3Fields pathspecs = c3_call_list_pathspecs (call);
  C3Selection *selection = pathspecs.n > 0 ? select_paths (call, pathspecs) : NULL;
  if (selection == NULL)
    return;
  if (c3_call_has (call, "--cached"))
    {
      c3_selection_note_unstaged (selection, NULL);
      return;
    }
  const guint first = call->shell->decisions->len;
  const C3Fields paths = c3_selection_list (selection);
  for (guint i = 0; i < paths.n; i++)
    c3_place_touch (&selection->top, paths.items[i].text, C3_OP_DELETE);
  if (c3_call_has (call, "-f"))
    c3_shell_note_losses (call->shell, first);
  for (guint i = 0; i < paths.n; i++)
    if (c3_place_get_type (&selection->top, paths.items[i].text) == C3_FILE_FOLDER)
      remove_checkout (call, c3_place_join (&call->place, selection->top.folder, paths.items[i].text));
}
