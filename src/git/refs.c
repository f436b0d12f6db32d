#include "git/refs.h"

#include "base/error.h"
#include "base/file.h"
#include "base/path.h"
#include "base/walk.h"
#include "git/objects.h"

#include <errno.h>
#include <fnmatch.h>
#include <string.h>

#define MAX_FILE_SIZE (64 * C3_MIB)
#define SYMBOLIC "ref: "

C3GitAnswer
c3_git_read_symbolic_ref (const C3GitSource *source, const char *folder, const char *name, const char *prefix,
                          char **target)
{
  g_autofree char *path = folder != NULL ? c3_path_join (folder, name) : NULL;
  g_autoptr (GString) text = NULL;
  const C3GitAnswer exists = path != NULL ? c3_git_read (source, path, &text, NULL) : C3_GIT_UNKNOWN;
  if (exists != C3_GIT_YES)
    return exists;
  if (!g_str_has_prefix (text->str, SYMBOLIC))
    return C3_GIT_NO;
  const char *ref = g_strstrip (text->str + strlen (SYMBOLIC));
  /* A repository that keeps its refs in a reftable has this in HEAD. */
  if (strcmp (ref, C3_GIT_BRANCHES ".invalid") == 0)
    return C3_GIT_UNKNOWN;
  if (!g_str_has_prefix (ref, prefix))
    return C3_GIT_NO;
  *target = g_strdup (ref + strlen (prefix));
  return C3_GIT_YES;
}

#define HELD "?(worktrees/*/)@(HEAD|refs/*)|packed-refs"
#define FOLDERS "@(info|refs?(/*)|logs?(/refs)|worktrees?(/+([!/])))"

static const char *const ref_files[] = {
  [C3_GIT_TIPS_HELD] = "@(" HELD ")",
  [C3_GIT_TIPS_ALL] = "@(" HELD "|?(worktrees/*/)FETCH_HEAD|logs/refs/stash)",
  [C3_GIT_TIPS_CUT] = "@(shallow|info/grafts)",
};

/* An id starts its line, in either case. A log has two, and a caret stands before the commit of a tag. */
static void
take_tips (G_GNUC_UNUSED const char *name, const GString *text, GHashTable *ids)
{
  for (const char *at = text->str; at != NULL; at = strchr (at, '\n'))
    for (gsize length = 1; length > 0; at += length)
      {
        at += strspn (at, "\n^ ");
        g_autofree char *id = g_ascii_strdown (at, (gssize) strspn (at, "0123456789abcdefABCDEF"));
        length = c3_git_is_id (id) ? strlen (id) : 0;
        if (length > 0)
          g_hash_table_add (ids, g_steal_pointer (&id));
      }
}

typedef struct
{
  const char *git_folder;
  C3GitTips which;
  void (*take) (const char *name, const GString *text, GHashTable *ids);
  GHashTable *ids;
  gboolean is_whole;
} Listing;

/* The depth of a path bounds the recursion. What goes meanwhile was deleted, or has moved to packed-refs. */
static void
list_folder (Listing *self, const char *folder)
{
  g_autoptr (C3Listing) listing = c3_listing_new (folder);
  self->is_whole &= listing != NULL || errno == ENOENT;
  for (guint i = 0; listing != NULL && i < listing->children->len; i++)
    {
      const C3Child *child = &g_array_index (listing->children, C3Child, i);
      g_autofree char *path = c3_path_join (folder, child->name);
      const char *name = c3_path_below (self->git_folder, path);
      const gboolean is_on_way = fnmatch (FOLDERS, name, FNM_EXTMATCH) == 0;
      const gboolean is_ref = fnmatch (ref_files[self->which], name, FNM_EXTMATCH) == 0;
      self->is_whole &= child->type != C3_FILE_LINK || (!is_on_way && !is_ref);
      if (child->type == C3_FILE_FOLDER && is_on_way)
        list_folder (self, path);
      else if (child->type == C3_FILE_REGULAR && is_ref)
        {
          g_autoptr (GError) error = NULL;
          g_autoptr (GString) text = c3_file_read (path, MAX_FILE_SIZE, &error);
          if (text != NULL)
            self->take (name, text, self->ids);
          self->is_whole &= text != NULL || error->code == C3_ERROR_NOT_FOUND;
        }
    }
}

gboolean
c3_git_list_tips (const char *git_folder, C3GitTips which, GHashTable *ids)
{
  Listing listing = { git_folder, which, take_tips, ids, TRUE };
  list_folder (&listing, git_folder);
  return listing.is_whole;
}

/* Keeps each id by its ref's name. A ref's own file outranks its line in packed-refs. */
static void
take_refs (const char *name, const GString *text, GHashTable *ids)
{
  if (g_str_has_prefix (name, "refs/"))
    g_hash_table_insert (ids, g_strdup (name), g_strchomp (g_strdup (text->str)));
  g_auto (GStrv) lines = g_strsplit (strcmp (name, "packed-refs") == 0 ? text->str : "", "\n", -1);
  for (char **line = lines; *line != NULL; line++)
    {
      const char *space = strstr (*line, " refs/");
      if (space != NULL && !g_hash_table_contains (ids, space + 1))
        g_hash_table_insert (ids, g_strdup (space + 1), g_strndup (*line, space - *line));
    }
}

gboolean
c3_git_is_all_pushed (const char *git_folder)
{
  g_autoptr (GHashTable) ids = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  g_autofree char *table = c3_path_join (git_folder, "reftable");
  Listing listing = { git_folder, C3_GIT_TIPS_HELD, take_refs, ids,
                      !g_file_test (table, G_FILE_TEST_EXISTS) };
  list_folder (&listing, git_folder);

  g_autoptr (GHashTable) pushed = g_hash_table_new (g_str_hash, g_str_equal);
  GHashTableIter iter;
  g_hash_table_iter_init (&iter, ids);
  for (gpointer name, id; g_hash_table_iter_next (&iter, &name, &id);)
    if (g_str_has_prefix (name, "refs/remotes/"))
      g_hash_table_add (pushed, id);
  g_hash_table_iter_init (&iter, ids);
  for (gpointer name, id; g_hash_table_iter_next (&iter, &name, &id);)
    if ((g_str_has_prefix (name, C3_GIT_BRANCHES) || strcmp (name, "refs/stash") == 0)
        && !g_hash_table_contains (pushed, id))
      return FALSE;
  return listing.is_whole;
}
