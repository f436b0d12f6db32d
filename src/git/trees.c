#include "git/trees.h"

#include "base/file.h"

#include <string.h>

#define MAX_TREE_SIZE (64 * C3_MIB)
#define MAX_KEPT_SIZE (64 * C3_MIB)

typedef struct
{
  GString *text;
  GHashTable *entries; /* Where each starts in @text, by its name. */
} Tree;

struct C3GitTrees
{
  C3GitObjects *objects;
  GHashTable *trees; /* Tree by id. */
  gsize kept_size;
  char *name;
  GHashTable *answers; /* For @name. Most commits share the folders on its way. */
};

static void
free_tree (Tree *self)
{
  g_string_free (self->text, TRUE);
  g_hash_table_unref (self->entries);
  g_free (self);
}

C3GitTrees *
c3_git_trees_new (C3GitObjects *objects)
{
  const C3GitTrees self = {
    objects,
    g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) free_tree),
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

/* Each entry is a mode, a space, a name, a NUL and a hash. A name that comes twice has no one meaning. */
static Tree *
parse_tree (GString *text, gsize hash_size)
{
  Tree *tree = g_memdup2 (&(Tree){ text, g_hash_table_new (g_str_hash, g_str_equal) }, sizeof *tree);
  for (gsize at = 0; at < text->len;)
    {
      char *entry = text->str + at;
      char *space = strchr (entry, ' ');
      if ((at += strlen (entry) + 1 + hash_size) > text->len || space == NULL
          || !g_hash_table_insert (tree->entries, space + 1, entry))
        {
          free_tree (tree);
          return NULL;
        }
    }
  return tree;
}

static const Tree *
read_tree (C3GitTrees *self, const char *id)
{
  Tree *tree = g_hash_table_lookup (self->trees, id);
  GString *text =
      tree == NULL ? c3_git_objects_read (self->objects, id, C3_GIT_TREE, MAX_TREE_SIZE, NULL) : NULL;
  if (text == NULL || (tree = parse_tree (text, strlen (id) / 2)) == NULL)
    return tree;
  if ((self->kept_size += text->len) > MAX_KEPT_SIZE)
    {
      g_hash_table_remove_all (self->trees);
      self->kept_size = text->len;
    }
  g_hash_table_insert (self->trees, g_strdup (id), tree);
  return tree;
}

static const char *find (C3GitTrees *self, const char *id, const char *rest);

static char *
search (C3GitTrees *self, const char *id, const char *rest)
{
  const Tree *tree = read_tree (self, id);
  if (tree == NULL)
    return NULL;
  const gsize length = strcspn (rest, "/");
  g_autofree char *name = g_strndup (rest, length);
  const char *entry = g_hash_table_lookup (tree->entries, name);
  if (entry == NULL || g_str_has_prefix (entry, "40000 ") != (rest[length] == '/'))
    return g_strdup (C3_GIT_ABSENT);
  char found[C3_GIT_ID_SIZE];
  c3_git_format_id ((const guint8 *) entry + strlen (entry) + 1, strlen (id) / 2, found);
  return rest[length] == '/' ? g_strdup (find (self, found, rest + length + 1))
                             : g_strdup_printf ("%.*s %s", (int) strcspn (entry, " "), entry, found);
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
