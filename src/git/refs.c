#include "git/refs.h"

#include "base/error.h"
#include "base/file.h"
#include "base/path.h"
#include "base/walk.h"
#include "git/objects.h"

#include <errno.h>
#include <string.h>

#define MAX_FILE_SIZE (64 * C3_MIB)

gboolean
c3_git_is_ref_file (const char *name)
{
  const char *slash =
      g_str_has_prefix (name, "worktrees/") ? strchr (name + strlen ("worktrees/"), '/') : NULL;
  if (slash != NULL)
    return strcmp (slash, "/HEAD") == 0;
  return strcmp (name, "HEAD") == 0 || strcmp (name, "packed-refs") == 0
         || (g_str_has_prefix (name, "refs/") && !g_str_has_suffix (name, ".lock"));
}

gboolean
c3_git_is_ref_text (const GString *text)
{
  g_autofree char *line = g_strchomp (g_strdup (text->str));
  return c3_git_is_id (line) || g_str_has_prefix (line, "ref: refs/");
}

void
c3_git_parse_tips (const GString *text, GHashTable *ids)
{
  for (const char *line = text->str; line != NULL; line = strchr (line, '\n'))
    {
      /* In packed-refs, a caret stands before the commit of a tag. */
      line += strspn (line, "\n^");
      g_autofree char *id = g_strndup (line, strcspn (line, " \r\n"));
      if (c3_git_is_id (id))
        g_hash_table_add (ids, g_steal_pointer (&id));
    }
}

typedef struct
{
  const char *git_folder;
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
      g_autofree char *head = c3_path_join (name, "HEAD");
      if (child->type == C3_FILE_FOLDER && (c3_git_is_ref_file (head) || strcmp (name, "worktrees") == 0))
        list_folder (self, path);
      else if (child->type == C3_FILE_REGULAR && c3_git_is_ref_file (name))
        {
          g_autoptr (GError) error = NULL;
          g_autoptr (GString) text = c3_file_read (path, MAX_FILE_SIZE, &error);
          if (text != NULL)
            c3_git_parse_tips (text, self->ids);
          self->is_whole &= text != NULL || error->code == C3_ERROR_NOT_FOUND;
        }
    }
}

gboolean
c3_git_list_tips (const char *git_folder, GHashTable *ids)
{
  Listing listing = { git_folder, ids, TRUE };
  list_folder (&listing, git_folder);
  return listing.is_whole;
}
