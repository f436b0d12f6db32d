#include "sandbox/provenance/commits.h"

#include "git/commit.h"

#include <string.h>

/* For each series of tips with one origin. */
#define MAX_ANCESTORS 10000

struct C3Commits
{
  C3Provenance *provenance;
  char *git_folder;
  guint n_tips;      /* So many have been followed. */
  GHashTable *by_id; /* NULL for an id from a run that is no commit, or cannot be read. */
  GPtrArray *from_outside;
  GPtrArray *from_runs;
  C3GitObjects *objects; /* These two are NULL at rest. */
  C3GitTrees *trees;
};

C3Commits *
c3_commits_new (C3Provenance *provenance, const char *git_folder)
{
  const C3Commits self = {
    provenance,
    g_strdup (git_folder),
    .by_id = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) c3_git_commit_free),
    .from_outside = g_ptr_array_new (),
    .from_runs = g_ptr_array_new (),
  };
  return g_memdup2 (&self, sizeof self);
}

void
c3_commits_rest (C3Commits *self)
{
  g_clear_pointer (&self->trees, c3_git_trees_free);
  g_clear_pointer (&self->objects, c3_git_objects_free);
}

void
c3_commits_free (C3Commits *self)
{
  c3_commits_rest (self);
  g_hash_table_unref (self->by_id);
  g_ptr_array_unref (self->from_outside);
  g_ptr_array_unref (self->from_runs);
  g_free (self->git_folder);
  g_free (self);
}

/* Adds what the object leads to to @queue. */
static void
visit (C3Commits *self, const char *id, gboolean is_from_run, GPtrArray *queue)
{
  if (g_hash_table_contains (self->by_id, id))
    return;
  C3GitCommit *commit = c3_git_commit_read (self->objects, id);
  char *tagged = commit == NULL ? c3_git_tag_read_target (self->objects, id) : NULL;
  if (tagged != NULL)
    g_ptr_array_add (queue, tagged);
  if (commit != NULL || is_from_run)
    g_hash_table_insert (self->by_id, g_strdup (id), commit);
  if (commit == NULL)
    return;

  /* A run that hides its commit passes its origin on to those that build on it. */
  for (char **parent = commit->parents; *parent != NULL; parent++)
    {
      is_from_run |=
          g_hash_table_contains (self->by_id, *parent) && g_hash_table_lookup (self->by_id, *parent) == NULL;
      g_ptr_array_add (queue, g_strdup (*parent));
    }
  g_ptr_array_add (is_from_run ? self->from_runs : self->from_outside, commit);
}

/* A commit has the origin of the first tip that has led to it. */
static void
follow_tips (C3Commits *self)
{
  c3_provenance_note_refs (self->provenance);
  g_autoptr (GArray) tips = c3_provenance_list_tips (self->provenance);
  while (self->n_tips < tips->len)
    {
      const C3Tip *first = &g_array_index (tips, C3Tip, self->n_tips);
      g_autoptr (GPtrArray) queue = g_ptr_array_new_with_free_func (g_free);
      for (const C3Tip *tip = first; self->n_tips < tips->len && tip->is_from_run == first->is_from_run;
           tip++, self->n_tips++)
        g_ptr_array_add (queue, g_strdup (tip->id));
      const guint limit = g_hash_table_size (self->by_id) + queue->len + MAX_ANCESTORS;
      for (guint i = 0; i < queue->len && g_hash_table_size (self->by_id) < limit; i++)
        visit (self, queue->pdata[i], first->is_from_run, queue);
    }
}

static gboolean
has (C3Commits *self, const C3GitCommit *commit, const char *name, const char *entry)
{
  return g_strcmp0 (c3_git_trees_find (self->trees, commit->tree, name), entry) == 0;
}

/* Whether no parent has @entry. A first commit deletes nothing. */
static gboolean
is_new_in (C3Commits *self, const C3GitCommit *commit, const char *name, const char *entry, gboolean in_doubt)
{
  for (char **id = commit->parents; *id != NULL; id++)
    {
      const C3GitCommit *parent = g_hash_table_lookup (self->by_id, *id);
      if (parent != NULL ? has (self, parent, name, entry) : !in_doubt)
        return FALSE;
    }
  return commit->parents[0] != NULL || strcmp (entry, C3_GIT_ABSENT) != 0;
}

static void
wake (C3Commits *self)
{
  if (self->git_folder == NULL || self->objects != NULL)
    return;
  self->objects = c3_git_objects_new (self->git_folder);
  self->trees = c3_git_trees_new (self->objects);
  follow_tips (self);
}

static gboolean
any_tracks (C3Commits *self, const GPtrArray *commits, const char *name)
{
  for (guint i = 0; i < commits->len; i++)
    {
      const C3GitCommit *commit = commits->pdata[i];
      const char *entry = c3_git_trees_find (self->trees, commit->tree, name);
      if (entry != NULL && strcmp (entry, C3_GIT_ABSENT) != 0)
        return TRUE;
    }
  return FALSE;
}

gboolean
c3_commits_track (C3Commits *self, const char *name, gboolean only_from_outside)
{
  wake (self);
  return any_tracks (self, self->from_outside, name)
         || (!only_from_outside && any_tracks (self, self->from_runs, name));
}

gboolean
c3_commits_vouch_for (C3Commits *self, const char *name, const char *entry)
{
  wake (self);
  /* A person's commit on top of a run's has the run's files too, and nearly any file is absent from some old
   * commit. So where a run has made this very change, only the same change from outside counts. */
  gboolean is_by_run = FALSE;
  for (guint i = 0; !is_by_run && i < self->from_runs->len; i++)
    is_by_run = has (self, self->from_runs->pdata[i], name, entry)
                && is_new_in (self, self->from_runs->pdata[i], name, entry, TRUE);
  for (guint i = 0; i < self->from_outside->len; i++)
    if (has (self, self->from_outside->pdata[i], name, entry)
        && (!is_by_run || is_new_in (self, self->from_outside->pdata[i], name, entry, FALSE)))
      return TRUE;
  return FALSE;
}
