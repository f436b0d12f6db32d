/* Finds the files that git does not track. A folder that goes as a whole is judged as one tree, like rm -r.
 */
#include "shell/programs/discard.h"

#include "base/path.h"
#include "shell/eval/losses.h"

#include <string.h>

/* A folder that the walk is in. */
typedef struct
{
  const char *path;
  gboolean is_ignored;
  gboolean is_untracked; /* The index has nothing in it. */
  gboolean keeps_some;
  gboolean is_suspect; /* A rule may match it, or something that goes with it. */
  guint first;         /* The first of the removals that lie in it. */
} Level;

typedef struct
{
  const char *path;
  gboolean is_folder;
  gboolean is_suspect;
} Removal;

typedef struct
{
  C3Selection *selection;
  C3DiscardFlags flags;
  GArray *rules;      /* C3IgnoreRule */
  C3Ignores *ignores; /* NULL where they do not count. */
  GArray *levels;
  GArray *removals;
  C3Sifter *sifter;
} Cleaner;

static Level *
get_level (const Cleaner *self)
{
  return &g_array_index (self->levels, Level, self->levels->len - 1);
}

/* Leaves the folders below @depth. One that keeps nothing takes the place of its files. */
static void
leave_folders (Cleaner *self, guint depth)
{
  while (self->levels->len > depth)
    {
      const Level level = *get_level (self);
      g_array_set_size (self->levels, self->levels->len - 1);
      get_level (self)->keeps_some |= level.keeps_some;
      get_level (self)->is_suspect |= level.is_suspect;
      if (level.keeps_some || self->removals->len == level.first)
        continue;
      const Removal whole = { level.path, TRUE, level.is_suspect };
      g_array_append_val (g_array_set_size (self->removals, level.first), whole);
    }
}

static C3GitAnswer
is_ignored (const Cleaner *self, const C3Entry *entry)
{
  const gboolean is_folder = entry->type == C3_FILE_FOLDER;
  if (get_level (self)->is_ignored)
    return C3_GIT_YES;
  for (guint i = self->rules->len; i-- > 0;)
    {
      const C3IgnoreRule *rule = &g_array_index (self->rules, C3IgnoreRule, i);
      if (c3_ignore_rule_matches (rule, entry->relative, is_folder, 0))
        return rule->is_negated ? C3_GIT_NO : C3_GIT_YES;
    }
  const C3IgnoreMatch match = self->ignores != NULL
                                  ? c3_ignores_match (self->ignores, entry->path, is_folder, entry->siblings)
                                  : C3_IGNORE_UNMATCHED;
  if (match == C3_IGNORE_UNKNOWN)
    c3_git_setup_note_guess (self->selection->git, entry->path, NULL);
  return match == C3_IGNORE_UNKNOWN ? C3_GIT_UNKNOWN : match == C3_IGNORE_EXCLUDED ? C3_GIT_YES : C3_GIT_NO;
}

static gboolean
is_wanted (const Cleaner *self, C3GitAnswer ignored)
{
  return ignored == C3_GIT_UNKNOWN
         || (self->selection->states & (ignored == C3_GIT_YES ? C3_GIT_IGNORED : C3_GIT_UNTRACKED)) != 0;
}

static gboolean
is_selected (const C3Selection *selection, const C3Entry *entry)
{
  const gboolean is_folder = entry->type == C3_FILE_FOLDER;
  return strcmp (entry->name, ".git") != 0
         && c3_filter_takes_path (selection->filter, entry->relative, is_folder)
         && (selection->within == NULL
             || c3_filter_takes_path (selection->within, entry->relative, is_folder));
}

/* Whether the pathspecs take all that is in the folder. */
static gboolean
takes_all (const C3Selection *selection, const char *folder)
{
  const GArray *patterns = selection->filter->patterns;
  gboolean is_taken = patterns->len == 0;
  for (guint i = 0; i < patterns->len; i++)
    {
      const C3Pattern *pattern = &g_array_index (patterns, C3Pattern, i);
      if (!pattern->includes)
        return FALSE;
      is_taken |= *pattern->rule.glob == '\0' || c3_path_below (pattern->rule.glob, folder) != NULL;
    }
  return is_taken && selection->within == NULL;
}

/* Judges a file, or a folder with all in it. Returns FALSE instead if that holds a repository to spare. */
static gboolean
remove_whole (const Cleaner *self, const char *path, gboolean spares_repositories)
{
  const C3ShellPlace *top = &self->selection->top;
  g_autoptr (C3Names) names = c3_shell_step (top->shell) ? c3_place_resolve (top, path) : NULL;
  if (names == NULL)
    return TRUE;
  g_autoptr (C3Decision) decision = c3_place_decide_tree (top, names, C3_OP_DELETE, NULL);
  g_autoptr (GPtrArray) roots = c3_policy_list_roots_below (top->shell->policy, names->entry);
  for (guint i = 0; spares_repositories && i < roots->len; i++)
    if (((const C3Root *) roots->pdata[i])->has_git)
      return FALSE;
  c3_selection_record_discard (self->selection, g_steal_pointer (&decision), self->flags);
  c3_shell_judge_histories (top->shell, names->entry);
  return TRUE;
}

static C3WalkStep
keep (const Cleaner *self)
{
  get_level (self)->keeps_some = TRUE;
  return C3_WALK_PRUNE;
}

static C3WalkStep
visit_folder (Cleaner *self, const C3Entry *entry)
{
  C3Selection *selection = self->selection;
  const C3GitAnswer ignored = is_ignored (self, entry);
  const gboolean is_untracked =
      get_level (self)->is_untracked
      || c3_git_index_has_below (c3_selection_get_index (selection), entry->relative) == C3_GIT_NO;
  if (is_untracked)
    {
      g_autofree char *marker = c3_path_join (entry->path, ".git");
      const gboolean is_repository = g_file_test (marker, G_FILE_TEST_EXISTS);
      const gboolean takes_repositories = (self->flags & C3_DISCARD_TAKES_REPOSITORIES) != 0;
      /* Without -d, git looks for ignored files in a folder that is not ignored itself. */
      const gboolean may_enter = selection->enters_untracked
                                 || c3_path_below (entry->relative, selection->filter->prefix) != NULL
                                 || (selection->states == C3_GIT_IGNORED && ignored != C3_GIT_YES);
      if (!may_enter || (ignored == C3_GIT_YES && !is_wanted (self, ignored))
          || (is_repository && !(takes_repositories && is_wanted (self, ignored))))
        return keep (self);

      const gboolean is_uniform = ignored == C3_GIT_YES || (self->ignores == NULL && self->rules->len == 0);
      if ((is_repository
           || (is_uniform && selection->enters_untracked && takes_all (selection, entry->relative)))
          && remove_whole (self, entry->path, !takes_repositories))
        return keep (self);
    }
  const Level level = { c3_arena_dup (selection->top.shell->arena, entry->path),
                        ignored == C3_GIT_YES,
                        is_untracked,
                        .keeps_some = !is_untracked,
                        .is_suspect = c3_sifter_may_refuse (self->sifter, entry),
                        .first = self->removals->len };
  g_array_append_val (self->levels, level);
  return C3_WALK_CONTINUE;
}

static C3WalkStep
visit (const C3Entry *entry, gpointer data)
{
  Cleaner *self = data;
  C3Selection *selection = self->selection;
  C3Shell *shell = selection->top.shell;
  leave_folders (self, entry->depth);
  if (shell->is_stopped)
    return C3_WALK_STOP;
  C3TrackedFile file;
  if (!is_selected (selection, entry)
      || (!get_level (self)->is_untracked
          && c3_git_index_find (c3_selection_get_index (selection), entry->relative, &file) == C3_GIT_YES
          && c3_selection_find_staged (selection, entry->relative, &file) != NULL))
    return keep (self);
  if (entry->type == C3_FILE_FOLDER)
    return visit_folder (self, entry);
  if (!is_wanted (self, is_ignored (self, entry)))
    return keep (self);
  const Removal removal = { c3_arena_dup (shell->arena, entry->path), FALSE,
                            c3_sifter_may_refuse (self->sifter, entry) };
  get_level (self)->is_suspect |= removal.is_suspect;
  g_array_append_val (self->removals, removal);
  return C3_WALK_CONTINUE;
}

static void
enter (const char *folder, const C3Listing *listing, gpointer data)
{
  c3_sifter_enter (((const Cleaner *) data)->sifter, folder, listing);
}

/* The walk has shown that no rule matches, so neither a second one nor a decision for each file is needed.
 * @model is the plain decision for a neighbour, or NULL, and is replaced. */
static void
remove_sifted (const Cleaner *self, const Removal *removal, C3Decision **model)
{
  const C3ShellPlace *top = &self->selection->top;
  const gsize folder_length = (gsize) (c3_last_name (removal->path) - removal->path);
  if (*model == NULL || (*model)->verdict != C3_VERDICT_ALLOW
      || strncmp ((*model)->file, removal->path, folder_length) != 0
      || strchr ((*model)->file + folder_length, '/') != NULL)
    {
      g_autoptr (C3Names) names = c3_view_resolve (top->shell->view, "/", removal->path);
      g_clear_pointer (model, c3_decision_free);
      *model = c3_policy_decide_alone (top->shell->policy, names, C3_OP_DELETE);
    }
  C3Decision *decision = c3_decision_copy (*model);
  g_free (decision->path);
  g_free (decision->file);
  decision->path = g_strdup (removal->path);
  decision->file = g_strdup (removal->path);
  decision->tree = removal->is_folder ? g_strdup (removal->path) : NULL;
  c3_selection_record_discard (self->selection, decision, self->flags);
}

void
c3_selection_clean (C3Selection *self, C3Fields patterns, gboolean has_standard_rules, C3DiscardFlags flags)
{
  if (self == NULL)
    return;
  /* Without the index any file may go, so each rule still counts. */
  c3_selection_require_index (self);
  g_autoptr (GArray) rules = g_array_new (FALSE, FALSE, sizeof (C3IgnoreRule));
  g_autoptr (GArray) levels = g_array_new (FALSE, TRUE, sizeof (Level));
  for (guint i = 0; i < patterns.n; i++)
    {
      const C3IgnoreRule rule =
          c3_ignore_rule_parse (c3_arena_dup (self->top.shell->arena, patterns.items[i].text));
      g_array_append_val (rules, rule);
    }
  const C3IgnoreOptions options = { C3_IGNORE_AS_GIT, .top = self->top.folder };
  g_autoptr (GArray) removals = g_array_new (FALSE, FALSE, sizeof (Removal));
  g_autoptr (C3Names) top = c3_view_resolve (self->top.shell->view, "/", self->top.folder);
  /* A delete of the whole top would excuse the read-only files of nested repositories. */
  g_autoptr (C3Sifter) sifter = c3_sifter_new (self->top.shell->policy, top, C3_OP_WRITE);
  Cleaner cleaner = { self,
                      flags,
                      rules,
                      has_standard_rules ? c3_git_setup_new_ignores (self->git, &options) : NULL,
                      g_array_set_size (levels, 1),
                      removals,
                      sifter };
  if (!c3_place_walk (&self->top, self->top.folder,
                      (C3Walk){ .visit = visit, .enter = enter, .data = &cleaner }))
    return;
  leave_folders (&cleaner, 1);
  g_autoptr (C3Decision) model = NULL;
  for (guint i = 0; i < removals->len && c3_shell_step (self->top.shell); i++)
    {
      const Removal *removal = &g_array_index (removals, Removal, i);
      if (removal->is_suspect)
        remove_whole (&cleaner, removal->path, FALSE);
      else
        remove_sifted (&cleaner, removal, &model);
    }
}
