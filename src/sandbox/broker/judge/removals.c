#include "sandbox/broker/judge/removals.h"

#include "base/path.h"
#include "git/index.h"
#include "sandbox/broker/judge/freshness.h"
#include "sandbox/broker/judge/invocation.h"

#include <string.h>

#define MAX_REPOSITORIES 4096

typedef enum
{
  IS_SURVEYED = 1 << 0,
  IS_NEW = 1 << 1,      /* The run has made its ".git", which frees none of the files beside it. */
  IS_STRIPPED = 1 << 2, /* The run has deleted its ".git". */
} State;

struct C3Removals
{
  const C3Plan *plan;
  C3Provenance *provenance;
  GMutex mutex;
  GHashTable *states;
  GHashTable *public_files; /* Each by its path and its stamp. */
};

C3Removals *
c3_removals_new (const C3Plan *plan, C3Provenance *provenance)
{
  C3Removals *self = g_new0 (C3Removals, 1);
  self->plan = plan;
  self->provenance = provenance;
  self->states = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->public_files = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  return self;
}

void
c3_removals_free (C3Removals *self)
{
  g_hash_table_unref (self->states);
  g_hash_table_unref (self->public_files);
  g_free (self);
}

static gboolean
is_inside_project (const C3Removals *self, const char *folder)
{
  const char *rest = c3_path_below (self->plan->project, folder);
  return rest != NULL && *rest != '\0';
}

/* Returns the state before. */
static State
add_state (C3Removals *self, const char *folder, State added)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  if (g_hash_table_size (self->states) == MAX_REPOSITORIES)
    return IS_SURVEYED | IS_NEW;
  const State state = GPOINTER_TO_UINT (g_hash_table_lookup (self->states, folder));
  if (added != 0)
    g_hash_table_insert (self->states, g_strdup (folder), GUINT_TO_POINTER (state | added));
  return state;
}

static char *
identify (const char *path)
{
  return g_strdup_printf ("%" G_GUINT64_FORMAT "%s", c3_file_stamp (path), path);
}

typedef struct
{
  C3Removals *removals;
  const char *checkout;
} Survey;

static void
note_if_public (const C3TrackedFile *file, gpointer data)
{
  const Survey *self = data;
  if (!S_ISREG (file->mode) || strcasestr (file->name, ".env") == NULL)
    return;
  g_autofree char *path = c3_path_join (self->checkout, file->name);
  g_autofree char *identity = identify (path);
  if (!c3_git_is_unchanged (file, path))
    return;
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->removals->mutex);
  g_hash_table_add (self->removals->public_files, g_steal_pointer (&identity));
}

/* Only once, or the run could test guesses at a secret by putting them into the index. */
static void
survey (C3Removals *self, const char *checkout)
{
  if ((add_state (self, checkout, IS_SURVEYED) & (IS_SURVEYED | IS_NEW)) != 0)
    return;
  g_auto (C3GitFolders) folders = c3_git_find_real_folders (checkout);
  g_autoptr (C3GitIndex) index = c3_git_index_load (&(C3GitSource){ 0 }, &folders);
  c3_git_index_list (index, note_if_public, &(Survey){ self, checkout });
}

char *
c3_removals_prepare (C3Removals *self, const char *path, pid_t thread)
{
  const char *rest = c3_git_below_folder (path);
  if (rest == NULL)
    return NULL;
  g_autofree char *checkout = g_strndup (path, rest - path - strlen (*rest != '\0' ? "/.git/" : "/.git"));
  if (!is_inside_project (self, checkout))
    return NULL;
  survey (self, checkout);
  /* `git worktree` deletes only records there. */
  g_auto (C3Invocation) invocation = c3_invocation_read (thread, self->plan);
  return g_strcmp0 (invocation.git_command, "worktree") != 0 ? c3_removals_find (self, path, thread) : NULL;
}

void
c3_removals_follow (C3Removals *self, const char *path, C3Op op)
{
  g_autofree char *folder = g_str_has_suffix (path, "/.git") ? g_path_get_dirname (path) : NULL;
  if (folder != NULL && is_inside_project (self, folder))
    add_state (self, folder, op == C3_OP_DELETE ? IS_STRIPPED : IS_NEW);
}

static char *
spell_late_git (const char *folder)
{
  return g_strconcat ("late .git in ", folder, NULL);
}

void
c3_removals_note_late_git (C3Removals *self, const char *folder)
{
  g_autofree char *fact = spell_late_git (folder);
  c3_provenance_add_fact (self->provenance, fact);
}

/* Git works from inside a checkout that it is to keep. Other programs are told which folder is to go. */
static gboolean
means_to_delete (const C3Removals *self, const C3Invocation *invocation, const char *folder)
{
  if (invocation->git_command == NULL)
    return c3_invocation_names_any_above (invocation, folder, self->plan->project);
  g_autofree char *cwd = c3_invocation_get_cwd (invocation);
  return strcmp (invocation->git_command, "worktree") == 0
         || (cwd != NULL && c3_path_below (folder, cwd) == NULL);
}

char *
c3_removals_find (C3Removals *self, const char *path, pid_t thread)
{
  g_auto (C3Invocation) invocation = c3_invocation_read (thread, self->plan);
  char *found = NULL;
  g_autofree char *folder = g_path_get_dirname (path);
  for (; is_inside_project (self, folder); *strrchr (folder, '/') = '\0')
    {
      g_autofree char *marker = c3_path_join (folder, ".git");
      g_autofree char *late_git = spell_late_git (folder);
      const State state = add_state (self, folder, 0);
      if ((state & IS_NEW) != 0 || ((state & IS_STRIPPED) == 0 && !g_file_test (marker, G_FILE_TEST_EXISTS))
          || !means_to_delete (self, &invocation, folder)
          || c3_provenance_has_fact (self->provenance, late_git))
        continue;
      survey (self, folder);
      g_free (found);
      found = g_strdup (folder);
    }
  return found;
}

gboolean
c3_removals_is_public (C3Removals *self, const char *path)
{
  g_autofree char *identity = identify (path);
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  return g_hash_table_contains (self->public_files, identity);
}
