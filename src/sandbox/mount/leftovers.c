#include "sandbox/mount/leftovers.h"

#include "base/path.h"
#include "git/folders.h"
#include "git/keys.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define WALK_BUDGET_US ((gint64) 30 * G_USEC_PER_SEC)

struct C3Leftovers
{
  GStrv places;
  GHashTable *before; /* Each path that was there, to its target if it is a link. */
  gboolean has_ended;
  GArray *notices;
};

static void
tell (const C3Leftovers *self, gboolean is_done, const char *path)
{
  if (self->notices != NULL)
    g_array_append_vals (self->notices,
                         &(C3Notice){ is_done ? C3_NOTICE_SET_ASIDE : C3_NOTICE_LEFT, g_strdup (path) }, 1);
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
      g_strdup_printf ("%s/%.200s.refused-%08x", folder, strrchr (path, '/') + 1, g_random_int ());
  const char *target = g_hash_table_lookup (self->before, path);
  open_folder (folder);
  tell (self,
        (rename (path, aside) == 0 || errno == ENOENT) && (target == NULL || symlink (target, path) == 0),
        path);
}

static gboolean
has_other_target (const C3Leftovers *self, const char *path)
{
  g_autofree char *target = g_file_read_link (path, NULL);
  return g_strcmp0 (target, g_hash_table_lookup (self->before, path)) != 0;
}

/* A worktree or submodule that the run has added keeps what the broker would have let it write. */
static gboolean
may_stay (const C3Leftovers *self, const C3Entry *entry, C3GitName git)
{
  g_autofree char *head = c3_path_normalize (entry->path, "../HEAD");
  if (g_hash_table_contains (self->before, entry->path))
    return TRUE;
  /* A path too long to list would end the walk. */
  if (strlen (entry->path) > PATH_MAX / 2)
    return FALSE;
  if (git.part == C3_GIT_DATA)
    return TRUE;
  if (entry->depth == 1 || g_hash_table_contains (self->before, head))
    return FALSE;
  if (entry->type == C3_FILE_FOLDER)
    return TRUE;
  g_autoptr (GString) nothing = g_string_new (NULL);
  g_autoptr (GString) text = NULL;
  if (c3_git_read (&(C3GitSource){ 0 }, entry->path, &text, NULL) != C3_GIT_YES)
    return FALSE;
  return git.part == C3_GIT_CONFIG ? c3_git_config_runs_same_code (nothing, text, git.in_module)
                                   : git.part == C3_GIT_COMMON_DIR && c3_git_is_usual_common_dir (text);
}

static C3WalkStep
visit (const C3Entry *entry, gpointer data)
{
  C3Leftovers *self = data;
  g_autofree char *name = c3_path_join ("/.git", entry->relative);
  const C3GitName git = c3_git_name_parse (name);
  if (git.part == C3_GIT_DATA
      && (entry->depth == 1 ? strcmp (entry->name, "modules") != 0 && strcmp (entry->name, "worktrees") != 0
                            : c3_git_is_loose_store (entry)))
    return C3_WALK_PRUNE;

  if (!self->has_ended)
    g_hash_table_insert (self->before, g_strdup (entry->path),
                         entry->type == C3_FILE_LINK ? g_file_read_link (entry->path, NULL) : NULL);
  else if ((entry->type == C3_FILE_LINK && has_other_target (self, entry->path))
           || !may_stay (self, entry, git))
    {
      set_aside (self, entry->path);
      return C3_WALK_PRUNE;
    }
  else if (entry->type == C3_FILE_FOLDER)
    open_folder (entry->path);
  /* Hooks that were there are read-only, folder and all. */
  return git.part == C3_GIT_HOOK_FOLDER && g_hash_table_contains (self->before, entry->path)
             ? C3_WALK_PRUNE
             : C3_WALK_CONTINUE;
}

static gboolean
walk (C3Leftovers *self, const char *folder, GError **error)
{
  return c3_walk (&(C3Walk){ visit, .data = self, .deadline = g_get_monotonic_time () + WALK_BUDGET_US },
                  folder, error);
}

C3Leftovers *
c3_leftovers_new (const char *const *places, GError **error)
{
  C3Leftovers *self = g_new0 (C3Leftovers, 1);
  self->places = g_strdupv ((GStrv) places);
  self->before = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  for (; self != NULL && *places != NULL; places++)
    {
      char *target = g_file_read_link (*places, NULL);
      if (target != NULL || g_file_test (*places, G_FILE_TEST_EXISTS))
        g_hash_table_insert (self->before, g_strdup (*places), target);
      if (target == NULL && !walk (self, *places, error))
        g_clear_pointer (&self, c3_leftovers_free);
    }
  return self;
}

void
c3_leftovers_free (C3Leftovers *self)
{
  if (self == NULL)
    return;
  g_strfreev (self->places);
  g_hash_table_unref (self->before);
  g_free (self);
}

/* No link led to a place at the start, and one that does now must not take c3 out of the project. */
static void
check_place (C3Leftovers *self, const char *path)
{
  struct stat info;
  for (const char *end = path; *end != '\0';)
    {
      end += 1 + strcspn (end + 1, "/");
      g_autofree char *way = g_strndup (path, end - path);
      if (has_other_target (self, way))
        {
          set_aside (self, way);
          return;
        }
      if (access (way, X_OK) != 0)
        open_folder (way);
    }
  if (lstat (path, &info) != 0)
    return;
  if (!g_hash_table_contains (self->before, path))
    set_aside (self, path);
  else if (S_ISDIR (info.st_mode))
    {
      open_folder (path);
      if (!walk (self, path, NULL))
        tell (self, FALSE, path);
    }
}

void
c3_leftovers_set_aside (C3Leftovers *self, GArray *notices)
{
  self->has_ended = TRUE;
  self->notices = notices;
  for (char **place = self->places; *place != NULL; place++)
    check_place (self, *place);
}
