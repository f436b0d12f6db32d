#include "shell/eval/losses.h"

#include "base/path.h"
#include "git/refs.h"
#include "shell/eval/fresh.h"
#include "shell/eval/made.h"
#include "shell/eval/scratch.h"

#include <string.h>

#define MAX_COUNTED_FILES 1000
/* A request lists each, and the last stands for all that follow. */
#define MAX_OUTSIDE_LOSSES 6

static void
ask_about_outside (C3Shell *self, const char *safer, const char *loss)
{
  if (++self->n_outside_losses <= MAX_OUTSIDE_LOSSES)
    c3_shell_ask_about_loss (self, safer, "%s, which c3 cannot bring back",
                             self->n_outside_losses < MAX_OUTSIDE_LOSSES ? loss : "destroy still more files");
}

/* The undo store keeps what lies in this project or in another, and the home does not count as one. */
static gboolean
is_in_a_project (const C3Shell *self, const C3Decision *decision)
{
  return c3_path_below (c3_policy_get_project (self->policy)->path, decision->file) != NULL
         || (decision->root != NULL && strcmp (decision->root, c3_view_get_home (self->view)->real) != 0);
}

void
c3_shell_note_losses (C3Shell *self, guint first)
{
  for (guint i = first, end = self->decisions->len; i < end; i++)
    {
      C3Decision *decision = self->decisions->pdata[i];
      decision->discards = c3_decision_changes_file (decision) && decision->op != C3_OP_CREATE
                           && !c3_shell_is_scratch (self, decision->file);
      if (!decision->discards || is_in_a_project (self, decision))
        continue;
      g_autofree char *name = c3_view_abbreviate (self->view, decision->file);
      g_autofree char *loss = g_strdup_printf ("discard what is in %s, outside any project", name);
      ask_about_outside (self, "Use `git stash` instead, or leave it to the user.", loss);
    }
}

void
c3_shell_ask_about_loss (C3Shell *self, const char *safer, const char *format, ...)
{
  va_list args;
  va_start (args, format);
  g_autofree char *loss = g_strdup_vprintf (format, args);
  va_end (args);
  C3Decision *question = c3_decision_new_finding (C3_VERDICT_ASK, C3_CAUSE_LOSS,
                                                  "The user must approve this command: it would %s. Do not "
                                                  "work around this with another tool or command. %s",
                                                  loss, safer);
  question->order = g_strconcat ("a command that would ", loss, NULL);
  c3_shell_record (self, question);
}

void
c3_shell_judge_histories (C3Shell *self, const char *folder)
{
  g_autoptr (GPtrArray) roots = c3_policy_list_roots_below (self->policy, folder);
  for (guint i = 0; i < roots->len; i++)
    {
      /* A worktree's or a submodule's history lies elsewhere. */
      const C3Root *root = roots->pdata[i];
      g_autofree char *git_folder = c3_path_join (root->path, ".git");
      if (!g_file_test (git_folder, G_FILE_TEST_IS_DIR) || c3_shell_is_scratch (self, root->path)
          || c3_git_is_all_pushed (git_folder))
        continue;
      g_autofree char *name = c3_view_abbreviate (self->view, root->path);
      c3_shell_ask_about_loss (self, "Push those commits first, or move the folder aside.",
                               "delete the repository %s, which may hold the only copy of some commits",
                               name);
    }
}

typedef struct
{
  C3Shell *shell;
  guint n_files;
} Count;

static C3WalkStep
count_file (const C3Entry *entry, gpointer data)
{
  Count *count = data;
  if (entry->type == C3_FILE_FOLDER)
    return c3_shell_is_generated (count->shell, entry->path) ? C3_WALK_PRUNE : C3_WALK_CONTINUE;
  count->n_files += entry->type == C3_FILE_REGULAR;
  return count->n_files < MAX_COUNTED_FILES ? C3_WALK_CONTINUE : C3_WALK_STOP;
}

/* The undo store keeps what lies in the project. Returns whether the command is a question now. */
static gboolean
ask_if_outside (const C3ShellPlace *place, const char *path, C3FileType type)
{
  C3Shell *shell = place->shell;
  const char *inside = c3_path_below (c3_policy_get_project (shell->policy)->path, path);
  if (inside != NULL && *inside != '\0')
    return FALSE;
  if (shell->n_outside_losses >= MAX_OUTSIDE_LOSSES)
    return TRUE;
  if (c3_shell_is_dispensable (shell, path))
    return FALSE;
  Count count = { shell, type == C3_FILE_REGULAR };
  if (type == C3_FILE_FOLDER)
    c3_place_walk (place, path, (C3Walk){ .visit = count_file, .data = &count });
  if (count.n_files == 0)
    return FALSE;

  g_autofree char *name = c3_view_abbreviate (shell->view, path);
  g_autoptr (GString) loss = g_string_append (g_string_new ("delete "), name);
  if (type == C3_FILE_FOLDER)
    g_string_append_printf (loss, " with its %u%s file%s", count.n_files,
                            count.n_files < MAX_COUNTED_FILES ? "" : " or more",
                            count.n_files == 1 ? "" : "s");
  g_string_append (loss, inside != NULL ? ", the whole project" : " outside the project");
  ask_about_outside (shell, "Move it aside or use `gio trash` instead, or leave it to the user.", loss->str);
  return TRUE;
}

/* A last name that is only partly known may be that of anything in its folder which it fits. */
static void
ask_about_candidates (const C3ShellPlace *place, const char *path)
{
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *pattern = g_strdelimit (g_path_get_basename (path), C3_UNKNOWN, '*');
  const C3Fields names = c3_is_known (folder) ? c3_place_list (place, folder) : (C3Fields){ 0 };
  for (guint i = 0; i < names.n && c3_shell_step (place->shell); i++)
    if (g_pattern_match_simple (pattern, names.items[i].text))
      {
        g_autoptr (C3Names) candidate = c3_view_resolve (place->shell->view, folder, names.items[i].text);
        ask_if_outside (place, candidate->entry, candidate->entry_type);
      }
}

void
c3_shell_note_move (C3Shell *self, const char *from, const char *to)
{
  c3_fields_add (self, &self->moves, c3_arena_dup (self->arena, from), NULL);
  c3_fields_add (self, &self->moves, c3_arena_dup (self->arena, to), NULL);
}

void
c3_place_delete (const C3ShellPlace *self, const char *path, gboolean is_recursive)
{
  C3Shell *shell = self->shell;
  const guint first = shell->decisions->len;
  shell->is_destroying = TRUE;
  if (is_recursive)
    c3_place_touch_tree (self, path, C3_OP_DELETE, NULL);
  else
    c3_place_touch (self, path, C3_OP_DELETE);
  shell->is_destroying = FALSE;
  g_autoptr (C3Names) names =
      (is_recursive || shell->n_sweeps > 0) && !shell->is_stopped ? c3_place_resolve (self, path) : NULL;
  if (names == NULL || names->problem != NULL || (!is_recursive && names->entry_type == C3_FILE_FOLDER))
    return;

  if (is_recursive && names->entry_type != C3_FILE_LINK && c3_shell_get_type (shell, names) == C3_FILE_FOLDER
      && shell->doubt == 0 && shell->n_refusals == 0)
    {
      c3_shell_claim (shell, names->entry);
      c3_shell_assume_removed (shell, names->entry);
    }
  if (!c3_is_known (names->entry) && !c3_place_starts_unknown (self, path)
      && !c3_shell_is_scratch (shell, names->entry))
    ask_about_candidates (self, names->entry);
  if (ask_if_outside (self, names->entry, names->entry_type))
    return;
  if (c3_path_below (c3_policy_get_project (shell->policy)->path, names->entry) != NULL)
    c3_shell_note_losses (shell, first);
  if (names->entry_type == C3_FILE_FOLDER)
    c3_shell_judge_histories (shell, names->entry);
  for (guint i = 0; i + 1 < shell->moves.n && c3_shell_step (shell); i += 2)
    if (c3_path_below (names->entry, shell->moves.items[i + 1].text) != NULL)
      {
        g_autoptr (C3Names) moved = c3_view_resolve (shell->view, "/", shell->moves.items[i].text);
        ask_if_outside (self, moved->entry, moved->entry_type);
      }
}
