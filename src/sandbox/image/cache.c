/* Unpacked images, each in a folder of ~/.c3/images that is named by the digits of its manifest's digest.
 * One is made in a draft and then renamed, so a folder with such a name is always whole. */
#include "sandbox/image/image.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/lock.h"
#include "base/os/program.h"
#include "base/path.h"
#include "sandbox/image/blob.h"
#include "sandbox/plan/temporary.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define DRAFT "draft-"
#define LOCK_WAIT_MS (30 * 60 * 1000)

gboolean
c3_image_is_cached (const C3Image *self)
{
  g_autofree char *cache = g_path_get_dirname (self->plan.rootfs);
  return !g_file_test (cache, G_FILE_TEST_IS_SYMLINK) && g_file_test (self->plan.rootfs, G_FILE_TEST_IS_DIR);
}

gboolean
c3_image_check (const C3Image *self, GError **error)
{
  for (guint i = 0; i < self->layers->len; i++)
    if (!c3_blob_copy (&g_array_index (self->layers, C3Blob, i), self->plan.layout, "/dev/null", error))
      return FALSE;
  return TRUE;
}

/* The layers are unpacked from copies, which no run can change once they have been checked. */
static gboolean
fill (const C3Image *self, const char *draft, const char *root, GError **error)
{
  g_autofree char *unpacker = c3_sibling_path (C3_UNPACKER_NAME, error);
  if (unpacker == NULL || !c3_folder_make (root, ACCESSPERMS, error))
    return FALSE;
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();
  g_strv_builder_add_many (words, unpacker, root, NULL);
  for (guint i = 0; i < self->layers->len; i++)
    {
      const C3Blob *layer = &g_array_index (self->layers, C3Blob, i);
      g_autofree char *copy = c3_path_join (draft, layer->digest);
      if (!c3_blob_copy (layer, self->plan.layout, copy, error))
        return FALSE;
      g_strv_builder_add (words, copy);
    }

  g_auto (GStrv) argv = g_strv_builder_end (words);
  g_autofree char *said = NULL;
  int status = -1;
  if (!g_spawn_sync (NULL, argv, NULL, G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL, NULL, &said, &status, error))
    g_prefix_error (error, _ ("%s must be installed beside c3. "), C3_UNPACKER_NAME);
  else if (status != 0)
    c3_fail (error, C3_ERROR_INVALID, _ ("The image cannot be unpacked. %s"), g_strstrip (said));
  return status == 0;
}

static void
remove_drafts (const char *cache)
{
  g_autoptr (C3Listing) listing = c3_listing_new (cache);
  for (guint i = 0; listing != NULL && i < listing->children->len; i++)
    {
      const char *name = g_array_index (listing->children, C3Child, i).name;
      g_autofree char *path = c3_path_join (cache, name);
      if (g_str_has_prefix (name, DRAFT))
        c3_temporary_remove (path);
    }
}

gboolean
c3_image_unpack (const C3Image *self, GError **error)
{
  g_autofree char *cache = g_path_get_dirname (self->plan.rootfs);
  if (g_file_test (cache, G_FILE_TEST_IS_SYMLINK))
    return c3_fail (error, C3_ERROR_REFUSED,
                    _ ("c3 keeps no images in %s, because it is a symlink and a run might be able to write "
                       "to its target."),
                    cache);
  g_auto (C3Fd) lock =
      c3_folder_make (cache, S_IRWXU, error) ? c3_lock_folder (cache, LOCK_WAIT_MS, error) : -1;
  if (lock < 0 || c3_image_is_cached (self))
    return lock >= 0;

  remove_drafts (cache);
  g_autofree char *draft = c3_path_join (cache, DRAFT "XXXXXX");
  if (g_mkdtemp (draft) == NULL)
    return c3_fail_errno (error, _ ("Cannot write %s"), cache);
  g_autofree char *root = c3_path_join (draft, "root");
  /* Without the flush, a power cut could leave empty files under the trusted name. */
  const gboolean is_made = fill (self, draft, root, error)
                           && ((syncfs (lock) == 0 && rename (root, self->plan.rootfs) == 0)
                               || c3_fail_errno (error, _ ("Cannot write %s"), cache));
  remove_drafts (cache);
  return is_made;
}
