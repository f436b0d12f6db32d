#include "git/generated.h"

#include "base/path.h"
#include "base/text.h"
#include "git/folders.h"
#include "git/ignore.h"
#include "git/index.h"

#include <string.h>

#define LIFETIME_US ((gint64) 5 * G_USEC_PER_SEC)

struct C3Generated
{
  C3GitSource source;
  GHashTable *answers; /* By folder. */
  char *checkout;      /* Of @index. */
  C3GitIndex *index;
  gint64 expires_at;
};

C3Generated *
c3_generated_new (const char *home)
{
  C3Generated *self = g_new0 (C3Generated, 1);
  self->source.home = g_strdup (home);
  self->answers = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  return self;
}

void
c3_generated_free (C3Generated *self)
{
  if (self == NULL)
    return;
  g_free ((char *) self->source.home);
  g_hash_table_unref (self->answers);
  g_free (self->checkout);
  c3_git_index_free (self->index);
  g_free (self);
}

static gboolean
may_be_tracked (C3Generated *self, const char *checkout, const char *folder)
{
  if (g_strcmp0 (checkout, self->checkout) != 0)
    {
      g_auto (C3GitFolders) folders = c3_git_find_folders (&self->source, checkout, NULL);
      g_free (self->checkout);
      self->checkout = g_strdup (checkout);
      c3_git_index_free (self->index);
      self->index = c3_git_index_load (&self->source, &folders);
    }
  return c3_git_index_has_below (self->index, c3_path_below (checkout, folder)) != C3_GIT_NO;
}

static gboolean
holds_no_work (C3Generated *self, const char *project, const char *folder, gboolean is_generated)
{
  g_autofree char *parent = g_path_get_dirname (folder);
  g_autofree char *checkout = c3_git_find_checkout (parent);
  if (checkout != NULL && may_be_tracked (self, checkout, folder))
    return FALSE;
  if (is_generated || strcmp (parent, project) == 0)
    return TRUE;
  g_autoptr (C3Ignores) ignores = c3_ignores_new (&self->source, &(C3IgnoreOptions){ C3_IGNORE_AS_GIT });
  return c3_ignores_match (ignores, folder, TRUE, NULL) == C3_IGNORE_EXCLUDED;
}

gboolean
c3_generated_has (C3Generated *self, const char *project, const char *folder)
{
  const char *name = c3_last_name (folder);
  const gboolean is_generated = c3_is_one_of (name, c3_list_generated_folders);
  if (!is_generated && !c3_is_one_of (name, c3_list_output_folders))
    return FALSE;

  if (g_get_monotonic_time () > self->expires_at)
    {
      g_hash_table_remove_all (self->answers);
      g_clear_pointer (&self->checkout, g_free);
      self->expires_at = g_get_monotonic_time () + LIFETIME_US;
    }
  gpointer answer = NULL;
  if (!g_hash_table_lookup_extended (self->answers, folder, NULL, &answer))
    {
      answer = GINT_TO_POINTER (holds_no_work (self, project, folder, is_generated));
      g_hash_table_insert (self->answers, g_strdup (folder), answer);
    }
  return GPOINTER_TO_INT (answer);
}

gboolean
c3_generated_has_parent (C3Generated *self, const char *project, const char *path, GHashTable *histories)
{
  gboolean takes_history = FALSE;
  g_autofree char *folder = g_strdup (path);
  for (char *slash = folder + (c3_path_below (project, path) - path); (slash = strchr (slash, '/')) != NULL;
       slash++)
    {
      *slash = '\0';
      takes_history |= g_hash_table_contains (histories, folder);
      if (takes_history && g_str_has_suffix (folder, "/.git"))
        return FALSE;
      if (g_str_has_suffix (folder, "/.git") || c3_generated_has (self, project, folder))
        return TRUE;
      *slash = '/';
    }
  return FALSE;
}
