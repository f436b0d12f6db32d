#include "shell/eval/losses.h"

#include "base/path.h"
#include "base/text.h"
#include "git/refs.h"

#include <string.h>

#define MAX_COUNTED_FILES 1000
#define OUTSIDE "That is outside the project, so c3 cannot bring it back"
/* Caches by their name, wherever they lie. A folder such as "build" may be a person's own. */
#define REMADE_FOLDERS                                                                                       \
  "node_modules __pycache__ .pytest_cache .mypy_cache .ruff_cache .tox .venv .next .turbo"

/* Each is a path, or the variable that holds one. */
static const char *const scratch_places[] = {
  "/tmp",
  "/var/tmp",
  "/dev/shm",
  "$TMPDIR",
  "/var/cache",
  "/var/lib/apt/lists",
  "~/.cache",
  "$XDG_CACHE_HOME",
  "~/.npm",
  "$npm_config_cache",
  "~/.node-gyp",
  "~/.pnpm-store",
  "~/.local/share/pnpm/store",
  "~/.yarn/cache",
  "~/.yarn/berry/cache",
  "~/.bun/install/cache",
  "$PIP_CACHE_DIR",
  "$UV_CACHE_DIR",
  "~/.conda/pkgs",
  "~/.cargo/registry",
  "~/.cargo/git",
  "~/go/pkg",
  "$GOCACHE",
  "$GOMODCACHE",
  "~/.ccache",
  "$CCACHE_DIR",
  "~/.gradle/caches",
  "~/.gradle/daemon",
  "~/.gradle/wrapper",
  "~/.m2/repository",
  "~/.ivy2/cache",
  "~/.nuget/packages",
  "~/.pub-cache",
  "~/.composer/cache",
};

static const GPtrArray *
list_scratch_folders (C3Shell *self)
{
  if (self->scratch_folders != NULL)
    return self->scratch_folders;
  self->scratch_folders =
      c3_arena_own (self->arena, g_ptr_array_new_with_free_func (g_free), (GDestroyNotify) g_ptr_array_unref);
  const char *home = c3_view_get_home (self->view)->real;
  for (gsize i = 0; i < G_N_ELEMENTS (scratch_places); i++)
    {
      const char *place = scratch_places[i];
      const char *path = *place == '$' ? g_getenv (place + 1) : *place == '~' ? place + 2 : place;
      g_autoptr (C3Names) names =
          path != NULL && (*place != '$' || *path == '/') ? c3_view_resolve (self->view, home, path) : NULL;
      if (names != NULL && strcmp (names->real, "/") != 0)
        g_ptr_array_add (self->scratch_folders, g_strdup (names->real));
    }
  return self->scratch_folders;
}

/* Whether @path holds the folder @kept, or lies in it and that in @scratch. */
static gboolean
touches_kept (const char *kept, const char *scratch, const char *path)
{
  return c3_path_below (path, kept) != NULL
         || (c3_path_below (scratch, kept) != NULL && c3_path_below (kept, path) != NULL);
}

gboolean
c3_shell_is_scratch (C3Shell *self, const char *path)
{
  const GPtrArray *folders = list_scratch_folders (self);
  const C3Root *project = c3_policy_get_project (self->policy);
  for (guint i = 0; i < folders->len; i++)
    if (c3_path_below (folders->pdata[i], path) != NULL
        && !touches_kept (c3_view_get_home (self->view)->real, folders->pdata[i], path)
        && !((project->has_git || project->has_state)
             && touches_kept (project->path, folders->pdata[i], path)))
      return TRUE;
  return FALSE;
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
      if (!decision->discards || self->has_asked_about_outside || is_in_a_project (self, decision))
        continue;
      self->has_asked_about_outside = TRUE;
      g_autofree char *name = c3_view_abbreviate (self->view, decision->file);
      c3_shell_ask_about_loss (self, "Use `git stash` instead, or leave it to the user.",
                               "discard what is in %s. " OUTSIDE, name);
    }
}

void
c3_shell_ask_about_loss (C3Shell *self, const char *safer, const char *format, ...)
{
  va_list args;
  va_start (args, format);
  g_autofree char *loss = g_strdup_vprintf (format, args);
  va_end (args);
  c3_shell_record (self, c3_decision_new_finding (C3_VERDICT_ASK, C3_CAUSE_LOSS,
                                                  "The user must approve this command: it would %s. Do not "
                                                  "work around this with another tool or command. %s",
                                                  loss, safer));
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
      c3_shell_ask_about_loss (self, "Push them first, or move the folder aside.",
                               "delete the repository %s, which may hold the only copy of some commits",
                               name);
    }
}

static C3WalkStep
count_file (const C3Entry *entry, gpointer data)
{
  guint *count = data;
  if (entry->type == C3_FILE_FOLDER)
    return c3_is_one_of (entry->name, REMADE_FOLDERS) ? C3_WALK_PRUNE : C3_WALK_CONTINUE;
  *count += entry->type == C3_FILE_REGULAR;
  return *count < MAX_COUNTED_FILES ? C3_WALK_CONTINUE : C3_WALK_STOP;
}

static gboolean
is_remade (const char *path)
{
  g_auto (GStrv) names = g_strsplit (path, "/", -1);
  for (char **name = names; *name != NULL; name++)
    if (c3_is_one_of (*name, REMADE_FOLDERS))
      return TRUE;
  return FALSE;
}

/* The undo store keeps what lies in the project. Returns whether it asked. */
static gboolean
ask_if_outside (const C3ShellPlace *place, const char *path, C3FileType type)
{
  C3Shell *shell = place->shell;
  const C3Root *project = c3_policy_get_project (shell->policy);
  const char *inside = c3_path_below (project->path, path);
  if ((inside != NULL && *inside != '\0') || c3_shell_is_scratch (shell, path) || is_remade (path))
    return FALSE;
  guint count = type == C3_FILE_REGULAR;
  if (type == C3_FILE_FOLDER)
    c3_place_walk (place, path, (C3Walk){ .visit = count_file, .data = &count });
  if (count == 0 || shell->has_asked_about_outside)
    return count > 0;

  shell->has_asked_about_outside = TRUE;
  g_autofree char *name = c3_view_abbreviate (shell->view, path);
  g_autofree char *contents = type != C3_FILE_FOLDER
                                  ? g_strdup ("")
                                  : g_strdup_printf (" with its %u %s", count,
                                                     count == 1                  ? "file"
                                                     : count < MAX_COUNTED_FILES ? "files"
                                                                                 : "or more files");
  c3_shell_ask_about_loss (shell, "Move it aside or use `gio trash` instead, or leave it to the user.",
                           "delete %s%s. %s", name, contents,
                           inside != NULL ? "That is the whole project" : OUTSIDE);
  return TRUE;
}

/* A last name that is only partly known may be that of anything in its folder which it fits. */
static void
ask_about_candidates (const C3ShellPlace *place, const char *path)
{
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *pattern = g_strdelimit (g_path_get_basename (path), C3_UNKNOWN, '*');
  const C3Fields names = c3_is_known (folder) ? c3_place_list (place, folder) : (C3Fields){ 0 };
  for (guint i = 0; i < names.n && !place->shell->has_asked_about_outside && c3_shell_step (place->shell);
       i++)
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
  if (is_recursive)
    c3_place_touch_tree (self, path, C3_OP_DELETE, NULL);
  else
    c3_place_touch (self, path, C3_OP_DELETE);
  g_autoptr (C3Names) names =
      (is_recursive || shell->n_sweeps > 0) && !shell->is_stopped ? c3_place_resolve (self, path) : NULL;
  if (names == NULL || names->problem != NULL || (!is_recursive && names->entry_type == C3_FILE_FOLDER))
    return;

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
