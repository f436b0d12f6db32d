#include "shell/programs/staging.h"

#include "git/refs.h"

#include <string.h>

typedef struct Unstaging
{
  const struct Unstaging *earlier;
  const C3Filter *filter;
  const char *revision;
} Unstaging;

typedef struct
{
  C3GitObjects *objects;
  GHashTable *snapshots; /* By revision. */
  const Unstaging *unstaged;
  GPtrArray *added;
  const char *branch; /* That the command has switched to, or NULL. */
} Checkout;

static Checkout *
get_checkout (const C3Selection *selection)
{
  C3Shell *shell = selection->top.shell;
  if (shell->checkouts == NULL)
    shell->checkouts = c3_arena_new_table (shell->arena);
  Checkout *self = g_hash_table_lookup (shell->checkouts, selection->top.folder);
  if (self != NULL)
    return self;
  self = C3_ARENA_NEW (shell->arena, Checkout);
  self->snapshots = c3_arena_new_table (shell->arena);
  self->added = c3_arena_own (shell->arena, g_ptr_array_new (), (GDestroyNotify) g_ptr_array_unref);
  g_hash_table_insert (shell->checkouts, (char *) selection->top.folder, self);
  return self;
}

/* NULL where there is no repository. */
static C3GitObjects *
get_objects (C3Selection *selection)
{
  Checkout *self = get_checkout (selection);
  g_auto (C3GitFolders) folders =
      self->objects == NULL ? c3_selection_find_folders (selection) : (C3GitFolders){ 0 };
  if (folders.own != NULL && g_file_test (folders.own, G_FILE_TEST_IS_DIR))
    self->objects = c3_arena_own (selection->top.shell->arena, c3_git_objects_new (folders.own),
                                  (GDestroyNotify) c3_git_objects_free);
  return self->objects;
}

const C3GitSnapshot *
c3_selection_load_snapshot (C3Selection *self, const char *revision)
{
  C3Shell *shell = self->top.shell;
  GHashTable *snapshots = get_checkout (self)->snapshots;
  gpointer snapshot = NULL;
  if (g_hash_table_lookup_extended (snapshots, revision, NULL, &snapshot) || !c3_is_known (revision)
      || get_objects (self) == NULL)
    return snapshot;
  snapshot = c3_arena_own (shell->arena,
                           c3_git_snapshot_load (get_objects (self), revision, c3_selection_get_index (self),
                                                 shell->walk_deadline),
                           (GDestroyNotify) c3_git_snapshot_free);
  g_hash_table_insert (snapshots, c3_arena_dup (shell->arena, revision), snapshot);
  return snapshot;
}

gboolean
c3_selection_has_revision (C3Selection *self, const char *revision)
{
  g_autofree char *id =
      get_objects (self) != NULL ? c3_git_objects_resolve (get_objects (self), revision) : NULL;
  return id != NULL;
}

void
c3_selection_note_unstaged (C3Selection *self, const char *revision)
{
  Checkout *checkout = get_checkout (self);
  Unstaging *step = C3_ARENA_NEW (self->top.shell->arena, Unstaging);
  *step = (Unstaging){ checkout->unstaged, self->filter, revision };
  checkout->unstaged = step;
}

const C3TrackedFile *
c3_selection_find_staged (C3Selection *self, const char *name, const C3TrackedFile *indexed)
{
  const Unstaging *step = get_checkout (self)->unstaged;
  while (step != NULL && !c3_filter_takes_path (step->filter, name, FALSE))
    step = step->earlier;
  if (step == NULL || step->revision == NULL)
    return step == NULL ? indexed : NULL;
  const C3GitSnapshot *snapshot = c3_selection_load_snapshot (self, step->revision);
  return snapshot != NULL ? c3_git_snapshot_find (snapshot, name, indexed) : indexed;
}

void
c3_selection_note_added (C3Selection *self)
{
  g_ptr_array_add (get_checkout (self)->added, self);
}

void
c3_selection_note_commit (C3Selection *self)
{
  g_ptr_array_set_size (get_checkout (self)->added, 0);
}

const GPtrArray *
c3_selection_list_added (C3Selection *self)
{
  return get_checkout (self)->added;
}

void
c3_selection_note_branch (C3Selection *self, const char *branch)
{
  get_checkout (self)->branch = branch;
}

const char *
c3_selection_find_branch (C3Selection *self)
{
  if (get_checkout (self)->branch != NULL)
    return get_checkout (self)->branch;
  g_auto (C3GitFolders) folders = c3_selection_find_folders (self);
  char *branch = NULL;
  const C3GitAnswer is_attached =
      c3_git_read_symbolic_ref (&self->git->source, folders.own, "HEAD", C3_GIT_BRANCHES, &branch);
  return is_attached == C3_GIT_YES  ? c3_arena_take (self->top.shell->arena, branch)
         : is_attached == C3_GIT_NO ? NULL
                                    : C3_UNKNOWN;
}
