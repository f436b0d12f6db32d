#include "sandbox/broker/judge/checked-out.h"

#include "base/path.h"
#include "git/index.h"
#include "sandbox/broker/judge/freshness.h"

struct C3CheckedOut
{
  const C3RunContext *context;
  GHashTable *indexes; /* By checkout. */
  GMutex mutex;
};

C3CheckedOut *
c3_checked_out_new (const C3RunContext *context)
{
  GHashTable *indexes =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) c3_git_index_free);
  return g_memdup2 (&(C3CheckedOut){ context, indexes }, sizeof (C3CheckedOut));
}

void
c3_checked_out_free (C3CheckedOut *self)
{
  g_hash_table_unref (self->indexes);
  g_free (self);
}

static char *
spell (const char *path)
{
  return g_strdup_printf ("checked out %" G_GUINT64_FORMAT " at %s", c3_file_stamp (path), path);
}

void
c3_checked_out_add (C3CheckedOut *self, const char *path)
{
  g_autofree char *fact = spell (path);
  c3_provenance_add_fact (self->context->provenance, fact);
}

gboolean
c3_checked_out_has (C3CheckedOut *self, const char *path)
{
  g_autofree char *fact = spell (path);
  return c3_provenance_has_fact (self->context->provenance, fact);
}

/* Each is read only once, or the run could test guesses at a secret by putting them there. */
static const C3GitIndex *
get_index (C3CheckedOut *self, const char *checkout)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  if (!g_hash_table_contains (self->indexes, checkout))
    {
      g_auto (C3GitFolders) folders = c3_git_find_real_folders (checkout);
      /* The objects of another repository may be as hidden as the file. */
      const gboolean is_ours = g_strcmp0 (folders.common, self->context->plan->git_folder) == 0;
      g_hash_table_insert (
          self->indexes, g_strdup (checkout),
          c3_git_index_load (&(C3GitSource){ 0 }, is_ours ? &folders : &(C3GitFolders){ 0 }));
    }
  return g_hash_table_lookup (self->indexes, checkout);
}

gboolean
c3_checked_out_is_in_index (C3CheckedOut *self, const char *path)
{
  g_autofree char *checkout = c3_git_find_checkout (path);
  const char *name = checkout != NULL ? c3_path_below (checkout, path) : NULL;
  C3TrackedFile file;
  return name != NULL && c3_git_index_find (get_index (self, checkout), name, &file) == C3_GIT_YES
         && c3_git_is_unchanged (&file, path);
}
