#include "git/snapshot.h"

#include "base/file.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define MAX_TREE_SIZE (64 * C3_MIB)

struct C3GitSnapshot
{
  const C3GitIndex *index;
  GHashTable *files;    /* C3TrackedFile by name, for the folders that were read. */
  GHashTable *unread;   /* The names of the other folders, each with its slash. The top's is empty. */
  GStringChunk *memory; /* Names and hashes. */
};

typedef struct
{
  C3GitSnapshot *snapshot;
  C3GitObjects *objects;
  GHashTable *indexed_trees;
  GString *path;
  gint64 deadline;
} Reader;

static void
add_file (Reader *self, guint32 mode, const char *hash, gsize hash_size)
{
  GStringChunk *memory = self->snapshot->memory;
  C3TrackedFile *file = g_new (C3TrackedFile, 1);
  *file = (C3TrackedFile){
    .name = g_string_chunk_insert (memory, self->path->str),
    .mode = mode,
    .hash = (const guint8 *) g_string_chunk_insert_len (memory, hash, (gssize) hash_size),
    .hash_type = hash_size == 20 ? G_CHECKSUM_SHA1 : G_CHECKSUM_SHA256,
  };
  g_hash_table_replace (self->snapshot->files, (char *) file->name, file);
}

/* Each entry is "MODE NAME", a NUL and a hash. */
static gboolean
read_tree (Reader *self, const char *id)
{
  if (g_strcmp0 (g_hash_table_lookup (self->indexed_trees, self->path->str), id) == 0)
    {
      g_hash_table_add (self->snapshot->unread, g_strdup (self->path->str));
      return TRUE;
    }
  g_autoptr (GString) tree = self->path->len < PATH_MAX && g_get_monotonic_time () < self->deadline
                                 ? c3_git_objects_read (self->objects, id, C3_GIT_TREE, MAX_TREE_SIZE, NULL)
                                 : NULL;
  if (tree == NULL)
    return FALSE;

  const gsize hash_size = strlen (id) / 2;
  const gsize folder_length = self->path->len;
  const char *end = tree->str + tree->len;
  for (const char *at = tree->str; at < end; at += strlen (at) + 1 + hash_size)
    {
      char *name = NULL;
      const guint32 mode = (guint32) strtoul (at, &name, 8);
      const char *hash = at + strlen (at) + 1;
      if (!g_ascii_isdigit (*at) || *name != ' ' || end - hash < (gssize) hash_size)
        return FALSE;
      g_string_append (g_string_truncate (self->path, folder_length), name + 1);
      if (!S_ISDIR (mode))
        {
          add_file (self, mode, hash, hash_size);
          continue;
        }
      char child[C3_GIT_ID_SIZE];
      c3_git_format_id ((const guint8 *) hash, hash_size, child);
      g_string_append_c (self->path, '/');
      if (!read_tree (self, child))
        return FALSE;
    }
  return TRUE;
}

/* Git knows it in every repository, so this is NULL only where git does not answer. */
static char *
find_empty_tree (C3GitObjects *objects)
{
  g_autoptr (GString) nothing = g_string_new (NULL);
  g_autofree char *sha1 = c3_git_compute_id (nothing, C3_GIT_TREE, G_CHECKSUM_SHA1);
  g_autofree char *sha256 = c3_git_compute_id (nothing, C3_GIT_TREE, G_CHECKSUM_SHA256);
  char *id = c3_git_objects_resolve (objects, sha1);
  return id != NULL ? id : c3_git_objects_resolve (objects, sha256);
}

C3GitSnapshot *
c3_git_snapshot_load (C3GitObjects *objects, const char *revision, const C3GitIndex *index, gint64 deadline)
{
  /* In two steps, as a suffix would become part of the text in ":/TEXT" or "HEAD:src". */
  g_autofree char *named = c3_git_objects_resolve (objects, revision);
  if (named == NULL && strcmp (revision, "HEAD") == 0)
    named = find_empty_tree (objects);
  g_autofree char *peeled = named != NULL ? g_strconcat (named, "^{tree}", NULL) : NULL;
  g_autofree char *id = peeled != NULL ? c3_git_objects_resolve (objects, peeled) : NULL;
  if (id == NULL)
    return NULL;

  C3GitSnapshot *self = g_new (C3GitSnapshot, 1);
  *self = (C3GitSnapshot){ index, g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_free),
                           g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
                           g_string_chunk_new (64 * C3_KIB) };
  g_autoptr (GHashTable) indexed_trees = c3_git_index_list_trees (index);
  g_autoptr (GString) path = g_string_new (NULL);
  if (!read_tree (&(Reader){ self, objects, indexed_trees, path, deadline }, id))
    g_clear_pointer (&self, c3_git_snapshot_free);
  return self;
}

void
c3_git_snapshot_free (C3GitSnapshot *self)
{
  if (self == NULL)
    return;
  g_hash_table_unref (self->files);
  g_hash_table_unref (self->unread);
  g_string_chunk_free (self->memory);
  g_free (self);
}

const C3TrackedFile *
c3_git_snapshot_find (const C3GitSnapshot *self, const char *name, const C3TrackedFile *indexed)
{
  const C3TrackedFile *file = g_hash_table_lookup (self->files, name);
  if (file != NULL || indexed == NULL)
    return file;
  g_autofree char *folder = g_strdup (name);
  for (gsize length = strlen (folder) + 1; length-- > 0;)
    if (length == 0 || folder[length - 1] == '/')
      {
        folder[length] = '\0';
        if (g_hash_table_contains (self->unread, folder))
          return indexed;
      }
  return NULL;
}

void
c3_git_snapshot_list_unindexed (const C3GitSnapshot *self, C3TrackedFunc found, gpointer data)
{
  GHashTableIter iter;
  g_hash_table_iter_init (&iter, self->files);
  C3TrackedFile indexed;
  for (gpointer name, file; g_hash_table_iter_next (&iter, &name, &file);)
    if (c3_git_index_find (self->index, name, &indexed) == C3_GIT_NO)
      found (file, data);
}
