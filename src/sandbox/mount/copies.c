#include "sandbox/mount/copies.h"

#include "git/folders.h"
#include "git/objects.h"
#include "sandbox/plan/copies.h"

#include <string.h>
#include <sys/stat.h>

C3MountCopies *
c3_mount_copies_new (const C3Plan *plan, C3Refusals *refusals)
{
  C3MountCopies *self = g_new (C3MountCopies, 1);
  *self = (C3MountCopies){ plan, g_array_new (FALSE, FALSE, sizeof (C3Fd)), time (NULL) };
  g_array_set_clear_func (self->fds, (GDestroyNotify) c3_fd_clear);
  for (const C3Place *place = C3_PLACE_AT (plan->hidden, 0); self->fds->len < plan->hidden->len; place++)
    {
      g_autoptr (GError) failure = NULL;
      const C3Fd copy = place->kind == C3_PLACE_MASKED
                            ? c3_copy_make_by_name (plan->project, place->path, &place->mask, &failure)
                            : -1;
      g_array_append_val (self->fds, copy);
      if (failure == NULL)
        continue;
      g_autoptr (C3Decision) refusal = c3_decision_new_outside (
          C3_OP_READ, place->path, (C3Remedy){ C3_REMEDY_GRANT_READ, g_strdup (place->path) });
      refusal->mask_failure = g_strdup (failure->message);
      c3_refusals_add (refusals, refusal, C3_ASKER_PROGRAM);
    }
  return self;
}

/* Git renews the time of an object that it has already. */
static gboolean
is_stored (const C3MountCopies *self, const char *path, const GString *text)
{
  static const GChecksumType hashes[] = { G_CHECKSUM_SHA1, G_CHECKSUM_SHA256 };
  g_autofree char *folder = g_strdup (path);
  for (char *slash; (slash = strrchr (folder, '/')) != folder;)
    {
      *slash = '\0';
      g_auto (C3GitFolders) git = c3_git_find_real_folders (folder);
      for (gsize i = 0; git.common != NULL && i < G_N_ELEMENTS (hashes); i++)
        {
          g_autofree char *id = c3_git_compute_id (text, C3_GIT_BLOB, hashes[i]);
          g_autofree char *object = g_strdup_printf ("%s/objects/%.2s/%s", git.common, id, id + 2);
          struct stat info;
          if (stat (object, &info) == 0 && info.st_mtime >= self->made)
            return TRUE;
        }
    }
  return FALSE;
}

void
c3_mount_copies_finish (C3MountCopies *self, GArray *notices)
{
  for (guint i = 0; i < self->fds->len; i++)
    {
      const char *path = C3_PLACE_AT (self->plan->hidden, i)->path;
      const C3Fd fd = g_array_index (self->fds, C3Fd, i);
      g_autoptr (GMappedFile) copy = fd >= 0 && c3_places_find (self->plan->writable, path) != NULL
                                         ? g_mapped_file_new_from_fd (fd, FALSE, NULL)
                                         : NULL;
      /* Any empty file would look like an empty copy. */
      if (copy == NULL || g_mapped_file_get_length (copy) == 0)
        continue;
      g_autoptr (GString) text =
          g_string_new_len (g_mapped_file_get_contents (copy), (gssize) g_mapped_file_get_length (copy));
      if (is_stored (self, path, text))
        g_array_append_vals (notices, &(C3Notice){ C3_NOTICE_COPY_STORED, g_strdup (path) }, 1);
    }
  g_array_unref (self->fds);
  g_free (self);
}
