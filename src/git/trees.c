#include "git/trees.h"

#include "base/file.h"

#include <string.h>

#define MAX_TREE_SIZE (64 * C3_MIB)
#define MAX_KEPT_SIZE (128 * C3_MIB)

struct C3GitTrees
{
  C3GitObjects *objects;
  GHashTable *trees; /* GBytes by id. */
  gsize kept_size;
  char *name;
  GHashTable *answers; /* For @name. Most commits share the folders on its way. */
};

C3GitTrees *
c3_git_trees_new (C3GitObjects *objects)
{
  const C3GitTrees self = {
    objects,
    g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_bytes_unref),
    .answers = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free),
  };
  return g_memdup2 (&self, sizeof self);
}

void
c3_git_trees_free (C3GitTrees *self)
{
  g_hash_table_unref (self->trees);
  g_hash_table_unref (self->answers);
  g_free (self->name);
  g_free (self);
}

static GBytes *
read_tree (C3GitTrees *self, const char *id)
{
  GBytes *tree = g_hash_table_lookup (self->trees, id);
  GString *text =
      tree == NULL ? c3_git_objects_read (self->objects, id, C3_GIT_TREE, MAX_TREE_SIZE, NULL) : NULL;
  if (text == NULL)
    return tree;
  if ((self->kept_size += text->len) > MAX_KEPT_SIZE)
    {
      g_hash_table_remove_all (self->trees);
      self->kept_size = text->len;
    }
  g_hash_table_insert (self->trees, g_strdup (id), tree = g_string_free_to_bytes (text));
  return tree;
}

static const char *find (C3GitTrees *self, const char *id, const char *rest);

/* Each entry is a mode, a space, a name, a NUL and a hash. */
static char *
search (C3GitTrees *self, const char *id, const char *rest)
{
  GBytes *tree = read_tree (self, id);
  if (tree == NULL)
    return NULL;
  gsize size = 0;
  const char *text = g_bytes_get_data (tree, &size);
  const gsize length = strcspn (rest, "/");
  const gsize hash_size = strlen (id) / 2;
  for (gsize at = 0; at < size;)
    {
      const char *entry = text + at;
      const char *space = strchr (entry, ' ');
      if ((at += strlen (entry) + 1 + hash_size) > size || space == NULL)
        return NULL;
      if (strncmp (space + 1, rest, length) != 0 || space[1 + length] != '\0')
        continue;
      char found[C3_GIT_ID_SIZE];
      c3_git_format_id ((const guint8 *) text + at - hash_size, hash_size, found);
      if (g_str_has_prefix (entry, "40000 "))
        return g_strdup (rest[length] == '/' ? find (self, found, rest + length + 1) : C3_GIT_ABSENT);
      if (rest[length] == '\0')
        return g_strdup_printf ("%.*s %s", (int) (space - entry), entry, found);
    }
  return g_strdup (C3_GIT_ABSENT);
}

/* The length of the name bounds the recursion. */
static const char *
find (C3GitTrees *self, const char *id, const char *rest)
{
  g_autofree char *key = g_strconcat (id, rest, NULL);
  char *answer = g_hash_table_lookup (self->answers, key);
  if (answer == NULL && (answer = search (self, id, rest)) != NULL)
    g_hash_table_insert (self->answers, g_steal_pointer (&key), answer);
  return answer;
}

const char *
c3_git_trees_find (C3GitTrees *self, const char *tree, const char *name)
{
  if (g_strcmp0 (name, self->name) != 0)
    {
      g_hash_table_remove_all (self->answers);
      g_free (self->name);
      self->name = g_strdup (name);
    }
  return find (self, tree, name);
}
